"""From targets, a diff or the working tree to the symbols and the text that a change touches."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cam.base.errors import CamError
from cam.code.query import nodes, symbols
from cam.code.query.arguments import checked_text, inside, relative
from cam.code.query.nodes import Node
from cam.code.query.sources import indexed_text, split_lines
from cam.context.impact import diffs, git
from cam.context.impact.results import Changed

MAX_TARGETS = 200
MAX_FILES = 2000


@dataclass
class FileChange:
    path: str
    node: Node | None
    """None for a file that is not source, or is not there."""
    members: list[Node]
    lines: list[str]
    symbols: dict[int, Node] = field(default_factory=dict)
    """Those that are touched, by row."""
    whole: bool = False
    """The change is to no line in particular."""
    outside: bool = False
    """It touches lines outside every symbol."""
    edited_lines: set[int] = field(default_factory=set)
    hunks: list[diffs.Hunk] = field(default_factory=list)

    def within(self, owner: Node) -> list[Node]:
        """A symbol and all that it contains."""
        prefix = owner.qualified_name + "."
        return [owner, *(node for node in self.members if node.qualified_name.startswith(prefix))]


class Change:
    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self._db = db
        self._root = root
        self.files: dict[str, FileChange] = {}
        self.named: list[Node] = []
        """The symbols that were given as targets."""

    @classmethod
    def of(cls, db: sqlite3.Connection, root: Path, targets: Sequence[str], diff: str | None) -> Change:
        """`diff` is a revision, or a diff's text if it has several lines. With neither it is the uncommitted change."""
        if len(targets) > MAX_TARGETS:
            raise CamError("limit", f"{len(targets):,} targets are too many; name at most {MAX_TARGETS}")
        change = cls(db, root)
        parsed = [] if diff is None else diffs.parse(_diff_text(root, diff))
        if parsed and not parsed[0].paths:
            if len(targets) != 1:
                raise CamError("usage", "the diff names no file; add its `---` and `+++` lines, or name the one file")
            parsed[0].paths, targets = [targets[0]], []
        change._add_diff(parsed, "")
        for target in targets:
            change._add_target(target)
        if diff is None and not targets:
            change._add_uncommitted()
        return change

    @property
    def only_symbols(self) -> bool:
        return bool(self.named) and not any(file.whole or file.hunks for file in self.files.values())

    def report(self) -> list[Changed]:
        found: list[Changed] = []
        for path, file in self.files.items():
            if file.whole or file.outside or not file.symbols:
                found.append({"id": f"file:{path}", "kind": "file", "qualified_name": path, "file_path": path})
                if file.whole or file.node is None:
                    found[-1]["whole"] = True
            found += [
                {
                    "id": nodes.public_id(self._db, node),
                    "kind": node.kind,
                    "qualified_name": node.qualified_name,
                    "file_path": path,
                }
                for node in sorted(file.symbols.values(), key=nodes.position)
            ]
        return found

    def _file(self, path: str) -> FileChange:
        if path not in self.files:
            if len(self.files) >= MAX_FILES:
                raise CamError("limit", f"the change spans over {MAX_FILES:,} files; name those that matter")
            node = nodes.linked_file(self._db, path)
            members = nodes.in_file(self._db, node) if node else []
            lines = split_lines(indexed_text(self._db, self._root, path)) if node else []
            self.files[path] = FileChange(path, node, members, lines)
        return self.files[path]

    def _add_target(self, target: str) -> None:
        target = checked_text(target, "target")
        path = inside(self._root, target)
        if os.path.isfile(self._root / path):
            self._file(path).whole = True
            return
        if os.path.isdir(self._root / path) and not symbols.matching(self._db, self._root, target):
            raise CamError("usage", f"{target} is a folder; name files or symbols in it")
        found = symbols.resolve(self._db, self._root, target)
        if isinstance(found, dict):
            ids = ", ".join(candidate["id"] for candidate in found["candidates"][:8])
            raise CamError("usage", f"{found['total_candidates']:,} symbols match {target}; name one by its id: {ids}")
        for node in found:
            file = self._file(node.path)
            if node.kind == "file":
                file.whole = True
            else:
                self.named.append(node)
                file.symbols[node.row] = node

    def _add_uncommitted(self) -> None:
        folders = [folder for folder in repositories(self._db) if git.is_repository(self._root / folder)]
        if not folders:
            raise CamError(
                "usage", "git knows of no change here; name a symbol or a file, or pass a diff with --diff -"
            )
        for folder in folders:
            text, new = git.uncommitted(self._root / folder)
            self._add_diff(diffs.parse(text), folder)
            for path in new:
                if nodes.linked_file(self._db, folder + path):
                    self._file(folder + path).whole = True

    def _add_diff(self, parsed: list[diffs.FileDiff], folder: str) -> None:
        by_path: dict[str, list[diffs.Hunk]] = {}  # A series of patches names one file again and again.
        path_of = cache(lambda *spellings: self._path_of(list(spellings), folder))
        for each in parsed:
            file = self._file(path_of(*each.paths))
            file.whole |= not each.hunks
            by_path.setdefault(file.path, []).extend(each.hunks)
        for path, hunks in by_path.items():
            file = self.files[path]
            file.hunks += hunks
            if file.node is None:
                continue
            owners, lines = _owners(file), diffs.Lines(file.lines)
            for hunk in hunks:
                for first, last in hunk.touched(lines):
                    file.edited_lines.update((first, last))
                    around = [node for node in owners[min(max(first, 0), len(owners) - 1)] if last <= node.end_line]
                    # An assignment to a field inside a method changes the method.
                    inner = [node for node in around[-2:-1] if node.kind in nodes.CALLABLE_KINDS] + around[-1:]
                    file.symbols |= {node.row: node for node in inner}
                    file.outside |= not around

    def _path_of(self, spellings: list[str], folder: str) -> str:
        """The file that a diff's header means, with or without a prefix such as `b/`."""
        options: list[str] = []
        for spelling in spellings:
            spelling = checked_text(spelling, "path in the diff")
            first, _, rest = spelling.partition("/")
            prefixed = len(first) == 1 and first != "." and bool(rest)
            if ".." in spelling.split("/"):
                continue
            order = (rest, spelling) if prefixed else (spelling, rest) if first.strip(".") else (spelling,)
            options += [path for text in order if text and (path := relative(self._root, folder + text))]
        if not options:
            raise CamError(
                "usage", f"the diff changes {', '.join(spellings)}, outside the project; make it in the root"
            )
        return next((path for path in options if os.path.lexists(self._root / path)), options[0])


def repositories(db: sqlite3.Connection) -> list[str]:
    """The root and each nested clone, as prefixes of their files' paths."""
    return ["", *(path + "/" for (path,) in db.execute("SELECT path FROM projects ORDER BY path"))]


def _diff_text(root: Path, diff: str) -> str:
    if "\n" in diff:
        return diff
    if diff == "-":
        raise CamError("usage", "only the command line reads a diff from stdin; pass the diff's text instead")
    revision = checked_text(diff, "revision")
    if not git.is_repository(root):
        raise CamError("usage", f"{root} is not in a git repository, so it has no revisions; pass a diff with --diff -")
    return git.diff(root, revision)


def _owners(file: FileChange) -> list[list[Node]]:
    """For each line number, the symbols around it, the outermost first."""
    owners: list[list[Node]] = [[] for _ in range(len(file.lines) + 2)]
    for node in file.members:
        for line in range(node.slice_line, min(node.end_line, len(file.lines)) + 1):
            owners[line].append(node)
    return owners
