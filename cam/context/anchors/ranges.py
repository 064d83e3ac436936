"""A range of lines, which is found again by its text and the lines around it, wherever they have gone in the file."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from textwrap import dedent
from typing import NamedTuple

from cam.context.anchors.canonical import Token
from cam.context.anchors.fingerprint import LINE_MARK, MAX_LISTED, Fingerprint, line_mark, split_marks
from cam.context.anchors.sources import Part, Source, dedented, short_hash

_CONTEXT = 3
"""Lines on each side."""
_COMMON = 50
"""A line that a file has more often than this does not help to find a place in it."""
_EDGE = "z" * LINE_MARK
"""The mark of a file's start and end."""


class _Marked(NamedTuple):
    """A file's lines that are not blank, between two edges."""

    numbers: list[int]
    marks: list[str]
    places: dict[str, list[int]]


class Range(Part):
    def __init__(self, source: Source, start: int, end: int) -> None:
        """From `start` to before `end`, in `_Marked`."""
        self._start, self._end = start, end
        self._file = source.derived(_marked)
        first, last = self._file.numbers[start], self._file.numbers[end - 1]
        super().__init__(source, "lines", f"{first}-{last}", first, last)

    @cached_property
    def tokens(self) -> list[Token]:
        numbers = self._file.numbers[self._start : self._end]
        texts = dedent("\n".join(self.source.lines[at - 1].rstrip() for at in numbers)).split("\n")
        return [Token(at, text, at) for at, text in zip(numbers, texts, strict=True)]

    @cached_property
    def numbered(self) -> list[tuple[int, str]]:
        from cam.context.anchors.quoting import quoted

        starts = self.source.line_starts
        lines = quoted(self.source, (starts[self.start_line - 1], starts[self.end_line] - 1)).split("\n")
        return dedented(enumerate(map(str.rstrip, lines), self.start_line))

    @property
    def marks(self) -> list[str]:
        return self._file.marks[self._start : self._end]

    @property
    def around(self) -> tuple[list[str], list[str]]:
        marks = self._file.marks
        return marks[max(self._start - _CONTEXT, 0) : self._start], marks[self._end : self._end + _CONTEXT]

    @property
    def setting(self) -> str:
        """What tells it from a copy."""
        return short_hash([mark for side in self.around for mark in side], 4)

    def described(self, fingerprint: Fingerprint) -> Fingerprint:
        copies = _copies(self.source, self.marks, (self.digest,))
        others = dict.fromkeys(each.setting for each in copies if each.start_line != self.start_line)
        before, after = map("".join, self.around)
        return fingerprint._replace(
            lines="".join(self.marks), before=before, after=after, others=tuple(others)[:MAX_LISTED], copies=len(copies)
        )


def between(source: Source, first: int, last: int) -> Range | None:
    """None if they are all blank."""
    inside = [at for at, number in enumerate(source.derived(_marked).numbers) if number and first <= number <= last]
    return Range(source, inside[0], inside[-1] + 1) if inside else None


def _first_line(name: str) -> int:
    """Of a range's name, which may have come from anywhere."""
    first = name.partition("-")[0][:9]
    return int(first) if first.isdecimal() else 0


def locate(source: Source, name: str, pinned: Fingerprint) -> Range | None:
    """The same lines, or else what stands in their place."""
    before, body, after = map(split_marks, (pinned.before, pinned.lines, pinned.after))
    if not body:
        return None
    line = _first_line(name)

    def kept(copy: Range) -> int:
        above, below = copy.around
        return len(set(above) & set(before)) + len(set(below) & set(after))

    copies = _copies(source, body, pinned.code)
    ours = copies
    if len(copies) < pinned.copies:
        # One has changed or gone, and a copy must not hide it if that is ours.
        ours = [each for each in copies if each.setting not in pinned.others and kept(each) >= len(before + after) - 1]
    if ours:
        return max(ours, key=lambda each: (kept(each), -abs(each.start_line - line)))
    found = _successor(source, before, body, after, line)
    return None if found is None or found.digest in pinned.code else found


def _copies(source: Source, body: list[str], digests: tuple[str, ...]) -> list[Range]:
    file = source.derived(_marked)
    starts = (at for at in file.places.get(body[0], ()) if file.marks[at : at + len(body)] == body)
    return [found for at in starts if (found := Range(source, at, at + len(body))).digest in digests]


def _successor(source: Source, before: list[str], body: list[str], after: list[str], line: int) -> Range | None:
    """Each old line votes for a place. There, the ends are reckoned from the nearest lines that are left."""
    from difflib import SequenceMatcher

    file, old = source.derived(_marked), [*before, *body, *after]
    votes: defaultdict[int, float] = defaultdict(float)
    for at, mark in enumerate(old):
        places = file.places.get(mark, ())
        for place in places if len(places) <= _COMMON else ():
            votes[place - at] += 1 / len(places)
    if not votes:
        return None
    shift = max(votes, key=lambda each: (round(votes[each], 6), -abs(file.numbers[max(each, 0)] - line)))
    reach = len(old) + 10 * _CONTEXT
    low = max(shift - reach, 0)
    blocks = SequenceMatcher(None, old, file.marks[low : shift + len(old) + reach], False).get_matching_blocks()
    now = {at + step: low + to + step for at, to, size in blocks for step in range(size)}
    first, last = len(before), len(before) + len(body) - 1
    if not now or ((max(now) < first or min(now) > last) and len(now) < _CONTEXT):
        return None
    above = max((at for at in now if at <= first), default=min(now))
    below = min((at for at in now if at >= last), default=max(now))
    inner = [place for at, place in now.items() if first <= at <= last]
    start = max(min([now[above] + first - above, *inner]), 1)
    end = min(max([now[below] + last - below, *inner]) + 1, len(file.marks) - 1)
    return Range(source, start, end) if start < end else None


def _marked(source: Source) -> _Marked:
    numbers = [at for at, line in enumerate(source.lines, 1) if line.strip()]
    marks = [_EDGE, *(line_mark(source.lines[at - 1]) for at in numbers), _EDGE]
    places: dict[str, list[int]] = {}
    for at, mark in enumerate(marks):
        places.setdefault(mark, []).append(at)
    return _Marked([0, *numbers, 0], marks, places)
