"""Which files have to be linked again when something that they looked up changes."""

from __future__ import annotations

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable

_BUFFERED = 2_000_000


class Dependents:
    """Keeps `lookups` and its inverse `askers` in step. An edit touches only the keys that it gains or loses."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._gained: defaultdict[int, list[int]] = defaultdict(list)
        self._lost: defaultdict[int, set[int]] = defaultdict(set)
        self._buffered = 0

    def of(self, keys: Iterable[int]) -> set[int]:
        self.flush()
        return {file for key in keys for file in self._askers(key)}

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
                self._lost[key].add(file)
        for key in gained:
            self._gained[key].append(file)
        if lookups:
            self._db.execute("INSERT OR REPLACE INTO lookups VALUES (?, ?)", (file, lookups))
        else:
            self._db.execute("DELETE FROM lookups WHERE file = ?", (file,))
        self._buffered += len(lookups) // 4
        if self._buffered > _BUFFERED:
            self.flush()

    def flush(self) -> None:
        empty = self._db.execute("SELECT 1 FROM askers").fetchone() is None
        kept, gone = [], []
        for key in sorted(self._gained.keys() | self._lost.keys()):
            files = array("I") if empty else self._askers(key)
            if lost := self._lost.get(key):
                files = array("I", [file for file in files if file not in lost])
            files.extend(self._gained.get(key, ()))
            if files:
                kept.append((key, files.tobytes()))
            else:
                gone.append((key,))
        self._db.executemany("INSERT OR REPLACE INTO askers VALUES (?, ?)", kept)
        self._db.executemany("DELETE FROM askers WHERE key = ?", gone)
        self._gained.clear()
        self._lost.clear()
        self._buffered = 0

    def _askers(self, key: int) -> array[int]:
        row = self._db.execute("SELECT files FROM askers WHERE key = ?", (key,)).fetchone()
        return array("I", row[0] if row else b"")
