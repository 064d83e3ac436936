"""What changed between the code that an anchor keeps and the code now."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count, groupby, takewhile
from operator import eq
from typing import NamedTuple

from cam.context.anchors.fingerprint import MAX_MARKED_LINES, Fingerprint, line_mark, split_marks
from cam.memory.model import excerpts
from cam.memory.model.limits import ANCHOR_SOURCE, ANCHOR_TEXT
from cam.memory.model.memory import Anchor
from cam.memory.model.redaction import redact

UNKNOWN = "\0"
"""Stands for an old line of which the anchor has only a mark."""
_MAX_EXACT = 800
_MAX_WORDS = 20_000
_WORD = re.compile(r"\w+|[^\w\s'\",;()]")
"""Leaves out the marks that a formatter may have changed as well."""
_LAYOUT = re.compile(r"[\s'\"]|[,;]\s*$")


class Hunk(NamedTuple):
    went: list[str]
    came: list[str]
    places: Sequence[int]
    """Where those that came are among the new lines, from 0."""


class Change(NamedTuple):
    old: str
    new: str
    hunks: list[Hunk]
    unseen: str
    """What could not be compared, if anything."""


class _Chain(NamedTuple):
    last: tuple[int, int]
    before: _Chain | None


def excerpt(text: str) -> str:
    """The start of the text, as an anchor would keep it."""
    return redact(text[: ANCHOR_SOURCE * 8])[0][:ANCHOR_SOURCE]


def likeness(old: str, new: str) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, _WORD.findall(old), _WORD.findall(new[:ANCHOR_SOURCE])).ratio()


def between(anchor: Anchor, text: str, *, indented: bool) -> Change:
    """`indented` says whether indentation has a meaning in this text."""
    # Old text is redacted again, since an earlier release may have found less in it.
    old, new = (redact(each[: ANCHOR_TEXT + ANCHOR_SOURCE])[0] for each in (excerpts.text_of(anchor), text))
    marks, unseen = Fingerprint.decode(anchor.fingerprint).lines, ""
    if anchor.rest is None and marks and (anchor.kind != "lines" or len(anchor.source or "") >= ANCHOR_SOURCE):
        old, new = _restored(old, split_marks(marks), text, new)
        if len(split_marks(marks)) >= MAX_MARKED_LINES:
            unseen = f"only the first {MAX_MARKED_LINES:,} lines could be compared"
    elif len(old) >= ANCHOR_TEXT:
        old, new = (each[:ANCHOR_TEXT].rpartition("\n")[0] for each in (old, new))
        unseen = f"only the first {ANCHOR_TEXT:,} characters could be compared"
    before, after = old.split("\n"), new.split("\n")
    hunks = list(_hunks(before, after, indented=indented))
    hunks = hunks or [Hunk(before[a:b], after[c:d], range(c, d)) for a, b, c, d in _edits(before, after)]
    return Change(old, new, hunks, unseen)


def _restored(start: str, marks: list[str], text: str, safe: str) -> tuple[str, str]:
    """The old and the new text, for an anchor that has only the start of its code, and a mark for each line."""
    known, plain, shown = start.split("\n")[:-1], text.split("\n"), safe.split("\n")
    if len(shown) != len(plain):  # A secret that spans lines has joined them.
        plain = shown
    plain, shown = plain[:MAX_MARKED_LINES], shown[:MAX_MARKED_LINES]
    old = list(shown)
    for old_start, old_end, new_start, new_end in reversed([*_edits(marks, list(map(line_mark, plain)))]):
        old[new_start:new_end] = [known[at] if at < len(known) else UNKNOWN for at in range(old_start, old_end)]
    # A mark does not see indentation.
    return "\n".join([*known, *old[len(known) :]]), "\n".join(shown)


def _hunks(before: list[str], after: list[str], *, indented: bool) -> Iterator[Hunk]:
    """Lines are matched without their layout, and then the words of those that differ."""
    keys = [[_LAYOUT.sub("", line) for line in side] for side in (before, after)]
    old_at = new_at = 0
    for old_start, old_end, new_start, new_end in [*_edits(*keys), (len(before),) * 2 + (len(after),) * 2]:
        same = zip(before[old_at:old_start], after[new_at:new_start], count(new_at)) if indented else ()
        for shifted, run in groupby(same, lambda pair: _indent(pair[0]) != _indent(pair[1])):
            if shifted:
                yield Hunk(*map(list, zip(*run, strict=True)))
        hunk = _differing(before[old_start:old_end], after[new_start:new_end], new_start)
        if any(hunk):
            yield hunk
        old_at, new_at = old_end, new_end


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _edits(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each range of `old` that became a range of `new`. The matcher is quadratic, so it gets only what lies between."""
    old_at = new_at = 0
    for old_end, new_end in [*(_landmarks(old, new) if len(new) > _MAX_EXACT else ()), (len(old), len(new))]:
        went, came = old[old_at:old_end], new[new_at:new_end]
        head = sum(takewhile(bool, map(eq, went, came)))
        tail = sum(takewhile(bool, map(eq, reversed(went[head:]), reversed(came[head:]))))
        went, came = went[head : len(went) - tail], came[head : len(came) - tail]
        matched = SequenceMatcher(None, went, came, len(came) > _MAX_EXACT).get_opcodes() if went or came else ()
        for action, a, b, c, d in matched:
            if action != "equal":
                yield old_at + head + a, old_at + head + b, new_at + head + c, new_at + head + d
        old_at, new_at = old_end + 1, new_end + 1


