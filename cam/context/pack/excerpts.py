"""A symbol's source in a given room: all of it, or its head and the lines that bear most on the task."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from cam.code.query.nodes import Node
from cam.context.pack import weights
from cam.context.pack.line_scores import MAX_LINES
from cam.context.pack.sheet import cost, shortened

GAP = "…"
_MAX_WIDTH = 220
_HEAD_LINES = 3
_COMMENT_MARKS = ("#", "//", "/*", "*", "--")


class Excerpt:
    def __init__(self, node: Node, lines: Sequence[str], numbers: Iterable[int], heads: Iterable[int] = ()) -> None:
        """`numbers` are the lines that it may show, and `heads` those that open its members."""
        self.node = node
        texts = {number: lines[number - 1].rstrip() for number in numbers if number <= len(lines)}
        texts = {number: text for number, text in texts.items() if text}
        self.complete = len(texts) <= MAX_LINES and all(len(text) <= _MAX_WIDTH for text in texts.values())
        self._texts = {number: text[: 2 * _MAX_WIDTH] for number, text in list(texts.items())[:MAX_LINES]}
        self.numbers = list(self._texts)
        self._lines = lines
        self._heads = set(heads)
        indent = min((len(text) - len(text.lstrip()) for text in self._texts.values()), default=0)
        self._shown = {at: f"{at} {shortened(text[indent:], _MAX_WIDTH)}" for at, text in self._texts.items()}
        self.need = cost(*self._with_gaps(self._shown))

    def fit(self, room: int, matches: dict[int, float]) -> tuple[list[str], bool]:
        """Numbered lines that cost at most `room`, and whether they are the whole symbol."""
        if self.need <= room:
            return (lines := self._with_gaps(self._shown)), self.complete and GAP not in lines
        chosen: set[int] = set()
        room -= cost(GAP)
        for number in self._by_worth(matches):
            price = cost(self._shown[number]) + (0 if {number - 1, number + 1} & chosen else cost(GAP))
            if price > room:
                break
            room -= price
            chosen.add(number)
        return self._with_gaps(sorted(chosen)), False

    def _with_gaps(self, numbers: Iterable[int]) -> list[str]:
        """A gap is marked only where more than blank lines are left out."""
        shown: list[str] = []
        last = 0
        for number in numbers:
            if last and any(map(str.strip, self._lines[last : number - 1])):
                shown.append(GAP)
            shown.append(self._shown[number])
            last = number
        return shown + [GAP] * (0 < last < self.node.end_line)

    def _by_worth(self, matches: dict[int, float]) -> list[int]:
        numbers = self.numbers
        strengths = [matches.get(number, 0) for number in numbers]
        top = max(strengths, default=0) or 1
        worth = [0 if prose else weights.CODE for prose in _prose(self._texts.values())]
        near = [0.0] * len(numbers)
        for at, match in enumerate(strengths):
            for other in range(max(0, at - weights.REACH), min(len(numbers), at + weights.REACH + 1)) if match else ():
                steps = other - at if other >= at else weights.UPWARD * (at - other)
                near[other] += match / top * weights.DECAY**steps
        peak = max(near, default=0) or 1
        for at, number in enumerate(numbers):
            worth[at] += near[at] / peak + weights.CODE * (number in self._heads) + 10 * (number in self._signature)
        return [numbers[at] for at in sorted(range(len(numbers)), key=lambda at: -worth[at])]

    @cached_property
    def _signature(self) -> range:
        first, depth = self.node.start_line, 0
        for number in range(first, first + _HEAD_LINES):
            text = self._texts.get(number, "")
            depth += text.count("(") - text.count(")")
            if depth <= 0:
                return range(first, number + 1)
        return range(first, first + 1)


def _prose(texts: Iterable[str]) -> list[bool]:
    """Which lines look like comments or docstrings."""
    found, inside = [], False
    for text in texts:
        quotes = text.count('"""') + text.count("'''")
        found.append(inside or bool(quotes) or text.lstrip().startswith(_COMMENT_MARKS))
        inside ^= quotes % 2 == 1
    return found
