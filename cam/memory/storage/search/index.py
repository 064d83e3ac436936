"""One store's search index: writing to it, keeping it level with the memories, and reading it for a query."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

import numpy as np

from cam.base.embedding.embedders import Embedder, may_wait
from cam.base.errors import CamError
from cam.base.search import terms
from cam.memory.storage.rows import AMONG, among
from cam.memory.storage.search import tables
from cam.memory.storage.search.embedding import embed
from cam.memory.storage.search.passages import cut
from cam.memory.storage.search.snapshot import Floats, Ints, Passages, Vectors, pack

Transaction = Callable[[], AbstractContextManager[sqlite3.Connection]]

BATCH = 1024
"""Memories indexed, or passages embedded, between two commits: the most work that an interruption loses."""
HURRIED_SECONDS = 0.3
"""How long a server or a hook spends on missing vectors before it answers with those it has."""
SIMILAR = 0.6
"""The share of their words that near duplicates have in common. It is policy, and not fitted."""

_SIMILAR_PROBES = 16
_SIMILAR_CANDIDATES = 8


class _Passage(NamedTuple):
    start: int
    stop: int
    length: int
    head: int
    reply: bool
    terms: str


class Prepared(NamedTuple):
    """A memory's terms and vectors, ready to be written."""

    summary: str
    body: str
    passages: list[_Passage]
    model: str
    vectors: list[bytes]


class Reading(NamedTuple):
    """One store's evidence for one query."""

    passages: Passages
    occurrences: dict[str, Ints]
    cosines: Floats


def prepare(memories: Sequence[tuple[str, str]], embedder: Embedder | None) -> list[Prepared]:
    """Do the slow part of indexing each `(summary, body)`, which needs no lock."""
    split = [[_passage(summary, body, *span) for span in cut(body)] for summary, body in memories]
    texts = [
        _text(*memory, part.start, part.stop) for memory, parts in zip(memories, split, strict=True) for part in parts
    ]
    vectors = iter(_embed(texts, embedder) if embedder else ())
    return [
        Prepared(*memory, parts, embedder.key if embedder else "", [next(vectors) for _ in parts if embedder])
        for memory, parts in zip(memories, split, strict=True)
    ]


