"""One step back from code to what may run it: an edge, or a way in that the graph has no edge for."""

from __future__ import annotations

import math
import re
import sqlite3
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from cam.code.languages import family
from cam.code.model import marks, words
from cam.code.model.kinds import CALLS, IMPLEMENTS, IMPORTS, REFERENCES
from cam.code.query import nodes, places
from cam.code.query.conventions import is_special
from cam.code.query.nodes import CALLABLE_KINDS, TYPE_KINDS, Node, numbers
from cam.code.query.possible import Possible
from cam.code.query.sources import Texts
from cam.code.query.symbols import is_constructor
from cam.code.query.uses import Use, Uses
from cam.context.impact import fixtures

Doubts = tuple[tuple[str, float], ...]
"""The reasons why a step may not be taken at run time, each with an amount. `reach_weights.DOUBTS` prices them."""

_MAX_POSSIBLE = 60
"""A name that stands in more places than this says nothing about any of them."""
_MAX_UNRESOLVED = 150
_HUB, _OF_A_FILE = 600, 3
"""Of more uses than the first, only the second many of each file are followed."""
_MAX_NESTING = 3
_BY_A_LIBRARY = ("library base", "override")
"""Why a library may call a method of an object that it runs, as a form does its `clean`."""
_TEST_NAME = re.compile(r"(?i:test|example|fuzz|bench|should)")
_FAILS = re.compile(r"\s*(?:raise|throw|panic)\b")
_HANDLER = re.compile(r"\s*+\}?\s*(?:except|catch|rescue|if err != nil)\b")
_BRANCH = re.compile(r"\s*+\}?\s*(?:if|elif|elsif|else|unless|case|when|default|switch|match|except|catch|rescue)\b")
_RETURN = re.compile(r"\s*return\b")
_PASSED = r"(?:[=(,]|^)\s*(?:\w+\.)*{}\s*(?:[,)\]]|$)"


class Step(NamedTuple):
    user: Node
    doubts: Doubts
    guess: bool = False
    """No edge says so."""
    needs: Node | None = None
    """The class of which there must be an instance, if the step is to lead here and not to a namesake."""


def is_case(node: Node) -> bool:
    """Whether it is one test, and not a helper."""
    by_name = node.language in ("python", "go", "typescript", "tsx", "javascript", "ruby", "php")
    named = not by_name or _TEST_NAME.match(node.name) is not None
    return bool(node.test and node.kind in CALLABLE_KINDS and not node.marks & marks.LOCAL and named)


