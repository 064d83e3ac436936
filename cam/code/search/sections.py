"""The sections of the docs that hold most of some words. It is no ranking, and costs a small part of one."""

from __future__ import annotations

import sqlite3

import numpy as np

from cam.base.search.terms import match_any
from cam.code.query.nodes import Node
from cam.code.search import vocabulary
from cam.code.search.corpus import Corpus, stamp
from cam.code.search.counts import shares
from cam.code.search.documents import BODY, FIELDS, NAME, SYMBOLS
from cam.code.search.index import SearchIndex
from cam.code.search.query import parse

_MAX_TERMS = 24
_USUAL_BODY = 200
"""Words."""


def holding(index: SearchIndex, graph: sqlite3.Connection, words: str, most: int) -> list[Node]:
    """The best first. A word counts most in the heading, then in the file's name. Tests and changelogs are left out."""
    terms = [term for term in parse(words).terms if not term.is_whole][:_MAX_TERMS]

    def look_up(db: sqlite3.Connection) -> list[Node]:
        corpus = index.loaded(Corpus, db, stamp(db))
        is_read = corpus.roles["prose"] & ~corpus.roles["test"] & ~corpus.roles["changelog"]
        units = np.flatnonzero(is_read[corpus.file_of])
        if not terms or not len(units):
            return []
        bits = np.zeros(corpus.vocabulary_size, np.int32)
        for at, term in enumerate(terms):
            bits[vocabulary.matching(db, match_any(sorted(term.spellings)))] |= 1 << at
        # Files are in the order of paths, so the docs are a few long runs of words.
        starts = np.append(0, corpus.ends[corpus.tops[1:] * len(FIELDS) - 1] + 1)
        edges = np.append(starts, len(corpus.words))[np.flatnonzero(np.diff(is_read, prepend=False, append=False))]
        is_term = bits > 0
        places = np.concatenate(
            [first + np.flatnonzero(is_term.take(corpus.words[first:last])) for first, last in edges.reshape(-1, 2)]
        )
        held, (unit, field) = bits[corpus.words[places]], corpus.fields_at(places)
        slots, size = np.searchsorted(units, unit) * len(FIELDS) + field, len(units) * len(FIELDS)
        times = np.array([np.bincount(slots[held >> at & 1 > 0], minlength=size) for at in range(len(terms))])
        heading, body = (times[:, each :: len(FIELDS)] for each in (NAME, BODY))
        worth = shares(np.log((len(units) + 1) / (np.count_nonzero(body, axis=1) + 0.5)) * body.any(axis=1))
        file_name = heading[:, np.searchsorted(units, corpus.tops[corpus.file_of[units]])]
        titled = np.maximum(heading > 0, 0.7 * (file_name > 0))
        frequent = body / (body + 0.5 + corpus.lengths[units, BODY] / _USUAL_BODY)
        scores = worth @ (titled + (body > 0) / 2 + frequent) * corpus.of_kind("section")[units]
        best = [units[at] for at in np.argsort(-scores, kind="stable")[:most] if scores[at]]
        return [node for each in best if (node := corpus.node(graph, each))]

    return index.ask(SYMBOLS, graph, look_up)
