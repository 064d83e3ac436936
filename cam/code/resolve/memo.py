"""Caches the resolver's answers, each with the lookups that it rests on.

An answer must not depend on which files were resolved before, or a sync would differ from a fresh index. So one that
was cut short by a cycle is kept for the current file only, and a cached one counts as deep as it was to compute.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast
from zlib import crc32

MAX_DEPTH = 48

_Entry = tuple[Any, tuple[int, ...], int]
"""An answer, its lookups, and how deep it was to compute."""


def key(*words: str) -> int:
    """The key of one lookup. A collision costs only a needless re-resolution."""
    return crc32("\0".join(words).encode(errors="replace"))


class TooDeep(Exception):
    """Inference gave up on the current use."""


class Memo:
    def __init__(self) -> None:
        self.keys: set[int] = set()
        """The lookups made so far for the answer being computed."""
        self.lasting: dict[Hashable, _Entry] = {}
        self.depth = 0
        self.reach = 0
        self._passing: dict[Hashable, _Entry] = {}
        self._active: set[Hashable] = set()
        self._cut = False

    def start_file(self) -> set[int]:
        """Returns the set that will collect the file's lookups."""
        self._passing.clear()
        self.keys = set()
        return self.keys

    def compute(self, call: tuple[Any, ...], owner: object, in_cycle: object) -> Any:
        if call in self._active:
            self._cut = True
            return in_cycle
        if (entry := self._passing.get(call)) is not None:
            self._cut = True
            self.keys.update(entry[1])
            return entry[0]
        if self.depth >= MAX_DEPTH:
            raise TooDeep
        keys, reach, cut = self.keys, self.reach, self._cut
        self.keys, self._cut = set(), False
        self.reach = self.depth = self.depth + 1
        self._active.add(call)
        try:
            answer = call[0](owner, *call[1:])
            entry = answer, tuple(self.keys), self.reach - self.depth + 1
            (self._passing if self._cut else self.lasting)[call] = entry
            return answer
        finally:
            self._active.discard(call)
            self.depth -= 1
            keys |= self.keys
            self.keys, self.reach, self._cut = keys, max(reach, self.reach), cut or self._cut


class _Remembers(Protocol):
    memo: Memo


_Owner = TypeVar("_Owner", bound=_Remembers)
_P = ParamSpec("_P")
_R = TypeVar("_R")


def memoized(
    in_cycle: object,
) -> Callable[[Callable[Concatenate[_Owner, _P], _R]], Callable[Concatenate[_Owner, _P], _R]]:
    """Cache a function by all its arguments but the first. A call that needs its own answer gets `in_cycle`."""

    def decorate(function: Callable[Concatenate[_Owner, _P], _R]) -> Callable[Concatenate[_Owner, _P], _R]:
        @wraps(function)
        def cached(owner: _Owner, *arguments: Any) -> Any:
            memo = owner.memo
            call = (function, *arguments)
            entry = memo.lasting.get(call)
            if entry is None or (reach := memo.depth + entry[2]) > MAX_DEPTH:
                return memo.compute(call, owner, in_cycle)
            if reach > memo.reach:
                memo.reach = reach
            memo.keys.update(entry[1])
            return entry[0]

        return cast("Callable[Concatenate[_Owner, _P], _R]", cached)

    return decorate
