"""A rolling backup in the user's cam folder: each write copies the memories that it changed.

The backups of one store folder lie together, a file for each store that has stood there. So the new, empty store
that follows `git clean` or a damaged file never overwrites the backup of the old one.
"""

from __future__ import annotations

import json
import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path

from cam.base import db as sql
from cam.base.errors import CamError
from cam.base.project import user_folder
from cam.memory.model.memory import Memory, digest
from cam.memory.model.records import restored, to_record
from cam.memory.storage import files, rows

_PAGE = 2_000


class Backups:
    def __init__(self, store_folder: Path) -> None:
        self._store_folder = store_folder
        self._root = user_folder() / "backups"
        self._warned = False

    @cached_property
    def folder(self) -> Path:
        name = re.sub(r"[^A-Za-z0-9_-]", "", self._store_folder.parent.name)[:40]
        return self._root / f"{name}-{digest(str(self._store_folder))[:12]}"

    def own(self, db: sqlite3.Connection) -> Path:
        # The id is read from a file that may have come with a clone, so it never reaches a path as it is.
        return self.folder / f"{digest(str(rows.meta(db, 'store_id')))[:16]}.db"

    def all(self) -> list[Path]:
        """Newest first."""
        found = [path for path in files.children(self.folder) if path.suffix == ".db"]
        return sorted(found, key=os.path.getmtime, reverse=True)

    def save(self, db: sqlite3.Connection) -> None:
        """Catch up with the store, under its write lock. A failure warns: the write itself is safe."""
        path = self.own(db)
        generation = rows.meta(db, "generation")
        try:
            if not path.exists():
                files.private_folder(self._root)
                files.private_folder(self.folder)
                files.create_private(path)
            with closing(_open(path)) as backup, sql.transaction(backup, write=True):
                _copy(db, backup, generation)
        except (CamError, OSError, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error) and sql.is_corrupt(error) and _is_sound(db):
                path.unlink(missing_ok=True)
            if not self._warned:
                logging.getLogger("cam").warning("the memories are stored, but their backup failed: %s", error)
            self._warned = True

    def warn_of_others(self, db: sqlite3.Connection) -> None:
        if any(path != self.own(db) and ids(path) for path in self.all()):
            logging.getLogger("cam").warning("a backup holds earlier memories; `cam doctor --repair` restores them")

    def erase(self, db: sqlite3.Connection, memory_id: str) -> None:
        """Take a memory out of this folder's backups, and out of those made before the project was moved."""
        for path in {*self.all(), *self._root.glob(f"*/{self.own(db).name}")}:
            try:
                with closing(_open(path)) as backup:
                    backup.execute("DELETE FROM records WHERE id = ? AND NOT purged", (memory_id,))
                    backup.execute("VACUUM")
            except sqlite3.DatabaseError as error:
                if not sql.is_corrupt(error):
                    raise
                path.unlink()


def _open(path: Path) -> sqlite3.Connection:
    backup = sql.connect(path)
    with files.closed_on_failure(backup):
        # The journal keeps it whole through a kill. After a power cut, the next write can make it again.
        backup.execute("PRAGMA synchronous = OFF")
        backup.execute("CREATE TABLE IF NOT EXISTS records (id TEXT PRIMARY KEY, purged INTEGER, record TEXT)")
        backup.execute("CREATE TABLE IF NOT EXISTS saved (generation INTEGER)")
    return backup


def _copy(db: sqlite3.Connection, backup: sqlite3.Connection, generation: int) -> None:
    saved = backup.execute("SELECT coalesce(max(generation), 0) FROM saved").fetchone()[0]
    # A store that is not ahead of its backup was put back from a copy.
    since = saved if saved < generation else 0
    changed = sorted(seq for (seq,) in db.execute("SELECT seq FROM memories WHERE changed > ?", (since,)))
    for start in range(0, len(changed), _PAGE):
        page = rows.load(db, changed[start : start + _PAGE])
        # Git holds what teammates wrote; only the choice to hide it is ours.
        team = rows.among(memory.id for memory in page if memory.team and memory.status == "active")
        in_git = {found for (found,) in db.execute(f"SELECT id FROM shared_files WHERE id {rows.AMONG}", (team,))}
        backup.executemany("DELETE FROM records WHERE id = ?", [(each,) for each in in_git])
        backup.executemany(
            "INSERT INTO records VALUES (?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET purged = excluded.purged, record = excluded.record",
            [
                (memory.id, memory.status == "purged", json.dumps(to_record(memory), ensure_ascii=False))
                for memory in page
                if memory.id not in in_git
            ],
        )
    backup.execute("DELETE FROM saved")
    backup.execute("INSERT INTO saved VALUES (?)", (generation,))


def _is_sound(db: sqlite3.Connection) -> bool:
    try:
        return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False


def ids(path: Path) -> set[str]:
    try:
        with closing(sql.connect(path)) as backup:
            return {found for (found,) in backup.execute("SELECT id FROM records WHERE NOT purged")}
    except sqlite3.Error:
        return set()


def memories(path: Path) -> Iterator[Memory]:
    with closing(_open(path)) as backup:
        for (record,) in backup.execute("SELECT record FROM records ORDER BY rowid"):
            yield restored(json.loads(record))
