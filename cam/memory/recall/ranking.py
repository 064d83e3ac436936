"""From a query to matches: score and rank each list, fuse the lists, and keep what fits."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from cam.base.clock import DAY
from cam.base.embedding.embedders import Embedder
from cam.base.search.fusion import fuse
from cam.memory.recall import bm25
from cam.memory.recall.bm25 import Scores
from cam.memory.recall.corpus import Corpus
from cam.memory.recall.groups import Groups, Scope
from cam.memory.recall.query import Query, parse
from cam.memory.recall.relevance import CLEAR, FITS, fitness
from cam.memory.recall.spelling import respelt
from cam.memory.storage.search.embedding import embed

WEIGHTS = {"bm25": 0.6, "passage": 0.4, "vector": 1.0}
TRUSTED_COSINE = 0.4
"""The vector list counts for less when even its best is below this: the model may not know the query's words."""
HASH_TRUST = 0.05
"""Hashed vectors repeat what BM25 knows, with noise. They do little more than break ties."""
DATE_WEIGHT = 0.3
"""Of the other lists' together. A loose date, like "last month", gets a quarter of it."""
DATE_ALONE = 0.3
"""What the right date counts for with no other evidence."""
REPLY_COSINE = 0.7
"""What the assistant's passages count for when users ask about themselves."""

DEPTH = 50
"""Chains in each list."""
LEAST_COSINE = 0.1
LEAST_HASH_COSINE = 0.3
LEAST_SHARE = 0.1
"""A match below this share of the best one's relevance is dropped."""
JUDGED = 5
"""The answer is empty unless one of this many leading chains fits."""


class Match(NamedTuple):
    scope: int
    """The position of its store among the scopes."""
    row_id: int
    relevance: float
    """From 0 to 1, which is the best of every list."""
    span: tuple[int, int]
    """The part of the body that matched best."""
    ranks: dict[str, int]
    """Its rank in each list that has it: `bm25`, `passage`, `vector` and `date`."""
    clear: bool
    """Whether it is relevant enough to show to someone who did not ask."""


class _List(NamedTuple):
    weight: float
    ranks: dict[int, int]
    shares: Scores
    """Every memory's score over the list's best."""


def rank(
    scopes: Sequence[Scope],
    query: str,
    embedder: Embedder | None,
    *,
    now: float,
    zone: tzinfo | None = None,
    limit: int = 20,
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> list[Match]:
    """The matches of the best `limit` chains, best first; none if nothing fits. `now` and `zone` place named dates."""
    asked = parse(query, aliases or {}, now, zone)
    if not asked.concepts or not scopes:
        return []
    corpus = _read(scopes, asked, embedder)
    if not corpus.size:
        return []
    if (meant := respelt(query, asked, corpus, [scope.store for scope in scopes])) != query:
        asked = parse(meant, aliases or {}, now, zone)
        corpus = _read(scopes, asked, embedder)
    lexical = bm25.score(corpus, asked)
    cosines = corpus.cosines * np.where(corpus.replies, REPLY_COSINE, 1) if asked.personal else corpus.cosines
    timely = _timeliness(corpus, asked)
    groups = Groups(corpus, scopes)

    semantic = embedder is not None and embedder.semantic
    nearest = corpus.best(cosines)
    lists: dict[str, _List] = {}

    def enter(name: str, weight: float, scores: Scores) -> None:
        if weight and (ranks := groups.rank(scores, max(limit, DEPTH))):
            lists[name] = _List(weight, ranks, scores / scores[next(iter(ranks))])

    enter("bm25", WEIGHTS["bm25"], lexical.memories)
    enter("passage", WEIGHTS["passage"], corpus.best(lexical.passages))
    least, trust = LEAST_HASH_COSINE, HASH_TRUST
    if semantic:
        least, trust = LEAST_COSINE, min(1.0, max(0.0, float(nearest.max())) / TRUSTED_COSINE) ** 2
    enter("vector", WEIGHTS["vector"] * trust, np.where(nearest >= least, nearest, 0).astype(np.float64))
    if timely.any():
        others = sum(each.weight for each in lists.values()) or 1.0
        weight = DATE_WEIGHT * others / (1 if any(period.exact for period in asked.periods) else 4)
        enter("date", weight, timely * (DATE_ALONE + sum(each.weight * each.shares for each in lists.values())))
    if not lists:
        return []

    relevance, places = _leaders(_relevance(list(lists.values())), groups, max(limit, JUDGED))
    fit = fitness(corpus, asked, lexical.found, timely, np.fromiter(relevance, np.int64), embedder)
    if not (fit.literal.any() or np.any((fit.odds >= FITS) & (np.array(places) < JUDGED))):
        return []

    def match(memory: int, odds: float) -> Match:
        own = slice(corpus.firsts[memory], corpus.firsts[memory] + corpus.counts[memory])
        words = lexical.passages[own]
        passage = own.start + int(np.argmax(words / max(words.max(), 1e-9) + cosines[own]))
        ranks = {name: each.ranks[memory] for name, each in lists.items() if memory in each.ranks}
        store, row_id = int(corpus.stores[memory]), int(corpus.row_ids[memory])
        return Match(store, row_id, relevance[memory], corpus.span(passage), ranks, odds >= CLEAR)

    judged = zip(relevance, fit.odds.tolist(), places, strict=True)
    return [match(memory, odds) for memory, odds, place in judged if place < limit]


def _read(scopes: Sequence[Scope], query: Query, embedder: Embedder | None) -> Corpus:
    vector = embed([query.subject], embedder)[0] if embedder else None
    return Corpus([scope.store.read(query.terms(), embedder, vector) for scope in scopes])


def _relevance(lists: list[_List]) -> dict[int, float]:
    """RRF times the mean share of each list's best score.

    RRF alone puts the second of two matches within 2% of the first however weak it is, and retention would decide.
    """
    fused = fuse((each.weight, each.ranks) for each in lists)
    memories = np.fromiter(fused, np.int64)
    shares = np.average([each.shares[memories] for each in lists], axis=0, weights=[each.weight for each in lists])
    return {memory: min(1.0, fused[memory] * share) for memory, share in zip(fused, shares.tolist(), strict=True)}


def _leaders(relevance: dict[int, float], groups: Groups, count: int) -> tuple[dict[int, float], list[int]]:
    """The memories of the best `count` chains, best and then newest first, and the place of each one's chain."""
    least = LEAST_SHARE * max(relevance.values())
    chains: dict[Hashable, int] = {}
    kept, places = {}, []
    for memory in sorted(relevance, key=lambda memory: (-relevance[memory], -memory)):
        place = chains.setdefault(groups.keys[memory], len(chains))
        if place < count and relevance[memory] >= least:
            kept[memory] = relevance[memory]
            places.append(place)
    return kept, places


def _timeliness(corpus: Corpus, query: Query) -> Scores:
    """1 for a memory made in a period that the query names, and less for one made soon after, which may tell of it."""
    timely = np.zeros(len(corpus.created))
    for start, stop, *_ in query.periods:
        early, late = (start - corpus.created) / (DAY / 2), (corpus.created - stop) / (3 * DAY)
        timely = np.maximum(timely, np.where((early <= 0) & (late < 0), 1, 0.7 * (1 - np.maximum(early, late))))
    return timely
