"""`ref`: the uses of a symbol, or those that it makes."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Hashable
from typing import NamedTuple, cast

from cam.base.errors import CamError
from cam.code.model import words
from cam.code.model.kinds import CALLS, CONTAINS, EDGE_KINDS, IMPORTS, REFERENCES
from cam.code.model.schema import SLOT_BITS, generation
from cam.code.query import nodes, places
from cam.code.query.arguments import Filters
from cam.code.query.nodes import Node, numbers
from cam.code.query.places import Batch, Place
from cam.code.query.possible import Possible
from cam.code.query.results import Confidence, Direction, Ref, Refs, Resolved
from cam.code.query.sources import Texts, quote
from cam.code.query.uses import MAX_USES, Use, Uses

FIRST_POSSIBLE = 5
"""So many possible uses are shown unasked where there is no other."""

_WORTH_KEEPING = 200
_KEPT_USES = 30_000


class Question(NamedTuple):
    direction: Direction
    edge: str | None
    depth: int
    filters: Filters
    offset: int
    limit: int | None
    list_possible: bool
    list_mentions: bool = False
    tests: bool = True


def direction(named: Direction | None, *, callers: bool, callees: bool) -> Direction:
    outward = callees or named == "out"
    if outward and (callers or named == "in"):
        raise CamError("usage", "ask for one direction: --callers is --dir in, and --callees is --dir out")
    return "out" if outward else "in"


class Walk(NamedTuple):
    uses: list[Use]
    possible: list[Batch]
    mentions: list[Batch]
    tests_left_out: int = 0
    possible_left_out: int = 0

    @property
    def size(self) -> int:
        return len(self.uses) + len(self.possible) + len(self.mentions)


class Walks:
    """The last few large walks of one unchanged graph, so that the next page does not cost the whole walk again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._generation: object = None
        self._kept: dict[Hashable, Walk] = {}

    def get(self, db: sqlite3.Connection, key: Hashable, walk: Callable[[], Walk]) -> Walk:
        current = generation(db)
        with self._lock:
            if current == self._generation and key in self._kept:
                return self._kept[key]
        found = walk()
        if found.size >= _WORTH_KEEPING:
            with self._lock:
                kept = {**(self._kept if current == self._generation else {}), key: found}
                while sum(each.size + _WORTH_KEEPING for each in kept.values()) > _KEPT_USES:
                    del kept[next(iter(kept))]
                self._generation, self._kept = current, kept
        return found


def answer(
    db: sqlite3.Connection, texts: Texts, walks: Walks, text: str, symbol: list[Node], question: Question
) -> Refs:
    walker = Uses(db, texts)
    key = (*symbol, question._replace(offset=0, limit=None, list_possible=False, list_mentions=False))
    walk = walks.get(db, key, lambda: _survey(db, walker, symbol, question))
    result = _summary(db, walker, text, symbol[0], walk, question)
    result["refs"] = _rows(db, walker, walk.uses[question.offset :][: question.limit], question.direction)
    return result


def paths(
    db: sqlite3.Connection, texts: Texts, text: str, start: list[Node], goal: list[Node], question: Question
) -> Refs:
    """Calls alone if they get there, else with references, such as to a callback.

    If nothing does, a possible use of the goal may be the missing step.
    """
    from cam.code.query.call_paths import CallPaths

    walker = Uses(db, texts)
    for kinds in [[EDGE_KINDS.index(question.edge)]] if question.edge else [[CALLS], [CALLS, REFERENCES]]:
        search = CallPaths(db, Uses(db, texts), kinds, tests=question.tests)
        if total := search.search(start, goal):
            break
    possible = [] if total else _survey(db, walker, goal, question._replace(direction="in", depth=1)).possible
    result = _summary(db, walker, text, start[0], Walk([], possible, []), question._replace(tests=True))
    result["total"], result["to"] = total, nodes.as_resolved(db, goal[0])
    result["paths"] = [_steps(db, walker, path) for path in search.paths(question.offset, question.limit)]
    return result


def _steps(db: sqlite3.Connection, walker: Uses, path: list[Use]) -> list[Ref]:
    """A call of a base method is shown at the override that the path goes on from."""
    rows = _rows(db, walker, path, "out")
    to_methods = (use.via for use, row in zip(path, rows, strict=True) if row["kind"] not in nodes.TYPE_KINDS)
    overrides = nodes.all_resolved(db, nodes.by_rows(db, to_methods))
    return [cast(Ref, {**row, **overrides.get(use.via, {})}) for use, row in zip(path, rows, strict=True)]


def _summary(db: sqlite3.Connection, walker: Uses, text: str, node: Node, walk: Walk, question: Question) -> Refs:
    """An answer without its `refs`."""

    def listed(batches: list[Batch], offset: int, limit: int | None) -> list[Ref]:
        ranked = Possible(db, walker).ranked(batches, node) if question.direction == "in" else batches
        return places.rows(db, walker, places.page(db, ranked, offset, limit))

    result: Refs = {
        "status": "ok",
        "symbol": text,
        "direction": question.direction,
        "resolved": nodes.as_resolved(db, node),
        "total": len(walk.uses),
        "refs": [],
        "possible": _count(walk.possible),
        "mentions": _count(walk.mentions),
    }
    if question.offset:
        result["offset"] = question.offset
    if not question.tests:
        result["tests_left_out"], result["possible_left_out"] = walk.tests_left_out, walk.possible_left_out
    if question.list_possible:
        result["possible_refs"] = listed(walk.possible, question.offset, question.limit)
    elif walk.possible and not walk.uses:
        result["first_possible"] = listed(walk.possible, 0, FIRST_POSSIBLE)
    if question.list_mentions:
        result["mention_refs"] = listed(walk.mentions, question.offset, question.limit)
    return result


