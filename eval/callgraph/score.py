"""Scores a call graph against a compiler's answers. `makers/gold_file.py` gives their format.

pair         a calling function and a definition that it calls, however often; precision and recall count these
right        the edge starts at a symbol that holds the call, and ends at the static target: an interface's method, not
             its implementations. Java's overloads are distinct; Python's and TypeScript's are one
wrong        the compiler placed every call of that name on that line, and none at the edge's target
possible     the share of missed calls whose line `ref --possible` lists for their target
site recall  the share of single calls found
unjudged     the share of edges at calls that the compiler could not place, at most one a call
stray        the share of edges to a function that no call on their line names, such as a route's to its handler
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

Record = Mapping[str, Any]
Definition = tuple[str, int, str]
Listing = Callable[[str], set[tuple[str, int]]]
_FUNCTIONS = ("function", "method")


class Site(NamedTuple):
    file: str
    line: int
    first_line: int
    scope: int
    called: str
    answer: str | tuple[Definition, ...]

    @property
    def pair(self) -> object:
        return self.file, self.scope, self.answer

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.called} -> {self.answer[0]}"


class Verdict(NamedTuple):
    scores: dict[str, float]
    missed: list[Site]
    wrong: list[str]
    stray: list[str]


def _covers(node: Record, line: int) -> bool:
    return bool(node["start_line"] <= line <= node["end_line"])


def _calls(records: Iterable[Record], confidence: str | None) -> list[tuple[Record, int, Record]]:
    nodes, edges = {}, set()
    for record in records:
        if record["type"] == "node":
            nodes[record["id"]] = record
        elif record["kind"] == "calls" and confidence in (None, record.get("confidence")):
            edges.add((record["source"], record["line"] or 0, record["target"]))
    return [(nodes[source], line, nodes[target]) for source, line, target in sorted(edges)]


class Gold:
    def __init__(self, sites: Mapping[str, list[list[Any]]]) -> None:
        self._inside: set[Site] = set()
        self._on_line: defaultdict[tuple[str, int], list[Site]] = defaultdict(list)
        self._definitions: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        for file, rows in sites.items():
            for line, first_line, scope, called, answer in rows:
                targets = answer if isinstance(answer, str) else tuple(map(tuple, answer))
                site = Site(file, line, first_line, scope, called, targets)
                for each in range(first_line, line + 1):
                    self._on_line[file, each].append(site)
                if not isinstance(answer, str):
                    self._inside.add(site)
                    self._definitions[answer[0][0], answer[0][2]].add(answer[0][1])

    def _matches(self, site: Site, target: Record) -> bool:
        """Whether `target` is the site's definition, and not a span that swallows a namesake too."""
        if isinstance(site.answer, str):
            return False
        path, name = target["file_path"], target["name"]
        own = [line for file, line, defined in site.answer if file == path and name in (defined, site.called)]
        others = self._definitions[path, name].difference(own) if target["kind"] in _FUNCTIONS else ()
        return any(_covers(target, line) for line in own) and not any(_covers(target, line) for line in others)

    def judge(self, records: Iterable[Record], confidence: str | None = None) -> Verdict:
        calls = _calls(records, confidence)
        found: set[Site] = set()
        wrong: dict[object, str] = {}
        guesses: Counter[object] = Counter()
        stray: list[str] = []
        for source, line, target in calls:
            file, name = source["file_path"], target["name"]
            sites = self._on_line.get((file, line), [])
            edge = f"{file}:{line} {name} -> {target['file_path']}:{target['start_line']}"
            if hits := [site for site in sites if self._matches(site, target)]:
                found.update(s for s in hits if not s.scope or (source["kind"] != "file" and _covers(source, s.line)))
            elif named := [site for site in sites if site.called == name]:
                unjudged = ("unknown", "local") if target["file_path"] == file else ("unknown",)
                if guesses[file, line, name] < sum(site.answer in unjudged for site in named):
                    guesses[file, line, name] += 1
                else:
                    wrong[file, named[0].scope, target["id"]] = f"{edge}, should be {named[0].answer}"
            elif sites and target["kind"] in _FUNCTIONS and all(site.answer != "unknown" for site in sites):
                stray.append(edge)
        right, pairs = len({site.pair for site in found}), len({site.pair for site in self._inside})
        shares = {
            "precision": (right, right + len(wrong)),
            "recall": (right, pairs),
            "site_recall": (len(found), len(self._inside)),
            "unjudged": (guesses.total(), len(calls)),
            "stray": (len(stray), len(calls)),
        }
        scores = {"pairs": pairs} | {key: round(part / max(whole, 1), 3) for key, (part, whole) in shares.items()}
        return Verdict(scores, sorted(self._inside - found), sorted(wrong.values()), stray)

    def unlisted(self, missed: Iterable[Site], records: Iterable[Record], listed: Listing) -> list[Site]:
        """The missed calls that are not even among the lines that `listed` gives for their target's id."""
        nodes: defaultdict[str, list[Record]] = defaultdict(list)
        for record in records:
            if record["type"] == "node":
                nodes[record["file_path"]].append(record)

        def is_listed(site: Site) -> bool:
            lines = {(site.file, line) for line in range(site.first_line, site.line + 1)}
            near = (node for file in {each[0] for each in site.answer} for node in nodes[file])
            return any(self._matches(site, node) and lines & listed(node["id"]) for node in near)

        return [site for site in missed if not is_listed(site)]
