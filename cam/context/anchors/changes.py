"""Saying what changed, from the excerpt that an anchor keeps."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from cam.memory.limits import ANCHOR_SOURCE
from cam.memory.redaction import redact

_MAX_LINES = 4
"""Of each side."""
_MAX_WIDTH = 140
_WORD = re.compile(r"\w+|[^\w\s'\",;()]")
"""Leaves out the marks that a formatter may have changed as well."""


def excerpt(text: str) -> str:
    """The text as an anchor would keep it."""
    return redact(text[: ANCHOR_SOURCE * 8])[0][:ANCHOR_SOURCE]


def likeness(old: str, new: str) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, _WORD.findall(old), _WORD.findall(new[:ANCHOR_SOURCE])).ratio()


def describe(old: str, new: str) -> str:
    """The lines that went, each after `-`, and those that came, after `+`."""
    before, after = old.split("\n"), excerpt(new).split("\n")
    cut = len(old) >= ANCHOR_SOURCE or len(new) >= ANCHOR_SOURCE
    for pattern in (_WORD, re.compile(r"^\s*|\S")):
        went, came = _differing(before, after, pattern, cut=cut)
        if went or came:
            return "\n".join([*_listed("-", before, went), *_listed("+", after, came)])
    if cut:
        return f"the change is below its first {len(before) - 1} lines of code, which are all that the anchor keeps"
    return "the change is in a part that is not kept, such as a secret"


def _differing(before: list[str], after: list[str], word: re.Pattern[str], *, cut: bool) -> tuple[set[int], set[int]]:
    """The numbers of the lines with words that differ. Comparing words looks past lines that were only rewrapped."""
    old, new = (
        [(at, found) for at, line in enumerate(side) for found in word.findall(line)] for side in (before, after)
    )
    steps = SequenceMatcher(None, [text for _, text in old], [text for _, text in new], autojunk=False).get_opcodes()
    went: set[int] = set()
    came: set[int] = set()
    for action, old_start, old_end, new_start, new_end in steps[:-1] if cut else steps:
        if action != "equal":
            went |= _lines(old, old_start, old_end)
            came |= _lines(new, new_start, new_end)
    same = {before[at] for at in went} & {after[at] for at in came}
    exact = {at for at in went if before[at] not in same}, {at for at in came if after[at] not in same}
    return exact if any(exact) else (went, came)


def _lines(words: list[tuple[int, str]], start: int, end: int) -> set[int]:
    inside_a_line = start == end and 0 < start < len(words) and words[start - 1][0] == words[start][0]
    return {words[start][0]} if inside_a_line else {line for line, _ in words[start:end]}


def _listed(sign: str, lines: list[str], chosen: set[int]) -> list[str]:
    texts = [lines[at].strip() for at in sorted(chosen)]
    shown = [f"{sign} {text[:_MAX_WIDTH]}{'…' * (len(text) > _MAX_WIDTH)}" for text in texts[:_MAX_LINES]]
    return shown + [f"{sign} … and {len(texts) - _MAX_LINES} more"] * (len(texts) > _MAX_LINES)
