"""Whether a match is more than chance. Ranking always has a best, even in a store on another subject.

The weights are those of a logistic regression, rounded, on the questions of `eval/nothing_fits` and LongMemEval's
tuning questions.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cam.base.search.embedders import Embedder
from cam.memory.retrieval.bm25 import Found, Scores
from cam.memory.retrieval.corpus import Corpus
from cam.memory.retrieval.query import Query
from cam.memory.retrieval.snapshot import Floats, Ints

FITS = 0.0
CLEAR = 3.0

_COVERAGE = 8.0
"""For the share of the query that a passage has."""
_MASS = 3.8
"""For how much it has, so that a long query need not be matched whole."""
_KNOWN = 2.0
"""For the share of the query's words that the store has at all."""
_DATE = 3.5
"""For being one of few from the very days named, given any other tie to the query."""
_RETURN = 6.0
"""For a second passage near the query: a long memory that comes back to a subject is about it."""
_SIZE = -1.6
"""For each tenfold of text, which gives chance more tries."""


class Fitness(NamedTuple):
    """By memory."""

    odds: Scores
    """The log odds that it is about the query."""
    literal: NDArray[np.bool_]
    """Whether it has every telling word of the query, or one of its identifiers: a match whatever the odds."""


def fitness(
    corpus: Corpus, query: Query, found: list[Found], timely: Scores, memories: Ints, embedder: Embedder | None
) -> Fitness:
    counts = corpus.counts[memories]
    firsts = np.cumsum(counts) - counts
    passages = np.repeat(corpus.firsts[memories] - firsts, counts) + np.arange(counts.sum())
    owners, cosines = corpus.owners[passages], corpus.cosines[passages]

    # A row for each concept, a column for each passage.
    here = np.array([_look_up(each.passages, np.ones(len(each.passages)), passages) for each in found])
    times = np.array([_look_up(each.memories, each.times, owners) for each in found])
    presence = times / (times + ((corpus.lengths[passages] + 10) / 50) ** 0.75)

    slight = np.array([concept.everyday or concept.dating for concept in query.concepts])
    telling = np.where(slight, 0.2, [2.0 if concept.name else 1.0 for concept in query.concepts])
    holders = np.array([len(each.passages) for each in found])
    weights = telling * np.log(1 + (corpus.size + 200) / (holders + 1)) / math.log(corpus.size + 201)

    per_cosine, bias = (0.0, 0.8) if embedder is None else (10.0, -2.5) if embedder.semantic else (7.0, -0.8)
    odds = (
        _COVERAGE * (weights @ (presence * np.where(here, 1, 0.4))) / weights.sum()
        + _MASS * np.minimum(weights @ (presence * here), 2)
        + _KNOWN * (telling @ (holders > 0)) / telling.sum()
        + _SIZE * math.log10(corpus.lengths.sum() + 10)
        + per_cosine * cosines
        + _RETURN * np.repeat(np.maximum(_second_highest(cosines, counts) - 0.2, 0), counts)
        + bias
    )

    if any(period.exact for period in query.periods):
        related = here[~slight].any(axis=0) | (cosines >= 0.2)
        odds += _DATE * related * timely[owners] * (1 - timely.mean())

    literal = here[slight == slight.all()].all(axis=0)
    if slight.all():
        # "What happened yesterday?" is answered by the date alone, and "ok, go on" is clearly about nothing.
        literal |= timely[owners] == 1
        odds = np.minimum(odds, CLEAR - 1)
    for identifier in query.identifiers:
        literal |= np.isin(passages, corpus.holding(identifier))
    return Fitness(np.maximum.reduceat(odds, firsts), np.logical_or.reduceat(literal, firsts))


def _second_highest(values: Floats, counts: Ints) -> Scores:
    """Of each run of `counts` values, or 0 for a run of one."""
    ordered = values[np.lexsort((values, np.repeat(np.arange(len(counts)), counts)))]
    return np.where(counts > 1, ordered[np.maximum(np.cumsum(counts) - 2, 0)], 0)


def _look_up(rows: Ints, values: Scores, wanted: Ints) -> Scores:
    """The value of each wanted row among the sorted `rows`, or 0."""
    if not len(rows):
        return np.zeros(len(wanted))
    places = np.minimum(np.searchsorted(rows, wanted), len(rows) - 1)
    return np.where(rows[places] == wanted, values[places], 0)
