"""Samples with the evidence that `search` gathers for them, so that weights can be tried without asking again."""

from __future__ import annotations

import math
import re
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cam import Cam
from cam.code.query import nodes
from cam.code.query.arguments import Filters
from cam.code.search import ranking, scoring
from cam.code.search.corpus import Corpus, Flags, Floats
from cam.code.search.index import SearchIndex
from eval import checkouts, harness
from eval.code_search import mined
from eval.searchgold import sets
from eval.searchgold.sets import Project, Sample, Target

_GROUPS = {"sympy/sympy": 11, "pytest-dev/pytest": 4, "healthchecks/healthchecks": 30, "louislam/uptime-kuma": 15}
"""How many neighbouring commits share a checkout, where indexing is slow."""


class Case(NamedTuple):
    kind: str
    repo: str
    findings: scoring.Findings
    files: list[Flags]
    """For each wanted file, whether each of the shortlist is it."""
    hits: list[Flags]
    """For each target, whether each unit is a hit for it."""
    best: Flags
    """The units that should lead their files, where that is known."""


def collect(project: Project) -> list[Case]:
    return [each for ask in askers(project) if len((each := ask()).findings.evidence.units)]


def askers(project: Project) -> Iterator[Callable[[], Case]]:
    """For each sample, what gathers its case for as long as its checkout stands."""
    for root, samples in _visit(project):
        with harness.scratch(), Cam(root) as cam, cam._workspace.graph.reading() as graph:
            for sample in samples:
                yield partial(case, cam._workspace.search_index, graph, project, sample)


def _visit(project: Project) -> Iterator[tuple[Path, list[Sample]]]:
    if pinned := {"applications": mined.APPLICATIONS, "symbols": mined.LIBRARIES, "edits": mined.EDITED}.get(
        project.kind
    ):
        yield checkouts.checkout(project.repo, pinned[project.repo]), project.samples
    else:
        yield from sets.visit(project, _GROUPS.get(project.repo, 5 if project.kind == "commits" else 1))


def case(index: SearchIndex, graph: sqlite3.Connection, project: Project, sample: Sample) -> Case:
    """The history is that of the sample's own commit, though the checkout may be older."""
    corpus, findings = ranking.look(
        index, graph, sample.text[: sets.LONGEST_QUERY], Filters(), 10, "all", sample.commit
    )
    evidence = findings.evidence
    paths = [f"/{corpus.paths[file]}" for file in evidence.files]
    files = {each.path: np.array([path.endswith("/" + each.path) for path in paths], bool) for each in sample.targets}
    hits, best = [], np.zeros(len(evidence.units), bool)
    for target in sample.targets:
        if is_exact := bool(target.name or target.lines):
            hits.append(np.isin(evidence.units, _units(graph, corpus, target)))
        else:
            hits.append(files[target.path][evidence.homes])
        if is_exact or sample.category == "symbol":
            named = target if is_exact else target._replace(name=re.split(r"::|\.", sample.text)[-1])
            best |= np.isin(evidence.units, _units(graph, corpus, named))
    kind = "messages" if project.kind == "edits" and findings.query.is_report else project.kind
    return Case(kind, project.repo, findings, list(files.values()), hits, best)


def _units(graph: sqlite3.Connection, corpus: Corpus, target: Target) -> list[int]:
    top = nodes.file_node(graph, target.path)
    if top is None or target.path not in corpus.files:
        return []
    first, last = target.lines or (0, math.inf)
    members = list(enumerate(nodes.in_file(graph, top), corpus.tops[corpus.files[target.path]] + 1))
    there = [(unit, node) for unit, node in members if node.end_line >= first and node.start_line <= last]
    exact = [unit for unit, node in there if target.name in ("", node.qualified_name)]
    return exact or [unit for unit, node in there if node.name == target.name.rpartition(".")[2]]


def measures(case: Case, weighed: tuple[Floats, Floats] | None = None) -> dict[str, float]:
    """As the benchmarks score it, under the weights that are in force. `weighed` is what `scoring.weighed` gives."""
    evidence = case.findings.evidence
    limit = 50 if case.kind in ("issues", "messages", "commits", "applications") else 10
    scores = scoring.arranged(case.findings, *(weighed or scoring.weighed(case.findings)), limit)
    order = np.argsort(-scores, kind="stable")[:limit]
    five = list(dict.fromkeys(evidence.homes[order].tolist()))[:5]
    places = [int(np.argmax(each[order[:10]])) if each[order[:10]].any() else -1 for each in case.hits]
    if case.kind == "questions":
        gains = [1 / math.log2(place + 2) for place in range(10)]
        return {"ndcg@10": sum(gains[place] for place in set(places) - {-1}) / sum(gains[: len(places)])}
    if case.kind in ("issues", "messages"):
        return {"file@5": all(each[five].any() for each in case.files), "function@10": -1 not in places}
    if case.kind in ("symbols", "edits"):
        first = min((place + 1 for place in places if place >= 0), default=math.inf)
        return {"mrr": 1 / first, "hit@3": first <= 3, "hit@10": first <= 10}
    return {"recall@5": harness.mean([bool(each[five].any()) for each in case.files])}
