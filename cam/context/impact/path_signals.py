"""Signals from paths: files that are named like a changed one, lie beside it, or are named after what it speaks of."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from cam.base.search.terms import rarity
from cam.code.model.paths import shared_depth
from cam.code.search.words import stems_of
from cam.context.impact.change import Change
from cam.context.impact.evidence import Evidence

_MAX_FILES = 30
_SPOKEN = {"path_intent": "a word of the intent", "path_edit": "a word of the edit", "path_name": "a changed symbol"}
_TEST_AFFIX = re.compile(r"^tests?_|[._-](?:tests?|spec|unittest)$|(?<=[a-z0-9])(?:Tests?|IT|Spec)$|^Test(?=[A-Z])")
_FOLDER_FILES = frozenset({"__init__", "index", "mod", "lib", "main", "tests", "test", "base"})
_PLAIN_FOLDERS = frozenset({"src", "main", "lib", "test", "tests", "__tests__", "spec", "java"})


class _Place(NamedTuple):
    folder: str
    subject: str
    """The file's name without its extension or a test's affix; its folder's, if that name says nothing."""
    words: frozenset[str]
    folder_words: frozenset[str]
    package: tuple[str, ...]
    """The folders, without those that only part tests from source."""


@lru_cache(maxsize=1 << 15)
def _place(path: str) -> _Place:
    folder, _, name = path.rpartition("/")
    package = tuple(part for part in folder.split("/") if part and part not in _PLAIN_FOLDERS)
    subject = _TEST_AFFIX.sub("", name.rpartition(".")[0] or name)
    if subject in _FOLDER_FILES and package:
        subject = _TEST_AFFIX.sub("", package[-1])
    words = frozenset(stems_of(subject)) or frozenset({subject.lower()})
    return _Place(folder, subject.lower(), words, frozenset(s for part in package for s in stems_of(part)), package)


def subject(path: str) -> str:
    """What a file is named after: `text.py`, `test_text.py` and `text/index.js` have the same."""
    return _place(path).subject.strip("_")


@lru_cache(maxsize=2)
def _census(paths: tuple[str, ...]) -> tuple[dict[str, _Place], dict[str, float], Counter[str], Counter[str]]:
    """Each file's place, each word's rarity, and how many files have each subject and each folder."""
    places = {path: _place(path) for path in paths}
    counts = Counter(chain.from_iterable(place.words | place.folder_words for place in places.values()))
    rarities = {word: rarity(count, len(places), smoothing=(0, 1)) for word, count in counts.items()}
    subjects = Counter(place.subject for place in places.values())
    return places, rarities, subjects, Counter(place.folder for place in places.values())


def gather(change: Change, spoken: dict[str, set[str]], paths: Iterable[str], evidence: Evidence) -> None:
    """`spoken` has the stems for each of `_SPOKEN`. Where only symbols are named, a path alone brings no file in."""
    places, rarities, subjects, crowds = _census(tuple(paths))
    top = math.log(len(places) + 2)
    changed = [(path.rpartition("/")[2], _place(path)) for path in islice(change.files, _MAX_FILES)]
    anything = set().union(*spoken.values(), *(own.words for _, own in changed))
    nearby, may_add = {own.package for _, own in changed}, not change.only_symbols

    def weight(words: Iterable[str]) -> float:
        return math.fsum(rarities.get(word, 0) for word in words)

    def share(part: Iterable[str], whole: Iterable[str]) -> float:
        return weight(part) / (weight(whole) + 0.01)

    for path, place in places.items():
        is_tied = path in evidence.signals
        if not (is_tied or (may_add and (place.package in nearby or not anything.isdisjoint(place.words)))):
            continue
        for signal, words in spoken.items():
            if common := place.words & words:
                value = share(common, place.words) * min(weight(common) / top, 1)
                evidence.add(path, signal, value, f"named after {_SPOKEN[signal]}")
        evidence.add(path, "folder_intent", min(weight(place.folder_words & spoken["path_intent"]) / top, 1))
        for name, own in changed:
            if place.subject == own.subject:
                rivals = 1 if place.package == own.package else max(subjects[own.subject] - 1, 1)
                evidence.add(path, "same_name", (1 / rivals) ** 0.5, f"named after {name}")
            if common := place.words & own.words:
                evidence.add(path, "like_name", share(common, place.words | own.words), f"named like {name}")
                evidence.add(path, "holds_name", share(common, own.words), f"named like {name}")
            if place.package == own.package:
                evidence.add(path, "same_folder", 1, f"beside {name}")
                evidence.add(path, "small_folder", crowds[place.folder] ** -0.5, f"beside {name}")
            common_depth = shared_depth(place.package, own.package)
            evidence.add(path, "near", 1 / (1 + len(place.package) + len(own.package) - 2 * common_depth))
            both, either = (place.words | place.folder_words), (own.words | own.folder_words)
            evidence.add(path, "like_path", share(both & either, both | either))
