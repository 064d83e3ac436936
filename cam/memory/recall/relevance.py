"""Whether a match is more than chance. Ranking always has a best, even in a store on another subject.

The weights are those of a logistic regression, rounded. It was fitted to LongMemEval's tuning questions, the first five
LoCoMo conversations and the notes of `eval/nothing_fits`, with misspelt, chatty and shortened forms of the questions.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cam.base.embedding.embedders import Embedder
from cam.memory.recall.bm25 import Found, Scores
from cam.memory.recall.corpus import Corpus
from cam.memory.recall.query import Query
from cam.memory.storage.search.snapshot import Ints

FITS = 0.0
CLEAR = 3.0

_USUAL_SPREAD = 0.07
"""The standard deviation of unrelated texts' cosines, for a store too small to show its own."""
_USUAL_PASSAGES = 20
"""How many passages that prior is worth."""
_SHORT = 20
"""Stems. Being shorter than this is no further credit to a passage or a store."""


class _Weights(NamedTuple):
    bias: float
    coverage: float
    """For the share of the query that a passage has."""
    mass: float
    """For how much it has, so that a long query need not be matched whole."""
    words: float
    """For each of up to three telling words, however common: a store's own subject is common in it."""
    summary: float
    """For the share of the query that the summary has."""
    phrase: float
    """For words that stand together as they do in the query."""
    nearness: float
    """For each standard deviation by which its cosine stands out in the store."""
    missing: float
    """For the query's words that the store lacks altogether."""
    dwelling: float
    """For words that memories come back to. A word of another subject is only ever said in passing."""
    length: float
    """For each tenfold of the passage's length."""
    reply: float = -1.6
    """For the assistant's words, which range far wider than the user's subject."""
    date: float = 6.5
    """For being one of few from the days named, given any other tie to the query; half of it for a loose date."""
    size: float = -1.9
    """For each tenfold of text, which gives chance more tries."""
    breadth: float = 1.2
    """For a store of twenty memories or more, all of them long, which few subjects are foreign to. Set by hand."""
    advice: float = 1.5
    """For asking for ideas, which names what is wanted and not what is remembered. Set by hand."""


_WITH_MODEL = _Weights(0.5, 5.3, 1.7, 1.2, 3.3, 0.6, 0.9, -1.5, 4.3, -2.1)
_WITH_HASH = _Weights(-0.2, 7.2, 0.7, 2.1, 4.1, 1.3, 0.8, -1.0, 4.0, -3.3)
_WORDS_ALONE = _WITH_HASH._replace(bias=1.8, words=2.4, nearness=0, missing=-1.4)


class Fitness(NamedTuple):
    """By memory."""

    odds: Scores
    """The log odds that it is about the query."""
    literal: NDArray[np.bool_]
    """Whether it has every telling word of the query, or one of its identifiers: a match whatever the odds."""


def fitness(
    corpus: Corpus, query: Query, found: list[Found], timely: Scores, memories: Ints, embedder: Embedder | None
) -> Fitness:
    per = _WORDS_ALONE if embedder is None else _WITH_MODEL if embedder.semantic else _WITH_HASH
    counts = corpus.counts[memories]
    firsts = np.cumsum(counts) - counts
    passages = np.repeat(corpus.firsts[memories] - firsts, counts) + np.arange(counts.sum())
    owners, nearness = corpus.owners[passages], _nearness(corpus, passages)
    wording = _Wording(corpus, query, found, passages)
    slight, here = wording.slight, wording.here

    # A message may hold one question among sentences of small talk, so each sentence is judged alone too.
    odds = wording.odds(np.ones(len(found), np.bool_), per)
    for sentence in query.sentences:
        part = np.array([concept.stem in sentence for concept in query.concepts])
        if 2 <= np.count_nonzero(part & ~slight) < np.count_nonzero(~slight):
            odds = np.maximum(odds, wording.odds(part, per) - 0.3 * math.log(len(query.sentences)))
    odds += (
        per.bias
        + per.nearness * nearness
        + per.reply * corpus.replies[passages]
        + per.length * np.log10((np.maximum(corpus.lengths[passages], _SHORT) + 10) / 50)
        + per.size * math.log10(max(corpus.lengths.sum(), _SHORT) + 10)
        + per.breadth * np.count_nonzero(corpus.counts >= 3) / max(len(corpus.counts), 20)
        + per.advice * query.advice
    )
    if query.periods:
        related = here[~slight].any(axis=0) | (nearness >= 2.75)
        sureness = 1 if any(period.exact for period in query.periods) else 0.5
        odds += per.date * sureness * related * timely[owners] * (1 - timely.mean())

    literal = here[slight == slight.all()].all(axis=0)
    if slight.all():
        # "What happened yesterday?" is answered by the date alone, and "ok, go on" is clearly about nothing.
        literal |= timely[owners] == 1
        odds = np.minimum(odds, CLEAR - 1)
    for identifier in query.identifiers:
        literal |= np.isin(passages, corpus.holding(identifier))
    return Fitness(np.maximum.reduceat(odds, firsts), np.logical_or.reduceat(literal, firsts))


