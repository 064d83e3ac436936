"""What a type inherits, as the edges tell it."""

from __future__ import annotations

import sqlite3

from cam.code.model.kinds import IMPLEMENTS
from cam.code.query import nodes
from cam.code.query.nodes import TYPE_KINDS, Node

_MAX_TYPES = 64


def ancestors(db: sqlite3.Connection, node: Node) -> list[Node]:
    """The project's types above it, in the order that members are sought: a shared one after all that extend it."""
    order: dict[int, None] = {}
    sql = f"SELECT target FROM edges WHERE source = ? AND kind = {IMPLEMENTS} ORDER BY seq DESC"
    stack = [node.row]
    for _ in range(4 * _MAX_TYPES):
        if not stack:
            break
        row = stack.pop()
        order[row] = order.pop(row, None)
        stack += [base for (base,) in db.execute(sql, (row,))]
    found = nodes.by_rows(db, order) if len(order) > 1 else {}
    return [found[row] for row in order if row != node.row and found[row].kind in TYPE_KINDS]


def subtypes(db: sqlite3.Connection, node: Node) -> list[Node]:
    """The first few that extend a class directly."""
    sql = f"n.id IN (SELECT source FROM edges WHERE target = ? AND kind = {IMPLEMENTS}) ORDER BY f.path, n.start_line"
    return nodes.select(db, f"{sql} LIMIT {_MAX_TYPES // 4}", (node.row,)) if node.kind != "trait" else []


def mixed_with(db: sqlite3.Connection, node: Node) -> list[Node]:
    """Its subtypes, and all that they inherit besides."""
    return list(dict.fromkeys(each for below in subtypes(db, node) for each in (below, *ancestors(db, below))))


def inherited(db: sqlite3.Connection, owners: list[Node], name: str) -> list[Node]:
    """The members of that name which these types have from their nearest ancestor that defines any."""
    found: list[Node] = []
    for owner in owners[:_MAX_TYPES]:
        above = ancestors(db, owner) if owner.kind in TYPE_KINDS else []
        own = "AND n.id BETWEEN ? AND ? AND n.parent = ?"
        found += next(filter(None, (nodes.named(db, name, own, (*each.file_rows, each.row)) for each in above)), [])
    return list(dict.fromkeys(found))
