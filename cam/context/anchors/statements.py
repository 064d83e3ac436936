"""The names and values that a memory states, and whether a change touches them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from cam.base.search.terms import STOP_WORDS
from cam.context.anchors.mentions import mentions
from cam.context.anchors.products import is_product

if TYPE_CHECKING:
    from cam.context.anchors.changes import Change

MAX_TOUCHED = 6
_MAX_TEXT = 20_000
_TERM = re.compile(r"(?<![\w.])[vV]?(?P<number>\d[\d_]*(?:\.\d+){0,9})(?![\d_])|[^\W\d]\w*")
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"|(?<!\w)'([^'\n]+)'(?!\w)")
_LITERAL = re.compile(r"\d|true|false|[\"']", re.IGNORECASE)
_COUNTS = "two three four five six seven eight nine ten eleven twelve".split()
_NUMBERS = {word: str(number) for number, word in enumerate(_COUNTS, 2)}
_NUMBERS |= {f"{ten}ty": f"{n}0" for n, ten in enumerate("twen thir for fif six seven eigh nine".split(), 2)}
_FILLER = STOP_WORDS | frozenset(
    """return returns const let var def func function class new self err error nil null none string int bool type
    value name key get set use uses see one first""".split()
)
"""Words that any code or any note may have."""


class ChangedTerms(NamedTuple):
    fewer: set[str]
    gone: set[str]
    new: set[str]
    assigned: list[tuple[str, set[str]]]
    """Each name that is given another value, as in `RETRIES = 3`, with the terms that its line still has."""

    @classmethod
    def of(cls, change: Change) -> ChangedTerms:
        went = terms("\n".join(line for hunk in change.hunks for line in hunk.went))
        came = terms("\n".join(line for hunk in change.hunks for line in hunk.came))
        before, after = terms(change.old), terms(change.new)
        assigned = []
        for hunk in change.hunks:
            now = {_subject(line): line for line in hunk.came}
            for line in hunk.went:
                name = _subject(line)
                if name and now.get(name, line).strip() != line.strip() and _LITERAL.search(line.partition(name)[2]):
                    assigned.append((name.lower(), terms(line).keys() & terms(now[name]).keys()))
        fewer = set(went - came)
        return cls(fewer, fewer - after.keys(), set(came - went) - before.keys(), assigned)


class Statement(NamedTuple):
    """Each is by its term, and gives the memory's own spelling."""

    names: dict[str, str]
    """What is written like code, or quoted."""
    values: dict[str, str]
    """Numbers and versions."""
    words: dict[str, str]

    @classmethod
    def of(cls, text: str, pointers: Iterable[str] = ()) -> Statement:
        """The `pointers`, such as paths, say where the code is, and nothing about it."""
        text = text[:_MAX_TEXT]
        for path in pointers:
            text = re.sub(rf"(?<![\w-])[\w./-]{{0,200}}{re.escape(path.rpartition('/')[2])}(?![\w-])", " ", text)
        coded = [*mentions(text), *("".join(groups) for groups in _QUOTED.findall(text))]
        names = {term for part in coded if not is_product(part) for term, _ in _terms(part)}
        found = cls({}, {}, {})
        for term, written in _terms(text):
            term = _NUMBERS.get(term, term)
            if term[0].isdigit():
                found.values.setdefault(term, written)
            elif term not in _FILLER and len(term) > 1:
                (found.names if term in names else found.words).setdefault(term, written)
        return found

    @property
    def everything(self) -> dict[str, str]:
        return self.values | self.names | self.words

    def touched(self, change: ChangedTerms, name: str) -> list[str]:
        """The code's own `name` is how the memory points at it, and counts only where it is given another value."""
        found = [term for term in self.values | self.names if term in change.fewer or term in change.new]
        found += [term for term in self.words if term in change.gone or term in change.new]
        own = terms(name)
        found = [term for term in found if term not in own]
        # Unless the value that the memory states is still there.
        found += [term for term, kept in change.assigned if kept.isdisjoint(self.values)]
        return self.spelled(found)

    def spelled(self, found: Iterable[str]) -> list[str]:
        everything = self.everything
        return list(dict.fromkeys(everything[term] for term in found if term in everything))[:MAX_TOUCHED]


def terms(text: str) -> Counter[str]:
    """In lower case. A version also counts as each of its starts, since "6.0" is true of 6.0.5."""
    found = Counter(term for term, _ in _terms(text))
    for term, count in [each for each in found.items() if "." in each[0]]:
        found.update({term[: cut.start()]: count for cut in re.finditer(r"\.", term)})
    return found


def _terms(text: str) -> Iterator[tuple[str, str]]:
    return (((found["number"] or "").replace("_", "") or found[0].lower(), found[0]) for found in _TERM.finditer(text))


def _subject(line: str) -> str:
    """The name that a line assigns to."""
    found = re.match(r"""[^=:(]{0,200}?(\w++)["'\]]*\s*[=:]""", line[:400])
    return found[1] if found else ""
