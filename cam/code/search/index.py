"""`search.db`: the full-text tables that are derived from the graph's files. It is a cache."""

from __future__ import annotations

import sqlite3
import threading
import zlib
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple, TypeVar

from cam.base import db as base
from cam.base import progress
from cam.base.errors import CamError
from cam.base.locks import file_lock
from cam.base.project import Project
from cam.code.model import schema
from cam.code.query.sources import indexed_text

T = TypeVar("T")

VERSION = 3
"""Raise it when the tables of a part, or what goes into them, change."""
_BATCH = 400
"""Files in one transaction, so that an interrupted build resumes."""
_SUFFIXES = ("-wal", "-shm", "-journal", "")


class Part(NamedTuple):
    """Tables that are built on their own first use, so that `search` and `impact` each pay only for what they read."""

    name: str
    """Of its main table. The table `NAME_files` lists the files that it holds."""
    tables: tuple[str, ...]
    add: Callable[[sqlite3.Connection, sqlite3.Connection, int, str, str], None]
    """Store the rows of one file, given the index, the graph, and the file's id, path and text."""
    remove: Callable[[sqlite3.Connection, int], None]


class SearchIndex:
    """Rows are keyed by path and content, so only changed files are read again. Safe to share between threads."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.graph_path.with_name("search.db")
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._in_memory = False

    def has(self, part: Part) -> bool:
        """Whether the file holds a part, up to date or not. It writes nothing, and waits for no build."""
        with suppress(sqlite3.DatabaseError):
            if self._path.exists():
                with closing(base.connect(self._path)) as db:
                    return db.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (part.name,)).fetchone() is not None
        return False

    def ask(self, part: Part, graph: sqlite3.Connection, question: Callable[[sqlite3.Connection], T]) -> T:
        """Call `question` on the index, once `part` matches the graph's snapshot. A damaged index is rebuilt."""
        with self._lock, base.explained(self._path):
            try:
                return self._ask(part, graph, question, discard=False)
            except sqlite3.DatabaseError as error:
                if not base.is_corrupt(error):
                    raise
                return self._ask(part, graph, question, discard=True)

    def close(self) -> None:
        if self._db is not None:
            self._db.interrupt()
        with self._lock:
            self._disconnect()

    def _disconnect(self) -> None:
        if self._db is not None:
            self._db.close()
        self._db, self._in_memory = None, False

    def _ask(
        self, part: Part, graph: sqlite3.Connection, question: Callable[[sqlite3.Connection], T], *, discard: bool
    ) -> T:
        # A repository can ship a file of this name, but cannot know the graph's seal.
        seal = zlib.crc32(f"{VERSION} {graph.execute('PRAGMA user_version').fetchone()[0]}".encode()) >> 1 | 1
        generation = schema.generation(graph)
        # A part that is up to date is read without the file's lock, which the other part's build may hold for long.
        if self._db is None and self._path.exists():
            self._db = base.connect(self._path)
        if self._db is not None and not discard and _seal_of(self._db) == seal:
            with base.transaction(self._db, write=False) as db:
                if _state(db, part) == (generation,):
                    return question(db)
        with ExitStack() as held:
            try:
                held.enter_context(file_lock(self._project.folder() / f"{self._path.name}.lock", timeout=-1))
            except CamError:  # The project is read-only.
                if self._db is None or not self._in_memory or _seal_of(self._db) != seal:
                    self._disconnect()
                    self._db = _create(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False), seal)
                    self._in_memory = True
            else:
                self._disconnect()
                self._db = self._open(seal, discard=discard)
            self._catch_up(self._db, part, graph, generation)
            return question(self._db)

    def _open(self, seal: int, *, discard: bool) -> sqlite3.Connection:
        db = base.connect(self._path)
        if discard or _seal_of(db) != seal:
            db.close()
            for suffix in _SUFFIXES:
                self._path.with_name(self._path.name + suffix).unlink(missing_ok=True)
            for suffix in (*_SUFFIXES, ".lock"):
                with suppress(OSError):  # Version 1 kept one part in a file of its own.
                    self._path.with_name("words.db" + suffix).unlink()
            db = base.connect(self._path)
            base.use_wal(db)
            _create(db, seal)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA journal_size_limit = 4194304")
        return db

    def _catch_up(self, db: sqlite3.Connection, part: Part, graph: sqlite3.Connection, generation: object) -> None:
        state, files = _state(db, part), f"{part.name}_files"
        if state == (generation,):
            return
        wanted = dict(graph.execute("SELECT path, hash FROM files WHERE indexed"))
        with base.transaction(db, write=True):
            if state is None:
                db.execute(f"CREATE TABLE {files} (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, hash BLOB)")
                for statement in part.tables:
                    db.execute(statement)
            db.execute("REPLACE INTO state VALUES (?, NULL)", (part.name,))
            for file, path, content in db.execute(f"SELECT id, path, hash FROM {files}").fetchall():
                if path in wanted and wanted[path] == content:
                    del wanted[path]
                else:
                    part.remove(db, file)
                    db.execute(f"DELETE FROM {files} WHERE id = ?", (file,))
        paths = sorted(wanted)
        with progress.task("Indexing words", total=len(paths)) as advance:
            for start in range(0, len(paths), _BATCH):
                with base.transaction(db, write=True):
                    for path in paths[start : start + _BATCH]:
                        file = db.execute(f"INSERT INTO {files} VALUES (NULL, ?, ?)", (path, wanted[path])).lastrowid
                        part.add(db, graph, file or 0, path, self._text(graph, path))
                        advance(1)
        db.execute("REPLACE INTO state VALUES (?, ?)", (part.name, generation))

    def _text(self, graph: sqlite3.Connection, path: str) -> str:
        try:
            return indexed_text(graph, self._project.root, path)
        except CamError:
            return ""


def _create(db: sqlite3.Connection, seal: int) -> sqlite3.Connection:
    with base.transaction(db, write=True):
        db.execute("CREATE TABLE state (part TEXT PRIMARY KEY, generation INTEGER) WITHOUT ROWID")
        db.execute(f"PRAGMA user_version = {seal}")
    return db


def _state(db: sqlite3.Connection, part: Part) -> tuple[int | None] | None:
    """The graph's generation that a part matches, which is null during a build. A part never begun has no row."""
    row: tuple[int | None] | None = db.execute("SELECT generation FROM state WHERE part = ?", (part.name,)).fetchone()
    return row


def _seal_of(db: sqlite3.Connection) -> int | None:
    """None if the file cannot be read."""
    with suppress(sqlite3.DatabaseError):
        return int(db.execute("PRAGMA user_version").fetchone()[0])
    return None
