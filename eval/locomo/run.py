"""LoCoMo: in months of talk between two people, find the sessions, or the messages, that answer a question.

Each conversation is stored twice, with a memory a session and with a memory a message. The first five conversations
were used for tuning, so by default only the others are scored.
"""

from __future__ import annotations

import math
import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from cam.base.clock import DAY
from cam.memory.recall import ranking
from eval import harness, recalling

K = 10
TUNING = 5
UNANSWERABLE = 5
"""The category of the questions with a false premise."""


class Memory(NamedTuple):
    id: str
    text: str
    time: float


class Trial(NamedTuple):
    unit: str
    memories: list[Memory]
    questions: list[tuple[str, set[str]]]
    """Each with the ids of its evidence."""


def trials(record: dict[str, Any]) -> list[Trial]:
    talk = record.get("conversation", record)
    sessions, messages = [], []
    for name in filter(re.compile(r"session_\d+").fullmatch, talk):
        time = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).timestamp()
        said = [Memory(turn["dia_id"], f"{turn['speaker']}: {turn['text']}", time) for turn in talk[name]]
        sessions.append(Memory(name.replace("session_", "D"), "\n".join(each.text for each in said), time))
        messages += said
    ids = {each.id for each in messages}
    questions = [
        (each["question"], gold)
        for each in record["qa"]
        if each["category"] != UNANSWERABLE and (gold := ids & set(re.findall(r"D\d+:\d+", str(each["evidence"]))))
    ]
    by_session = [(text, {each.partition(":")[0] for each in gold}) for text, gold in questions]
    return [Trial("Session", sessions, by_session), Trial("Message", messages, questions)]


def load(place: Path, tuning: bool) -> list[Trial]:
    """From a folder with a file for each conversation, or one file that lists them."""
    try:
        files = sorted(place.glob("*.json"))
        records = list(map(harness.read_json, files)) if place.is_dir() else harness.read_json(place)
        found = [trial for record in (records[:TUNING] if tuning else records[TUNING:]) for trial in trials(record)]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise harness.EvalError(f"{place} is not in LoCoMo's format ({error!r})") from error
    if not any(trial.questions for trial in found):
        raise harness.EvalError(f"{place} has no questions to score; eval/datasets.toml says where to get the data")
    return found


def attempt(trial: Trial) -> list[dict[str, dict[str, float]]]:
    """For each question, the scores by system."""
    now = max(each.time for each in trial.memories) + DAY
    texts = [(each.id, each.text) for each in trial.memories]
    with harness.scratch(recalling.ANY_LANGUAGE) as project, Cam(project) as cam, recalling.plain_bm25(texts) as plain:
        added = cam.add_batch({"summary": trial.unit, "body": each.text, "at": each.time} for each in trial.memories)
        source = {memory["id"]: each.id for memory, each in zip(added["memories"], trial.memories, strict=True)}

        def recall(text: str) -> list[str]:
            return [source[hit["id"]] for hit in cam.recall(text, limit=K, refresh=False, now=now, timezone="UTC")]

        rows = []
        for text, gold in trial.questions:
            found = recall(text)
            with patch.object(ranking, "FITS", -math.inf):
                rankings = {"cam": found, "never_empty": found or recall(text), "fts5_bm25": plain(text, K)}
            rows.append({name: recalling.scores(ranked, gold, (5, K)) for name, ranked in rankings.items()})
        return rows


def main() -> None:
    flags = recalling.parser(__doc__)
    flags.add_argument("--tuning", action="store_true", help="score the first five conversations instead")
    options = flags.parse_args()
    planned = load(harness.dataset("locomo"), options.tuning)
    embedder = recalling.settle_embedder(options)

    pooled: dict[str, list[dict[str, dict[str, float]]]] = {}
    for trial, rows in zip(planned, harness.each(attempt, planned, options.workers, "Stores"), strict=True):
        pooled.setdefault(trial.unit.lower(), []).extend(rows)
    units = {
        unit: {name: recalling.means([row[name] for row in rows]) for name in rows[0]} for unit, rows in pooled.items()
    }
    lines = [[unit, name, *row.values()] for unit, systems in units.items() for name, row in systems.items()]
    part = "tuning" if options.tuning else "held out"
    result = {"part": part, "questions": len(pooled["session"]), "embedder": embedder, "units": units}
    text = harness.table(["memory", "system", *units["session"]["cam"]], lines)
    harness.report(f"locomo-{embedder}", result, options, text)


if __name__ == "__main__":
    harness.run(main)