class Index:
    """Safe to share between threads. Only `add` and `remove` may be called inside a transaction."""

    def __init__(self, source: str, *, reading: Transaction, writing: Transaction) -> None:
        """`source` selects each memory's integer row id, summary, body and creation time, none of which may change."""
        self._with_source = f"WITH source (id, summary, body, created_at) AS ({source})"
        self._reading = reading
        self._writing = writing
        self._lock = threading.Lock()
        self._epoch: int | None = None
        self._passages = Passages()
        self._vectors: dict[str, Vectors] = {}

    def add(self, db: sqlite3.Connection, row_id: int, prepared: Prepared, created_at: float) -> None:
        """Index a memory, in the write transaction that stores it."""
        self.remove(db, [row_id])
        _insert(db, row_id, prepared, created_at)

    def remove(self, db: sqlite3.Connection, row_ids: Collection[int]) -> None:
        """Erase every term and vector of these memories. The caller then vacuums, and truncates the log."""
        tables.ensure(db)
        tables.erase(db, row_ids)

    def similar(self, prepared: Prepared, limit: int) -> list[int]:
        """The row ids of near duplicates, nearest first."""
        title = set(terms.subject_stems(prepared.summary))
        words = title.union(terms.subject_stems(prepared.body))
        # The longest words are the likeliest to be rare.
        probes = sorted(words, key=lambda word: (word not in title, -len(word), word))[:_SIMILAR_PROBES]
        votes: dict[int, float] = {}
        with self._reading() as db:
            if tables.epoch(db) is None:
                return []
            for probe in probes:
                newest = "SELECT rowid FROM search_terms WHERE search_terms MATCH ? ORDER BY rowid DESC LIMIT 50"
                rows = db.execute(newest, (terms.quote(probe),)).fetchall()
                for (passage,) in rows:
                    votes[passage] = votes.get(passage, 0) + 1 / (len(rows) + 10)
            likeliest = sorted(votes, key=votes.__getitem__, reverse=True)[:_SIMILAR_CANDIDATES]
            size = len(prepared.summary) + len(prepared.body)
            candidates = db.execute(
                f"""{self._with_source} SELECT id, summary, body FROM source
                WHERE id IN (SELECT memory FROM search_passages WHERE id {AMONG})
                AND length(summary) + length(body) BETWEEN ? AND ?""",
                (among(likeliest), size / 3, size * 3),
            ).fetchall()
        found = []
        for row_id, summary, body in candidates:
            other_title = set(terms.subject_stems(summary))
            shared = _dice(words, other_title.union(terms.subject_stems(body)))
            shared = max(shared, (2 * shared + _dice(title, other_title)) / 3)
            if shared >= SIMILAR:
                found.append((shared, row_id))
        return [row_id for _, row_id in sorted(found, reverse=True)[:limit]]

    def read(self, wanted: Iterable[str], embedder: Embedder | None, vector: Floats | None) -> Reading:
        """Where the `wanted` terms occur, and each passage's cosine with `vector`."""
        with self._lock:
            with self._reading() as db:
                occurrences = self._gather(db, wanted, embedder, vector) if self._refresh(db) else None
            if occurrences is None:
                self._catch_up()
                with self._reading() as db:
                    self._refresh(db)
                    occurrences = self._gather(db, wanted, embedder, vector)
            if embedder is None or vector is None:
                return Reading(self._passages, occurrences, np.zeros(len(self._passages), np.float32))
            vectors = self._vectors[embedder.key]
            self._fill_in(vectors, embedder)
            return Reading(self._passages, occurrences, vectors.cosines(len(self._passages), vector))

    def among(self, wanted: Iterable[str]) -> list[str]:
        """Those of the `wanted` terms that some memory has."""
        held = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM search_postings WHERE term = value)"
        with self._reading() as db:
            if tables.epoch(db) is None:
                return []
            return [row[0] for row in db.execute(held, (among(wanted),))]

    def _refresh(self, db: sqlite3.Connection) -> bool:
        """Bring the cached passages level with the tables, and say whether those are level with the memories."""
        epoch = tables.epoch(db)
        if epoch != self._epoch:
            self._epoch, self._passages, self._vectors = epoch, Passages(), {}
        if epoch is None:
            return False
        before = len(self._passages.firsts)
        last = int(self._passages.row_ids.max(initial=-(2**63)))
        self._passages = self._passages.caught_up(db)
        newer = db.execute(f"{self._with_source} SELECT count(*) FROM source WHERE id > ?", (last,)).fetchone()[0]
        return bool(newer == len(self._passages.firsts) - before)

    def _gather(
        self, db: sqlite3.Connection, wanted: Iterable[str], embedder: Embedder | None, vector: Floats | None
    ) -> dict[str, Ints]:
        if embedder is not None and vector is not None:
            vectors = self._vectors.get(embedder.key) or Vectors.empty(0, len(vector))
            self._vectors[embedder.key] = vectors = vectors.with_room(len(self._passages))
            vectors.load(db, embedder.key, self._passages)
        return {term: self._passages.occurrences(db, term) for term in wanted}

    def _catch_up(self) -> None:
        with self._writing() as db:
            tables.ensure(db)
            stored = {row[0] for row in db.execute(f"{self._with_source} SELECT id FROM source")}
            indexed = {row[0] for row in db.execute("SELECT DISTINCT memory FROM search_passages")}
            tables.erase(db, indexed - stored)
        missing = sorted(stored - indexed)
        unindexed = f"""{self._with_source} SELECT * FROM source WHERE id {AMONG}
            AND NOT EXISTS (SELECT 1 FROM search_passages WHERE memory = source.id)"""
        for start in range(0, len(missing), BATCH):
            batch = (among(missing[start : start + BATCH]),)
            with self._reading() as db:
                texts = [(row[1], row[2]) for row in db.execute(unindexed, batch)]
            ready = dict(zip(texts, prepare(texts, None), strict=True))
            with self._writing() as db:
                # Read again, since another process may have indexed or erased some meanwhile.
                for row_id, summary, body, created_at in db.execute(unindexed, batch).fetchall():
                    if prepared := ready.get((summary, body)):
                        _insert(db, row_id, prepared, created_at)

    def _fill_in(self, vectors: Vectors, embedder: Embedder) -> None:
        """Embed the passages that this model has not seen, newest first, saving each batch."""
        known = self._passages
        missing = np.flatnonzero(~vectors.known[: len(known)])[::-1]
        deadline = time.monotonic() + HURRIED_SECONDS
        size = BATCH if may_wait() else BATCH // 8
        select = f"{self._with_source} SELECT id, summary, body FROM source WHERE id {AMONG}"
        for start in range(0, len(missing), size):
            batch = missing[start : start + size]
            row_ids, starts, stops = (column[batch].tolist() for column in (known.row_ids, known.starts, known.stops))
            with self._reading() as db:
                texts = {row[0]: (row[1], row[2]) for row in db.execute(select, (among(row_ids),))}
            spans = zip(row_ids, starts, stops, strict=True)
            packed = _embed([_text(*texts.get(row_id, ("", "")), *span) for row_id, *span in spans], embedder)
            vectors.put(batch, packed)
            # A store that is busy or read-only still gets its answer.
            with suppress(CamError, sqlite3.OperationalError), self._writing() as db:
                if tables.epoch(db) == self._epoch:
                    rows = zip([embedder.key] * len(batch), known.ids[batch].tolist(), packed, strict=True)
                    db.executemany("INSERT OR IGNORE INTO search_vectors VALUES (?, ?, ?)", rows)
            if not may_wait() and time.monotonic() > deadline:
                return


def _text(summary: str, body: str, start: int, stop: int) -> str:
    return body[start:stop] if start else f"{summary}\n{body[:stop]}"


def _passage(summary: str, body: str, start: int, stop: int, reply: bool) -> _Passage:
    stems, extras = terms.index_terms(_text(summary, body, start, stop))
    return _Passage(start, stop, len(stems), 0 if start else len(terms.stems(summary)), reply, " ".join(stems + extras))


def _embed(texts: list[str], embedder: Embedder) -> list[bytes]:
    return [row for start in range(0, len(texts), BATCH) for row in pack(embed(texts[start : start + BATCH], embedder))]


def _insert(db: sqlite3.Connection, row_id: int, prepared: Prepared, created_at: float) -> None:
    first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM search_passages").fetchone()[0]
    numbered = list(enumerate(prepared.passages, first))
    db.executemany(
        "INSERT INTO search_passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(passage, row_id, int(created_at), *part[:5]) for passage, part in numbered],
    )
    db.executemany(
        "INSERT INTO search_terms (rowid, terms) VALUES (?, ?)", [(passage, part.terms) for passage, part in numbered]
    )
    db.executemany(
        "INSERT INTO search_vectors VALUES (?, ?, ?)",
        [(prepared.model, passage, vector) for passage, vector in enumerate(prepared.vectors, first)],
    )


def _dice(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / max(1, len(first) + len(second))
