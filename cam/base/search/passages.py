"""Cutting a long text into passages, since one vector or one score for all of it blurs what it says."""

from __future__ import annotations

PASSAGE_CHARS = 500

_BREAKS = (("\n",), (". ", "? ", "! ", "。", "？", "！"), (" ", "\t", "，"))


def passages(text: str, size: int = PASSAGE_CHARS) -> list[tuple[int, int]]:
    """Spans that cover `text`, about `size` long, each ending at a line, else a sentence, else a word. At least one."""
    spans = []
    start = 0
    while len(text) - start > size * 1.25:
        end = _last_break(text, start + size // 4, start + size)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def _last_break(text: str, low: int, high: int) -> int:
    for marks in _BREAKS:
        ends = [at + len(mark) for mark in marks if (at := text.rfind(mark, low, high)) >= 0]
        if ends:
            return max(ends)
    return high
