"""Which symbols matter to a task: those that it names or describes, and those that the best of them lean on."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cam.base.errors import CamError
from cam.code.model.kinds import REFERENCES
from cam.code.query import nodes, symbols
from cam.code.query.nodes import Node
from cam.context.anchors.pinning import mentions
from cam.context.pack.line_scores import LineScorer

SHORTLIST = 80
_NAMESAKES = 3
"""A name with more meanings than this points at none of them."""
_MAX_NEIGHBOURS = 60
_MAX_TESTS = 2
_TEST_NAME = re.compile(r"test_|Test[A-Z]\w*\.test")
NAMED, REMEMBERED, WEAKEST = 1.25, 0.9, 0.4
"""Weights, where the best match has 1."""
PASSAGE, OWNER, TEST = 0.4, 0.85, 0.7
"""The part of a match that its best passage decides, and the factors for a long type or file, and for a test."""
LEADERS, LINKED, VALUE = 6, 0.12, 0.75
"""The best `LEADERS` lift what they are linked with. A constant that one uses has at least `VALUE` of its weight."""


class Pick(NamedTuple):
    node: Node
    weight: float
    named: bool = False


def is_test(node: Node) -> bool:
    """Also for a test in a file whose name does not say so."""
    return node.test or (node.language == "python" and _TEST_NAME.match(node.qualified_name) is not None)


def choose(
    db: sqlite3.Connection,
    root: Path,
    task: str,
    scorer: LineScorer,
    hits: Sequence[tuple[Node, float]],
    anchored: Iterable[str],
) -> list[Pick]:
    """The best first. `anchored` are the paths that the pack's memories are about."""
    tests = [node for node, _ in hits if is_test(node)]
    spare = set(tests[_MAX_TESTS:]) if len(tests) < len(hits) else set()
    scores = {node: score * (TEST if is_test(node) else 1) for node, score in hits if node not in spare}
    best = max(scores.values(), default=1)
    searched = {node: score / best for node, score in scores.items()}
    named = [node for word in mentions(task) for node in _meant(db, root, word, searched)]
    remembered = [node for path in anchored for node in _meant(db, root, path, searched)]
    scorer.weigh([*searched, *named])

    def match(node: Node) -> float:
        is_owner = node.kind not in nodes.CALLABLE_KINDS and node.end_line - node.start_line > 40
        passage = scorer.passage(node) * (OWNER if is_owner else 1) * (TEST if is_test(node) else 1)
        return (1 - PASSAGE) * searched.get(node, min(searched.values(), default=0)) + PASSAGE * passage

    weights = {node: match(node) for node in searched}
    top = max(weights.values(), default=1)
    weights = {node: weight / top for node, weight in weights.items()}
    weights |= {node: NAMED + weights.get(node, 0) / 10 for node in named}
    for position, node in enumerate(remembered):
        weights[node] = max(weights.get(node, 0), REMEMBERED - position / 10)
    _add_neighbours(db, weights, lambda node: match(node) / top)
    ranked = sorted(weights, key=lambda node: (-weights[node], node.path, nodes.position(node)))
    return [Pick(node, weights[node], node in named) for node in ranked if weights[node] >= WEAKEST]


def _meant(db: sqlite3.Connection, root: Path, text: str, weights: dict[Node, float]) -> list[Node]:
    found: list[Node] = []
    with suppress(CamError):
        found = symbols.matching(db, root, text)
    found = [node for node in found if not is_test(node)] or found
    found = [node for node in found if node.kind != "field"] or found
    if len(found) > _NAMESAKES:
        return sorted((node for node in found if node in weights), key=lambda node: -weights[node])[:1]
    return found


def _add_neighbours(db: sqlite3.Connection, weights: dict[Node, float], match: Callable[[Node], float]) -> None:
    """What a leading symbol uses is often the answer, though it shares few words with the question."""
    ranked = sorted(weights, key=lambda node: -weights[node])
    leaders = {node.row: weights[node] for node in ranked[:LEADERS] if not is_test(node)}
    known = {node.row: node for node in weights}
    sql = f"SELECT DISTINCT source, target FROM edges WHERE source IN {nodes.numbers(known)} AND kind <= {REFERENCES}"
    edges = db.execute(sql).fetchall()
    links = [edge for edge in edges if edge[0] in leaders] + [edge[::-1] for edge in edges if edge[1] in leaders]
    links.sort(key=lambda link: -leaders[link[0]])
    new = list(dict.fromkeys(row for _, row in links if row not in known))[:_MAX_NEIGHBOURS]
    known |= nodes.by_rows(db, new)
    lifted: set[int] = set()
    for leader, row in links:
        node, lead = known.get(row), min(leaders[leader], 1)
        if node is None or row == leader or row in lifted or is_test(node) or node.kind in ("field", *nodes.TYPE_KINDS):
            continue
        lifted.add(row)
        own = weights[node] if node in weights else match(node)
        gained = max(own + LINKED * lead, VALUE * lead * (node.kind in ("constant", "enum_variant")))
        weights[node] = max(own, min(gained, lead - 0.01))
