"""What the memory benchmarks share: the embedder flag, the baseline, and the scores of one ranking."""

from __future__ import annotations

import argparse
import os
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from cam.base.embedding.embedders import embedder, embedder_status
from cam.base.search.terms import match_any
from eval import harness

ANY_LANGUAGE = 'language = "any"\n'


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = harness.parser(description)
    flags.add_argument("--hash-embed", action="store_true", help="use the hash embedder, not CAM_EMBED_MODEL's")
    return flags


def settle_embedder(options: argparse.Namespace) -> str:
    """Fix the embedder for this process and its workers, and return the name to report: `hash` after a fallback."""
    embedder(options.hash_embed)
    name = embedder_status(options.hash_embed)["embedder"]
    os.environ["CAM_EMBED_MODEL"] = name
    return Path(name).name


@contextmanager
def plain_bm25(texts: Sequence[tuple[str, str]]) -> Iterator[Callable[[str, int], list[str]]]:
    """The baseline: SQLite's own stemmer and BM25 over each `(id, text)`. Gives the best ids for a question."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5(id UNINDEXED, text, tokenize='porter unicode61')")
        db.executemany("INSERT INTO texts VALUES (?, ?)", texts)

        def search(question: str, limit: int) -> list[str]:
            words = match_any(re.findall(r"\w+", question.lower()))
            return [row[0] for row in db.execute("SELECT id FROM texts(?) ORDER BY rank LIMIT ?", (words, limit))]

        yield search


def scores(ranked: Sequence[str], gold: Collection[str], cuts: Sequence[int]) -> dict[str, float]:
    """R@k is the share of the gold in the top k, Hit@k whether any is, and MRR goes by the first."""
    places = [place for place, found in enumerate(dict.fromkeys(ranked), 1) if found in gold]
    row = {f"R@{k}": sum(place <= k for place in places) / len(gold) for k in cuts}
    row |= {f"Hit@{k}": float(any(place <= k for place in places)) for k in cuts}
    return {**row, "MRR": 1 / places[0] if places else 0.0}


def means(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: harness.mean([row[name] for row in rows]) for name in rows[0]}
