"""Where some code has all of a task's words, which of the other matches belong to another feature."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence

from cam.base.db import AMONG, among
from cam.code.query import nodes
from cam.code.query.nodes import Node
from cam.context.pack.line_scores import LineScorer

_JUDGED, _MAX_NEIGHBOURS = 8, 12


def strays(db: sqlite3.Connection, scorer: LineScorer, whole: Sequence[Node], partial: Sequence[Node]) -> set[Node]:
    """Those of the `partial` matches, which come best first, that no file or edge ties to a `whole` one.

    One of the best is spared if it has the words that it lacks in a function that it calls, or that calls it.
    """
    tied, homes = _neighbours(db, whole), {node.path for node in whole}
    apart = [node for node in partial if node.row not in tied and node.path not in homes]
    wanted = scorer.held(whole[0])
    return {*apart} - {node for node in apart[:_JUDGED] if _has_nearby(db, scorer, node, wanted)}


def _has_nearby(db: sqlite3.Connection, scorer: LineScorer, node: Node, wanted: int) -> bool:
    lacking = wanted & ~scorer.held(node)
    near = nodes.by_rows(db, _neighbours(db, [node])).values() if lacking else ()
    functions = [each for each in near if each.kind in nodes.CALLABLE_KINDS and not each.test]
    return not lacking or (
        len(functions) <= _MAX_NEIGHBOURS and any(not lacking & ~scorer.held(each) for each in functions)
    )


def _neighbours(db: sqlite3.Connection, ends: Iterable[Node]) -> set[int]:
    sql = f"SELECT target FROM edges WHERE source {AMONG} UNION SELECT source FROM edges WHERE target {AMONG}"
    return {row for (row,) in db.execute(sql, [among(node.row for node in ends)] * 2)}
