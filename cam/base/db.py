"""SQLite for many short processes."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from cam.base import files, sandbox
from cam.base.errors import CamError
from cam.base.project import refuse_link

BUSY_SECONDS = 30.0

OLDEST = (3, 35)
"""It brought `RETURNING`, and `ON CONFLICT` without a target."""

AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests a column against one parameter made by `among`. The statement is prepared once, however many values come."""

_EXTENSIONS = {"FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text)", "JSON": "SELECT value FROM json_each('[]')"}


@cache
def require_sqlite() -> None:
    """Refuse a SQLite that cam cannot work with, before that shows as a syntax error or as damage."""
    lacks = ["is too old"] if sqlite3.sqlite_version_info < OLDEST else []
    with closing(sqlite3.connect(":memory:")) as db:
        for name, statement in _EXTENSIONS.items():
            try:
                db.execute(statement)
            except sqlite3.OperationalError:
                lacks.append(f"lacks {name}")
    if lacks:
        raise CamError(
            "config",
            f"this Python's SQLite {sqlite3.sqlite_version} {' and '.join(lacks)}: "
            f"cam needs {OLDEST[0]}.{OLDEST[1]} or later, with FTS5 and JSON; "
            "install cam with another Python, such as one from uv or python.org",
        )


def among(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


def connect(path: Path, *, timeout: float = BUSY_SECONDS, how: str = "") -> sqlite3.Connection:
    """Open `path`, changing nothing in it. Transactions are explicit, and the caller keeps threads apart.

    `how` holds the parameters of SQLite's URIs.
    """
    for suffix in ("", "-wal", "-shm", "-journal"):
        refuse_link(path.with_name(path.name + suffix))
    address = f"{path.as_uri()}?{how}" if how else path
    db = sqlite3.connect(address, timeout=timeout, uri=bool(how), isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA trusted_schema = OFF")
    return db


def connect_frozen(path: Path) -> sqlite3.Connection:
    """Open a file that nothing will ever write again. One that may be written is read with `cam.base.reading`."""
    return connect(path, how="mode=ro&immutable=1")


def in_memory(source: sqlite3.Connection | None = None) -> sqlite3.Connection:
    """An empty database, or a copy of `source`, that needs no file even to sort."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA trusted_schema = OFF")
    db.execute("PRAGMA temp_store = MEMORY")
    if source is not None:
        source.backup(db)
    return db


def remove(path: Path) -> None:
    """Delete a database and its logs, if they are there."""
    for suffix in ("-wal", "-shm", "-journal", ""):
        with suppress(FileNotFoundError):
            files.patiently(os.unlink, f"{path}{suffix}")


def use_wal(db: sqlite3.Connection) -> bool:
    """Switch to write-ahead logging, and say whether the file system allows it."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            mode: str = db.execute("PRAGMA journal_mode = WAL").fetchone()[0]
        except sqlite3.OperationalError as error:
            # The switch ignores the busy timeout.
            if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            db.execute("PRAGMA journal_size_limit = 4194304")
            return mode == "wal"


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool) -> Iterator[sqlite3.Connection]:
    """All or nothing. A write takes its lock at once, since upgrading a read fails whatever the timeout."""
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield db
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def is_corrupt(error: sqlite3.Error) -> bool:
    return error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the failures that a user can do something about into a `CamError`."""
    try:
        yield
    except sqlite3.Error as error:
        code = error_code(error)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise CamError("busy", f"another process is writing {path}; try again") from error
        if code == sqlite3.SQLITE_FULL:
            raise CamError("io", f"the disk that holds {path} is full; free some space and try again") from error
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_IOERR):
            raise sandbox.failure(path, error) from error
        raise


def error_code(error: sqlite3.Error) -> int:
    code: int = getattr(error, "sqlite_errorcode", 0)
    return code & 0xFF
