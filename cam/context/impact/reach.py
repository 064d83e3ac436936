"""Which tests run some code: a walk back from it, the surest steps first, and a chance for each file of tests."""

from __future__ import annotations

import heapq
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import count
from typing import NamedTuple

from cam.code.model.schema import generation
from cam.code.query.nodes import Node
from cam.code.query.sources import Texts
from cam.code.search.words import stems_of
from cam.context.impact import operators, reach_weights
from cam.context.impact.path_signals import subject
from cam.context.impact.steps import Doubts, Step, Steps, is_case

_ENOUGH_WORK, _MOST_WORK, _SIDE_WORK = 5000, 60_000, 1500
"""In steps looked at: where a walk ends once it has found a test, where it ends anyway, and for a class's makers."""
_LARGE, _ENOUGH_IF_LARGE = 1000, 1200
"""With more source files than this, few steps are known from earlier walks, and each takes longer to find."""
_NODE_WORK = 15
"""What looking up a node's steps counts as."""
_HOPELESS, _BEHIND = 4.0, 2.0
"""No way is believed that costs more than the first, and that is more than the second behind the surest."""
_MAX_CLASSES = 2
_FAR_FROM_MADE = 3.0
_PLAIN = frozenset({"call", "fixture", "helper"})
_KEPT_STEPS = 50_000
_SUPPORT = re.compile(r"(?:^|/)(?:conftest\.py$|__init__\.py$|testdata/|__mocks__/|fixtures?/)")
_NAMED_LIKE_A_TEST = re.compile(r"(?:^|[._-])(?:tests?|spec|unittest)[._-]|(?:Tests?|IT|Spec)\.|^Test")


class Link(NamedTuple):
    """A way from a node to changed code."""

    node: Node
    cost: float
    """What the way takes from the log-odds that running the node runs the change."""
    origin: Node
    """The changed code."""
    onward: Link | None = None
    doubts: Doubts = ()
    """Of the first step."""
    guess: bool = False
    """Whether any step is one."""
    needs: Node | None = None

    def way(self) -> Iterator[Link]:
        """From this link to the last one before the origin."""
        link = self
        while link.onward:
            yield link
            link = link.onward


class TestFile(NamedTuple):
    path: str
    links: list[Link]
    """From its nodes, the surest first."""
    signals: dict[str, float]
    chance: float
    """That one of its tests runs the change."""


class KnownSteps:
    """The steps of one unchanged graph, since most walks meet in the same few hubs."""

    def __init__(self) -> None:
        self._kept: tuple[object, dict[int, list[Step]]] = None, {}

    def of(self, db: sqlite3.Connection, texts: Texts) -> Steps:
        current, (before, known) = generation(db), self._kept
        if current != before or sum(map(len, list(known.values()))) > _KEPT_STEPS:
            self._kept = _, known = current, {}
        return Steps(db, texts, known)


def is_runnable(node: Node) -> bool:
    """Whether a runner would look for tests there. Rust keeps them in any file, and some projects in any of `test/`."""
    return bool(node.test) and _holds_tests(node.path) and not node.is_document


@lru_cache(maxsize=4096)
def _holds_tests(path: str) -> bool:
    named = _NAMED_LIKE_A_TEST.search(path.rpartition("/")[2]) is not None
    return not _SUPPORT.search(path) and (named or not path.endswith((".py", ".go", ".java", ".kt", ".cs")))


