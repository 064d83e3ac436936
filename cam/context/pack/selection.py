"""Which symbols matter to a task: those that it names or describes, and those that the best of them lean on."""

from __future__ import annotations

import math
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cam.base.errors import CamError
from cam.code.model.kinds import PROSE, REFERENCES, UNSEARCHED
from cam.code.query import lineage, nodes, routes, symbols
from cam.code.query.nodes import Node
from cam.context.anchors.mentions import mentions
from cam.context.pack import features, weights
from cam.context.pack.instructions import is_instructions
from cam.context.pack.line_scores import LineScorer
from cam.context.pack.subject import is_question, receivers, title_of

_NAMESAKES = 3
"""A name with more meanings than this points at none of them."""
_MAX_NEIGHBOURS, _MAX_READERS, _COMMON = 30, 4, 12
_TEST_NAME = re.compile(r"test_|Test[A-Z]\w*\.test")
_OF_TESTS = re.compile(r"(?i)\b(?:add|write|fix|update|which|failing|flaky|the) (?:\w+ )?(?:tests?|specs?)\b")
_MIGRATION = re.compile(r"(?i)(?:^|/)(?:migrat(?:e|ions?)/(?:[^/]+/)?v?\d|versions/[\da-f]{4,}_)[^/]*$")
"""One that has been applied is never edited again."""
_OF_MIGRATIONS = re.compile(r"(?i)migrat")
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
) -> tuple[list[Pick], set[str]]:
    """The best first, and the files that have only matches of another feature.

    `anchored` are the paths that the pack's memories are about.
    """
    searched = {node: score for node, score in hits if not is_instructions(node.path)}
    # The paths of a stack trace are no URLs.
    urls = [url for url in dict.fromkeys(_URL.findall(task)) if not _FRAME.search(url) or "\n" not in task]
    words = [*mentions(task), *urls[:_MAX_URLS]]
    named = list(dict.fromkeys(node for word in words for node in _meant(db, root, word, searched)))
    remembered = [node for path in anchored for node in _meant(db, root, path, searched)]
    scorer.weigh([*searched, *named])

    def worded(node: Node) -> float:
        is_owner = node.kind not in nodes.CALLABLE_KINDS and node.end_line - node.start_line > weights.LONG_OWNER
        return math.exp(weights.PASSAGE * scorer.passage(node) * (weights.OWNER if is_owner else 1))

    matches = {node: float(score**weights.SEARCH) * worded(node) for node, score in searched.items()}
    rated, strays = _for_the_task(db, task, scorer, matches)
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
        is_value = node.kind in ("constant", "enum_variant", "field")
        lift = weights.LINKED * (worded(node) / best) ** weights.LINKED_WORDS
        lift = weights.VALUE * (1 + scorer.passage(node)) if is_value else lift
        own = rated.get(node, 0)
        rated[node] = max(own, min(own + lift * lead, 0.99))
    ranked = sorted(rated, key=lambda node: (-rated[node], node.path, nodes.position(node)))
    picks = [Pick(node, rated[node], node in named, node in remembered) for node in ranked if rated[node]]
    kept = {node.path for node, weight, *_ in picks if weight >= weights.WEAKEST}
    return picks, {node.path for node in strays} - kept


