"""`search.db`: the tables that are derived from the graph's files, and from git. It is a cache."""

from __future__ import annotations

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cam.base import db as base
from cam.base import progress, reading, sandbox
from cam.base.errors import CamError
from cam.base.locks import file_lock
from cam.base.project import Project
from cam.code.model import schema
from cam.code.model.kinds import CODE
from cam.code.query.sources import indexed_text

T = TypeVar("T")

VERSION = 7
"""Raise it when the tables of a part, or what goes into them, change."""
_BATCH = 400
"""Files in one transaction, so that an interrupted build resumes."""


class File(NamedTuple):
    id: int
    path: str
    text: str


class Part(NamedTuple):
    """Tables that are built on their own first use, so that `search` and `impact` each pay only for what they read."""

    name: str
    """Of its main table. The table `NAME_files` lists the files that it holds."""
    tables: tuple[str, ...]
    add: Callable[[sqlite3.Connection, sqlite3.Connection, Iterable[File]], None]
    """Store the rows of some files, given the index and the graph."""
    remove: Callable[[sqlite3.Connection, int], None]
    files: Callable[[sqlite3.Connection], dict[str, bytes]] = partial(schema.contents, most=CODE)
    """Which of the graph's files it holds, each with a value that changes with its content."""


class Derived(NamedTuple):
    """Tables that come from something other than files, and are brought up to date in one step."""

    name: str
    tables: tuple[str, ...]
    version: object
    """Of what they come from, as it is now."""
    update: Callable[[sqlite3.Connection], None]


class SearchIndex:
    """Rows are keyed by path and content, so only changed files are read again. Safe to share between threads."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._own = project.graph_path.with_name("search.db")
        self._path: Path | None = self._own
        """Where `_db` is: in a read-only project a private temporary folder, or else None, for memory."""
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._loaded: dict[object, tuple[object, Any]] = {}

    @property
    def root(self) -> Path:
        return self._project.root

    def loaded(self, load: Callable[[sqlite3.Connection], T], db: sqlite3.Connection, stamp: object) -> T:
        """Within a question: what `load` makes of the index, which is kept for as long as `stamp` stays the same."""
        if load not in self._loaded or self._loaded[load][0] != stamp:
            self._loaded.pop(load, None)
            self._loaded[load] = stamp, load(db)
        made: T = self._loaded[load][1]
        return made

    def has(self, part: Part) -> bool:
        """Whether the file holds a part, up to date or not. It writes nothing, and waits for no build."""
        paths = [self._own]
        if sandbox.refusal(self._own.parent):
            private = sandbox.private_folder(self._project.root, create=False)
            paths += [private / self._own.name] if private else []
        for path in filter(os.path.exists, paths):
            with suppress(sqlite3.DatabaseError, reading.Unreadable), reading.snapshot(path, _lock_of(path)) as db:
                if db.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (part.name,)).fetchone():
                    return True
        return False

    def ask(self, part: Part | Derived, graph: sqlite3.Connection, question: Callable[[sqlite3.Connection], T]) -> T:
        """Call `question` on the index, once `part` matches the graph's snapshot. A damaged index is rebuilt."""
        with self._lock, base.explained(self._own):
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
        self._db = None

    def _ask(
        self,
        part: Part | Derived,
        graph: sqlite3.Connection,
        question: Callable[[sqlite3.Connection], T],
        *,
        discard: bool,
    ) -> T:
        seal = _seal_for(graph.execute("PRAGMA user_version").fetchone()[0])
        generation = schema.generation(graph) if isinstance(part, Part) else part.version
        attempt = partial(self._ask_at, part, graph, question, seal, generation, discard)
        if (self._db is not None and self._path == self._own) or not sandbox.refusal(self._own.parent):
            with _unless_unusable(self._own):
                return attempt(self._own)
        if not discard:
            with _stored(self._own, part, seal) as stored:
                if stored is not None and _state(stored, part) == (generation,):
                    return question(stored)
        if self._path and (private := sandbox.private_folder(self._project.root, create=True)):
            with _unless_unusable(private / self._own.name):
                return attempt(private / self._own.name)
        return attempt(None)

    def _ask_at(
        self,
        part: Part | Derived,
        graph: sqlite3.Connection,
        question: Callable[[sqlite3.Connection], T],
        seal: int,
        generation: object,
        discard: bool,
        path: Path | None,
    ) -> T:
        if path != self._path:
            self._disconnect()
            self._path = path
        # A part that is up to date is read without the file's lock, which the other part's build may hold for long.
        if self._db is None and path and path.exists():
            self._db = base.connect(path)
        if self._db is not None and not discard and _seal_of(self._db) == seal:
            with base.transaction(self._db, write=False) as db:
                if _state(db, part) == (generation,):
                    return question(db)
        if path == self._own:
            self._project.folder()
        with file_lock(_lock_of(path), timeout=-1) if path else nullcontext():
            if path or self._db is None or discard or _seal_of(self._db) != seal:
                self._disconnect()
                self._db = _open(path, seal, discard=discard) if path else _create(base.in_memory(), seal)
            if not discard and _state(self._db, part) is None:
                self._start_from_a_copy(self._db, part, seal)
            self._catch_up(self._db, part, graph, generation)
            return question(self._db)

    def _start_from_a_copy(self, db: sqlite3.Connection, part: Part | Derived, seal: int) -> None:
        """Of the project's own file, for one that stands in for it; or of another checkout's, for an empty one."""
        from cam.code.index import worktrees

        sources = [(self._own, seal)] if self._path != self._own else []
        if not db.execute("SELECT 1 FROM state").fetchone():
            others = worktrees.others(self._project)
            sources += [(graph.path.with_name(self._own.name), _seal_for(graph.seal())) for graph in others]
        for path, theirs in sources:
            with _stored(path, part, theirs) as stored:
                if stored is not None:
                    stored.backup(db)
                    db.execute(f"PRAGMA user_version = {seal}")
                    return

    def _catch_up(
        self, db: sqlite3.Connection, part: Part | Derived, graph: sqlite3.Connection, generation: object
    ) -> None:
        state, files = _state(db, part), f"{part.name}_files"
        if state == (generation,):
            return
        if isinstance(part, Derived):
            with base.transaction(db, write=True):
                for statement in () if state else part.tables:
                    db.execute(statement)
                part.update(db)
                db.execute("REPLACE INTO state VALUES (?, ?)", (part.name, generation))
            return
        wanted = part.files(graph)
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

            def read(path: str) -> File:
                file = db.execute(f"INSERT INTO {files} VALUES (NULL, ?, ?)", (path, wanted[path])).lastrowid
                advance(1)
                return File(file or 0, path, self.text(graph, path))

            for start in range(0, len(paths), _BATCH):
                with base.transaction(db, write=True):
                    part.add(db, graph, map(read, paths[start : start + _BATCH]))
        db.execute("REPLACE INTO state VALUES (?, ?)", (part.name, generation))

    def text(self, graph: sqlite3.Connection, path: str) -> str:
        """Empty if the file cannot be read."""
        try:
            return indexed_text(graph, self._project.root, path)
        except CamError:
            return ""


