"""Which files have to be linked again when something that they looked up changes."""

from __future__ import annotations

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Set

_BUCKET = 0x3FFF
"""Masks a key down to its row in `askers`, which packs each pair as `key << 32 | file`."""


class Dependents:
    """Keeps `lookups` and its inverse `askers` in step. An edit touches only the keys that it gains or loses."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._gained: defaultdict[int, array[int]] = defaultdict(lambda: array("Q"))
        self._lost: defaultdict[int, set[int]] = defaultdict(set)

    def of(self, keys: Set[int]) -> set[int]:
        self.flush()
        buckets = {key & _BUCKET for key in keys}
        return {pair & 0xFFFFFFFF for bucket in buckets for pair in self._pairs(bucket) if pair >> 32 in keys}

    def record(self, file: int, lookups: bytes) -> None:
        """Replace a file's keys. Each file is recorded at most once between flushes."""
        row = self._db.execute("SELECT keys FROM lookups WHERE file = ?", (file,)).fetchone()
        gained: Iterable[int] = array("I", lookups)
        if row is not None:
            old, new = set(array("I", row[0])), set(gained)
            if old == new:
                return
            gained = new - old
            for key in old - new:
                self._lost[key & _BUCKET].add(key << 32 | file)
        for key in gained:
            self._gained[key & _BUCKET].append(key << 32 | file)
        if lookups:
            self._db.execute("INSERT OR REPLACE INTO lookups VALUES (?, ?)", (file, lookups))
        else:
            self._db.execute("DELETE FROM lookups WHERE file = ?", (file,))

    def flush(self) -> None:
        for bucket in sorted(self._gained.keys() | self._lost.keys()):
            pairs = self._pairs(bucket)
            if lost := self._lost.pop(bucket, None):
                pairs = array("Q", [pair for pair in pairs if pair not in lost])
            pairs.extend(self._gained.pop(bucket, ()))
            self._db.execute("INSERT OR REPLACE INTO askers VALUES (?, ?)", (bucket, pairs.tobytes()))

    def _pairs(self, bucket: int) -> array[int]:
        row = self._db.execute("SELECT pairs FROM askers WHERE bucket = ?", (bucket,)).fetchone()
        return array("Q", row[0] if row else b"")
