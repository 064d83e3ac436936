"""One spelling for the paths of every framework's routes, and which routes a URL fits."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from cam.code.model.schema import Entry

HOLE = "\x01"
"""Stands in a URL for a value that is not known."""

OPEN, CLOSE = "\x02", "\x03"
"""Stand in a route's path around a part that a URL may omit."""
_MAX_FORMS = 16
"""Of one route, with and without its optional parts."""

_NESTED = r"(?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*"
_PARAMETER = re.compile(
    rf"""
      \(\?P?<(?P<group>\w+)>(?P<accepts>{_NESTED})\)                    # (?P<id>\d+)
    | <(?:(?P<converter>\w+)(?:\([^)]*\))?:)?(?P<angled>\w+)>           # <int:id>
    | \{{(?P<stars>\**)(?P<braced>\w+)(?P<rule>(?:[^{{}}]|\{{[^{{}}]*\}})*)\}}  # {{id:int}} {{*rest}} {{rest...}}
    | \[\[?(?P<dots>\.\.\.)?(?P<bracketed>\w+)\]\]?(?=/|$)              # [id] [...rest]
    | (?<![\w:])(?<!\(\?):(?P<colon>[a-zA-Z_]\w*)(?:\({_NESTED}\)|\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})?(?P<repeat>[?*+])?
    | (?<![^/{OPEN}])(?:\(\.\*\)|\*+(?P<splat>\w*))                     # * *rest
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(rf"%(?:\(\w+\))?[sdvi]|\{{\w*\}}|(?<=/):[a-zA-Z_]\w*|{HOLE}+")
_OWN_HOST = re.compile(rf"(?:https?|wss?)://(?:localhost|testserver|127\.0\.0\.1|{HOLE})[^/]*")
_URL = re.compile(rf"{HOLE}?/(?![/*])[\w/.~%@:,+={HOLE}-]*")
_OPTIONAL_RULE = re.compile(r"(?::\w+(?:\([^)]*\))?)*(?:\?|=[^*]*)")
"""`{id?}`, `{id:int?}` and `{page=1}`."""
_OPTIONAL_BRACES = re.compile(r"\{([/.][^{}]*)\}")
"""Express's `{/:id}`."""
_OPTIONAL = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}")
_BRACED = re.compile(r"\{\*?\w*\}")


def pattern(path: str) -> str:
    """A route's path with each parameter as `{name}`, or as `{*name}` if it takes the rest of the URL.

    What is optional stands between `OPEN` and `CLOSE`.
    """

    def spelled(found: re.Match[str]) -> str:
        name = next(filter(None, map(found.group, ("group", "angled", "braced", "bracketed", "colon", "splat"))), "")
        rest = (
            found["converter"] == "path"
            or found["accepts"] in (".*", ".+")
            or found["rule"] in ("...", ":path", ":.*", ":.+")
            or found["repeat"] in ("*", "+")
            or bool(found["stars"] or found["dots"])
            or found["splat"] is not None
            or not name
        )
        optional = (
            found["repeat"] in ("?", "*") or found[0].startswith("[[") or _OPTIONAL_RULE.fullmatch(found["rule"] or "")
        )
        parameter = "{" + "*" * rest + (name or "path") + "}"
        return OPEN + parameter + CLOSE if optional else parameter

    return _PARAMETER.sub(spelled, _OPTIONAL_BRACES.sub(rf"{OPEN}\1{CLOSE}", path)).replace(f".{OPEN}{{", f"{OPEN}.{{")


def from_regex(regex: str) -> str:
    """The same for a path that is a regular expression."""
    named = re.sub(rf"\((?!\?){_NESTED}\)", "{arg}", pattern(regex.removeprefix("^").removesuffix(r"\Z")))
    named, count = re.sub(r"(\{\*?\w+\})\?", rf"{OPEN}\1{CLOSE}", named), 1
    while count:
        named, count = re.subn(r"\(\?:([^()]*)\)\?", rf"{OPEN}\1{CLOSE}", named)
    return re.sub(r"\\(.)|\(\?:|[)?$^]", lambda found: found[1] or "", named)


def joined(*paths: str) -> str:
    """Only the last that is not empty decides whether the whole ends in a slash."""
    return re.sub("//+", "/", "/" + "/".join(filter(None, paths)))


def shown(path: str) -> str:
    return re.sub("//+", "/", path.replace("{*", "{").replace(OPEN, "").replace(CLOSE, ""))


def _forms(path: str) -> Iterator[str]:
    """A path with all its optional parts, and then without some. The last is the first to go."""
    if (part := _OPTIONAL.search(path)) is None:
        yield path
        return
    for kept in (part[1], ""):
        yield from _forms(path[: part.start()] + kept + path[part.end() :])


def requested(url: str) -> str | None:
    """The path of a URL that may be the project's own, with a `HOLE` for each placeholder."""
    url = _PLACEHOLDER.sub(HOLE, url.partition("?")[0].partition("#")[0])
    if host := _OWN_HOST.match(url):
        url = url[host.end() :] or "/"
    return url if _URL.fullmatch(url) else None


