"""The numbers that recall ranks and judges by, and where each comes from. docs/recall.md says how to refit them."""

from __future__ import annotations

from typing import NamedTuple

from cam.base.embedding.embedders import Embedder

# Conventional, like reciprocal rank fusion's k = 60.

K1 = 1.2
"""How soon BM25 stops counting the repeats of a word."""

# Policy: no data decides these.

FITS = 0.0
"""The log odds that one leading match needs, or the answer is empty."""
CLEAR = 3.0
"""The log odds of a match to show to someone who did not ask."""
JUDGED = 5
"""How many chains count as leading."""
DEPTH = 50
"""Chains in each list."""
LEAST_SHARE = 0.1
"""A match below this share of the best one's relevance is dropped."""
RETENTION_SHARE = 0.1
"""What a written memory loses of its score by fading altogether."""
MESSAGE_FACTOR = 0.75
"""Well under a faded memory's: a summary lengthens a written memory, which costs it relevance."""

# Fitted. eval/longmemeval/tune.py refits these.


class Ranking(NamedTuple):
    bm25: float = 0.6
    """The weight of the list of whole memories."""
    passage: float = 0.4
    """The weight of the list of best passages."""
    vector: float = 1.0
    """The weight of the list of nearest passages."""
    least_cosine: float = 0.1
    trusted_cosine: float = 0.4
    """The vector list counts for less when even its best is below this: a model may not know the query's words."""
    reply_cosine: float = 0.7
    """What the assistant's passages count for when users ask about themselves."""
    date: float = 0.3
    """The weight of the date list, as a share of the other lists' together."""
    loose_date: float = 0.25
    """What is left of that for a date like "last month"."""
    date_alone: float = 0.3
    """What the right date counts for with no other evidence."""
    near_date: float = 0.7
    """What a memory from just outside the days named counts for. That falls to nothing over the next two spans."""
    days_before: float = 0.5
    days_after: float = 3.0
    b: float = 0.5
    """How far BM25 evens out lengths."""
    summary: float = 2.0
    """How many times a word of the summary counts."""
    surface: float = 0.1
    """Added for a word in the very form asked for."""
    pair: float = 0.1
    """Added for a word that follows the one before it in the query."""
    identifier: float = 1.0
    """Added for an identifier as a whole, besides its parts."""
    everyday: float = 0.5
    """What an everyday word counts for."""


# Fitted, but for `breadth` and `advice`, which were set by hand. eval/nothing_fits/tune.py refits them all.


class Signals(NamedTuple):
    """The log odds that each signal adds for a passage being about a query. The defaults are those with a model."""

    bias: float = 0.5
    coverage: float = 5.3
    """The share of the query that the passage has."""
    mass: float = 1.7
    """How much it has, so that a long query need not be matched whole."""
    words: float = 1.2
    """Each of up to three significant terms, however common: a store's own subject is common in it."""
    summary: float = 3.3
    """The share of the query that the summary has."""
    phrase: float = 0.6
    """Words that stand together as they do in the query."""
    nearness: float = 0.9
    """Each standard deviation by which its cosine stands out in the store."""
    missing: float = -1.5
    """The query's words that the store lacks altogether."""
    dwelling: float = 4.3
    """Words that memories come back to. A word of another subject is only ever said in passing."""
    length: float = -2.1
    """Each tenfold of the passage's length."""
    reply: float = -1.6
    """Being the assistant's words, which range far wider than the user's subject."""
    date: float = 6.5
    """Being one of few from the days named, given any other tie to the query."""
    size: float = -1.9
    """Each tenfold of the store's text, which gives chance more tries."""
    sentences: float = -0.3
    """Matching just one of the query's sentences, which also gives chance more tries."""
    breadth: float = 1.2
    """A store of twenty memories or more, all of them long, which few subjects are foreign to."""
    advice: float = 1.5
    """Asking for ideas, which names what is wanted and not what is remembered."""


class Scales(NamedTuple):
    """How the signals are measured."""

    slight: float = 0.2
    """What an everyday word or a part of a date counts for."""
    name: float = 2.0
    """What a name counts for."""
    elsewhere: float = 0.4
    """What a word counts for when it is in another passage of the memory."""
    length_power: float = 0.75
    """How fast a longer passage needs more repeats of a word."""
    unseen_passages: float = 200
    """Added to a store's size, so that a word can be rare in a store of one."""
    usual_spread: float = 0.07
    """The standard deviation of unrelated texts' cosines, for a store too small to show its own."""
    usual_passages: float = 20
    """How many passages that prior is worth."""
    mean_cosine: float = 0.5
    """How much of the store's mean is taken off a cosine: a query near to all of it is likelier on its subject."""
    tied_nearness: float = 2.75
    """The nearness that ties a passage from the right days to the query, with no word in common."""
    loose_date: float = 0.5
    """What a date like "last month" counts for."""


class Weights(NamedTuple):
    """All that is fitted, for one kind of embedder."""

    ranking: Ranking = Ranking()
    signals: Signals = Signals()
    scales: Scales = Scales()


_HASH = Signals(bias=-0.2, coverage=7.2, mass=0.7, words=2.1, summary=4.1, phrase=1.3)
_HASH = _HASH._replace(nearness=0.8, missing=-1.0, dwelling=4.0, length=-3.3)
FITTED = {
    "model": Weights(),
    # Hashed vectors repeat what BM25 knows, with noise. They do little more than break ties.
    "hash": Weights(Ranking(vector=0.05, least_cosine=0.3), _HASH),
    "none": Weights(signals=_HASH._replace(bias=1.8, words=2.4, nearness=0, missing=-1.4)),
}


def kind(embedder: Embedder | None) -> str:
    return "none" if embedder is None else "model" if embedder.semantic else "hash"
