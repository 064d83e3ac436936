"""LongMemEval's questions, with everything that gives the answer away kept apart from the text to store."""

from __future__ import annotations

import random
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from eval import harness

TUNING = "tune-120.json.gz"
_FILES = ("report-100.json.gz", "longmemeval_s_cleaned.json", "longmemeval_s_cleaned.json.gz")


class Conversation(NamedTuple):
    id: str
    """Never stored: the gold ones start with `answer`."""
    time: float
    turns: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.turns)


class Question(NamedTuple):
    type: str
    text: str
    time: float
    gold: frozenset[str]
    haystack: list[Conversation]


def locate(named: str | None) -> Path:
    """The file named, which may lie in the data set's folder; by default the prepared sample, else upstream's file."""
    if named and Path(named).is_file():
        return Path(named)
    place = harness.dataset("longmemeval")
    if place.is_file() and not named:
        return place
    names = (named,) if named else _FILES
    for name in names:
        if (place / name).is_file():
            return place / name
    raise harness.EvalError(f"{place} has no {' or '.join(names)}; eval/datasets.toml says where to get the data")


def load(path: Path, sample: int | None = None, seed: int = 42) -> list[Question]:
    """Abstention questions have no gold to find, and are left out before sampling."""
    try:
        records = [record for record in harness.read_json(path) if not record["question_id"].endswith("_abs")]
        if sample and sample < len(records):
            records = random.Random(seed).sample(records, sample)
        questions = [_question(record) for record in records if record["answer_session_ids"]]
    except (KeyError, TypeError, ValueError) as error:
        raise harness.EvalError(f"{path} is not in LongMemEval's format ({error!r})") from error
    if not questions:
        raise harness.EvalError(f"{path} has no questions with an answer")
    return questions


def tuning(named: str, sample: int | None, seed: int) -> list[Question]:
    path = locate(named)
    if path.name in _FILES:
        raise harness.EvalError(f"{path.name} holds the questions that are reported; tune on a file of others")
    return load(path, sample, seed)


def _question(record: dict[str, Any]) -> Question:
    columns = zip(record["haystack_session_ids"], record["haystack_dates"], record["haystack_sessions"], strict=True)
    haystack = [
        Conversation(name, _time(date), [f"{turn['role']}: {turn['content']}" for turn in turns])
        for name, date, turns in columns
        if turns
    ]
    gold = frozenset(record["answer_session_ids"])
    return Question(record["question_type"], record["question"], _time(record["question_date"]), gold, haystack)


def _time(text: str) -> float:
    """From `2023/05/20 (Sat) 01:42`, taken as UTC."""
    day, *_, clock = text.split()
    return datetime.strptime(f"{day} {clock}", "%Y/%m/%d %H:%M").replace(tzinfo=UTC).timestamp()