class _Wording:
    """Which of the query's words some passages have: a row for each concept, a column for each passage."""

    def __init__(self, corpus: Corpus, query: Query, found: list[Found], passages: Ints) -> None:
        self.slight = np.array([concept.everyday or concept.dating for concept in query.concepts])
        self.here = np.array([_among(each.passages, passages) for each in found])
        self._headed = np.array([_among(each.headed, passages) for each in found])
        self._paired = np.array([_among(each.paired, passages) for each in found])
        times = np.array([_look_up(each.memories, each.times, corpus.owners[passages]) for each in found])
        self._presence = times / (times + ((corpus.lengths[passages] + 10) / 50) ** 0.75)

        self._telling = np.where(self.slight, 0.2, [2.0 if concept.name else 1.0 for concept in query.concepts])
        holders = np.array([len(each.passages) for each in found])
        self._missing = holders == 0
        self._rarity = np.log(1 + (corpus.size + 200) / (holders + 1)) / math.log(corpus.size + 201)
        self._dwelling = np.minimum(np.log((holders + 1) / [len(each.memories) + 1 for each in found]), 2)

    def odds(self, part: NDArray[np.bool_], per: _Weights) -> Scores:
        """What the concepts in `part` say for each passage."""
        telling = self._telling * part
        weights = telling * self._rarity
        odds: Scores = (
            per.coverage * (weights @ (self._presence * np.where(self.here, 1, 0.4))) / weights.sum()
            + per.mass * np.minimum(weights @ (self._presence * self.here), 2)
            + per.words * np.minimum(self.here[part & ~self.slight].sum(axis=0), 3)
            + per.summary * (weights @ self._headed) / weights.sum()
            + per.phrase * np.minimum(np.minimum(weights, np.roll(weights, 1)) @ self._paired, 1)
            + per.missing * math.log1p(telling @ self._missing)
            + per.dwelling * (telling @ self._dwelling) / telling.sum()
        )
        return odds


def _nearness(corpus: Corpus, passages: Ints) -> Scores:
    """Cosines as standard scores, since models differ in what a cosine means.

    It goes only half of the way: a query that is near to the whole store is also likelier to be on its subject.
    """
    own = corpus.size / (corpus.size + _USUAL_PASSAGES)
    mean = own * float(corpus.cosines.mean())
    spread = math.sqrt(own * float(corpus.cosines.var()) + (1 - own) * _USUAL_SPREAD**2)
    return (corpus.cosines[passages].astype(np.float64) - mean / 2) / math.sqrt(spread * _USUAL_SPREAD)


def _among(rows: Ints, wanted: Ints) -> NDArray[np.bool_]:
    """Whether each wanted row is one of the sorted `rows`."""
    return np.searchsorted(rows, wanted, "right") > np.searchsorted(rows, wanted)


def _look_up(rows: Ints, values: Scores, wanted: Ints) -> Scores:
    """The value of each wanted row among the sorted `rows`, or 0."""
    if not len(rows):
        return np.zeros(len(wanted))
    places = np.minimum(np.searchsorted(rows, wanted), len(rows) - 1)
    return np.where(rows[places] == wanted, values[places], 0)