class Steps:
    """Of one snapshot. `known` keeps them for as long as the graph stays the same."""

    def __init__(self, db: sqlite3.Connection, texts: Texts, known: dict[int, list[Step]]) -> None:
        self._db, self._texts, self._known = db, texts, known
        self._quoter = Uses(db, texts)
        self._possible = Possible(db, self._quoter)

    def into(self, node: Node) -> list[Step]:
        if (found := self._known.get(node.row)) is None:
            found = self._known[node.row] = list(dict.fromkeys(self._find(node)))
        return found

    def source_files(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM files WHERE content = 0").fetchone()[0])

    def is_support(self, node: Node) -> bool:
        """Whether its file has no test, but a base class for those of other files."""
        sql = f"""SELECT 1 FROM edges WHERE target BETWEEN ?1 AND ?2 AND source NOT BETWEEN ?1 AND ?2
            AND kind = {IMPLEMENTS}"""
        if not self._db.execute(sql, node.file_rows).fetchone():
            return False
        return not any(map(is_case, nodes.in_file(self._db, node)))

    def text(self, node: Node) -> str:
        return "\n".join(self._quoter.lines(node.path)[node.start_line - 1 : node.end_line])

    def _find(self, node: Node) -> Iterator[Step]:
        owner = nodes.by_rows(self._db, [node.parent])[node.parent] if node.parent is not None else node
        edges = list(self._edges(node, owner))
        yield from edges
        if node.kind == "file":
            return
        yield from (Step(each, (("fixture", 1),)) for each in fixtures.requesters(self._db, self._quoter, node))
        if node.marks & marks.LOCAL and owner.kind not in TYPE_KINDS:
            yield Step(owner, (("helper" if node.test else "inner", 1),))
        elif node.test:
            if owner.kind in TYPE_KINDS and not edges:
                yield Step(owner, (("helper", 1),))
        else:
            yield from self._guesses(node, owner, edges)

    def _edges(self, node: Node, owner: Node) -> Iterator[Step]:
        kinds = [CALLS, REFERENCES]
        kinds += [IMPORTS] if node.kind == "file" else [IMPLEMENTS] if node.kind in TYPE_KINDS else []
        uses = sorted(Uses(self._db, self._texts).into([node], kinds))
        if len(uses) > _HUB:
            by_file = groupby({use.source: use for use in uses}.values(), lambda use: use.path)
            uses = [use for _, group in by_file for use in islice(group, _OF_A_FILE)][-_HUB:]
        users = nodes.by_rows(self._db, (use.source for use in uses))
        bases = {use.target for use in uses if use.via} if node.name not in node.declaration.initialisers else set()
        rivals = {row: self._overrides(row) for row in (*bases, node.row)} if node.kind == "method" else {}
        for use in uses:
            user, needs = users[use.source], None
            doubts = [(self._sort(node, use), 1.0)]
            if rivals.get(use.target) and not (use.via and is_constructor(node)):
                doubts.append(("dispatch" if use.via else "overridden", math.log(rivals[use.target] + (not use.via))))
                needs = owner if use.via and rivals[use.target] > 1 else None
            if not user.test and user.kind in CALLABLE_KINDS:
                doubts += self._conditions(user, use.line)
            yield Step(user, tuple(doubts), use.kind == IMPORTS, needs)

    def _sort(self, node: Node, use: Use) -> str:
        if use.kind == IMPORTS:
            return "import"
        if use.kind == IMPLEMENTS:
            return "subclass"
        if node.kind == "route" and not use.test:
            return "linked"  # A page that links or redirects to a route does not run it.
        if use.kind == CALLS or node.marks & marks.PROPERTY or node.kind in ("route", "file"):
            return "helper" if node.test else "call"
        if node.kind in TYPE_KINDS:
            text = "".join(self._quoter.lines(use.path)[use.line - 1 : use.line])
            passed = "isinstance" not in text and re.search(_PASSED.format(re.escape(node.name)), text)
            return "class_passed" if passed else "class_named"
        return "function_passed" if node.kind in CALLABLE_KINDS else "value_read"

    def _overrides(self, method: int) -> int:
        """How many methods outside tests stand in for it."""
        sql = f"""WITH RECURSIVE below(id) AS (
            VALUES (?1) UNION SELECT source FROM edges, below WHERE target = id AND kind = {IMPLEMENTS}
        ) SELECT count(*) FROM below CROSS JOIN nodes n USING (id) WHERE id != ?1 AND NOT n.test"""
        return int(self._db.execute(sql, (method,)).fetchone()[0])

    def _conditions(self, user: Node, line: int) -> list[tuple[str, float]]:
        """What stands between the start of a function and one of its lines, as far as indentation shows."""
        lines = self._quoter.lines(user.path)[user.start_line : line]
        if not lines:
            return []
        depth, branches, failing = _indent(lines[-1]), 0, bool(_FAILS.match(lines[-1]))
        for text in reversed(lines):
            if 0 < _indent(text) < depth and text.strip():
                depth = _indent(text)
                branches += bool(_BRANCH.match(text))
                failing = failing or bool(_HANDLER.match(text) or _FAILS.match(text))
        late = any(map(_RETURN.match, lines[:-1]))
        found = ("branch", min(branches, _MAX_NESTING)), ("failure", failing), ("after_return", late)
        return [(name, float(amount)) for name, amount in found if amount]

    def _guesses(self, node: Node, owner: Node, edges: list[Step]) -> Iterator[Step]:
        """Nothing for code that has no use and no possible one."""
        member = owner.kind in TYPE_KINDS and node.kind in CALLABLE_KINDS
        named = list(self._unresolved(node, owner)) if member else []
        reasons = []
        if not (member and is_special(node)) and all(step.user.test or step.user == node for step in edges):
            reasons = list(self._possible.named(node, (CALLS, REFERENCES)))
            if sum(batch.size for batch in reasons) <= _MAX_POSSIBLE:
                named += self._holders(reasons, (("named", 1),), owner if member else None)
            if not (member and named) and (unnamed := self._possible.unnamed(node)):
                reasons += unnamed
                built = [each for each in unnamed if each.why == "built name"]
                if sum(batch.size for batch in built) <= _MAX_UNRESOLVED:
                    named += self._holders(built, (("named", 1),), None)
        yield from named
        if member and (node.name in node.declaration.initialisers or is_constructor(node)):
            yield Step(owner, (("constructor" if is_constructor(node) else "initialiser", 1),), guess=True)
        elif member and is_special(node):
            yield Step(owner, (("special", 1),), guess=True)
        elif reasons or named or any(step.needs for step in edges):
            is_hook = member and any(batch.why in _BY_A_LIBRARY for batch in reasons)
            yield Step(owner, (("hook" if is_hook else "member", 1),), guess=True)
        if any(batch.why == "decorator" for batch in reasons):
            yield from (Step(each, (("registered", 1),), guess=True) for each in self._registries(node))

    def _unresolved(self, node: Node, owner: Node) -> Iterator[Step]:
        """The uses of its name on an object of unknown type."""
        sql = (
            f"SELECT source, line FROM unresolved WHERE name = ? AND form = {words.MEMBER} LIMIT {_MAX_UNRESOLVED + 1}"
        )
        rows = self._db.execute(sql, (node.name,)).fetchall()
        if not rows or len(rows) > _MAX_UNRESOLVED or is_special(node):
            return
        namesakes = len(nodes.named(self._db, node.name, "AND NOT n.test AND n.kind IN ('method', 'field')"))
        doubts: Doubts = ("unresolved", 1.0), ("namesakes", math.log(max(namesakes, 1)))
        doubts += () if words.is_distinctive(node.name) else (("plain_name", 1.0),)
        users = nodes.by_rows(self._db, (source for source, _ in rows))
        for source, line in rows:
            if (user := users[source]).language in family(node.language):
                yield Step(user, (*doubts, *(() if user.test else self._conditions(user, line))), True, owner)

    def _holders(self, batches: list[places.Batch], doubts: Doubts, needs: Node | None) -> list[Step]:
        """Of a member's uses in source, `_unresolved` has those on an object."""
        batches = [each for each in batches if each.why != "import"]
        batches = [each for each in batches if each.why == "template" or not (needs and each.form == words.MEMBER)]
        found = (places.holder(self._db, batch.file, at) for batch, at in places.page(self._db, batches, 0, None))
        return [Step(user, doubts, True, needs) for user in found if user]

    def _registries(self, node: Node) -> list[Node]:
        """The objects that its decorators name, such as the `app` of `@app.before_request`."""
        sql = f"SELECT target FROM edges WHERE source = ? AND line < ? AND kind = {REFERENCES}"
        rows = numbers(row for (row,) in self._db.execute(sql, (node.row, node.start_line)))
        return nodes.select(self._db, f"n.id IN {rows} AND n.kind IN ('constant', 'field', 'function')")


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
