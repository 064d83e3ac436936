"""coding-agent-life-v1: find the conversations of a coding project that answer a question.

With --lineage, each line of a conversation is a revision of the line before, and recall must give the newest.
"""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from eval import harness, recalling

K = 5

Sessions = list[dict[str, Any]]
Answer = tuple[list[str], dict[str, float]]
"""The conversations found, and any further scores."""
Adapter = Callable[[str, set[str]], Answer]


def grep(sessions: Sessions) -> Adapter:
    def ask(question: str, gold: set[str]) -> Answer:
        tokens = [token for token in re.split(r"[^a-z0-9_]+", question.lower()) if len(token) > 2]
        counts = {each["id"]: sum(token in each["content"].lower() for token in tokens) for each in sessions}
        return sorted(filter(counts.__getitem__, counts), key=lambda found: -counts[found])[:K], {}

    return ask


def whole(cam: Cam, sessions: Sessions) -> Adapter:
    source = {cam.add("Conversation", each["content"], at=each["timestamp"])["id"]: each["id"] for each in sessions}
    return lambda question, gold: ([source[hit["id"]] for hit in cam.recall(question, limit=K)], {})


def lineage(cam: Cam, sessions: Sessions) -> Adapter:
    source: dict[str, str] = {}
    newest: dict[str, str] = {}
    for lines in zip_longest(*(filter(str.strip, each["content"].splitlines()) for each in sessions)):
        for each, line in zip(sessions, lines, strict=True):
            if line:
                added = cam.add("Conversation", line, supersedes=newest.get(each["id"]), at=each["timestamp"])
                source[added["id"]], newest[each["id"]] = each["id"], added["id"]

    def ask(question: str, gold: set[str]) -> Answer:
        hits = cam.recall(question, limit=K)
        ends = {source[hit["id"]] for hit in hits if hit["id"] in newest.values()}
        wrong = sum(hit["latest"] and hit["id"] not in newest.values() for hit in hits)
        return [source[hit["id"]] for hit in hits], {f"newest R@{K}": len(ends & gold) / len(gold), "stale": wrong}

    return ask


def main() -> None:
    flags = recalling.parser(__doc__)
    flags.add_argument("--adapter", choices=("cam", "grep"), default="cam")
    flags.add_argument("--lineage", action="store_true", help="store each conversation as a chain of revisions")
    options = flags.parse_args()
    if options.lineage and options.adapter == "grep":
        flags.error("--lineage needs the cam adapter")
    folder = harness.dataset("coding_life")
    sessions, queries = harness.read_json(folder / "sessions.json"), harness.read_json(folder / "queries.json")
    embedder = recalling.settle_embedder(options) if options.adapter == "cam" else None

    with harness.scratch() as project, Cam(project) as cam:
        ask = grep(sessions) if embedder is None else (lineage if options.lineage else whole)(cam, sessions)

        def score(query: dict[str, Any]) -> dict[str, float]:
            gold, start = set(query["goldSessionIds"]), time.perf_counter()
            ranked, more = ask(query["question"], gold)
            taken = (time.perf_counter() - start) * 1000
            return {f"P@{K}": len(gold & set(ranked)) / K, **recalling.scores(ranked, gold, [K]), **more, "ms": taken}

        # One store, which each recall refreshes, so the questions go in order whatever --workers says.
        rows = harness.each(score, queries, 1, "Questions")

    overall = recalling.means(rows)
    del overall["ms"]
    if overall.pop("stale", None) is not None:
        overall["stale latest"] = sum(row["stale"] for row in rows)
    result = {
        "adapter": options.adapter,
        "embedder": embedder,
        "lineage": options.lineage,
        "questions": len(rows),
        "overall": overall,
        "recall_p50_ms": harness.percentile([row["ms"] for row in rows], 0.5),
    }
    name = f"coding_life-{embedder or 'grep'}{'-lineage' * options.lineage}"
    harness.report(
        name, result, options, harness.table(["system", *overall], [[embedder or "grep", *overall.values()]])
    )


if __name__ == "__main__":
    harness.run(main)
