"""The edges into and out of symbols, with those that reach them through a base method or a constructor."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from cam.base.db import AMONG, among
from cam.code.languages.declarations import DECLARATIONS
from cam.code.model.kinds import CALLS, CONTAINS, IMPLEMENTS, IMPORTS, REFERENCES
from cam.code.model.schema import LAST_SLOT, SLOT_BITS, node_range
from cam.code.query import lineage, nodes
from cam.code.query.browse import members_of
from cam.code.query.nodes import Node, numbers
from cam.code.query.sources import Texts, quote
from cam.code.query.symbols import is_constructor

MAX_USES = 200_000

_INITIALISERS = {name for each in DECLARATIONS.values() for name in each.initialisers}
_BASE_RECEIVERS = "|".join(sorted({each.base_receiver for each in DECLARATIONS.values()}))
_SUPER = rf"\b(?:{_BASE_RECEIVERS})\b(?:\([^()]*\))?\s*(?:\.|::)\s*"


class Use(NamedTuple):
    """Uses sort as they are shown: the nearest first, then source before tests, then by place."""

    depth: int
    test: bool
    path: str
    """Of the file that the use stands in."""
    line: int
    seq: int
    source: int
    target: int
    kind: int
    certain: bool
    via: int
    """If the target is a base method or a class: the override or the initialiser that the use leads to. Else 0."""


class Uses:
    """Walks the edges of one snapshot."""

    def __init__(self, db: sqlite3.Connection, texts: Texts) -> None:
        self._db = db
        self.texts = texts
        self._lines: dict[str, list[str]] = {}
        self._asked: set[int] = set()
        """The nodes whose callers were given already, so that two overrides do not both bring their base's."""

    def into(self, symbols: Sequence[Node], kinds: Collection[int], depth: int = 1) -> list[Use]:
        """Who uses these nodes: directly, by constructing them or their class, or through what they override."""
        if CONTAINS in kinds:
            return [_containing(node, depth) for node in symbols if node.parent is not None]
        own = {node.row for node in symbols}
        found = self._to(own, kinds, depth)
        for node in symbols:
            if file := self._declared_file(node):
                found += [use for use in self.into([file], [*kinds, IMPORTS], depth) if use.source != node.row]
        for node in symbols:
            if node.kind == "file" and IMPORTS in kinds and depth == 1:
                first, last = node.file_rows
                found += self._select(f"e.target > {first} AND e.target <= {last}", [IMPORTS], depth, "source")
        self._asked |= own
        indirect = [kind for kind in kinds if kind in (CALLS, REFERENCES)]
        if not indirect:
            return found
        constructors = {made.row for node in symbols for made in self._constructors(node)} - self._asked
        bases = {base: node for node in symbols for base in self.overridden(node) - self._asked}
        self._asked |= constructors | bases.keys()
        if constructors:
            found += self._to(constructors, indirect, depth)
        for node in symbols if CALLS in kinds else ():
            if classes := self._set_up_by(node):
                calls = self._to(classes, [CALLS], depth)
                found += [use._replace(via=node.row) for use in calls if use.target not in own]
        if bases:
            found += self._dispatched(self._to(bases, indirect, depth), bases)
        return found

    def out_of(self, symbols: Sequence[Node], kinds: Collection[int], depth: int = 1) -> list[Use]:
        if CONTAINS in kinds:
            return [_containing(member, depth) for node in symbols for member in members_of(self._db, node)]
        return self._select(f"e.source IN {numbers(node.row for node in symbols)}", kinds, depth, "target")

    def overridden(self, method: Node) -> set[int]:
        """The methods that it overrides, however far up. No initialiser is reached through another."""
        found: set[int] = set()
        level = {method.row} if method.kind == "method" and method.name not in _INITIALISERS else set()
        while level:
            sql = f"SELECT target FROM edges WHERE source {AMONG} AND kind = {IMPLEMENTS}"
            level = {row for (row,) in self._db.execute(sql, (among(level),))} - found
            found |= level
        return found - {method.row}

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            row = self._db.execute("SELECT hash, encoding FROM files WHERE path = ?", (path,)).fetchone()
            self._lines[path] = self.texts.lines(path, *row)
        return self._lines[path]

    def _to(self, targets: Iterable[int], kinds: Iterable[int], depth: int) -> list[Use]:
        return self._select(f"e.target {AMONG}", kinds, depth, "source", among(targets))

    def _select(self, where: str, kinds: Iterable[int], depth: int, far: str, *parameters: object) -> list[Use]:
        rows = self._db.execute(
            f"""SELECT {depth:d}, n.test, f.path, e.line, e.seq, e.source, e.target, e.kind, e.certain, 0 FROM edges e
            CROSS JOIN nodes n ON n.id = e.{far} CROSS JOIN files f ON f.id = e.source >> {SLOT_BITS}
            WHERE {where} AND e.kind IN {numbers(kinds)}""",
            parameters,
        )
        return nodes.as_tuples(Use, rows)

    def _declared_file(self, node: Node) -> Node | None:
        """The file that a declaration such as `mod name;` stands for."""
        if node.kind != "module" or not node.declaration.declares_files or node.start_line != node.end_line:
            return None
        targets = nodes.by_rows(self._db, (use.target for use in self.out_of([node], [IMPORTS])))
        return next((target for target in targets.values() if target.kind == "file"), None)

    def _constructors(self, node: Node) -> list[Node]:
        if node.kind not in ("class", "struct", "enum") or not node.declaration.constructors:
            return []
        if name := node.declaration.constructor_name:
            return self._members(node.row, name)
        namesakes = nodes.named(self._db, node.name)
        constructors = [other for other in namesakes if is_constructor(other) and other.language == node.language]
        own = [other for other in constructors if other.parent == node.row]
        if node.declaration.constructors == "in the class":
            return own
        # Outside the class's body too, or in another file's part of the class.
        types = {other.row for other in namesakes if other.kind in nodes.TYPE_KINDS and not other.secondary}
        whole = f".{node.qualified_name}.{node.name}"
        apart = [other for other in constructors if other.parent not in types]
        return own + [other for other in apart if whole.endswith(f".{other.qualified_name}")]

    def _members(self, owner: int, name: str) -> list[Node]:
        return nodes.named(
            self._db, name, "AND n.id BETWEEN ? AND ? AND n.parent = ?", (*node_range(owner >> SLOT_BITS), owner)
        )

    def _set_up_by(self, method: Node) -> list[int]:
        """The classes whose calls run it: its own, and those below that have no initialiser or constructor."""
        inherited = method.kind == "method" and method.name in method.declaration.initialisers
        implicit = f"{method.name}()" in method.signature and is_constructor(method)
        if not (inherited or implicit) or method.parent is None:
            return []
        found, level = {method.parent}, {method.parent}
        while level:
            extends = f"n.id IN (SELECT source FROM edges WHERE target IN {numbers(level)} AND kind = {IMPLEMENTS})"
            below = [each for each in nodes.select(self._db, extends) if each.row not in found]
            heirs = self._heirs(below, method) if inherited else filterfalse(self._constructors, below)
            level = {each.row for each in heirs}
            found |= level
        return sorted(found)

    def _heirs(self, subclasses: list[Node], method: Node) -> list[Node]:
        """Those that have this method, and no other of its name."""
        sql = f"""SELECT c.id, (SELECT count(*) FROM edges WHERE source = c.id AND kind = {IMPLEMENTS}) FROM nodes c
            WHERE c.id IN {numbers(each.row for each in subclasses)} AND NOT EXISTS (
                SELECT 1 FROM nodes n INDEXED BY nodes_by_name WHERE n.name = ?1 COLLATE NOCASE AND n.name = ?1
                AND n.id BETWEEN c.id & ~{LAST_SLOT} AND c.id | {LAST_SLOT} AND n.parent = c.id
            )"""
        bases = dict(self._db.execute(sql, (method.name,))) if subclasses else {}
        return [
            each
            for each in subclasses
            if each.row in bases
            and (bases[each.row] == 1 or method in lineage.inherited(self._db, [each], method.name))
        ]

    def _dispatched(self, uses: list[Use], overrides: dict[int, Node]) -> list[Use]:
        """Without an override's call to `super`, which runs the base method and no other override."""
        sql = f"SELECT id, name FROM nodes WHERE id IN {numbers({use.source for use in uses})}"
        names = dict(self._db.execute(sql))

        def goes_up(use: Use) -> bool:
            name = overrides[use.target].name
            return names[use.source] == name and bool(
                re.search(_SUPER + re.escape(name), quote(self.lines(use.path), use.line, name))
            )

        return [use._replace(via=overrides[use.target].row) for use in uses if not goes_up(use)]


def _containing(member: Node, depth: int) -> Use:
    owner = member.row if member.parent is None else member.parent
    return Use(depth, member.test, member.path, member.start_line, 0, owner, member.row, CONTAINS, True, 0)