def _count(batches: list[Batch]) -> int:
    return sum([batch.size for batch in batches])


def _survey(db: sqlite3.Connection, walker: Uses, symbol: list[Node], question: Question) -> Walk:
    node, filters, possible = symbol[0], question.filters, Possible(db, walker)
    on_request = (CONTAINS,) if node.kind == "file" else (CONTAINS, IMPORTS)
    kinds = [kind for kind in range(len(EDGE_KINDS)) if kind not in on_request]
    kinds = [EDGE_KINDS.index(question.edge)] if question.edge else kinds
    found = _walk(db, walker, symbol, kinds, question)
    uses = [use for use in found if question.tests or not use.test]
    if question.direction == "out":
        return Walk(uses, _unresolved_in(db, symbol, kinds if question.edge else [CALLS]), [], len(found) - len(uses))
    edges = ((use.source, use.line, use.certain) for use in found if use.depth == 1)
    named = possible.without_lines(possible.named(node, kinds), edges)
    if not any(use.depth == 1 for use in uses) and (CALLS in kinds or REFERENCES in kinds):
        named += [each for each in possible.unnamed(node) if not any(_repeats(each, other) for other in named)]
    in_scope = possible.within(named, filters, tests=True)
    kept = possible.within(in_scope, Filters(), tests=question.tests)
    mentions = possible.within(possible.mentions(node), filters, tests=question.tests)
    return Walk(uses, kept, mentions, len(found) - len(uses), _count(in_scope) - _count(kept))


def _repeats(batch: Batch, other: Batch) -> bool:
    """Whether it is an import of the symbol's file, whose path has counted as its name already."""
    return batch.why == "import" and batch.file == other.file


def _unresolved_in(db: sqlite3.Connection, symbol: list[Node], kinds: list[int]) -> list[Batch]:
    rows = db.execute(
        f"""SELECT u.source, u.line, u.kind, u.name FROM unresolved u
        CROSS JOIN files f ON f.id = u.source >> {SLOT_BITS}
        WHERE u.source IN {numbers(each.row for each in symbol)} AND u.kind IN {numbers(kinds)}
        AND u.form IN ({words.NAME}, {words.MEMBER}) ORDER BY f.path, u.line, u.seq"""
    )
    return [
        Batch(source >> SLOT_BITS, "unresolved", name, 1, known=(Place(line, kind, source),))
        for source, line, kind, name in rows
    ]


def _walk(db: sqlite3.Connection, walker: Uses, symbol: list[Node], kinds: list[int], question: Question) -> list[Use]:
    """Breadth first, each node once. The scope hides rows, and does not stop the walk."""
    inward = question.direction == "in"
    found: list[Use] = []
    seen = {node.row for node in symbol}
    counted: set[tuple[int, int, int]] = set()
    level = symbol
    for depth in range(1, question.depth + 1):
        step = walker.into(level, kinds, depth) if inward else walker.out_of(level, kinds, depth)
        # A base method can be reached both as a caller and through an override; its uses count once.
        step = [use for use in step if (use.source, use.seq, use.target) not in counted]
        counted.update((use.source, use.seq, use.target) for use in step if question.depth > 1)
        found += step
        if depth == question.depth or not step:
            break
        if len(found) > MAX_USES:
            raise CamError("limit", f"over {MAX_USES:,} uses lie within {depth} steps; lower --depth or pass --edge")
        reached = {use.source if inward else use.target for use in step} - seen
        seen |= reached
        level = list(nodes.by_rows(db, reached).values())
    if question.filters.scope and inward:
        found = [use for use in found if question.filters.in_scope(use.path)]
    elif question.filters.scope:
        targets = nodes.by_rows(db, (use.target for use in found))
        found = [use for use in found if question.filters.in_scope(targets[use.target].path)]
    return sorted(found)


def _rows(db: sqlite3.Connection, walker: Uses, uses: list[Use], direction: Direction) -> list[Ref]:
    ends = nodes.by_rows(db, (row for use in uses for row in (use.source, use.target, use.via)))
    shown = nodes.all_resolved(db, ends)
    rows = []
    for use in uses:
        far, near = (use.source, use.target) if direction == "in" else (use.target, use.source)
        text = quote(walker.lines(use.path), use.line, ends[use.target].name)
        row = _row(shown[far], use.line, use.kind, "certain" if use.certain else "likely", text)
        if use.via and (direction == "in" or ends[use.target].kind not in nodes.TYPE_KINDS):
            row["via"] = ends[use.target].qualified_name
        if use.depth > 1:
            row["depth"] = use.depth
            row["reached_from"] = shown[use.via or near]["id"]
        rows.append(row)
    return rows


def _row(node: Resolved, line: int, kind: int, confidence: Confidence, text: str) -> Ref:
    return cast(Ref, {**node, "line": line, "edge": EDGE_KINDS[kind], "confidence": confidence, "text": text})
