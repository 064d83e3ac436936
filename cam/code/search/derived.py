"""An index that is derived from the graph's files, and kept in a SQLite file of its own."""

from __future__ import annotations

import sqlite3
import threading
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from cam.base import db as base
from cam.base import progress
from cam.base.errors import CamError
from cam.base.project import Project
from cam.code.model import schema
from cam.code.query.sources import read_text

T = TypeVar("T")

_BATCH = 400
"""Files in one transaction, so that an interrupted build resumes."""
_TABLES = (
    "CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, hash BLOB)",
    "CREATE TABLE state (generation INTEGER)",
    "INSERT INTO state VALUES (NULL)",
)


class DerivedIndex(ABC):
    """Rows are keyed by path and content, so they outlive a rebuilt graph. Safe to share between threads."""

    name: str
    """Of the file in `.cam`."""
    version: int
    """Raise it when the tables or what goes into them change."""
    tables: tuple[str, ...]

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None

    @abstractmethod
    def _add(self, db: sqlite3.Connection, graph: sqlite3.Connection, file: int, path: str, text: str) -> None:
        """Store the rows of one file."""

    @abstractmethod
    def _remove(self, db: sqlite3.Connection, file: int) -> None:
        """Delete them again."""

    def ask(self, graph: sqlite3.Connection, question: Callable[[sqlite3.Connection], T]) -> T:
        """Call `question` on the index, once that matches the graph's snapshot. A damaged index is rebuilt."""
        with self._lock, base.explained(self._project.graph_path.with_name(self.name)):
            try:
                return self._ask(graph, question, discard=False)
            except sqlite3.DatabaseError as error:
                if not base.is_corrupt(error):
                    raise
                return self._ask(graph, question, discard=True)

    def close(self) -> None:
        if self._db is not None:
            self._db.interrupt()
        with self._lock:
            self._disconnect()

    def _disconnect(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _ask(self, graph: sqlite3.Connection, question: Callable[[sqlite3.Connection], T], *, discard: bool) -> T:
        # A repository can ship a file of this name, but cannot know the graph's seal.
        seal = zlib.crc32(f"{self.version} {graph.execute('PRAGMA user_version').fetchone()[0]}".encode()) >> 1 | 1
        generation = schema.generation(graph)
        if self._db is not None and not discard and _seal_of(self._db) == seal:
            with base.transaction(self._db, write=False) as db:
                if db.execute("SELECT generation FROM state").fetchone()[0] == generation:
                    return question(db)
        with self._writable() as writable:
            if writable or self._db is None or _seal_of(self._db) != seal:
                self._disconnect()
                self._db = self._open(seal, discard=discard) if writable else self._create(_in_memory(), seal)
            self._catch_up(self._db, graph, generation)
            return question(self._db)

    @contextmanager
    def _writable(self) -> Iterator[bool]:
        """Hold the file's lock. In a read-only project there is none, and the index lives in memory."""
        with ExitStack() as held:
            try:
                held.enter_context(base.file_lock(self._project.folder() / f"{self.name}.lock", timeout=-1))
                writable = True
            except sqlite3.DatabaseError:
                writable = False
            yield writable

    def _open(self, seal: int, *, discard: bool) -> sqlite3.Connection:
        path = self._project.folder() / self.name
        db = base.connect(path)
        if discard or _seal_of(db) != seal:
            db.close()
            for suffix in ("-wal", "-shm", "-journal", ""):
                path.with_name(path.name + suffix).unlink(missing_ok=True)
            db = base.connect(path)
            base.use_wal(db)
            self._create(db, seal)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA journal_size_limit = 4194304")
        return db

    def _create(self, db: sqlite3.Connection, seal: int) -> sqlite3.Connection:
        with base.transaction(db, write=True):
            for statement in (*_TABLES, *self.tables, f"PRAGMA user_version = {seal}"):
                db.execute(statement)
        return db

    def _catch_up(self, db: sqlite3.Connection, graph: sqlite3.Connection, generation: object) -> None:
        if db.execute("SELECT generation FROM state").fetchone()[0] == generation:
            return
        wanted = dict(graph.execute("SELECT path, hash FROM files WHERE indexed"))
        with base.transaction(db, write=True):
            db.execute("UPDATE state SET generation = NULL")
            for file, path, content in db.execute("SELECT id, path, hash FROM files").fetchall():
                if path in wanted and wanted[path] == content:
                    del wanted[path]
                else:
                    self._remove(db, file)
                    db.execute("DELETE FROM files WHERE id = ?", (file,))
        paths = sorted(wanted)
        with progress.task("Indexing words", total=len(paths)) as advance:
            for start in range(0, len(paths), _BATCH):
                with base.transaction(db, write=True):
                    for path in paths[start : start + _BATCH]:
                        file = db.execute("INSERT INTO files VALUES (NULL, ?, ?)", (path, wanted[path])).lastrowid
                        self._add(db, graph, file or 0, path, self._text(path))
                        advance(1)
        db.execute("UPDATE state SET generation = ?", (generation,))

    def _text(self, path: str) -> str:
        try:
            return read_text(self._project.root, path)
        except CamError:
            return ""


def _in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


def _seal_of(db: sqlite3.Connection) -> int | None:
    try:
        seal: int = db.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if not base.is_corrupt(error):
            raise
        return None
    return seal
