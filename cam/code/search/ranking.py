"""The symbols, sections and files that fit a query, best first."""

from __future__ import annotations

import sqlite3
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from cam.code.model.kinds import Content
from cam.code.query.arguments import Filters
from cam.code.query.nodes import Node
from cam.code.search import history, literals, neighbours, scoring, signals
from cam.code.search.corpus import Corpus, Flags, stamp
from cam.code.search.documents import SYMBOLS
from cam.code.search.index import Derived, SearchIndex
from cam.code.search.neighbours import Links
from cam.code.search.query import Query, parse
from cam.code.search.scoring import Findings
from cam.code.search.signals import Evidence

SHORTLIST = 60
"""Files."""
_HOLDERS = 20
_SEEDS, _LEAST_CHANCE = 12, 0.005
_FAINTEST = 1e-4


class Ranking(NamedTuple):
    hits: list[tuple[Node, float]]
    """Symbols, sections and files, best first. The best scores 1, and one that is a tenth as likely 0.1."""
    files: list[tuple[str, float]]
    """The shortlist, best first, each with its share of the likelihood."""
    terms: dict[str, float]
    """Each term's share of the query."""


def rank(
    index: SearchIndex, graph: sqlite3.Connection, words: str, filters: Filters, limit: int, content: Content = "all"
) -> list[tuple[Node, float]]:
    return ranked(index, graph, words, filters, limit, content).hits


def ranked(
    index: SearchIndex,
    graph: sqlite3.Connection,
    words: str,
    filters: Filters,
    limit: int,
    content: Content = "all",
    spread: float = 1,
) -> Ranking:
    """A `spread` below 1 holds a file's further hits back less."""
    corpus, findings = look(index, graph, words, filters, limit, content, history.head(index.root))
    evidence = findings.evidence
    if not len(evidence.units):
        return Ranking([], [], {})
    scores = scoring.scores(findings, limit, spread)
    order = np.argsort(-scores, kind="stable")
    likelihoods = np.maximum(np.exp(scores - scores.max()), _FAINTEST)
    nodes = ((corpus.node(graph, evidence.units[at]), float(likelihoods[at])) for at in order)
    firsts = order[np.sort(np.unique(evidence.homes[order], return_index=True)[1])]
    shares = likelihoods[firsts] / likelihoods[firsts].sum()
    return Ranking(
        list(islice(((node, score) for node, score in nodes if node), limit)),
        list(
            zip((corpus.paths[file] for file in evidence.files[evidence.homes[firsts]]), shares.tolist(), strict=True)
        ),
        evidence.terms,
    )


def look(
    index: SearchIndex,
    graph: sqlite3.Connection,
    words: str,
    filters: Filters,
    limit: int,
    content: Content,
    commit: str,
) -> tuple[Corpus, Findings]:
    """All that a ranking rests on, with the history that leads to `commit`."""
    commits = Derived("history", history.TABLES, commit, partial(history.store, root=index.root, commit=commit))
    past = index.ask(commits, graph, partial(index.loaded, history.History, stamp=commit))
    query, wanted = parse(words), literals.literals(words)
    read = cache(partial(index.text, graph))

    def gather(db: sqlite3.Connection) -> tuple[Corpus, Findings]:
        corpus = index.loaded(Corpus, db, stamp(db))
        allowed = _allowed(corpus, filters, content)
        survey = signals.Survey(db, graph, corpus, past, query, allowed)
        held = []
        for literal, files in zip(wanted, literals.suspects(db, corpus, wanted, survey.places), strict=True):
            likeliest = sorted(survey.best(files).tolist(), key=corpus.roles["test"].item)
            found = (literals.holders(graph, corpus, read, literal, file) for file in likeliest)
            kept = filter(None, ([unit for unit in units if allowed[unit]] for units in found))
            most = max(limit, _HOLDERS) if literal.is_demanded else _HOLDERS
            units = [unit for units in islice(kept, most) for unit in units]
            held.append((literal, np.array(units, int)))
        demanded = np.concatenate([np.zeros(0, int), *(units for _, units in held)])
        evidence = survey.evidence(max(SHORTLIST, limit), demanded)
        return corpus, Findings(query, *_linked(graph, corpus, query, evidence, allowed), held)

    return index.ask(SYMBOLS, graph, gather)


def _linked(
    graph: sqlite3.Connection, corpus: Corpus, query: Query, evidence: Evidence, allowed: Flags
) -> tuple[Evidence, Links]:
    """The units that match, with the links from the best of them. For a report, what those lead to need not match."""
    if not len(evidence.units):
        return evidence, neighbours.NO_LINKS
    chances = scoring.chances(evidence, query)
    seeds = np.argsort(-chances, kind="stable")[:_SEEDS]
    links = neighbours.links(graph, corpus, evidence.units, seeds[chances[seeds] > _LEAST_CHANCE])
    kept = evidence.matched.copy()
    if query.is_report:
        kept[links.other] |= allowed[evidence.units[links.other]]
    places, at = np.cumsum(kept) - 1, kept[links.other]
    links = Links(links.relation[at], places[links.seed[at]], places[links.other[at]], links.share[at])
    return evidence.only(kept), links


def _allowed(corpus: Corpus, filters: Filters, content: Content) -> Flags:
    files = np.ones(len(corpus.paths), bool) if content == "all" else corpus.is_document == (content == "docs")
    if filters.scope:
        files &= np.array([filters.in_scope(path) for path in corpus.paths], bool)
    allowed: Flags = files[corpus.file_of]
    return allowed & corpus.of_kind(filters.kind) if filters.kind else allowed
