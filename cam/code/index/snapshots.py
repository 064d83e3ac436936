"""Reads of a graph's file, over connections that are kept between answers."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from cam.base import db as base
from cam.base.reading import Unreadable
from cam.code.index.store import GraphFile

_CACHE_KIB = 32_000
"""The most that one connection keeps of the pages that it has read."""
_IDLE_CONNECTIONS = 4


class Snapshots:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._idle: list[tuple[sqlite3.Connection, object]] = []
        self._closed = False

    @contextmanager
    def of(self, file: GraphFile) -> Iterator[sqlite3.Connection | None]:
        """A read of the graph, or None if the file holds none that can be trusted."""
        identity = file.identity()
        db = self._take((file, identity))
        if identity is None:
            yield None
            return
        with ExitStack() as held:
            sealed, read_only = False, db is None and file.is_read_only()
            try:
                db = held.enter_context(file.read_only() if read_only else closing(db or file.connect()))
                if not read_only:
                    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
                    db.execute("BEGIN")
                sealed = file.is_sealed(db)
            except Unreadable:
                pass
            except sqlite3.DatabaseError as error:
                if not base.is_corrupt(error):
                    raise
            yield db if sealed else None
            if db is not None and sealed and not read_only:
                db.rollback()
                with self._guard:
                    if len(self._idle) < _IDLE_CONNECTIONS and not self._closed:
                        self._idle.append((db, (file, identity)))
                        held.pop_all()

    def close(self) -> None:
        with self._guard:
            idle, self._idle, self._closed = self._idle, [], True
        for db, _ in idle:
            db.close()

    def _take(self, wanted: object) -> sqlite3.Connection | None:
        """An idle connection to this very file. Those to one that was replaced are closed."""
        with self._guard:
            while self._idle:
                db, opened = self._idle.pop()
                if opened == wanted:
                    return db
                db.close()
        return None
