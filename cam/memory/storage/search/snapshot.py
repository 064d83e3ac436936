"""What a search needs to know of every passage, as arrays that a process keeps and extends between searches."""

from __future__ import annotations

import sqlite3
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

OFFSET_BITS = 20
"""An occurrence is one integer: its passage, shifted by this much, plus its offset there."""

_COLUMNS = ("id", "memory", "created_at", "start", "stop", "length", "head", "reply")
_CHUNK_ROWS = 512


def integers(listed: str | None) -> Ints:
    """The result of a `group_concat`, which is several times quicker than fetching rows."""
    return np.fromstring(listed or "", np.int64, sep=",")


class Passages:
    """One element a passage, in order of id. A memory's *place* is its position among the memories."""

    def __init__(self, columns: Ints | None = None) -> None:
        self.columns = np.zeros((len(_COLUMNS), 0), np.int64) if columns is None else columns
        self.ids, self.row_ids, self.created, self.starts, self.stops, self.lengths, self.heads = self.columns[:-1]
        self.replies = self.columns[-1]

    def __len__(self) -> int:
        return len(self.ids)

    def caught_up(self, db: sqlite3.Connection) -> Passages:
        listed = ", ".join(f"group_concat({column})" for column in _COLUMNS)
        last = int(self.ids[-1]) if len(self) else 0
        row = db.execute(f"SELECT {listed} FROM search_passages WHERE id > ?", (last,)).fetchone()
        return self if row[0] is None else Passages(np.hstack([self.columns, [integers(column) for column in row]]))

    @cached_property
    def firsts(self) -> Ints:
        """Each memory's first passage."""
        return np.flatnonzero(np.diff(self.row_ids, prepend=self.row_ids[:1] - 1))

    def occurrences(self, db: sqlite3.Connection, term: str) -> Ints:
        """Where `term` stands, in order, by position in these arrays."""
        query = f"SELECT group_concat((doc << {OFFSET_BITS}) + offset) FROM search_postings WHERE term = ?"
        found = integers(db.execute(query, (term,)).fetchone()[0])
        passages = found >> OFFSET_BITS
        if len(self) and self.ids[-1] == len(self):  # No gaps, as nothing was ever erased.
            return found - (1 << OFFSET_BITS)
        return found + ((np.searchsorted(self.ids, passages) - passages) << OFFSET_BITS)


def pack(vectors: Floats) -> list[bytes]:
    """A byte a dimension, then the float that scales them back: a quarter of the size, and cosines within 0.002."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    levels = np.rint(vectors / peaks * 127)
    scales = (1 / np.maximum(np.linalg.norm(levels, axis=1, keepdims=True), 1)).astype("<f4")
    return [row.tobytes() for row in np.hstack([levels.astype(np.int8), scales.view(np.int8)])]


class Vectors(NamedTuple):
    """One model's packed vectors, a row a passage, with room to grow. A row that is not `known` is zeros."""

    rows: NDArray[np.int8]
    known: NDArray[np.bool_]

    @classmethod
    def empty(cls, size: int, dimensions: int) -> Vectors:
        return cls(np.zeros((size, dimensions + 4), np.int8), np.zeros(size, np.bool_))

    def with_room(self, size: int) -> Vectors:
        if size <= len(self.known):
            return self
        grown = Vectors.empty(size + size // 8, self.rows.shape[1] - 4)
        grown.rows[: len(self.known)], grown.known[: len(self.known)] = self
        return grown

    def put(self, positions: Ints, packed: list[bytes]) -> None:
        self.rows[positions] = np.frombuffer(b"".join(packed), np.int8).reshape(-1, self.rows.shape[1])
        self.known[positions] = True

    def load(self, db: sqlite3.Connection, model: str, passages: Passages) -> None:
        """Read the stored vectors from the first unknown one on."""
        missing = np.flatnonzero(~self.known[: len(passages)])
        if len(missing):
            query = "SELECT passage, vector FROM search_vectors WHERE model = ? AND passage >= ?"
            cursor = db.execute(query, (model, int(passages.ids[missing[0]])))
            while rows := cursor.fetchmany(4096):
                self.put(np.searchsorted(passages.ids, [row[0] for row in rows]), [row[1] for row in rows])

    def cosines(self, size: int, query: Floats) -> Floats:
        found = np.empty(size, np.float32)
        # In pieces that stay in the processor's cache, so the vectors are never all held as floats.
        for start in range(0, size, _CHUNK_ROWS):
            stop = min(size, start + _CHUNK_ROWS)
            np.matmul(self.rows[start:stop, :-4].astype(np.float32), query, out=found[start:stop])
        found *= self.rows[:size, -4:].view("<f4")[:, 0]
        return found
