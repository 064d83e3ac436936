"""Does recall come back empty when a store is on another subject, and still answer when it is not?

Developers' notes are asked everyday questions, and everyday conversations are asked developers' questions. A store of
notes is those of notes.toml, filled up with paragraphs of Django's docs; the conversations are LongMemEval's.
"""

from __future__ import annotations

import math
import random
import re
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from cam.memory.recall import ranking
from eval import harness, recalling
from eval.longmemeval import data

Text = tuple[str, str]
"""A summary and a body."""

SMALL = 3
"""A store up to this size is drawn anew for each few questions."""


class Trial(NamedTuple):
    store: str
    texts: list[Text]
    unrelated: list[str]
    related: list[tuple[str, int]]
    """Questions, each with the position of the text that answers it."""
    harder: Sequence[tuple[str, int]] = ()


def attempt(trial: Trial) -> dict[str, list[float]]:
    with harness.scratch(recalling.ANY_LANGUAGE) as project, Cam(project) as cam:
        ids = []
        for start in range(0, len(trial.texts), 5000):
            added = cam.add_batch(
                {"summary": summary, "body": body} for summary, body in trial.texts[start : start + 5000]
            )
            ids += [memory["id"] for memory in added["memories"]]

        def recall(question: str) -> list[str]:
            return [hit["id"] for hit in cam.recall(question, limit=5, refresh=False)]

        rows = {"empty": [float(not recall(question)) for question in trial.unrelated]}
        for name, asked in (("R@5", trial.related), ("harder R@5", trial.harder)):
            rows[name] = [float(ids[gold] in recall(question)) for question, gold in asked]
            with patch.object(ranking, "FITS", -math.inf):
                rows[f"{name} never empty"] = [float(ids[gold] in recall(question)) for question, gold in asked]
        return rows


def paragraphs(checkout: Path) -> list[Text]:
    found: dict[Text, None] = {}
    for path in sorted((checkout / "docs").rglob("*.txt")):
        for paragraph in re.split(r"\n\s*\n", path.read_text("utf-8")):
            words = paragraph.split()
            if re.match(r"(\* )?[A-Z]", paragraph) and 100 < len(paragraph) < 800 and len(words) > 8:
                found[" ".join(words[:8]), " ".join(words[8:])] = None
    return list(found)


def written() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("notes.toml").read_text("utf-8"))


def trials(questions: list[data.Question], sizes: list[int]) -> list[Trial]:
    given = written()
    notes: list[Text] = [(summary, body) for summary, body, *_ in given["notes"]]
    asks: list[list[str]] = [asked for _, _, *asked in given["notes"]]
    technical = [question for pair in asks for question in pair]
    everyday = [question.text for question in questions] + given["unrelated"]
    every = {each.text: each for question in questions for each in question.haystack}
    # The rest are about one person's daily life. These are about anything, programming included.
    talks = [each for each in every.values() if not each.id.startswith(("sharegpt", "ultrachat"))]
    draw = random.Random(42)

    found = []
    for size in sizes:
        if size <= SMALL:
            for turn in range(len(notes)):
                texts = [notes[turn], *draw.sample(notes[:turn] + notes[turn + 1 :], size - 1)]
                related = [(ask, 0) for ask in asks[turn]]
                harder = [(ask, 0) for gold, ask in given["harder"] if gold == turn]
                found.append(Trial(f"{size} notes", texts, everyday[turn :: len(notes)], related, harder))
                texts = [("Conversation", each.text) for each in draw.sample(talks, min(size, len(talks)))]
                found.append(Trial(f"{size} conversations", texts, draw.sample(technical, 5), []))
        else:
            filler = paragraphs(harness.dataset("django")) if size > len(notes) else []
            texts = (notes + draw.sample(filler, len(filler)))[:size]
            related = [(ask, turn) for turn, pair in enumerate(asks[:size]) for ask in pair]
            harder = [(ask, gold) for gold, ask in given["harder"] if gold < size]
            found.append(Trial(f"{len(texts)} notes", texts, everyday, related, harder))
            said = {
                turn[6:]: None
                for each in talks
                for turn in each.turns
                if turn.startswith("user: ") and turn[6:].strip()
            }
            texts = [("Message", text) for text in draw.sample(list(said), min(size, len(said)))]
            found.append(Trial(f"{len(texts)} messages", texts, technical, []))
    return found


def main() -> None:
    flags = recalling.parser(__doc__)
    flags.add_argument("file", nargs="?", help="a file in LongMemEval's format (default: the data set's)")
    flags.add_argument("--sizes", type=harness.positive, nargs="+", default=[1, 3, 10_000], help="memories in a store")
    options = flags.parse_args()
    path = data.locate(options.file)
    planned = trials(data.load(path), options.sizes)
    embedder = recalling.settle_embedder(options)

    pooled: dict[str, dict[str, list[float]]] = {}
    for trial, rows in zip(planned, harness.each(attempt, planned, options.workers, "Stores"), strict=True):
        for name, values in rows.items():
            pooled.setdefault(trial.store, {}).setdefault(name, []).extend(values)
    stores = {
        store: {"unrelated": len(rows["empty"]), **{name: harness.mean(each) for name, each in rows.items() if each}}
        for store, rows in pooled.items()
    }
    columns = ["unrelated", "empty", "R@5", "R@5 never empty", "harder R@5", "harder R@5 never empty"]
    lines = [[store, *(row.get(name, "") for name in columns)] for store, row in stores.items()]
    result = {"data": path.name, "embedder": embedder, "stores": stores}
    harness.report(f"nothing_fits-{embedder}", result, options, harness.table(["store", *columns], lines))


if __name__ == "__main__":
    harness.run(main)
