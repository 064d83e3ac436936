"""What lies around the best matches, in the graph and in their files; and how much of the project depends on a file."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cam.code.model.kinds import CALLABLE_KINDS
from cam.code.model.schema import LAST_SLOT, SLOT_BITS
from cam.code.search import documents
from cam.code.search.corpus import Corpus, Floats, Ints

RELATIONS = ("used", "used_next", "helper", "using", "beside", "sibling", "inner", "outer", "member", "namesake")
"""What a unit may be to a seed."""
_MOST = 60
"""A symbol with more neighbours than this says nothing of any one."""
_FOLLOWED, _STEPS = 3, 8
"""From so many seeds, so many of the uses are followed a step further."""
_NEIGHBOURS = f"""SELECT f.path, iif(n.parent IS NULL, 0, n.start_line)
    FROM (SELECT DISTINCT {{}} AS other FROM edges WHERE {{}} = ? LIMIT {_MOST + 1})
    CROSS JOIN nodes n ON n.id = other CROSS JOIN files f ON f.id = n.file"""
_USERS = f"""SELECT count(DISTINCT source >> {SLOT_BITS}) FROM files f
    CROSS JOIN edges ON target BETWEEN f.id << {SLOT_BITS} AND (f.id << {SLOT_BITS}) + {LAST_SLOT} WHERE path = ?"""


class Links(NamedTuple):
    """From seeds to the units around them, both as places in a list of candidates."""

    relation: Ints
    seed: Ints
    other: Ints
    share: Floats
    """Less where the seed has many such neighbours."""


NO_LINKS = Links(np.zeros(0, int), np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def links(graph: sqlite3.Connection, corpus: Corpus, units: Ints, seeds: Ints) -> Links:
    """Among the candidate `units`, which are in order and are whole files. The seeds come best first."""
    parents, is_callable = corpus.parents[units], corpus.of_kind(*CALLABLE_KINDS, units=units)
    names = corpus.words[corpus.ends[units * len(documents.FIELDS)] - 1]

    def around(seed: int, is_followed: bool) -> Iterator[tuple[str, Ints | list[int]]]:
        unit = int(units[seed])
        used = linked(graph, corpus, unit)
        yield "used", used
        yield "using", linked(graph, corpus, unit, backwards=True)
        helpers = [each for each in used if corpus.file_of[each] == corpus.file_of[unit]]
        yield "helper", helpers
        if is_followed:
            steps = np.array([*dict.fromkeys(helpers + used)], int)
            steps = steps[corpus.of_kind(*CALLABLE_KINDS, units=steps)][:_STEPS]
            yield "used_next", sorted({far for each in steps.tolist() for far in linked(graph, corpus, each)} - {unit})
        inside = (parents == unit) & is_callable
        yield "inner" if is_callable[seed] else "member", units[inside]
        if is_callable[seed]:
            row = units[(parents == parents[seed]) & is_callable]
            apart = np.abs(np.arange(len(row)) - np.searchsorted(row, unit))
            yield "beside", row[apart == 1]
            yield "sibling", row[apart > 0]
            yield "outer", units[(units == parents[seed]) & is_callable]
            yield "namesake", units[(names == names[seed]) & is_callable & (units != unit)]

    found = [
        (RELATIONS.index(relation), seed, others)
        for rank, seed in enumerate(seeds.tolist())
        for relation, others in around(seed, rank < _FOLLOWED)
        if len(others)
    ]
    if not found:
        return NO_LINKS
    sizes = np.array([len(others) for _, _, others in found])
    relation, seed = np.repeat([each[:2] for each in found], sizes, axis=0).T
    others = np.concatenate([others for _, _, others in found])
    other = np.searchsorted(units, others)
    kept = units.take(other, mode="clip") == others
    return Links(relation[kept], seed[kept], other[kept], np.repeat(sizes**-0.5, sizes)[kept])


def linked(graph: sqlite3.Connection, corpus: Corpus, unit: int, *, backwards: bool = False) -> list[int]:
    """The units that one uses, or that use it."""
    if (unit, backwards) not in corpus.linked:
        sql = _NEIGHBOURS.format(*(("source", "target") if backwards else ("target", "source")))
        rows = graph.execute(sql, (corpus.row(graph, unit),)).fetchall()
        corpus.linked[unit, backwards] = sorted({*corpus.last_units(rows)} - {unit}) if len(rows) <= _MOST else []
    return corpus.linked[unit, backwards]


def users(graph: sqlite3.Connection, corpus: Corpus, files: Ints) -> Floats:
    for file in files.tolist():
        if file not in corpus.users:
            corpus.users[file] = graph.execute(_USERS, (corpus.paths[file],)).fetchone()[0]
    return np.array([corpus.users[file] for file in files.tolist()], float)
