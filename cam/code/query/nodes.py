"""Nodes as queries see them, and their public names."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from cam.base.db import AMONG, among
from cam.code.languages.declarations import Declaration, declaration_of
from cam.code.model.kinds import CALLABLE_KINDS as CALLABLE_KINDS
from cam.code.model.kinds import CODE
from cam.code.model.kinds import TYPE_KINDS as TYPE_KINDS
from cam.code.model.schema import EXPORTED, SLOT_BITS
from cam.code.model.schema import LAST_SLOT as LAST_SLOT
from cam.code.query.results import Hit, Resolved

Row = TypeVar("Row", bound=tuple[object, ...])


_SELECT = """SELECT n.id, n.parent, n.kind, n.name, n.qualified_name, n.start_line, n.end_line, n.slice_line,
    n.signature, n.secondary, n.test, f.path, f.language, n.marks
    FROM nodes n CROSS JOIN files f ON f.id = n.file WHERE """


class Node(NamedTuple):
    row: int
    """The id in the tables, which users never see."""
    parent: int | None
    kind: str
    name: str
    qualified_name: str
    start_line: int
    end_line: int
    slice_line: int
    signature: str
    secondary: bool
    test: bool
    path: str
    language: str
    marks: int = 0

    @property
    def virtual_path(self) -> str:
        """`FILE/Type/method`, or the path of a file."""
        if self.kind == "file":
            return self.path
        if self.kind == "section":
            return f"{self.path}/{self.qualified_name}"
        owners = self.qualified_name.removesuffix(self.name)
        return f"{self.path}/{owners.replace('.', '/')}{self.name}"

    @property
    def declaration(self) -> Declaration:
        """Of its language."""
        return declaration_of(self.language)

    @property
    def is_document(self) -> bool:
        """Whether it is a document, or in one."""
        return self.declaration.content != CODE

    @property
    def file_rows(self) -> tuple[int, int]:
        """The first and the last id that a node of its file can have."""
        return self.row & ~LAST_SLOT, self.row | LAST_SLOT


def numbers(values: Iterable[int]) -> str:
    """A list for `IN`, which may be longer than SQLite's limit on parameters."""
    return "(" + ",".join(f"{value:d}" for value in values) + ")"


def as_tuples(kind: type[Row], rows: Iterable[tuple[object, ...]]) -> list[Row]:
    """Rows as named tuples, at a third of the cost of `_make`."""
    return list(map(partial(tuple.__new__, kind), rows))


def select(db: sqlite3.Connection, where: str, parameters: Sequence[object] = ()) -> list[Node]:
    """The nodes `n`, of files `f`, that meet a condition."""
    return as_tuples(Node, db.execute(_SELECT + where, parameters))


def named(db: sqlite3.Connection, name: str, rest: str = "", parameters: Sequence[object] = ()) -> list[Node]:
    """The nodes of exactly this name, found through the index that ignores case. `rest` continues the condition."""
    return select(db, f"n.name = ?1 COLLATE NOCASE AND n.name = ?1 {rest}", (name, *parameters))


def by_rows(db: sqlite3.Connection, rows: Iterable[int]) -> dict[int, Node]:
    return {node.row: node for node in select(db, f"n.id {AMONG}", (among(rows),))}


def file_node(db: sqlite3.Connection, path: str) -> Node | None:
    """The node of an indexed file."""
    found = select(db, f"n.id = (SELECT id << {SLOT_BITS} FROM files WHERE path = ?)", (path,))
    return found[0] if found else None


def linked_file(db: sqlite3.Connection, path: str) -> Node | None:
    """The same, unless the file is a document that no edge touches."""
    found = select(db, f"n.id = (SELECT id << {SLOT_BITS} FROM files f WHERE path = ? AND {EXPORTED})", (path,))
    return found[0] if found else None


def in_file(db: sqlite3.Connection, file: Node) -> list[Node]:
    """A file's symbols by line, an outer one before those inside it."""
    return sorted(select(db, "n.id > ? AND n.id <= ?", file.file_rows), key=position)


def position(node: Node) -> tuple[int, int, str, str, str, int]:
    """An order within a file that does not depend on how the graph came about."""
    return node.start_line, -node.end_line, node.qualified_name, node.kind, node.signature, node.row


def twins(db: sqlite3.Connection, node: Node) -> list[Node]:
    """The nodes of the same kind and name on the same line, the node itself among them."""
    rest = "AND n.id BETWEEN ? AND ? AND n.start_line = ? AND n.kind = ?"
    return sorted(named(db, node.name, rest, (*node.file_rows, node.start_line, node.kind)), key=position)


def spell_id(node: Node, ordinal: int = 1) -> str:
    """The public id of the `ordinal`-th of a node's twins."""
    if node.kind == "file":
        return f"file:{node.path}"
    return f"{node.path}:{node.kind}:{node.name}:{node.start_line}" + (f"#{ordinal}" if ordinal > 1 else "")


def public_id(db: sqlite3.Connection, node: Node) -> str:
    return spell_id(node, 1 if node.kind == "file" else twins(db, node).index(node) + 1)


def as_resolved(db: sqlite3.Connection, node: Node) -> Resolved:
    return _resolved(node, public_id(db, node))


def all_resolved(db: sqlite3.Connection, found: Mapping[int, Node]) -> dict[int, Resolved]:
    """`as_resolved` for many nodes, with one question for which of them have twins."""
    sql = f"""SELECT n.id FROM nodes n CROSS JOIN nodes t INDEXED BY nodes_by_name ON t.name = n.name COLLATE NOCASE
        AND t.id BETWEEN n.id & ~{LAST_SLOT} AND n.id | {LAST_SLOT} AND t.id != n.id AND t.start_line = n.start_line
        WHERE n.id IN {numbers(found)}"""
    twinned = {row for (row,) in db.execute(sql)}
    return {
        row: _resolved(node, public_id(db, node) if row in twinned else spell_id(node)) for row, node in found.items()
    }


def _resolved(node: Node, id: str) -> Resolved:
    return {
        "id": id,
        "name": node.name,
        "qualified_name": node.qualified_name,
        "kind": node.kind,
        "file_path": node.path,
        "start_line": node.start_line,
    }


def as_hit(db: sqlite3.Connection, node: Node) -> Hit:
    return {**as_resolved(db, node), "path": node.virtual_path, "end_line": node.end_line}
