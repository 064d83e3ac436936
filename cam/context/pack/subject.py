"""What a task is about: the telling words of its first line, and how much of them a piece of the project holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from cam.base.search import terms
from cam.context.anchors.mentions import mentions

MAX_TITLE = 300
_LEAST_SHARE = 0.4
"""Set by hand, by reading packs."""
_PREFIX = re.compile(r"^\s*\w+(?=(?:\([^)]*\))?!?:\s)")
"""As in `fix(api): `."""
_ACTIONS = frozenset(
    terms.stems(
        """add allow avoid bug change clean code create decide ensure explain feature file find fix get handle happen
        implement improve increase instead lower make need new raise reduce refactor remove rename replace show simplify
        support tell update use want way work write wrong"""
    )
)
"""Words that say what is to be done, and not to what."""
_QUESTION = re.compile(r"(?i)\?$|^(?:how|what|when|where|which|who|why|explain)\b")
_COMPLAINT = re.compile(r"(?<=\w) (?:shows?|wrong|still|happens?|instead|properly|correctly|incorrectly)\b")
_PROPER = re.compile(r"(?<=\w )[A-Z][a-z]{2,}\b")
_HOW_TO = re.compile(r"(?i)how (?:(?:do|can|should) (?:i|we|you)|to) ")
_RECEIVER = re.compile(r"(?i) (?:to|on)(?: (?:the|an?|each|every|all))? (\w{3,}(?: \w{3,})?)")
_ADDITION = re.compile(
    r"(?i)\b(?:add(?:s|ing)?|creat(?:e|ing)|implement(?:ing)?|writ(?:e|ing)|build(?:ing)?|new|introduce)"
    r"(?: support for)? (.+?)"
    r"(?= (?:to|for|in|into|on|of|that|which|so|with|like|from|when|and|as|called|named)\b|[,.;:?(]\B|$)"
)


def title_of(task: str) -> str:
    return _PREFIX.sub("", task.strip().partition("\n")[0][:MAX_TITLE])


def is_question(task: str) -> bool:
    return "\n" not in task and _QUESTION.search(task) is not None


def asks_how(title: str) -> bool:
    return _HOW_TO.match(title) is not None


def without_verb(task: str) -> str:
    """Less a first word that only says what is to be done, as in "lower the limit", and the words of a complaint."""
    task = _COMPLAINT.sub("", task) if len(task.split()) > 3 else task
    first, _, rest = _PREFIX.sub("", task).lstrip(": \n").partition(" ")
    return rest if rest and _ACTIONS.issuperset(terms.stems(first)) else task


def addition(title: str) -> str | None:
    """The stem of the kind of thing that a task asks to add: `integr` for "add a chat integration to the app"."""
    found = _ADDITION.search(title)
    return next(reversed(terms.subject_stems(found[1])), None) if found else None


def receivers(title: str) -> list[str]:
    """How a type may be named that the task adds something to: `category` for "add a colour to categories"."""
    added = _ADDITION.search(title)
    words = found[1].split() if added and (found := _RECEIVER.match(title, added.end())) else []
    names = []
    for each in dict.fromkeys(["".join(words), words[0]] if words else ()):
        names += [each, each[:-1], each[:-2], each[:-3] + "y"] if each.endswith("s") else [each]
    return names


class Subject:
    def __init__(self, task: str, count: Callable[[Collection[str]], tuple[Mapping[str, int], int]]) -> None:
        """`count` says how often the project has each of some words, and how many words it has."""
        self.title = title_of(task)
        pairs = (pair for word in terms.words(self.title) for pair in zip(word.forms, word.stems, strict=True))
        forms = {stem: form for form, stem in pairs if form not in terms.STOP_WORDS and not form.isdigit()}
        forms = {stem: form for stem, form in forms.items() if stem not in _ACTIONS} or forms
        counts, size = count(forms.values())
        self.is_searchable = size > 0
        self._names = [word for word in mentions(self.title) if len(word) > 4]
        self.unknown = [form for form in forms.values() if not counts[form]]
        """The words that no file has."""
        self.unknown_names = [word for word in _PROPER.findall(self.title) if word.lower() in self.unknown]
        rarity = {stem: terms.rarity(counts[form], size, smoothing=(5, 1), base=1) for stem, form in forms.items()}
        self._shares = {stem: value / sum(rarity.values()) for stem, value in rarity.items()}

    def found_in(self, texts: Iterable[str]) -> set[str]:
        text = terms.spaced(" ".join(texts))
        return {stem for stem in self._shares if _is_in(stem.removesuffix("i"), text)}

    def share(self, stems: Collection[str]) -> float:
        """How much of it these of its stems are, where a rarer one counts for more."""
        return sum(share for stem, share in self._shares.items() if stem in stems)

    def is_met_by(self, texts: Iterable[str]) -> bool:
        """Whether they hold a name in it, much of it, or half of its words and more than one."""
        found = self.found_in([text := " ".join(texts)])
        is_much = self.share(found) >= _LEAST_SHARE or len(found) >= max(len(self._shares) / 2, 2)
        return is_much or any(name in text for name in self._names)


def _is_in(stem: str, text: str) -> bool:
    return stem in text and (
        len(stem) > 4 or re.search(rf"{re.escape(stem)}(?<![a-z].{{{len(stem)}}})", text) is not None
    )
