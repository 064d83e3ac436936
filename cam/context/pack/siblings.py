"""For a task that adds one more of a kind: the files of an existing one, and the files that list them all."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from statistics import median_low
from typing import NamedTuple

from cam.base.search import terms
from cam.code.model.kinds import CODE, PROSE
from cam.code.model.paths import is_test
from cam.context.pack.instructions import is_instructions
from cam.context.pack.sheet import Sheet, listing
from cam.context.pack.subject import addition

_LEAST_MEMBERS, _MAX_MEMBERS, _MAX_REGISTRIES = 3, 40, 8
_NO_MEMBER = re.compile(r"(?i)_.*|\..*|index|mod|base|common|utils?|helpers?|types?|tests?|static|templates|migrations")
_LAYER = re.compile(r"(?i)admin|apps|management|(?:model|view|url|form|controller|route|service|serializer|schema)s?")
"""A folder that is mostly these holds the layers of one feature, and not several things of a kind."""
_LOG = re.compile(
    r"(?i)change(?:s|log)|history|release|migrat|(?:^|/)(?:lang|locales?|i18n|translations?)/(?!.*\ben\b)"
)
_NO_KIND = frozenset(terms.stems("test doc file src app lib script component page view model util helper type"))
"""Folders of these hold things that have little in common."""


class Sibling(NamedTuple):
    name: str
    folder: str
    members: int
    """Of its kind."""
    own: list[str]
    registries: list[str]
    """The other files that name it and most of its kind."""


def find(
    db: sqlite3.Connection,
    title: str,
    likelihoods: Mapping[str, float],
    holders: Callable[[Collection[str]], Mapping[str, set[str]]],
) -> Sibling | None:
    """The one that the task names, or else a typical one. `holders` gives the files that hold each of some words."""
    if (kind := addition(title)) is None:
        return None
    files = dict(db.execute("SELECT path, content FROM files WHERE indexed AND content <= ? ORDER BY path", (PROSE,)))
    folder, members = _family(files, kind, set(terms.subject_stems(title)))
    if len(members) < _LEAST_MEMBERS:
        return None
    said = {"".join(word.forms) for word in terms.words(title)}
    # In a large family, an even sample is enough.
    sample = [*(name for name in members if _bare(name) in said), *list(members)[:: len(members) // _MAX_MEMBERS + 1]]
    held = holders(sample)
    outside = {name: {path for path in held[name] if not path.startswith(folder)} for name in sample}
    usual = median_low(map(len, outside.values()))
    # A name such as `email` is all over the project, and says nothing of where its kind is listed.
    telling = [name for name in outside if len(outside[name]) <= 2 * usual + 2]
    size = median_low(len(members[name]) for name in telling)
    name = max(
        outside,
        key=lambda name: (
            _bare(name) in said,
            usual <= len(outside[name]) <= 1.25 * usual + 1 and len(members[name]) >= size,
            len(name) > 3,
            max(likelihoods.get(path, 0) for path in members[name]),
        ),
    )
    spelled = re.compile(r"[\W_]*".join(map(re.escape, _bare(name))), re.IGNORECASE)
    elsewhere = [path for path in filter(spelled.search, files) if _is_named_for(path, name)]
    elsewhere = [path for path in elsewhere if not path.startswith(folder)]
    own = [path for path in members[name] if not path.endswith("/__init__.py")] + (elsewhere if name in telling else [])
    own.sort(key=lambda path: (is_test(path), files[path] != CODE))
    counts = Counter(path for each in telling for path in held[each])
    listed = [path for path in held[name] if counts[path] >= max(len(telling) / 2, 2) and path not in own]
    listed = [path for path in listed if not _LOG.search(path) and not is_instructions(path)]
    listed.sort(key=lambda path: (is_test(path), files.get(path) == PROSE, -counts[path], path))
    return Sibling(name, folder, len(members), own, listed[:_MAX_REGISTRIES])


def _family(files: Mapping[str, int], kind: str, said: set[str]) -> tuple[str, dict[str, list[str]]]:
    """The folder that is named for a kind, and the files of each of its subfolders or source files."""
    families: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    named: dict[str, bool] = {}
    for path, content in files.items():
        parts = path.split("/") if kind[:-1] in path.lower() else []
        for at, part in enumerate(parts[:-1]):
            if part not in named:
                stems = terms.stems(part)
                named[part] = kind in stems and not _NO_KIND.issuperset(stems)
            if named[part] and (content == CODE or at + 2 < len(parts)):
                member = parts[at + 1].partition(".")[0]
                if member and not _NO_MEMBER.fullmatch(member) and _bare(member) != _bare(part).removesuffix("s"):
                    families["/".join(parts[: at + 1]) + "/"][member].append(path)
    for members in families.values():
        for name in [name for name, paths in members.items() if all(files[path] != CODE for path in paths)]:
            del members[name]
    layers = {folder: sum(bool(_LAYER.fullmatch(name)) for name in families[folder]) for folder in families}
    folders = [folder for folder in families if not is_test(folder) and 2 * layers[folder] < len(families[folder])]
    best = max(folders, key=lambda each: (len(said & {*terms.stems(each)}), len(families[each])), default="")
    return best, families[best]


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _is_named_for(path: str, name: str) -> bool:
    return any(_bare(name) in (*word.forms, "".join(word.forms)) for word in terms.words(path))


def add(sheet: Sheet, sibling: Sibling) -> None:
    section = f"An existing one: {sibling.name}, of {sibling.members} in {sibling.folder}"
    for label, paths in (("its files", sibling.own), ("files that name it and most of the others", sibling.registries)):
        if paths and not sheet.add(section, [listing(label, paths, min(700, sheet.room // 3))]):
            sheet.cut(f"cam ls {sibling.folder}")