class Reach:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._price = cache(lambda doubts: math.fsum(reach_weights.DOUBTS[name] * amount for name, amount in doubts))
        self._is_large = steps.source_files() > _LARGE
        self._made: dict[Node, dict[str, float]] = {}

    def files(self, changed: list[Node]) -> list[TestFile]:
        """Every file of tests from which a way leads to the changed code, the likeliest first."""
        groups: dict[str, list[Link]] = defaultdict(list)
        enough = _ENOUGH_IF_LARGE if self._is_large else _ENOUGH_WORK
        reached = self._walk(changed, enough + _NODE_WORK * len(changed), gated=True)
        for link in sorted(map(self._spelled, reached), key=_order):
            groups[link.node.path].append(link)
        groups = {path: links for path, links in groups.items() if not self._only_supports(links)}
        costs = sorted(links[0].cost for links in groups.values())
        packaged = cache(partial(_in_package, groups))
        found = []
        for path, links in groups.items():
            signals = _signals(links, costs, packaged(links[0].origin.path))
            odds = math.fsum(reach_weights.SIGNALS[name] * value for name, value in signals.items()) - links[0].cost
            found.append(TestFile(path, links, signals, 1 / (1 + math.exp(min(-odds, 50)))))
        return sorted(found, key=lambda file: (-file.chance, file.links[0].cost, file.path))

    def _only_supports(self, links: list[Link]) -> bool:
        return not any(is_case(link.node) for link in links) and self._steps.is_support(links[0].node)

    def _walk(self, start: list[Node], enough: int, *, gated: bool) -> list[Link]:
        """Dijkstra's search, in an order that does not depend on how the graph came about."""
        best = {node.row: Link(node, 0.0, node) for node in start}
        turn, work = count(), 0
        queue = sorted((_order(link), next(turn), link) for link in best.values())
        tests: dict[int, Link] = {}
        # With several starts, the surest way may say nothing of the others.
        horizon, behind = math.inf if gated else _FAR_FROM_MADE, _BEHIND * min(len(start), 3)
        while queue:
            near = heapq.heappop(queue)[2]
            if work > (enough if tests or not gated else _MOST_WORK) or near.cost > horizon:
                break
            if best[near.node.row] is not near:
                continue
            steps = self._steps.into(near.node)
            work += _NODE_WORK + len(steps)
            for user, doubts, guess, needs in steps:
                cost, needs = near.cost + self._price(doubts), near.needs or needs
                if (rival := best.get(user.row)) and rival.cost <= cost:
                    continue
                runnable = is_runnable(user)
                if runnable and needs and gated:
                    doubts, needs = (*doubts, ("unmade", self._unmade(needs, user.path))), None
                    if (cost := near.cost + self._price(doubts)) >= (rival.cost if rival else math.inf):
                        continue
                link = best[user.row] = Link(user, cost, near.origin, near, doubts, near.guess or guess, needs)
                if runnable:
                    tests[user.row], horizon = link, min(horizon, max(_HOPELESS, cost + behind))
                if not (runnable and (user.kind == "file" or (is_case(user) and user.name.lower().startswith("test")))):
                    heapq.heappush(queue, (_order(link), next(turn), link))
        return list(tests.values())

    def _spelled(self, link: Link) -> Link:
        """With a further doubt if it leads to a special method, from a test that lacks the operator."""
        spelling = operators.spelling(link.origin.name) if link.guess else None
        if not spelling or spelling.search(self._steps.text(link.node)):
            return link
        doubt = (("no_operator", 1.0),)
        return link._replace(cost=link.cost + self._price(doubt), doubts=link.doubts + doubt)

    def _unmade(self, owner: Node, path: str) -> float:
        """From 0, if the file's tests plainly make an instance of the class, to 1 if nothing says that they do."""
        if owner not in self._made:
            if len(self._made) == (1 if self._is_large else _MAX_CLASSES):
                return 0.5
            links = sorted(
                self._walk([owner], _SIDE_WORK // (3 if self._is_large else 1), gated=False),
                key=lambda link: -link.cost,
            )
            self._made[owner] = {link.node.path: link.cost for link in links}
        return round(min(self._made[owner].get(path, math.inf) / _FAR_FROM_MADE, 1), 1)


def _order(link: Link) -> tuple[float, str, int, str]:
    return link.cost, link.node.path, link.node.start_line, link.node.qualified_name


def _in_package(tests: Iterable[str], changed: str) -> set[str]:
    """The files of tests in or below the changed file's folder."""
    folder = changed.rpartition("/")[0] + "/"
    return {path for path in tests if path.startswith(folder)}


def _signals(links: list[Link], costs: list[float], packaged: set[str]) -> dict[str, float]:
    """What speaks for a file, besides the cost of its surest way. `costs` has that of every file.

    If a plug-in has tests in its own package, others that reach it through its base class are likely for its siblings.
    """
    first = links[0]
    origin, own = first.origin, subject(first.node.path)
    shares = [math.exp(first.cost - link.cost) for link in links]
    entries: dict[int, float] = {}
    for link, share in zip(links, shares, strict=True):
        entries.setdefault(next((each.node.row for each in link.way() if not each.node.test), origin.row), share)
    names = [f"{own} {link.node.qualified_name.lower()}" for link in links]
    owner = origin.qualified_name.removesuffix(origin.name).rstrip(".").rpartition(".")[2]
    is_dispatched = any("dispatch" in dict(each.doubts) for each in first.way())
    is_outside = is_dispatched and packaged and first.node.path not in packaged
    return {
        "bias": 1.0,
        "tests": math.log(sum(shares)),
        "entries": math.log(sum(entries.values())),
        "behind": min(first.cost - costs[0], 3),
        "nearest": 1 / sum(cost <= first.cost + 0.01 for cost in costs),
        "direct": not first.guess and all(each.node.test for each in first.way()),
        "unconditional": not first.guess
        and _PLAIN.issuperset(name for each in first.way() for name, amount in each.doubts if amount),
        "outside_package": len(packaged) ** -0.5 if is_outside else 0,
        "named_after_file": own == subject(origin.path),
        "named_after_owner": _overlap(owner, names),
        "named_after_symbol": _overlap(origin.name, names),
    }


def _overlap(name: str, tests: list[str]) -> float:
    """The largest share of a name's stems that one test's name holds."""
    stems = set(stems_of(name))
    return max(sum(stem in test for stem in stems) for test in tests) / len(stems) if stems else 0.0