def _landmarks(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """As in a patience diff: the most items that each side has once, in the same order."""
    counts, places = (Counter(old), Counter(new)), {item: at for at, item in enumerate(new)}
    ends: list[int] = []
    chains: list[_Chain] = []
    for at, item in enumerate(old):
        if counts[0][item] == counts[1][item] == 1:
            length = bisect_left(ends, places[item])
            ends[length : length + 1] = [places[item]]
            chains[length : length + 1] = [_Chain((at, places[item]), chains[length - 1] if length else None)]
    found, chain = [], chains[-1] if chains else None
    while chain:
        found.append(chain.last)
        chain = chain.before
    return found[::-1]


def _differing(before: list[str], after: list[str], first: int) -> Hunk:
    """Without the lines that were only rewrapped, which comparing words looks past."""
    if len(before) == len(after):
        places = [at for at, line in enumerate(after) if line != before[at]]
        return Hunk([before[at] for at in places], [after[at] for at in places], [first + at for at in places])
    old, new = (
        [(at, found) for at, line in enumerate(side) for found in _WORD.findall(line)] for side in (before, after)
    )
    if len(old) + len(new) > _MAX_WORDS:
        return Hunk(before, after, range(first, first + len(after)))
    went: set[int] = set()
    came: set[int] = set()
    for old_start, old_end, new_start, new_end in _edits([text for _, text in old], [text for _, text in new]):
        # A line that only lost or gained words has changed on both sides.
        left = _splits_a_line(old, old_start) or _splits_a_line(new, new_start)
        right = _splits_a_line(old, old_end) or _splits_a_line(new, new_end)
        went |= _lines(old, old_start, old_end, left, right)
        came |= _lines(new, new_start, new_end, left, right)
    return Hunk(
        [before[at] for at in sorted(went)], [after[at] for at in sorted(came)], [first + at for at in sorted(came)]
    )


def _splits_a_line(words: list[tuple[int, str]], at: int) -> bool:
    return 0 < at < len(words) and words[at - 1][0] == words[at][0]


def _lines(words: list[tuple[int, str]], start: int, end: int, left: bool, right: bool) -> set[int]:
    """The lines of a range of words, or if it is empty, of its `left` and `right` neighbours."""
    return {line for line, _ in words[start:end] or words[max(start - left, 0) : end + right]}
