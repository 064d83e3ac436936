"""The evidence for a shortlist of files and for the units in them. Each signal is about 0 to 1."""

from __future__ import annotations

import sqlite3
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cam.code.model.kinds import CALLABLE_KINDS, TYPE_KINDS
from cam.code.search import documents, matches, neighbours, shapes, vocabulary, wording
from cam.code.search.corpus import Corpus, Flags, Floats, Ints
from cam.code.search.counts import Counts, highest, scaled, shares
from cam.code.search.documents import BODY, NAME, OWNER
from cam.code.search.history import History
from cam.code.search.matches import Matches
from cam.code.search.mentions import mentions
from cam.code.search.query import Query, Term

Signals = dict[str, Floats]

_USUAL_BODY = 80
"""Words."""
_TESTS = 5
"""So many of the tests that match best speak for what they use."""


class Evidence(NamedTuple):
    files: Ints
    of_files: Signals
    units: Ints
    """In order. Each of the files has at least one."""
    homes: Ints
    """For each unit, which of `files` it is in."""
    of_units: Signals
    terms: dict[str, float]
    """Each term's share of the query."""
    matched: Flags
    """For each unit, whether it has some of the query, and passes the filters."""

    def only(self, kept: Flags) -> Evidence:
        """Without the other units."""
        of_units = {name: values[kept] for name, values in self.of_units.items()}
        return self._replace(
            units=self.units[kept], homes=self.homes[kept], of_units=of_units, matched=self.matched[kept]
        )