def _for_the_task(
    db: sqlite3.Connection, task: str, scorer: LineScorer, matches: dict[Node, float]
) -> tuple[dict[Node, float], set[Node]]:
    """Their weights by what this kind of task needs, where the best has 1; and those that are of another feature."""
    rated = dict(matches)
    code = [node for node in rated if node.declaration.content != PROSE]
    # Where some code has all of the task's words together, what lacks one is of another feature, unless tied to it.
    is_specific = scorer.words >= _SPECIFIC and not is_question(task)
    live = [node for node in code if not is_test(node) and not _MIGRATION.search(node.path)]
    strays: set[Node] = set()
    if is_specific and (whole := [node for node in live if scorer.passage(node) > _ALL]):
        partial = sorted((node for node in rated if scorer.passage(node) <= _ALL), key=lambda node: -rated[node])
        strays = features.strays(db, scorer, whole, partial)
        rated |= {node: rated[node] * (weights.STRAY if node in strays else weights.PARTIAL) for node in partial}
    rated |= {node: weight * weights.WORDLESS for node, weight in rated.items() if not scorer.held(node)}
    receiving = _receiving(db, task)
    rated |= dict.fromkeys(receiving, 1.01 * max(rated.values(), default=1))
    code += receiving
    if not _OF_MIGRATIONS.search(title_of(task)):
        past = [node for node in rated if _MIGRATION.search(node.path)]
        cap = weights.MIGRATION * max((rated[node] for node in code if node not in past), default=math.inf)
        rated |= {node: min(rated[node], cap + rated[node] / 1000) for node in past}
    if is_question(task):
        # What a type or a whole file shows of itself seldom says how anything behaves.
        rated |= {node: weight * weights.OWNER_IN_QUESTION for node, weight in rated.items() if _is_container(node)}
    if not _OF_TESTS.search(task.partition("\n")[0]):
        rated |= {node: weight * weights.TEST for node, weight in rated.items() if is_test(node)}
    # Prose is worded like a task, which makes the code no less likely.
    most = _PROSE_LEAD * max((rated[node] for node in code), default=math.inf)
    rated = {node: min(weight, most + weight / 1000) for node, weight in rated.items()}
    top = max(rated.values(), default=1)
    return {node: weight / top for node, weight in rated.items()}, strays


def _is_container(node: Node) -> bool:
    return node.declaration.content != PROSE and (node.kind == "file" or node.kind in nodes.TYPE_KINDS)


def _receiving(db: sqlite3.Connection, task: str) -> list[Node]:
    """The type that the task adds something to, and any base that is named after it. They need not match."""
    for name in receivers(title_of(task)):
        found = nodes.select(db, "n.name = ? COLLATE NOCASE AND n.kind IN ('class', 'struct') AND NOT n.test", (name,))
        if found := [node for node in found if not node.secondary and not _MIGRATION.search(node.path)]:
            bases = [base for node in found for base in lineage.ancestors(db, node) if node.name in base.name]
            return [*found, *bases] if len(found) <= _NAMESAKES else []
    return []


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
        # What a value does is written where it is read.
        if leader.kind in ("constant", "field") and (readers := _readers(db, leader)):
            share = weights.READER * rated[leader] / len(readers)
            pulls |= {row: max(pulls.get(row, 0), share) for row in readers}
    found = nodes.by_rows(db, sorted(pulls, key=lambda row: -pulls[row])[:_MAX_NEIGHBOURS])
    return {node: pulls[row] for row, node in found.items() if not is_test(node) and _is_telling(db, scorer, node)}


def _is_telling(db: sqlite3.Connection, scorer: LineScorer, node: Node) -> bool:
    """Not a type, nor a value that is read everywhere and has none of the task's words. A field must be a setting."""
    if node.kind == "constant" and not scorer.held(node):
        sql = "SELECT count(*) FROM (SELECT DISTINCT source FROM edges WHERE target = ? LIMIT ?)"
        return bool(db.execute(sql, (node.row, _COMMON)).fetchone()[0] < _COMMON)
    if node.kind == "field":
        return node.name.isupper() and scorer.held(node) > 0
    return node.kind != "route" and node.kind not in nodes.TYPE_KINDS


def _readers(db: sqlite3.Connection, value: Node) -> list[int]:
    """None if it has too many to point at any."""
    sql = f"""SELECT DISTINCT source FROM edges CROSS JOIN nodes n ON n.id = source
        WHERE target = ? AND edges.kind <= {REFERENCES} AND NOT n.test AND n.kind IN ('function', 'method') LIMIT ?"""
    rows = [row for (row,) in db.execute(sql, (value.row, _MAX_READERS + 1))]
    return rows if len(rows) <= _MAX_READERS else []
