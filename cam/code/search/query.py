"""What a query says: its terms, the names and paths in it, and the text that it wants found as written."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from cam.base.search.terms import STOP_WORDS
from cam.code.search import vocabulary
from cam.code.search.vocabulary import stem, whole_term

FORMS = ("question", "change", "report")
MAX_CHARS = 20_000
_MAX_SHORT = 300
"""Characters. A longer query, or one of several lines, is a report, whose first line is its title."""
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
"""In a report that was copied from a log."""
_CLITIC = re.compile(r"(?<=[a-z])(?:n['’]t|['’](?:s|d|m|ll|re|ve))\b")
_CODE = re.compile(r"`([^`\n]{1,80})`|\b(\w+)(?=\(|::|[.#]\w\w)|(?:[.#@]|::|->)(\w+)|(?<=[a-z,] )([A-Z]\w+)")
_LISTING = re.compile(
    r"^[ \t]*(```|~~~)(?s:.*?)(?:\1|\Z) | ^(?:\ {4}|\t|\ *(?:>>>|\$\ |In\ ?\[|Out\[|File\ \"|at\ \S+\ ?\()).*",
    re.MULTILINE | re.VERBOSE,
)
_TEST_STEMS = frozenset({"test", "spec", "fixtur"})
_TAG = r"(?:[\[(][\w -]++[\])]\s | \W*+[\w./,-]++(?:\ \w++){0,2}(?:\([^)]*\))?!?:\s)"
_VERB = r"""(adding|fixing|(?:add|adjust|allow|apply|avoid|bump|change|clarify|clean|cleanup|convert|correct|create
    |delete|deprecate|disable|disallow|do(?=\ not\s)|don't|drop|enable|ensure|expose|fix|get(?=\ rid\s)|handle|hide
    |implement|improve|increase|introduce|keep|let|lower|made|make|mark|migrate|move|optimi[sz]e|pass|prevent|raise
    |reduce|refactor|reject|remove|rename|replace|restore|revert|rewrite|set|shorten|show|simplify|skip|split|stop
    |strip|support|switch|tidy|tweak|update|upgrade|use)(?:e?[ds])?)\s"""
_CHANGE = re.compile(rf"{_TAG}?\W*+{_VERB} | {_TAG} | .*\#\d++\)?$ | \W*+[a-z]+-\d+\b", re.IGNORECASE | re.VERBOSE)
"""How a task or a commit's subject is worded. The one group is the verb that it opens with."""


class Term(NamedTuple):
    """The stem of a part of a word, or a word of several parts as a whole."""

    text: str
    form: str
    """As it was first written, in lower case."""
    times: int
    in_title: bool
    in_prose: int
    """How many of those times are outside a report's code and output."""
    is_verb: bool
    """Whether it only says what to do, as the first word of "add a retry button" does."""
    spellings: set[str]
    """The terms of the vocabulary that count as this one."""

    @property
    def is_whole(self) -> bool:
        return self.text.startswith("+")


class Query(NamedTuple):
    text: str
    is_report: bool
    terms: list[Term]
    pairs: set[tuple[str, str]]
    """Each two stems that stand side by side."""
    words: list[str]
    """As written, in order."""
    names: set[str]
    """Those of the words that are written like code."""
    title: set[str]
    """Those in the title."""
    wants_tests: bool
    is_change: bool
    """Whether it asks for a change, and not where something is."""

    @property
    def is_task(self) -> bool:
        return self.is_report or self.is_change

    @property
    def form(self) -> int:
        """Which of `FORMS` it has."""
        return 2 if self.is_report else int(self.is_change)


def parse(text: str) -> Query:
    text = _COLOUR.sub("", text[:MAX_CHARS]).replace(vocabulary.BREAK, " ").strip()
    is_report = "\n" in text or len(text) > _MAX_SHORT
    prose = _CLITIC.sub("", (_COMMENT.sub(" ", text).strip() or text) if is_report else text)
    words, title = vocabulary.split(prose), vocabulary.split(prose.partition("\n")[0][:_MAX_SHORT])
    parts = {word: vocabulary.forms(word) for word in words}
    forms = [form for word in words for form in parts[word]]
    telling = [form for form in forms if form not in STOP_WORDS] or forms
    titled = {term for word in title for term in (*map(stem, parts.get(word, ())), whole_term(parts.get(word, ())))}

    written = [(stem(form), form) for form in telling]
    written += [(whole_term(parts[word]), "".join(parts[word])) for word in words if len(parts[word]) > 1]
    times = Counter(term for term, _ in written)
    said = vocabulary.split(_LISTING.sub(" ", prose)) if is_report else words
    in_prose = Counter(
        term for word in said for term in (*map(stem, parts.get(word, ())), whole_term(parts.get(word, ())))
    )
    change = _CHANGE.match(text)
    verb = stem(change[1].lower()) if change and change[1] and not is_report else None
    found: dict[str, Term] = {}
    for term, form in written:
        if term not in found:
            spellings = {term, stem(form), whole_term([form])}
            is_verb = term == verb and times[term] == 1
            found[term] = Term(term, form, times[term], term in titled, in_prose[term], is_verb, spellings)
    for pair in dict.fromkeys(pairwise(forms)):  # "log in" should meet `login`.
        for form in pair:
            if stem(form) in titled and stem(form) in found:
                found[stem(form)].spellings.add(stem("".join(pair)))

    names = {word for word in parts if len(parts[word]) > 1 or "_" in word or len(words) == 1}
    names.update(word for marked in _CODE.findall(prose) for word in vocabulary.split("".join(marked)))
    pairs = set(pairwise(map(stem, telling)))
    wants_tests = not is_report and not _TEST_STEMS.isdisjoint(titled)
    return Query(text, is_report, [*found.values()], pairs, words, names, {*title}, wants_tests, bool(change))