class Survey:
    """The signals that are cheap enough to have for every file, by which the shortlist is drawn up."""

    def __init__(
        self,
        db: sqlite3.Connection,
        graph: sqlite3.Connection,
        corpus: Corpus,
        history: History,
        query: Query,
        allowed: Flags,
    ) -> None:
        self._graph, self._corpus, self._query, self._allowed = graph, corpus, query, allowed
        self._terms, self._found = terms, found = matches.find(db, corpus, query)
        self._numbers = vocabulary.numbers(db, set(query.words))
        files, units, file_of = len(corpus.paths), len(corpus.units), corpus.file_of
        in_file = file_of[found.unit]
        is_top = found.unit == corpus.tops[in_file]
        by_unit = Counts.of(found.unit, found, (found.field == BODY) | (found.field == NAME), units)
        by_file = Counts.of(in_file, found, (found.field == BODY) | is_top, files)
        stress = np.array([_stress(term) for term in terms])
        self._worth, among_files = (shares(stress * each.rarity(len(terms))) for each in (by_unit, by_file))
        self._file_worth = (self._worth + among_files) / 2
        self._titled = shares(self._worth * [term.in_title for term in terms])
        self._told = shares(self._worth * [(term.in_prose / term.times) ** shapes.REPEATED for term in terms])
        lengths = corpus.lengths[:, BODY] / _USUAL_BODY
        file_lengths = corpus.file_lengths / max(corpus.file_lengths.sum() / max(files, 1), 1)

        named = mentions(graph, corpus, query.text)
        self._of_units = wording.names(corpus, query, self._numbers, found) | {
            "body": by_unit.bm25(self._worth, lengths, shapes.UNIT_K1, shapes.UNIT_B) * allowed,
            "frame": highest(np.array(named.frames, int), np.arange(1, len(named.frames) + 1) ** -0.5, units),
            "copied": wording.copied(corpus, query, self._numbers, found),
        }
        tests = self._of_units["body"] * corpus.units[:, documents.TEST]
        self._of_units["tested"] = np.zeros(units)
        for test in np.argpartition(-tests, min(_TESTS, units - 1))[:_TESTS].tolist() if units else ():
            if tests[test] and (used := neighbours.linked(graph, corpus, test)):
                self._of_units["tested"][used] += (tests[test] / tests.max()) ** 2 / len(used) ** 0.5
        paths = Counts.of(in_file, found, is_top & (found.field <= OWNER), files)
        self._of_files = history.signals(
            corpus, [term.text for term in terms if term.in_title and not term.is_whole]
        ) | {
            "text": by_file.bm25(self._file_worth, file_lengths, shapes.FILE_K1, shapes.FILE_B),
            "anywhere": by_file.share(self._file_worth),
            "passage": highest(file_of, self._of_units["body"], files),
            "named": highest(file_of, self._of_units["named"], files),
            "path": paths.share(self._file_worth),
            "path_title": paths.share(self._titled),
            "text_prose": by_file.bm25(self._told, file_lengths, shapes.FILE_K1, shapes.FILE_B),
            "mentioned": highest(np.array([*named.files], int), np.array([*named.files.values()]), files),
        }
        match = ((scaled(self._of_files["text"]) + scaled(self._of_files["passage"])) / 2) ** 3
        self._of_files["own_tests"] = highest(corpus.tested[1], match[corpus.tested[0]], files)
        in_folder = np.bincount(corpus.folders, match)[corpus.folders] - match
        self._of_files["folder"] = in_folder / np.bincount(corpus.folders)[corpus.folders] ** 0.5
        self._possible = np.zeros(units, bool)
        self._possible[found.unit] = self._possible[named.frames] = True
        if not allowed[corpus.tops].any():  # Only one kind is wanted, so a file's path must speak for its symbols.
            self._possible |= self._of_files["path"][file_of] > 0
        self._possible &= allowed

    @property
    def places(self) -> Ints:
        """Of the query's terms."""
        return self._found.place

    def best(self, files: Ints) -> Ints:
        """Roughly in order."""
        signals, roles = self._of_files, self._corpus.roles
        rough = scaled(signals["text"]) + scaled(signals["passage"]) + signals["path"] + signals["mentioned"]
        rough += (signals["named"] + signals["changed_alike"] + signals["changed_often"] + signals["own_tests"]) / 2
        minor = roles["translation"] | roles["changelog"] | (roles["test"] & (not self._query.wants_tests))
        rough *= np.where(minor, 0.6, np.where(roles["prose"], 0.8, 1))
        return files[np.argsort(-rough[files], kind="stable")]

    def evidence(self, most: int, wanted: Ints) -> Evidence:
        """For the best files, and for those of the `wanted` units."""
        corpus, query, file_of = self._corpus, self._query, self._corpus.file_of
        is_possible = np.bincount(file_of[self._possible], minlength=len(corpus.paths))
        chosen = np.union1d(self.best(np.flatnonzero(is_possible))[:most], file_of[wanted])
        is_chosen = np.zeros(len(corpus.paths), bool)
        is_chosen[chosen] = True
        listed = is_chosen[file_of]
        units = np.flatnonzero(listed)
        homes = np.searchsorted(chosen, file_of[units])
        found = self._found.only(np.flatnonzero(listed[self._found.unit]))
        found = found._replace(unit=(np.cumsum(listed) - 1)[found.unit])
        of_units = self._unit_signals(units, homes, found)

        tops = np.searchsorted(units, corpus.tops[chosen])
        symbols = np.bincount(homes, minlength=len(chosen))
        of_files = {name: values[chosen] for name, values in (self._of_files | corpus.roles).items()}
        of_files |= {
            "file_name_covered": of_units["name_covered_title"][tops] ** 2,
            "file_named": np.maximum(of_units["named"], of_units["spelled"])[tops],
            "symbols": np.log1p(symbols) / 5,
            "test": corpus.roles["test"][chosen] & (not query.wants_tests),
            "users": np.log1p(neighbours.users(self._graph, corpus, chosen)) / 5,
        }
        return Evidence(
            chosen,
            {name: values.astype(np.float32) for name, values in of_files.items()},
            units,
            homes,
            {name: values.astype(np.float32) for name, values in of_units.items()},
            {term.text: float(each) for term, each in zip(self._terms, self._worth, strict=True)},
            self._possible[units] | np.isin(units, wanted),
        )

    def _unit_signals(self, units: Ints, homes: Ints, found: Matches) -> dict[str, NDArray[Any]]:
        """`found` numbers the units by their places in `units`."""
        corpus, query, worth, titled, told = self._corpus, self._query, self._worth, self._titled, self._told
        columns, size = corpus.units[units].T, len(units)
        length, head = corpus.lengths[units, BODY], columns[documents.HEAD]
        code_length = np.maximum(length - head, 0)
        code_start = corpus.ends[units * len(documents.FIELDS) + BODY] - code_length
        in_code = found.place >= code_start[found.unit]
        name, owner = (Counts.of(found.unit, found, found.field == field, size) for field in (NAME, OWNER))
        code = Counts.of(found.unit, found, in_code, size)
        anywhere = Counts.of(found.unit, found, found.field >= 0, size)
        shape = (shapes.UNIT_K1, shapes.UNIT_B)
        is_part = np.array([not term.is_whole for term in self._terms], float)
        parts = columns[documents.PARTS]
        in_name = name.share(titled)
        covered = np.minimum(name.share(is_part), parts)
        titled_parts = np.minimum(name.share(is_part * (titled > 0)), parts) / np.maximum(parts, 1)
        is_callable = corpus.of_kind(*CALLABLE_KINDS, "macro", "route", units=units)
        of_units = {name: values[units] for name, values in self._of_units.items()}
        named = found.only(np.flatnonzero(found.field == NAME))
        return of_units | {
            "name_title": in_name,
            "name_covered": covered / (parts + 1),
            "name_covered_title": titled_parts,
            "name_is_query": (in_name * titled_parts) ** 2,
            "name_phrases": wording.phrases(query, self._terms, named, worth, size),
            "owner": owner.share(worth),
            "anywhere": anywhere.share(worth),
            "anywhere_prose": anywhere.share(told),
            "local": anywhere.distinctive(homes, worth, length / _USUAL_BODY, *shape),
            "local_title": anywhere.distinctive(homes, titled, length / _USUAL_BODY, *shape),
            "local_prose": anywhere.distinctive(homes, told, length / _USUAL_BODY, *shape),
            "code_local": code.distinctive(homes, worth, code_length / _USUAL_BODY, *shape),
            "phrases": wording.phrases(query, self._terms, found, worth, size),
            "identifiers": wording.identifiers(corpus, query, self._numbers, found, size),
            "size": np.minimum(np.log1p(length), 6) / 6,
            "code_size": np.log1p(code_length) / 6 * is_callable,
            "head_size": np.log1p(head) / 6,
            "callable": is_callable,
            "constructor_of_named": columns[documents.CONSTRUCTOR] * of_units["owner_named"],
            "is_constructor": columns[documents.CONSTRUCTOR],
            "nested": is_callable & corpus.of_kind(*CALLABLE_KINDS, units=corpus.parents[units]),
            "type": corpus.of_kind(*TYPE_KINDS, units=units),
            "is_file": corpus.of_kind("file", "module", units=units) & ~corpus.is_document[corpus.file_of[units]],
            "secondary": columns[documents.SECONDARY],
            "private": columns[documents.PRIVATE],
            "test": (columns[documents.TEST] > 0)
            & ~corpus.roles["test"][corpus.file_of[units]]
            & (not query.wants_tests),
        }


def _stress(term: Term) -> float:
    place = (shapes.TITLE if term.in_title else 1) * (shapes.VERB if term.is_verb else 1)
    return float(term.times**shapes.REPEATED) * place * (shapes.WHOLE if term.is_whole else 1)
