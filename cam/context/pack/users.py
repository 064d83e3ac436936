"""The lines under a symbol's source: who calls it, what it renders, and its tests."""

from __future__ import annotations

import sqlite3

from cam.code.model.kinds import CALLS, IMPLEMENTS, IMPORTS, REFERENCES
from cam.code.model.schema import FIRST_HANDLER, FIRST_REQUEST, SLOT_BITS
from cam.code.query import nodes
from cam.code.query.nodes import Node
from cam.code.query.uses import Use, Uses
from cam.context.pack.sheet import listing

_MAX_NAMED = 40


def lines(db: sqlite3.Connection, uses: Uses, node: Node, width: int) -> list[str]:
    """Each names about `width` characters' worth. The routes that it handles are left to the pack's routes."""
    if node.test or (node.kind == "file" and not node.is_document):
        return []
    kinds = (CALLS, REFERENCES, IMPORTS) if node.is_document else (CALLS, REFERENCES, IMPLEMENTS)
    found = [use for use in uses.into([node], kinds) if use.source != node.row and not _is_within(use, node)]
    found = [use for use in found if not FIRST_HANDLER <= use.seq < FIRST_REQUEST]
    found.sort(key=lambda use: (use.target != node.row, not use.certain, use.path != node.path, use.path, use.line))
    callable_ = node.kind in nodes.CALLABLE_KINDS
    source = [use for use in found if not use.test]
    groups = {
        "callers" if callable_ else "used by": [use for use in source if use.kind != IMPLEMENTS],
        "overridden by" if callable_ else "implemented by": [use for use in source if use.kind == IMPLEMENTS],
        "tests": [use for use in found if use.test],
    }
    shown = []
    for label, group in groups.items():
        if rows := list(dict.fromkeys(use.source for use in group)):
            sources = nodes.by_rows(db, rows[:_MAX_NAMED])
            names = [_name(sources[row]) for row in rows[:_MAX_NAMED]]
            most = width // 2 if label == "tests" else width
            shown.append(listing(label, list(dict.fromkeys(names)), most, unnamed=len(rows) - len(names)))
    rendered = templates(db, node)
    return [*shown, listing("includes" if node.is_document else "renders", rendered, width)] if rendered else shown


def templates(db: sqlite3.Connection, node: Node) -> list[str]:
    """The paths of the templates that it renders or includes."""
    sql = f"""SELECT f.path FROM edges e CROSS JOIN files f ON f.id = e.target >> {SLOT_BITS}
        WHERE e.source = ? AND e.seq < {FIRST_HANDLER} AND f.path != ?
        AND (f.language = 'template' OR f.path LIKE '%.blade.php') GROUP BY 1 ORDER BY min(e.seq)"""
    return [path for (path,) in db.execute(sql, (node.row, node.path))]


def _is_within(use: Use, node: Node) -> bool:
    return node.kind in nodes.TYPE_KINDS and use.path == node.path and node.start_line <= use.line <= node.end_line


def _name(node: Node) -> str:
    return node.path if node.kind == "file" else node.qualified_name
