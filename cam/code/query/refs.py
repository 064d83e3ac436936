"""`ref`: the uses of a symbol, or those that it makes."""

from __future__ import annotations

import re
import sqlite3
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, cast

from cam.base.errors import CamError
from cam.code.languages import family
from cam.code.languages.declarations import DECLARATIONS
from cam.code.model.kinds import CALLS, CONTAINS, EDGE_KINDS, IMPLEMENTS, IMPORTS, REFERENCES
from cam.code.model.schema import SLOT_BITS, generation
from cam.code.query import nodes
from cam.code.query.arguments import Filters
from cam.code.query.browse import members_of
from cam.code.query.nodes import Node, numbers
from cam.code.query.results import Confidence, Direction, Ref, Refs, Resolved
from cam.code.query.sources import Texts, quote
from cam.code.query.symbols import is_constructor

MAX_USES = 200_000

_WORTH_KEEPING = 200
_KEPT_USES = 30_000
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
    """If the target is a base method: the row of the override that the use may reach. Otherwise 0."""


class Question(NamedTuple):
    direction: Direction
    edge: str | None
    depth: int
    filters: Filters
    offset: int
    limit: int | None
    list_possible: bool


def direction(named: Direction | None, *, callers: bool, callees: bool) -> Direction:
    outward = callees or named == "out"
    if outward and (callers or named == "in"):
        raise CamError("usage", "ask for one direction: --callers is --dir in, and --callees is --dir out")
    return "out" if outward else "in"


class Uses:
    """Walks the edges of one snapshot."""

    def __init__(self, db: sqlite3.Connection, texts: Texts) -> None:
        self._db = db
        self._texts = texts
        self._lines: dict[str, list[str]] = {}
        self._asked: set[int] = set()
        """The nodes whose callers were given already, so that two overrides do not both bring their base's."""

    def into(self, symbols: Sequence[Node], kinds: Collection[int], depth: int = 1) -> list[Use]:
        """Who uses these nodes: directly, by constructing them, or through a method that they override."""
        if CONTAINS in kinds:
            return [_containing(node, depth) for node in symbols if node.parent is not None]
        own = {node.row for node in symbols}
        found = self._select(f"e.target IN {numbers(own)}", kinds, depth, "source")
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
            found += self._select(f"e.target IN {numbers(constructors)}", indirect, depth, "source")
        if bases:
            found += self._dispatched(self._select(f"e.target IN {numbers(bases)}", indirect, depth, "source"), bases)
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
            sql = f"SELECT target FROM edges WHERE source IN {numbers(level)} AND kind = {IMPLEMENTS}"
            level = {row for (row,) in self._db.execute(sql)} - found
            found |= level
        return found - {method.row}

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            row = self._db.execute("SELECT hash, encoding FROM files WHERE path = ?", (path,)).fetchone()
            self._lines[path] = self._texts.lines(path, *row)
        return self._lines[path]

    def _select(self, where: str, kinds: Iterable[int], depth: int, far: str) -> list[Use]:
        rows = self._db.execute(
            f"""SELECT {depth:d}, n.test, f.path, e.line, e.seq, e.source, e.target, e.kind, e.certain, 0 FROM edges e
            CROSS JOIN nodes n ON n.id = e.{far} CROSS JOIN files f ON f.id = e.source >> {SLOT_BITS}
            WHERE {where} AND e.kind IN {numbers(kinds)}"""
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


class Walk(NamedTuple):
    uses: list[Use]
    possible: int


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
        if len(found.uses) + found.possible >= _WORTH_KEEPING:
            with self._lock:
                kept = {**(self._kept if current == self._generation else {}), key: found}
                while sum(len(each.uses) + _WORTH_KEEPING for each in kept.values()) > _KEPT_USES:
                    del kept[next(iter(kept))]
                self._generation, self._kept = current, kept
        return found


def answer(
    db: sqlite3.Connection, texts: Texts, walks: Walks, text: str, symbol: list[Node], question: Question
) -> Refs:
    walker = Uses(db, texts)
    on_request = (CONTAINS,) if symbol[0].kind == "file" else (CONTAINS, IMPORTS)
    kinds = [kind for kind in range(len(EDGE_KINDS)) if kind not in on_request]
    kinds = [EDGE_KINDS.index(question.edge)] if question.edge else kinds
    end = None if question.limit is None else question.offset + question.limit
    where, parameters = _possible(symbol, kinds, question)
    unresolved = f"FROM unresolved u CROSS JOIN files f ON f.id = u.source >> {SLOT_BITS}"

    def walk() -> Walk:
        count = db.execute(f"SELECT count(*) {unresolved} WHERE {where}", parameters).fetchone()[0]
        return Walk(_walk(db, walker, symbol, kinds, question), count)

    key = (*symbol, question._replace(offset=0, limit=None, list_possible=False))
    uses, possible = walks.get(db, key, walk)
    result: Refs = {
        "status": "ok",
        "symbol": text,
        "direction": question.direction,
        "resolved": nodes.as_resolved(db, symbol[0]),
        "total": len(uses),
        "refs": _rows(db, walker, uses[question.offset : end], question.direction),
        "possible": possible,
    }
    if question.offset:
        result["offset"] = question.offset
    if question.list_possible:
        page = db.execute(
            f"""SELECT u.source, u.line, u.kind, u.name {unresolved} CROSS JOIN nodes n ON n.id = u.source
            WHERE {where} ORDER BY n.test, f.path, u.line, u.seq LIMIT ? OFFSET ?""",
            (*parameters, -1 if question.limit is None else question.limit, question.offset),
        ).fetchall()
        users = nodes.by_rows(db, (source for source, *_ in page))
        result["possible_refs"] = []
        for source, line, kind, name in page:
            user = users[source]
            row = _row(nodes.as_resolved(db, user), line, kind, "possible", quote(walker.lines(user.path), line, name))
            row["unresolved"] = name
            result["possible_refs"].append(row)
    return result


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
        if use.via:
            row["via"] = ends[use.target].qualified_name
        if use.depth > 1:
            row["depth"] = use.depth
            row["reached_from"] = shown[use.via or near]["id"]
        rows.append(row)
    return rows


def _row(node: Resolved, line: int, kind: int, confidence: Confidence, text: str) -> Ref:
    return cast(Ref, {**node, "line": line, "edge": EDGE_KINDS[kind], "confidence": confidence, "text": text})


def _possible(symbol: list[Node], kinds: list[int], question: Question) -> tuple[str, tuple[str, ...]]:
    """A condition on the unresolved uses `u`, in files `f`, that could belong in the answer."""
    node = symbol[0]
    if question.direction == "out":
        wanted = kinds if question.edge else [CALLS]
        return f"u.source IN {numbers(each.row for each in symbol)} AND u.kind IN {numbers(wanted)}", ()
    languages = family(node.language)
    scope, bounds = question.filters.scope_sql()
    where = f"u.name = ? AND f.language IN ({','.join('?' * len(languages))}) AND {scope}"
    if node.kind in ("method", "field") and not is_constructor(node):
        where += " AND u.member = 1"
    if question.edge:
        where += f" AND u.kind IN {numbers(kinds)}"
    return where, (node.name, *languages, *bounds)
