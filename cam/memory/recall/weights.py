"""The numbers that recall ranks and judges by, and where each comes from. eval/README.md says how to refit them."""

from __future__ import annotations

from typing import NamedTuple

from cam.base.embedding.embedders import Embedder

# Conventional, like reciprocal rank fusion's k = 60.

K1 = 1.2
"""How soon BM25 stops counting the repeats of a word."""

# Policy: no data decides these.

FITS = 0.0
"""The log odds of a match that fits. Without a leading one, every hit is weak."""
FOLLOWS = -3.0
"""The log odds that are enough for a conversation or a message, once some match fits."""
LITERAL = 1.0
"""The least log odds of a passage with every significant term of the query, or one of its identifiers."""
TEMPERATURE = 2.0
"""Divides the log odds for `confidence`. They are fitted to choose a side, and overstate how sure that is."""
MOST_CONFIDENCE = {False: 0.99, True: 0.49}
"""By whether a match is weak. None is certain, and a weak one does not read as likely."""
CLEAR = 3.0
"""The log odds of a match to show to someone who did not ask."""
JUDGED = 5
"""How many chains count as leading."""
LONG = 3
"""The passages of a memory that counts as long."""
DEPTH = 50
"""Chains in each list."""
LEAST_SHARE = 0.1
"""A match below this share of the best one's relevance is weak."""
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
    vector: float = 0.5
    """The weight of the list of nearest passages."""
    vector_if_long: float = 1.0
    """The same in a store of long memories, such as whole conversations, for an embedder that knows meanings."""
    trusted_coverage: float = 0.5
    """The two lists of words count in full when some memory has this share of the query,"""
    trusted_mass: float = 2.0
    """or as much of it as this many words that no other memory has."""
    doubt: float = 4.0
    """The power by which they lose weight below that."""
    least_nearness: float = 0
    """Nearness is in the model's standard deviations above the cosine of unrelated texts."""
    trusted_nearness: float = 3.3
    """The vector list counts for less when even its best is below this: a model may not know the query's words."""
    reply_nearness: float = 0.7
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


# Fitted, but for `summary`, `nearness`, `sentences` and `advice`, set by hand. eval/nothing_fits/tune.py refits these.


class Signals(NamedTuple):
    """The log odds that each signal adds for a passage being about a query. The defaults are those with a model."""

    bias: float = 2.8
    coverage: float = 2.8
    """The share of the query that the passage has."""
    mass: float = 2.0
    """How much it has, so that a long query need not be matched whole."""
    words: float = 0.7
    """Each of up to three significant terms, however common: a store's own subject is common in it."""
    lone: float = -1.6
    """Having just one of several. Any question about a project shares a word with some note on it."""
    summary: float = 1.0
    """The share of the query that the summary has."""
    phrase: float = 1.8
    """Words that stand together as they do in the query."""
    nearness: float = 0.2
    """Each standard deviation by which its cosine stands out in the store."""
    lead: float = 0.55
    """Each by which it is ahead of the sixth nearest memory: a question with no answer is as near to many."""
    missing: float = -1.2
    """The query's words that the store lacks altogether."""
    dwelling: float = 2.1
    """Words that memories come back to. A word of another subject is only ever said in passing."""
    length: float = -3.2
    """Each tenfold of the passage's length."""
    reply: float = -2.5
    """Being the assistant's words, which range far wider than the user's subject."""
    date: float = 3.7
    """Being one of few from the days named, given any other tie to the query."""
    size: float = -3.0
    """Each tenfold of the store's text, which gives chance more tries."""
    crowd: float = 2.45
    """Each tenfold of its memories, among which a lead is harder to gain."""
    sentences: float = -0.3
    """Matching just one of the query's sentences, which also gives chance more tries."""
    breadth: float = 5.0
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
    lone_in_talk: float = 0.5
    """What is left of `lone` in a conversation, which strays from its subject more than notes do."""
    wordless: float = 3
    """The words that count as missing, at the least, for a passage with none of the query's, however short that is."""
    length_power: float = 0.75
    """How fast a longer passage needs more repeats of a word."""
    unseen_passages: float = 200
    """Added to a store's size, so that a word can be rare in a store of one."""
    usual_passages: float = 20
    """How many passages the model's own spread of cosines is worth, beside the store's."""
    store_mean: float = 0.5
    """How much of the store's mean is taken off a nearness: a query near to all of it is likelier on its subject."""
    tied_nearness: float = 2.75
    """The nearness that ties a passage from the right days to the query, with no word in common."""
    loose_date: float = 0.5
    """What a date like "last month" counts for."""


class Weights(NamedTuple):
    """All that is fitted, for one kind of embedder."""

    ranking: Ranking = Ranking()
    signals: Signals = Signals()
    scales: Scales = Scales()


_HASH = Signals(bias=-0.2, coverage=7.2, mass=0.7, words=2.1, lone=0, summary=4.1, phrase=1.3, nearness=0.8, lead=0)
_HASH = _HASH._replace(missing=-1.0, dwelling=4.0, length=-3.3, reply=-1.6, date=6.5, size=-1.9, crowd=0, breadth=1.2)
FITTED = {
    "static": Weights(),
    # It is right more often than a static model, so words need more evidence to overrule it.
    "sentence": Weights(Ranking(vector=0.7, trusted_coverage=0.6, trusted_mass=2.5, doubt=6), Signals(bias=2.3)),
    # Hashed vectors repeat what BM25 knows, with noise. They do little more than break ties.
    "hash": Weights(Ranking(vector=0.05, least_nearness=4.3), _HASH),
    "none": Weights(signals=_HASH._replace(bias=1.8, words=2.4, nearness=0, missing=-1.4)),
}


def kind(embedder: Embedder | None) -> str:
    return "none" if embedder is None else embedder.kind
