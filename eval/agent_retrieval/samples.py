"""Samples in the format that Agent Retrieval Bench releases, and the working copies that they are asked in."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cam import Cam
from eval import checkouts, harness


class Question(NamedTuple):
    """All that a ranker may see."""

    diff: str
    intent: str


class Sample(NamedTuple):
    id: str
    repository: str
    base_commit: str
    question: Question
    gold: list[str]


def load(path: Path) -> list[Sample]:
    """From a JSON Lines file, or the samples.jsonl in a folder. Samples of other tasks are left out."""
    path = path / "samples.jsonl" if path.is_dir() else path
    found = []
    try:
        for line in path.read_text("utf-8-sig").split("\n"):
            record = json.loads(line if line.strip() else "{}")
            if record and record.get("task_type", "edit2ripple") == "edit2ripple":
                query = record["query"]
                anchor, hunks = query["anchor_file"], query["anchor_diff"]
                question = Question(f"--- a/{anchor}\n+++ b/{anchor}\n{hunks}\n", query.get("intent") or "")
                found.append(
                    Sample(record["id"], record["repo"], record["base_commit"], question, record["gold"]["files"])
                )
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise harness.EvalError(f"cannot read samples from {path}: {error!r}") from error
    if not found:
        raise harness.EvalError(f"{path} holds no edit2ripple sample")
    return found


def by_repository(samples: list[Sample]) -> list[list[Sample]]:
    groups: dict[str, list[Sample]] = {}
    for sample in samples:
        groups.setdefault(sample.repository, []).append(sample)
    return list(groups.values())


def visit(samples: list[Sample]) -> Iterator[tuple[Cam, Sample]]:
    """Each of one repository's samples, oldest first, with the clone at its base commit: HEAD reaches nothing later."""
    folder = checkouts.checkout(samples[0].repository)

    def date(sample: Sample) -> int:
        return int(harness.git(folder, "log", "-n1", "--format=%ct", "--end-of-options", sample.base_commit))

    with harness.scratch(), Cam(folder) as cam:
        for sample in sorted(samples, key=date):
            checkouts.checkout(sample.repository, sample.base_commit)
            yield cam, sample
