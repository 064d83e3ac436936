"""Ranking by chain, so that many revisions of one memory take one place."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cam.memory.recall.bm25 import Scores
from cam.memory.recall.corpus import Corpus
from cam.memory.storage.search.index import Index


class Scope(NamedTuple):
    """A store, and what may be found in it."""

    store: Index
    allowed: Collection[int] | None = None
    """The only row ids to consider."""
    chains: Callable[[list[int]], Mapping[int, Hashable]] | None = None
    """Maps row ids to keys; rows with one key share a rank. A row that it leaves out is hidden."""


class Groups:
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
