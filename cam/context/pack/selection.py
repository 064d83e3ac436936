"""Which symbols matter to a task: those that it names or describes, and those that the best of them lean on."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cam.base.errors import CamError
from cam.code.query import nodes, symbols
from cam.code.query.nodes import Node
from cam.code.query.refs import CALLS, REFERENCES
from cam.context.anchors.pinning import mentions

SHORTLIST = 40
_NAMESAKES = 3
"""A name with more meanings than this points at none of them."""
_LEADERS = 3
NAMED, REMEMBERED, LINKED, VALUE, HELPER, WEAKEST = 1.15, 0.9, 0.1, 0.8, 0.5, 0.45
"""Weights, where the best search hit has 1. `LINKED` is added for an edge to or from a leading symbol."""


class Pick(NamedTuple):
    node: Node
    weight: float
    named: bool = False


def choose(
    db: sqlite3.Connection, root: Path, task: str, hits: Sequence[tuple[Node, float]], anchored: Iterable[str]
) -> list[Pick]:
    """The best first. `anchored` are the paths that the pack's memories are about."""
    weights = {node: score / hits[0][1] for node, score in hits}
    named = [node for word in mentions(task) for node in _meant(db, root, word, weights)]
    for node in named:
        weights[node] = NAMED + weights.get(node, 0) / 10
    for position, path in enumerate(anchored):
        for node in _meant(db, root, path, weights):
            weights[node] = max(weights.get(node, 0), REMEMBERED - position / 10)
    _add_neighbours(db, weights)
    ranked = sorted(weights, key=lambda node: (-weights[node], node.path, nodes.position(node)))
    return [Pick(node, weights[node], node in named) for node in ranked if weights[node] >= WEAKEST]


def _meant(db: sqlite3.Connection, root: Path, text: str, weights: dict[Node, float]) -> list[Node]:
    found: list[Node] = []
    with suppress(CamError):
        found = symbols.matching(db, root, text)
    found = [node for node in found if not node.test] or found
    found = [node for node in found if node.kind != "field"] or found
    if len(found) > _NAMESAKES:
        return sorted((node for node in found if node in weights), key=lambda node: -weights[node])[:1]
    return found


def _add_neighbours(db: sqlite3.Connection, weights: dict[Node, float]) -> None:
    """A constant that a leading symbol uses is often the answer, and shares no word with the question."""
    leaders = {node.row: weights[node] for node in sorted(weights, key=lambda node: -weights[node])[:_LEADERS]}
    known = {node.row: node for node in weights}
    kinds = f"kind IN ({CALLS}, {REFERENCES})"
    sql = "SELECT DISTINCT source, target FROM edges WHERE source IN {} AND " + kinds
    outward = db.execute(sql.format(nodes.numbers(leaders))).fetchall()
    inward = [(target, source) for source, target in db.execute(sql.format(nodes.numbers(known))) if target in leaders]
    others = nodes.by_rows(db, (row for _, row in outward))
    gains: dict[Node, float] = {}
    for leader, row in (*outward, *inward):
        node = known.get(row) or others[row]
        if row != leader:
            floor = {"constant": VALUE, "function": HELPER, "method": HELPER}.get(node.kind, 0) * min(
                leaders[leader], 1
            )
            linked = weights[node] + LINKED if row in known and node.kind not in nodes.TYPE_KINDS else 0
            gains[node] = max(gains.get(node, 0), min(max(floor, linked), leaders[leader] - 0.01))
    weights.update({node: max(gain, weights.get(node, 0)) for node, gain in gains.items()})
