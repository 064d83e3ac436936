"""Signals from a query's exact words: the names that it spells out, its phrases, and the text that it copies."""

from __future__ import annotations

import numpy as np

from cam.code.search import documents, shapes
from cam.code.search.corpus import Corpus, Floats, Ints
from cam.code.search.counts import highest, shares
from cam.code.search.documents import BODY, NAME, OWNER
from cam.code.search.matches import Matches
from cam.code.search.query import Query, Term

_COPIED = 4
"""So many words in a row, in the same spelling, were copied."""


def names(corpus: Corpus, query: Query, numbers: dict[str, int], found: Matches) -> dict[str, Floats]:
    """For units whose name, or whose owner's, the query spells out. A name counts for less the more units have it."""
    spelled, coded, titled = np.zeros((3, corpus.vocabulary_size))
    for word, number in numbers.items():
        spelled[number], coded[number], titled[number] = 1, word in query.names, word in query.title
    words, units = corpus.words[found.place], len(corpus.units)
    own = (found.field == NAME) & (spelled[words] > 0)
    own[own] = corpus.lengths[found.unit[own], NAME] == 1
    unit, first = np.unique(found.unit[own], return_index=True)
    word = words[own][first]
    is_minor = (corpus.units[unit, documents.TEST] > 0) | corpus.of_kind("field", "section", "file", units=unit)
    weight = np.where(is_minor, 0.3, 1)
    rare = weight / np.sqrt(np.maximum(np.bincount(word, weight)[word], 1))
    owners = found.field == OWNER
    owned = highest(found.unit[owners], coded[words[owners]], units)
    return {
        "named": highest(unit, rare * coded[word], units),
        "named_title": highest(unit, rare * coded[word] * titled[word], units),
        "spelled": highest(unit, rare * titled[word], units),
        "owner_named": owned,
        "qualified": highest(unit, weight * owned[unit], units),
    }


def identifiers(corpus: Corpus, query: Query, numbers: dict[str, int], found: Matches, units: int) -> Floats:
    """For units, how much they hold, in the same spelling, of the query's words that are written like code."""
    asked = np.array([number for word, number in numbers.items() if word in query.names], int)
    worth = np.zeros(corpus.vocabulary_size)
    worth[asked] = shares(1 / np.sqrt(corpus.frequencies[asked] + 5))
    words = corpus.words[found.place]
    held = np.unique((found.unit << 32 | words)[(worth[words] > 0) & (found.field == BODY)])
    return np.bincount(held >> 32, worth[held & 0xFFFFFFFF], units).astype(float)


def phrases(query: Query, terms: list[Term], found: Matches, worth: Floats, units: int) -> Floats:
    """For units, the share of the query's neighbouring terms that stand close together there too."""
    numbers = {term.text: number for number, term in enumerate(terms)}
    pairs = sorted((numbers[a], numbers[b]) for a, b in query.pairs if a != b and a in numbers and b in numbers)
    which = np.full((len(terms), len(terms)), -1)
    for pair, (one, other) in enumerate(pairs):
        which[one, other] = which[other, one] = pair
    values = shares(np.array([worth[one] + worth[other] for one, other in pairs]))
    keys = []
    for step in (1, 2, 3):
        pair_at = which[found.term[:-step], found.term[step:]]
        near = (pair_at >= 0) & (found.place[step:] - found.place[:-step] <= shapes.NEAR)
        keys.append(found.unit[step:][near] << 16 | pair_at[near])
    held = np.unique(np.concatenate(keys))
    return np.bincount(held >> 16, values[held & 0xFFFF], units).astype(float)


def copied(corpus: Corpus, query: Query, numbers: dict[str, int], found: Matches) -> Floats:
    """For units, how much of their text the query repeats that few others have, as it does an error message."""

    def runs(words: Ints, starts: Ints) -> Ints:
        keys = np.zeros(len(starts), np.int64)
        for step in range(_COPIED):
            keys = keys * 1_000_003 + words.take(starts + step, mode="clip")
        return keys

    asked = np.array([numbers.get(word, -1) for word in query.words], int)
    wanted = runs(asked, np.arange(len(asked) - _COPIED + 1))
    is_asked = np.zeros(corpus.vocabulary_size, bool)
    is_asked[list(numbers.values())] = True
    kept = np.flatnonzero(
        (found.field == BODY) & is_asked[corpus.words[found.place]] & is_asked[corpus.words[found.place + 1]]
    )
    keys = runs(corpus.words, found.place[kept])
    same = np.isin(keys, wanted)
    run = np.unique(keys[same], return_inverse=True)[1]
    units, run = np.divmod(np.unique(found.unit[kept[same]] << 16 | run), 1 << 16)
    total = np.bincount(units, 1 / np.bincount(run)[run], len(corpus.units))
    return total / (total + 1.0)