@contextmanager
def _unless_unusable(path: Path) -> Iterator[None]:
    """Go on to the next place if this one is read-only or full, or on Windows cannot be replaced while it is open."""
    try:
        with base.explained(path):
            yield
    except CamError as error:
        if error.code != "io":
            raise
    except PermissionError:
        pass


@contextmanager
def _stored(path: Path, part: Part | Derived, seal: int) -> Iterator[sqlite3.Connection | None]:
    """A file that is only read, if it holds the part, up to date or not."""
    with ExitStack() as held:
        db = None
        with suppress(sqlite3.DatabaseError, CamError):
            db = held.enter_context(reading.snapshot(path, _lock_of(path)))
        yield db if db and _seal_of(db) == seal and _state(db, part) else None


def _seal_for(graph_seal: int) -> int:
    """A repository can ship a file of this name, but cannot know the graph's seal."""
    return zlib.crc32(f"{VERSION} {graph_seal}".encode()) >> 1 | 1


def _lock_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.lock")


def _open(path: Path, seal: int, *, discard: bool) -> sqlite3.Connection:
    db = base.connect(path)
    if discard or _seal_of(db) != seal:
        db.close()
        base.remove(path)
        with suppress(OSError):  # Version 1 kept one part in a file of its own.
            base.remove(path.with_name("words.db"))
            path.with_name("words.db.lock").unlink()
        db = base.connect(path)
        base.use_wal(db)
        _create(db, seal)
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA journal_size_limit = 4194304")
    return db


def _create(db: sqlite3.Connection, seal: int) -> sqlite3.Connection:
    with base.transaction(db, write=True):
        db.execute("CREATE TABLE state (part TEXT PRIMARY KEY, generation) WITHOUT ROWID")
        db.execute(f"PRAGMA user_version = {seal}")
    return db


def _state(db: sqlite3.Connection, part: Part | Derived) -> tuple[object] | None:
    """The graph's generation that a part matches, which is null during a build. A part never begun has no row."""
    row: tuple[object] | None = db.execute("SELECT generation FROM state WHERE part = ?", (part.name,)).fetchone()
    return row


def _seal_of(db: sqlite3.Connection) -> int | None:
    """None if the file cannot be read."""
    with suppress(sqlite3.DatabaseError):
        return int(db.execute("PRAGMA user_version").fetchone()[0])
    return None
