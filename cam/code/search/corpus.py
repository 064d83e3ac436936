"""The rows of `documents` in memory, as arrays. A unit is a symbol, a section, or what they leave of a file."""

from __future__ import annotations

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cam.code.model.kinds import NODE_KINDS
from cam.code.model.schema import LAST_SLOT, SLOT_BITS
from cam.code.query import nodes
from cam.code.query.nodes import Node
from cam.code.search import documents, vocabulary
from cam.code.search.roles import ROLES

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

_TEST_AFFIX = re.compile(r"^tests?[_-]|[._-](?:tests?|spec)$|Tests?$")
_MAX_NAMESAKES = 20
_ROWS = f"""SELECT n.id FROM files f CROSS JOIN nodes n
    ON n.id BETWEEN f.id << {SLOT_BITS} AND (f.id << {SLOT_BITS}) + {LAST_SLOT} WHERE path = ?
    ORDER BY parent IS NOT NULL, start_line, end_line DESC, qualified_name, kind, signature, n.id"""
"""A file's nodes in the order of its units, which is that of `nodes.position`."""
_PIECE = 1 << 15
"""Words that are scanned at once, which stay in the processor's cache while numpy widens them."""


def stamp(db: sqlite3.Connection) -> object:
    """It changes with the rows, and with the graph, some of which a corpus remembers."""
    return db.execute("SELECT stamp, generation FROM symbols_stamp, state WHERE part = 'symbols'").fetchone()


class Corpus:
    """Files are numbered in the order of their paths, and units in the order of files and lines."""

    def __init__(self, db: sqlite3.Connection) -> None:
        sql = "SELECT path, roles, units, words FROM symbols_files f CROSS JOIN symbols ON file = f.id ORDER BY path"
        rows = db.execute(sql).fetchall()
        self.paths: list[str] = [row[0] for row in rows]
        self.files = {path: file for file, path in enumerate(self.paths)}
        roles = np.array([row[1] for row in rows], int)
        self.roles: dict[str, Flags] = {name: roles >> bit & 1 > 0 for bit, name in enumerate(ROLES)}
        self.units: Ints = np.frombuffer(b"".join(row[2] for row in rows), np.int32).reshape(-1, len(documents.COLUMNS))
        self.words: Ints = np.frombuffer(b"".join(row[3] for row in rows), np.int32)
        self.vocabulary_size = vocabulary.size(db)

        is_file = self.units[:, documents.LINE] == 0
        self.file_of: Ints = np.cumsum(is_file) - 1
        self.tops: Ints = np.flatnonzero(is_file)
        """Each file's own unit, which is its first."""
        self.ends: Ints = np.flatnonzero(self.words == 0)
        """Where in `words` each field of each unit ends."""
        self.lengths: Ints = (np.diff(self.ends, prepend=-1) - 1).reshape(-1, len(documents.FIELDS))
        self.file_lengths = np.bincount(self.file_of, self.lengths[:, documents.BODY], len(rows))
        self.is_document: Flags = self.roles["prose"] | self.roles["data"]
        self.parents: Ints = np.arange(len(self.units)) - self.units[:, documents.ABOVE]
        """A file is its own."""
        self._rows: dict[int, list[int]] = {}
        self.linked: dict[tuple[int, bool], list[int]] = {}
        """What each unit that has been asked about uses, or is used by."""
        self.users: dict[int, int] = {}
        """How many files use each file that has been asked about."""

    @cached_property
    def frequencies(self) -> Ints:
        """Of each word."""
        return np.bincount(self.words, minlength=self.vocabulary_size)

    @cached_property
    def modules(self) -> dict[str, list[int]]:
        """The files of each name, without its extension and in lower case."""
        found = defaultdict(list)
        for file, path in enumerate(self.paths):
            found[documents.module_of(path)[-1].lower()].append(file)
        return dict(found)

    @cached_property
    def folders(self) -> Ints:
        """A number for each file's folder."""
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(path.rpartition("/")[0], len(numbers)) for path in self.paths], int)

    @cached_property
    def tested(self) -> tuple[Ints, Ints]:
        """Files of tests, and beside each a file that it is named after."""
        pairs = []
        for test in np.flatnonzero(self.roles["test"]).tolist():
            *folders, name = documents.module_of(self.paths[test])
            named = self.modules.get(_TEST_AFFIX.sub("", name).lower(), ())
            if sources := [file for file in named if not self.roles["test"][file]][:_MAX_NAMESAKES]:
                shared = [len({*folders} & {*self.paths[file].split("/")}) for file in sources]
                pairs += [(test, file) for file, count in zip(sources, shared, strict=True) if count == max(shared)]
        tests, files = np.array(pairs, int).reshape(-1, 2).T
        return tests, files

    def places(self, words: Ints, likely: Ints | None = None) -> Ints:
        """Where any of these words stands. The scan is spared if that is all among some `likely` places."""
        wanted = np.zeros(self.vocabulary_size, bool)
        wanted[words] = True
        if likely is not None:
            found = np.unique(likely[wanted[self.words[likely]]])
            if len(found) == self.frequencies[wanted].sum():
                return found
        starts = range(0, len(self.words) + 1, _PIECE)
        return np.concatenate([at + np.flatnonzero(wanted.take(self.words[at : at + _PIECE])) for at in starts])

    def fields_at(self, places: Ints) -> tuple[Ints, Ints]:
        """The unit and the field of each place."""
        return np.divmod(np.searchsorted(self.ends, places), len(documents.FIELDS))

    def of_kind(self, *kinds: str, units: Ints | slice = slice(None)) -> Flags:
        return np.array([kind in kinds for kind in NODE_KINDS])[self.units[units, documents.KIND]]

    def last_units(self, lines: Iterable[tuple[str, int]]) -> list[int]:
        """For each path that is searched and line, the last unit that starts on the line, or before it."""
        keys = [self.files[path] << 32 | line for path, line in lines if path in self.files]
        found: list[int] = (self._keys.searchsorted(np.array(keys, int), "right") - 1).tolist()
        return found

    def units_at(self, file: int, line: int) -> list[int]:
        """The units of a file that start on a line."""
        first, last = self.tops[file], self.tops[file + 1] if file + 1 < len(self.tops) else None
        found: list[int] = (first + np.flatnonzero(self.units[first:last, documents.LINE] == line)).tolist()
        return found

    def row(self, graph: sqlite3.Connection, unit: int) -> int | None:
        """The id of a unit's node."""
        file = int(self.file_of[unit])
        if file not in self._rows:
            self._rows[file] = [row for (row,) in graph.execute(_ROWS, (self.paths[file],))]
        rows, at = self._rows[file], unit - self.tops[file]
        return int(rows[at]) if at < len(rows) else None

    @cached_property
    def _keys(self) -> Ints:
        return self.file_of << 32 | self.units[:, documents.LINE]

    def node(self, graph: sqlite3.Connection, unit: int) -> Node | None:
        found = nodes.select(graph, "n.id = ?", (self.row(graph, unit),))
        return found[0] if found else None
