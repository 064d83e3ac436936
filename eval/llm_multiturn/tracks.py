"""The two tracks. Each gives a dump of everything, and for each question what `cam context` retrieves."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from cam import Cam
from cam.code.model.paths import is_test
from eval import harness

QUESTIONS = Path(__file__).parent / "questions"


class Turn(NamedTuple):
    kind: str
    question: str
    answer: str
    evidence: list[str]
    retrieved: str


class Track(NamedTuple):
    source: str
    dump: str
    turns: list[Turn]


def holds(text: str, evidence: list[str]) -> bool:
    """Whatever the white space. A pack's line numbers neither break a phrase nor count as one."""
    squeezed = " ".join(re.sub(r"(?m)^\d+ ", "", text).split())
    return all(" ".join(each.split()) in squeezed for each in evidence)


def memory(budget: int) -> Track:
    """coding-agent-life-v1, a memory for each conversation. The evidence is the whole of each gold conversation."""
    folder = harness.dataset("coding_life")
    sessions, queries = harness.read_json(folder / "sessions.json"), harness.read_json(folder / "queries.json")
    texts = {each["id"]: each["content"] for each in sessions}
    with harness.scratch() as project, Cam(project) as cam:
        cam.add_batch(
            {"summary": f"Conversation of {each['timestamp'][:10]}", "body": each["content"], "at": each["timestamp"]}
            for each in sessions
        )
        turns = [
            Turn(
                each["type"].partition("-session")[0],
                each["question"],
                each["answer"],
                [texts[gold] for gold in each["goldSessionIds"]],
                cam.context(each["question"], budget=budget)["context"],
            )
            for each in queries
        ]
    dump = "\n\n".join(f"Conversation of {each['timestamp'][:10]}\n{each['content']}" for each in sessions)
    return Track("coding-agent-life-v1", dump, turns)


def questions(name: str) -> dict[str, Any]:
    """The set of this name, or in this TOML file."""
    file = Path(name) if name.endswith(".toml") else QUESTIONS / f"{name}.toml"
    try:
        return {"name": file.stem, **tomllib.loads(file.read_text("utf-8"))}
    except (OSError, ValueError) as error:
        raise harness.EvalError(f"cannot read {file} ({error}); {QUESTIONS} has the sets of questions") from error


def code(name: str, budget: int) -> Track:
    """cam indexes the whole repository, tests too. The dump is only its source, which favours the dump."""
    asked = questions(name)
    repository = harness.dataset(asked["dataset"])
    paths = sorted(
        {path.relative_to(repository).as_posix() for each in asked["dump"] for path in repository.glob(each)}
    )
    dump = "\n".join(f"# {path}\n{(repository / path).read_text('utf-8')}" for path in paths if not is_test(path))
    for each in asked["questions"]:
        if not holds(dump, each["evidence"]):
            raise harness.EvalError(f"{repository} lacks the evidence for {each['ask']!r}; is it the pinned revision?")
    with harness.scratch() as project:
        harness.copy_project(repository, project, ".git")
        with Cam(project) as cam:
            turns = [
                Turn(
                    each["kind"],
                    each["ask"],
                    each["answer"],
                    each["evidence"],
                    cam.context(each["ask"], budget=budget)["context"],
                )
                for each in asked["questions"]
            ]
    return Track(f"{asked['name']}, {asked['author']} questions", dump, turns)
