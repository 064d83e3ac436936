"""A query as concepts: the things that it asks about, each of which a text may spell in several ways."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cam.base.search import terms
from cam.memory.retrieval.aliases import alias_table

MAX_CONCEPTS = 48
"""A longer query is searched by its first and last concepts, where a pasted prompt says what it wants."""

Phrase = tuple[str, ...]


class Concept(NamedTuple):
    stem: str
    surface: str | None
    """The term for the form that the query used, if that is not the stem."""
    others: tuple[Phrase, ...]
    """Whatever else counts as it: the compound that it is part of, and its aliases."""
    weight: float

    def terms(self) -> list[str]:
        return [self.stem, *filter(None, [self.surface]), *(term for phrase in self.others for term in phrase)]


def concepts(query: str, aliases: Mapping[str, Sequence[str]]) -> list[Concept]:
    """In the query's order, each once."""
    parts = [
        (form, stem, word.whole)
        for word in terms.words(query)
        for form, stem in zip(word.forms, word.stems, strict=True)
    ]
    stems = [stem for _, stem, _ in parts]
    others: list[list[Phrase]] = [[(whole,)] if whole else [] for _, _, whole in parts]
    table = alias_table(aliases)
    for start, stem in enumerate(stems):
        for phrase, same in table.get(stem, ()):
            if tuple(stems[start : start + len(phrase)]) == phrase:
                for place in range(start, start + len(phrase)):
                    others[place] += same
    subject = [form not in terms.STOP_WORDS for form, _, _ in parts]
    found: dict[str, Concept] = {}
    for (form, stem, _), spellings, telling in zip(parts, others, subject, strict=True):
        if telling or not any(subject):
            surface = terms.surface(form) if form != stem else None
            found.setdefault(stem, Concept(stem, surface, tuple(dict.fromkeys(spellings)), 1.0))
    listed = list(found.values())
    return listed if len(listed) <= MAX_CONCEPTS else listed[: MAX_CONCEPTS // 2] + listed[-MAX_CONCEPTS // 2 :]
