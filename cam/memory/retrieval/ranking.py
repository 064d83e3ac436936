"""From a query to matches: score, gate and rank each list, then fuse the lists."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cam.base.search.embedders import Embedder
from cam.base.search.fusion import fuse
from cam.memory.retrieval import bm25
from cam.memory.retrieval.bm25 import Scores
from cam.memory.retrieval.corpus import Corpus
from cam.memory.retrieval.index import Index
from cam.memory.retrieval.query import concepts


class Scope(NamedTuple):
    """A store, and what may be found in it."""

    store: Index
    allowed: Collection[int] | None = None
    """The only row ids to consider."""
    chains: Callable[[list[int]], Mapping[int, Hashable]] | None = None
    """Maps row ids to keys; rows with one key share a rank. A row that it leaves out is hidden."""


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


def rank(
    scopes: Sequence[Scope],
    query: str,
    embedder: Embedder | None,
    *,
    now: float,
    limit: int = 20,
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> list[Match]:
    """The matches of the best `limit` chains, best first; none if nothing fits."""
    asked = concepts(query, aliases or {})
    if not asked or not scopes:
        return []
    vector = embedder.encode([query])[0] if embedder else None
    wanted = {term for concept in asked for term in concept.terms()}
    corpus = Corpus([scope.store.read(wanted, embedder, vector) for scope in scopes])
    if not corpus.size:
        return []
    lexical = bm25.score(corpus, asked)
    coverage = corpus.best(lexical.coverage)
    lists = {"bm25": lexical.memories, "passage": corpus.best(lexical.passages)}
    if embedder and embedder.semantic:
        cosines = corpus.best(corpus.cosines)
        lists["vector"] = np.where(cosines > 0.3, cosines, 0)
    chains = _Chains(corpus, scopes)
    ranks = {name: chains.rank(scores, max(limit, 50)) for name, scores in lists.items()}
    best = {name: max((lists[name][memory] for memory in ranked), default=1.0) for name, ranked in ranks.items()}
    relevance = {
        memory: fused * float(sum(lists[name][memory] / best[name] for name in lists)) / len(lists)
        for memory, fused in fuse((1.0, ranked) for ranked in ranks.values()).items()
    }
    matches = []
    kept: set[Hashable] = set()
    for memory in sorted(relevance, key=lambda memory: (-relevance[memory], -memory)):
        if len(kept) < limit:
            kept.add(chains.keys[memory])
        if chains.keys[memory] in kept:
            first, stop = corpus.firsts[memory], corpus.firsts[memory] + corpus.counts[memory]
            passage = int(first + np.argmax(lexical.passages[first:stop] + corpus.cosines[first:stop]))
            places = {name: ranked[memory] for name, ranked in ranks.items() if memory in ranked}
            store, row_id = int(corpus.stores[memory]), int(corpus.row_ids[memory])
            clear = bool(coverage[memory] >= 0.5)
            matches.append(Match(store, row_id, relevance[memory], corpus.span(passage), places, clear))
    return matches


class _Chains:
    """Ranks memories by chain, asking the scopes only about those that come up."""

    def __init__(self, corpus: Corpus, scopes: Sequence[Scope]) -> None:
        self._corpus = corpus
        self._scopes = scopes
        self._allowed = np.ones(len(corpus.row_ids), np.bool_)
        for position, scope in enumerate(scopes):
            if scope.allowed is not None:
                own = corpus.stores == position
                self._allowed[own] = np.isin(corpus.row_ids[own], np.fromiter(scope.allowed, np.int64))
        self.keys: dict[int, Hashable] = {}
        """The chain of each memory looked at, or None if it is hidden."""

    def rank(self, scores: Scores, depth: int) -> dict[int, int]:
        """The memories of the best `depth` chains. Equal scores have equal ranks."""
        candidates = np.flatnonzero((scores > 0) & self._allowed)
        size = depth * 2
        while True:
            top = candidates
            if len(top) > size:
                top = top[np.argpartition(-scores[top], size)[:size]]
            ordered = top[np.lexsort((-top, -scores[top]))].tolist()
            self._look_up([memory for memory in ordered if memory not in self.keys])
            ranks: dict[int, int] = {}
            seen: set[Hashable] = set()
            place, previous = 0, None
            for memory, score in zip(ordered, scores[ordered].tolist(), strict=True):
                key = self.keys[memory]
                if key is None:
                    continue
                if key not in seen:
                    if len(seen) == depth:
                        return ranks
                    seen.add(key)
                if score != previous:
                    place, previous = len(seen), score
                ranks[memory] = place
            if len(top) == len(candidates):
                return ranks
            size *= 4

    def _look_up(self, memories: list[int]) -> None:
        for position, scope in enumerate(self._scopes):
            own = [memory for memory in memories if self._corpus.stores[memory] == position]
            row_ids = self._corpus.row_ids[own].tolist()
            keys = scope.chains(row_ids) if scope.chains and own else dict(zip(row_ids, row_ids, strict=True))
            for memory, row_id in zip(own, row_ids, strict=True):
                self.keys[memory] = (position, keys[row_id]) if row_id in keys else None
