"""BM25 over FTS5's postings, for whole memories and for passages.

FTS5's own `bm25()` gives no weight to a word that half of the rows have, which in a store of two is every word, and
it cannot pool two stores. So FTS5 keeps the index, and the sum is taken here.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cam.memory.retrieval.corpus import Corpus
from cam.memory.retrieval.query import Concept
from cam.memory.retrieval.snapshot import OFFSET_BITS, Ints

K1 = 1.2
B = 0.75
SUMMARY_WEIGHT = 2.0
SURFACE_WEIGHT = 0.1

Scores = NDArray[np.float64]


class Lexical(NamedTuple):
    memories: Scores
    passages: Scores
    coverage: Scores
    """By passage, the share of the query's concepts that it has."""


def score(corpus: Corpus, concepts: Sequence[Concept]) -> Lexical:
    memories, passages = _Level(np.add.reduceat(corpus.lengths, corpus.firsts)), _Level(corpus.lengths)
    coverage = np.zeros(corpus.size)

    def count(found: Ints, weight: float) -> Ints:
        where = found >> OFFSET_BITS
        strength = np.where(found - (where << OFFSET_BITS) < corpus.heads[where], SUMMARY_WEIGHT, 1.0)
        memories.add(corpus.owners[where], strength, weight)
        return passages.add(where, strength, weight)

    for concept in concepts:
        found = corpus.occurrences([concept.stem])
        for phrase in concept.others:
            other = corpus.occurrences(phrase)
            if len(other):
                found = np.sort(np.concatenate([found, other[~np.isin(other >> OFFSET_BITS, found >> OFFSET_BITS)]]))
        coverage[count(found, concept.weight)] += 1 / len(concepts)
        if concept.surface:
            count(corpus.occurrences([concept.surface]), concept.weight * SURFACE_WEIGHT)
    return Lexical(memories.scores, passages.scores, coverage)


class _Level:
    def __init__(self, lengths: Ints) -> None:
        self._lengths = lengths
        self._mean = max(1.0, float(lengths.mean()))
        self.scores = np.zeros(len(lengths))

    def add(self, where: Ints, strength: Scores, weight: float) -> Ints:
        """Count one term, given the sorted rows of its occurrences. Returns those rows, each once."""
        if not len(where):
            return where
        firsts = np.flatnonzero(np.diff(where, prepend=-1))
        rows, frequency = where[firsts], np.add.reduceat(strength, firsts)
        idf = math.log(1 + (len(self.scores) - len(rows) + 0.5) / (len(rows) + 0.5))
        self.scores[rows] += (
            weight * idf * frequency / (frequency + K1 * (1 - B + B * self._lengths[rows] / self._mean))
        )
        return rows
