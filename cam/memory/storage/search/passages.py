"""A memory's passages. In a transcript they follow the turns, and know whether the assistant is speaking."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from cam.base.search.passages import PASSAGE_CHARS, passages

_TURN = re.compile(r"^[\[<*# ]{0,4}(?:(user|human)|assistant|ai|system|tool)\**[:\]>]", re.IGNORECASE | re.MULTILINE)


class Cut(NamedTuple):
    start: int
    stop: int
    reply: bool
    """Whether it is all the assistant's words, and none of the user's."""


def is_transcript(body: str) -> bool:
    return _TURN.match(body.lstrip()) is not None


def cut(body: str) -> list[Cut]:
    """Long turns are cut by themselves, and short ones that follow each other go together."""
    replies = {turn.start(): not turn[1] for turn in _TURN.finditer(body)}
    if len(replies) < 2:
        return [Cut(start, stop, False) for start, stop in passages(body)]
    cuts: list[Cut] = []
    joinable = False
    for start, stop in pairwise(sorted({0, *replies, len(body)})):
        reply = replies.get(start, False)
        if joinable and stop - cuts[-1].start <= PASSAGE_CHARS * 1.25:
            cuts[-1] = Cut(cuts[-1].start, stop, reply and cuts[-1].reply)
        else:
            spans = passages(body[start:stop])
            cuts += [Cut(start + first, start + last, reply) for first, last in spans]
            joinable = len(spans) == 1
    return cuts
