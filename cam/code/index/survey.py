"""Working out what changed on disk, from the paths whose stamps did."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cam.base.decoding import decode
from cam.code.index import disk, ignore, stamps
from cam.code.index.ignore import Rules
from cam.code.index.store import FILE, FOLDER
from cam.code.languages import MANIFESTS, language_of
from cam.code.model.schema import below


class Source(NamedTuple):
    """A source file that is new or changed. `file` is its row in `files`, if it has one."""

    path: str
    language: str
    file: int | None


class Survey:
    """Brings `seen`, `inputs`, `manifests` and `projects` up to date, and lists what the graph has to follow."""

    def __init__(self, db: sqlite3.Connection, root: str, extensions: Mapping[str, str], now_ns: int) -> None:
        self.changed: list[Source] = []
        self.removed: list[tuple[str, int]] = []
        """The path and row of each source file that has gone."""
        self.inputs: set[str] = set()
        """The manifests and other files that resolution reads, where they appeared, changed or went."""
        self.moved = False
        """Whether a folder appeared or went."""
        self._db = db
        self._root = root
        self._extensions = extensions
        self._now_ns = now_ns
        self._done: set[str] = set()

    def everything(self) -> None:
        self._walk("", deep=True)
        self.check_inputs([path for (path,) in self._db.execute("SELECT path FROM inputs")])

    def check(self, paths: Iterable[str]) -> None:
        """Look at some rows of `seen`. Folders come first and from the top, since they decide what is in them."""
        paths = set(paths)
        ruled = {_parent(path) for path in paths if _name(path) in ignore.FILES and not self._is_unchanged(path, FILE)}
        for path in sorted(paths | ruled):
            if self._kind(path) == FOLDER and (path in ruled or not self._is_unchanged(path, FOLDER)):
                self._walk(path, deep=path in ruled)
        for path in sorted(paths):
            if path not in self._done and self._kind(path) == FILE:
                self._file(path, new=False)

    def check_inputs(self, paths: Iterable[str]) -> None:
        for path in paths:
            stamp = self._stamp(path)
            digest = disk.read_input(self._root, path)[1]
            if self._db.execute("SELECT 1 FROM inputs WHERE path = ? AND digest IS NOT ?", (path, digest)).fetchone():
                self.inputs.add(path)
            self._db.execute("UPDATE inputs SET stamp = ?, digest = ? WHERE path = ?", (stamp, digest, path))

    def _kind(self, path: str) -> int | None:
        row = self._db.execute("SELECT kind FROM seen WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def _stamp(self, path: str) -> int:
        return stamps.take(f"{self._root}/{path}", self._now_ns)

    def _is_unchanged(self, path: str, kind: int) -> bool:
        """Whether a folder or an ignore file holds what it did. If so, it gets its new stamp."""
        if path in self._done:
            return True
        stamp = self._stamp(path)
        digest = _digest(self._list(path)) if kind == FOLDER else disk.digest_of(f"{self._root}/{path}")
        update = "UPDATE seen SET stamp = ? WHERE path = ? AND digest IS ?"
        return self._db.execute(update, (stamp, path, digest)).rowcount > 0

    def _list(self, folder: str) -> dict[str, int] | None:
        """The kind of each name in a folder. A link counts as a file, so no walk follows one."""
        try:
            with os.scandir(f"{self._root}/{folder}") as entries:
                return {
                    disk.storable(entry.name): FOLDER if _is_folder(entry) else FILE
                    for entry in entries
                    if entry.name != ".cam"
                }
        except OSError:
            return None

    def _walk(self, top: str, *, deep: bool) -> None:
        """Compare a folder with what is stored, and with it its new subfolders or, if `deep`, all of them."""
        stack = [(top, self._rules_above(top), deep)]
        while stack:
            folder, above, deep = stack.pop()
            self._done.add(folder)
            stamp = self._stamp(folder)
            listing = self._list(folder)
            self._see(folder, FOLDER, stamp, _digest(listing))
            names = listing or {}
            rules = self._enter(above, folder)
            # A submodule or a linked worktree has a `.git` file. Such a folder stays in `seen`, as it may change.
            barred = names.get(".git") == FILE or not ignore.MARKERS.isdisjoint(names)
            if rules is None or (folder and barred and not above.brings_back(_name(folder))):
                names = {}
            if folder and names.get(".git") == FOLDER:
                self._db.execute("INSERT OR IGNORE INTO projects VALUES (?)", (folder,))
            else:
                self._db.execute("DELETE FROM projects WHERE path = ?", (folder,))

            known = dict(self._db.execute("SELECT path, kind FROM seen WHERE parent = ?", (folder,)))
            prefix = folder + "/" if folder else ""
            rules = rules or above
            wanted = {}
            for name in ignore.FILES:
                path = prefix + name
                if names.get(name) == FILE:
                    if known.get(path) == FOLDER:
                        self._forget(path, known.pop(path))
                    deep |= path not in known or not self._is_unchanged(path, FILE)
                    rules = self._with_ignore_file(rules, path, record=True)
                    wanted[path] = FILE
                else:
                    deep |= known.get(path) == FILE
            for name, kind in names.items():
                if rules.enter(name) if kind == FOLDER else self._matters(name) and rules.keeps(name):
                    wanted[prefix + name] = kind

            for path, kind in known.items():
                if wanted.get(path) != kind:
                    self._forget(path, kind)
            for path, kind in wanted.items():
                new = known.get(path) != kind
                if kind == FOLDER and (new or deep):
                    self.moved |= new
                    stack.append((path, rules, deep))
                elif kind == FILE and (new or deep) and path not in self._done:
                    self._file(path, new=new)

    def _matters(self, name: str) -> bool:
        return name in MANIFESTS or language_of(name, self._extensions) is not None

    def _enter(self, above: Rules, folder: str) -> Rules | None:
        return above.enter(_name(folder)) if folder else above

    def _rules_above(self, path: str) -> Rules:
        """The rules that hold in the folder that holds `path`."""
        rules = Rules()
        names = path.split("/") if path else []
        for depth in range(len(names)):
            folder = "/".join(names[:depth])
            rules = self._enter(rules, folder) or rules
            for name in ignore.FILES:
                file = f"{folder}/{name}" if folder else name
                if self._kind(file) == FILE:
                    rules = self._with_ignore_file(rules, file, record=False)
        return rules

    def _with_ignore_file(self, rules: Rules, path: str, *, record: bool) -> Rules:
        stamp = self._stamp(path)
        try:
            data = disk.read_bytes(f"{self._root}/{path}")
        except disk.Unreadable:
            data = None
        if record:
            self._see(path, FILE, stamp, None if data is None else disk.digest(data))
            self._done.add(path)
        return rules.with_file(_name(path), decode(data or b"") or "", path.count("/"))

    def _see(self, path: str, kind: int, stamp: int, digest: bytes | None) -> None:
        row = (path, stamp, kind, _parent(path) if path else None, digest)
        self._db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?, ?)", row)

    def _file(self, path: str, *, new: bool) -> None:
        name = _name(path)
        if name in ignore.FILES:
            return
        self._done.add(path)
        stamp = self._stamp(path)
        if new:
            self._see(path, FILE, stamp, None)
            if name in MANIFESTS:
                self._db.execute("INSERT OR IGNORE INTO manifests VALUES (?, ?)", (name, path))
                self.inputs.add(path)
        update = "UPDATE seen SET stamp = ?1 WHERE path = ?2 AND (stamp != ?1 OR stamp = ?3)"
        touched = new or self._db.execute(update, (stamp, path, stamps.UNSURE)).rowcount
        language = language_of(name, self._extensions)
        row = (
            None if new else self._db.execute("SELECT id, language, hash FROM files WHERE path = ?", (path,)).fetchone()
        )
        if language is None:
            self.removed += [(path, row[0])] if row else []
        elif row is None:
            self.changed.append(Source(path, language, None))
        elif row[1] != language or (touched and row[2] != disk.digest_of(f"{self._root}/{path}")):
            self.changed.append(Source(path, language, row[0]))

    def _forget(self, path: str, kind: int) -> None:
        rows = [(path, kind)]
        if kind == FOLDER:
            self.moved = True
            rows += self._db.execute("SELECT path, kind FROM seen WHERE path > ? AND path < ?", below(path))
        for gone, gone_kind in rows:
            self._db.execute("DELETE FROM seen WHERE path = ?", (gone,))
            if gone_kind == FOLDER:
                self._db.execute("DELETE FROM projects WHERE path = ?", (gone,))
                continue
            if self._db.execute("DELETE FROM manifests WHERE name = ? AND path = ?", (_name(gone), gone)).rowcount:
                self.inputs.add(gone)
            self.removed += self._db.execute("SELECT path, id FROM files WHERE path = ?", (gone,))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir(follow_symlinks=False):
        return False
    # On Windows a junction passes for a folder, and can lead anywhere.
    return os.name != "nt" or not getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) & 0x20000000


def _digest(listing: dict[str, int] | None) -> bytes | None:
    if listing is None:
        return None
    return disk.digest("/".join([f"{kind}{name}" for name, kind in sorted(listing.items())]).encode())


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _name(path: str) -> str:
    return path.rpartition("/")[2]