Fit = tuple[int, ...]
"""How well a route fits; the greater, the better."""


class _Form(NamedTuple):
    entry: Entry
    segments: list[str]
    words: set[str]
    is_whole: bool


class _Ending:
    """A node in a tree of paths that are read from their last segment back."""

    def __init__(self) -> None:
        self.before: defaultdict[str, _Ending] = defaultdict(_Ending)
        """By the segment before it: its word, or `{` if it has a parameter."""
        self.forms: list[int] = []
        """Those that end so, and have no parameter further left."""

    def longer(self, word: str) -> Iterable[_Ending]:
        """The longer endings that a URL with this segment before it may have."""
        if HOLE in word and word != HOLE:
            return self.before.values()
        return filter(None, map(self.before.get, (word, "{")))


class Table:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._forms: list[_Form] = []
        self._root = _Ending()
        self._endless: defaultdict[str, list[int]] = defaultdict(list)
        """The forms that take the rest of a URL, by each of their words, or by "" if they have none."""
        for entry in entries:
            for number, path in enumerate(islice(_forms(entry.path), _MAX_FORMS)):
                segments = _segments(path)
                self._add(_Form(entry, segments, {each for each in segments if "{" not in each}, not number))

    def _add(self, form: _Form) -> None:
        if any("{*" in each for each in form.segments):
            holders = [self._endless[word] for word in form.words or [""]]
        else:
            ending, holders = self._root, [self._root.forms]
            for segment in reversed(form.segments):
                ending = ending.before["{" if "{" in segment else segment]
                holders = [ending.forms] if "{" in segment else [*holders, ending.forms]
        for holder in holders:
            holder.append(len(self._forms))
        self._forms.append(form)

    def _candidates(self, wanted: list[str]) -> Iterator[_Form]:
        """Those that may end as the URL does, and that share a word with it or have none."""
        endings = [self._root]
        for word in reversed(wanted):
            endings = [each for ending in endings for each in ending.longer(word)]
        holders = [ending.forms for ending in endings] + [self._endless.get(word, []) for word in (*wanted, "")]
        forms = map(self._forms.__getitem__, sorted(set().union(*holders)))
        return (form for form in forms if not form.words or not form.words.isdisjoint(wanted))

    def fitting(self, url: str, *, sure: bool, greedy: bool = False) -> Iterator[tuple[Fit, Entry]]:
        """The routes that a URL can mean. A sure one may be relative to a base, as one that starts with a hole is.

        A route that takes every URL fits only if `greedy` says so.
        """
        based = url.startswith(HOLE)
        wanted = _segments(url.removeprefix(HOLE))
        words = [each for each in wanted if HOLE not in each]
        if not words and not (sure and (not based or not wanted)):
            return
        best: dict[Entry, Fit] = {}
        for entry, segments, _, is_whole in self._candidates(wanted):
            skipped = max(len(segments) - len(wanted), 0)
            if skipped and not (words and (based or sure) and not any("{" in each for each in segments[:skipped])):
                continue
            scores = _scores(segments[skipped:], wanted)
            # A route of parameters alone fits too much for that to be evidence.
            if scores is not None and (_SAME in scores or (sure and not skipped and (greedy or _REST not in scores))):
                same_end = entry.path.rstrip(CLOSE).endswith("/") == url.endswith("/")
                fit = scores.count(_SAME), -skipped, sum(scores), is_whole, same_end
                best[entry] = max(fit, best.get(entry, fit))
        yield from ((fit, entry) for entry, fit in best.items())


_REST, _VALUE, _ALIKE, _SAME = range(4)


def _segments(path: str) -> list[str]:
    return [each for each in path.lower().split("/") if each]


def _scores(segments: list[str], wanted: list[str]) -> list[int] | None:
    scores: list[int] = []
    for segment, word in zip(segments, wanted, strict=False):
        if segment == word:
            scores.append(_SAME)
        elif segment.startswith("{*"):
            return [*scores, _REST]
        elif _BRACED.fullmatch(segment):
            scores.append(_ALIKE if word == HOLE else _VALUE)
        elif "{" in segment and (word == HOLE or _is_like(_BRACED.sub(HOLE, segment), word)):
            scores.append(_VALUE if word == HOLE else _ALIKE)
        elif HOLE in word and word != HOLE and _is_like(word, segment):
            scores.append(_ALIKE)
        else:
            return None
    return scores if len(segments) == len(wanted) else None


@lru_cache(maxsize=4096)
def _is_like(shape: str, word: str) -> bool:
    """Whether filling the holes of `shape` can give `word`."""
    first, *middle, last = shape.split(HOLE) if HOLE in shape else (shape, "")
    if not word.startswith(first):
        return False
    position = len(first)
    for part in middle:
        if (position := word.find(part, position)) < 0:
            return False
        position += len(part)
    return word.endswith(last, position)
