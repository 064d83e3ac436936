"""Which symbols matter to a task: those that it names or describes, and those that the best of them lean on."""

from __future__ import annotations

import math
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cam.base.errors import CamError
from cam.code.model.kinds import PROSE, REFERENCES, UNSEARCHED
from cam.code.query import nodes, routes, symbols
from cam.code.query.nodes import Node
from cam.context.anchors.mentions import mentions
from cam.context.pack import weights
from cam.context.pack.instructions import is_instructions
from cam.context.pack.line_scores import LineScorer
from cam.context.pack.subject import is_question

SHORTLIST = 50
_NAMESAKES = 3
"""A name with more meanings than this points at none of them."""
_MAX_NEIGHBOURS = 30
_TEST_NAME = re.compile(r"test_|Test[A-Z]\w*\.test")
_OF_TESTS = re.compile(r"(?i)\b(?:add|write|fix|update|which|failing|flaky|the) (?:\w+ )?(?:tests?|specs?)\b")
_URL = re.compile(r"(?<![\w./:])(?:(?:GET|POST|PUT|PATCH|DELETE) +)?/[\w{<:][\w/{}<>:.-]*(?<![.:])")
_FRAME = re.compile(r"(?:/[^/]+){3}\.\w+(?::\d+)*$")
_MAX_URLS, _PROSE_LEAD = 5, 1.5
_SPECIFIC, _ALL = 3, 0.999
"""A task of fewer words is met by chance, and so is a question, which is put in other words than its answer."""
_REMEMBERED = 0.8
"""The weight of the code that the best memory is about. Set by hand: the tuning questions have no memories."""


class Pick(NamedTuple):
    node: Node
    weight: float
    """How likely it is to matter, where the best match has 1."""
    named: bool = False
    """By the task."""
    remembered: bool = False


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
    searched = {node: score for node, score in hits if not is_instructions(node.path)}
    # The paths of a stack trace are no URLs.
    urls = [url for url in dict.fromkeys(_URL.findall(task)) if not _FRAME.search(url) or "\n" not in task]
    words = [*mentions(task), *urls[:_MAX_URLS]]
    named = list(dict.fromkeys(node for word in words for node in _meant(db, root, word, searched)))
    remembered = [node for path in anchored for node in _meant(db, root, path, searched)]
    scorer.weigh([*searched, *named])

    passage = cache(scorer.passage)

    def worded(node: Node) -> float:
        is_owner = node.kind not in nodes.CALLABLE_KINDS and node.end_line - node.start_line > weights.LONG_OWNER
        return math.exp(weights.PASSAGE * passage(node) * (weights.OWNER if is_owner else 1))

    rated = {node: float(score**weights.SEARCH) * worded(node) for node, score in searched.items()}
    code = [node for node in searched if node.declaration.content != PROSE]
    # Where some code has all of the task's words together, what lacks one is likely of another feature.
    is_specific = scorer.words >= _SPECIFIC and not is_question(task)
    if is_specific and any(passage(node) > _ALL for node in code if not is_test(node)):
        rated |= {node: weight * weights.PARTIAL for node, weight in rated.items() if passage(node) <= _ALL}
    if not _OF_TESTS.search(task.partition("\n")[0]):
        rated |= {node: weight * weights.TEST for node, weight in rated.items() if is_test(node)}
    # Prose is worded like a task, which makes the code no less likely.
    most = _PROSE_LEAD * max((rated[node] for node in code), default=math.inf)
    rated = {node: min(weight, most + weight / 1000) for node, weight in rated.items()}
    top = max(rated.values(), default=1)
    rated = {node: weight / top for node, weight in rated.items()}
    # A task of one line is about what it names. A report names much that is only near the fault.
    floor = weights.NAMED_IN_REPORT / len(named) if named and "\n" in task else weights.NAMED
    rated |= {node: max(floor, rated.get(node, 0)) + rated.get(node, 0) / 10 for node in named}
    top = max(rated.values(), default=1)
    rated = {node: weight / top for node, weight in rated.items()}
    for position, node in enumerate(remembered):
        rated[node] = max(rated.get(node, 0), _REMEMBERED - position / 10)
    for route in [node for node in rated if node.kind == "route"]:
        rated |= {handler: max(rated.get(handler, 0), rated[route]) for handler in routes.handlers(db, route)}
    best = max(map(worded, searched), default=1)
    for node, lead in _neighbours(db, scorer, rated).items():
        is_value = node.kind in ("constant", "enum_variant")
        lift = weights.VALUE if is_value else weights.LINKED * (worded(node) / best) ** weights.LINKED_WORDS
        own = rated.get(node, 0)
        rated[node] = max(own, min(own + lift * lead, 0.99))
    ranked = sorted(rated, key=lambda node: (-rated[node], node.path, nodes.position(node)))
    return [Pick(node, rated[node], node in named, node in remembered) for node in ranked if rated[node]]


def _meant(db: sqlite3.Connection, root: Path, text: str, rated: dict[Node, float]) -> list[Node]:
    found: list[Node] = []
    with suppress(CamError):
        found = symbols.matching(db, root, text)
    found = [node for node in found if node.declaration.content != UNSEARCHED and not is_instructions(node.path)]
    found = [node for node in found if not is_test(node)] or found
    found = [node for node in found if node.kind != "field"] or found
    if len(found) > _NAMESAKES and not all(node.kind == "route" for node in found):
        return sorted((node for node in found if node in rated), key=lambda node: -rated[node])[:1]
    return found[: 2 * _NAMESAKES]


def _neighbours(db: sqlite3.Connection, scorer: LineScorer, rated: dict[Node, float]) -> dict[Node, float]:
    """What the leading symbols use where they speak of the task, each with the weight that passes on to it.

    That is often the answer, though it shares few words with the question.
    """
    ranked = sorted(rated, key=lambda node: -rated[node])
    pulls: dict[int, float] = {}
    for leader in (node for node in ranked[: weights.LEADERS] if not is_test(node)):
        matches = scorer.by_line(leader)
        top = max(matches.values(), default=0)
        is_short = leader.end_line - leader.start_line <= weights.SHORT
        sql = f"SELECT target, line FROM edges WHERE source = ? AND kind <= {REFERENCES} AND target != source"
        for row, line in db.execute(sql, (leader.row,)):
            near = (matches.get(line + step, 0) * weights.DECAY ** abs(step) for step in range(-weights.WINDOW, 2))
            focus = 1 if is_short else math.sqrt(max(near) / top) if top else 0
            pulls[row] = max(pulls.get(row, 0), focus * rated[leader])
    found = nodes.by_rows(db, sorted(pulls, key=lambda row: -pulls[row])[:_MAX_NEIGHBOURS])
    skipped = ("field", "route", *nodes.TYPE_KINDS)
    return {node: pulls[row] for row, node in found.items() if not is_test(node) and node.kind not in skipped}
