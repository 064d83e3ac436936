"""Caches the resolver's answers, each with the lookups that it rests on.

An answer must not depend on which files were resolved before, or a sync would differ from a fresh index. So one that
was cut short by a cycle is kept for the current file only, and a cached one counts as deep as it was to compute.
One that asked whether it may infer from usage holds only for the number of steps that were left.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast
from zlib import crc32

MAX_DEPTH = 48

_Entry = tuple[Any, int, int]
"""An answer, the token that stands for its lookups, and how deep it was to compute."""


def key(*words: str) -> int:
    """The key of one lookup. A collision costs only a needless re-resolution."""
    return crc32("\0".join(words).encode(errors="replace"))


class TooDeep(Exception):
    """Inference gave up on the current use."""


class Memo:
    def __init__(self) -> None:
        self.keys: set[int] = set()
        """The lookups made so far for the answer being computed. A negative one is the token of another answer."""
        self.lasting: dict[Hashable, _Entry] = {}
        self.depth = 0
        self.reach = 0
        self.steps = 0
        """How many more times inference may go from code to its users; see `cam.code.resolve.evidence`."""
        self.asked = False
        """Whether the answer being computed depends on `steps`."""
        self._by_steps: dict[Hashable, _Entry] = {}
        self._passing: dict[Hashable, _Entry] = {}
        self._active: set[Hashable] = set()
        self._cut = False
        self._behind: list[tuple[int, ...]] = []
        """The keys that each token stands for, at `~token`."""

    def start_file(self) -> None:
        self._passing.clear()
        self.keys, self.asked = set(), False

    def lookups(self) -> list[int]:
        """All since `start_file`, with those that the answers used rest on."""
        found, new = set(self.keys), self.keys
        while new:
            new = set().union(*[self._behind[~token] for token in new if token < 0]) - found
            found |= new
        return [each for each in found if each >= 0]

    def clear(self) -> None:
        self.lasting.clear()
        self._by_steps.clear()

    def may_infer(self) -> bool:
        self.asked = True
        return self.steps > 0

    @contextmanager
    def stepping(self, steps: int) -> Iterator[None]:
        outer, self.steps = self.steps, steps
        try:
            yield
        finally:
            self.steps = outer

    def compute(self, call: tuple[Any, ...], owner: object, in_cycle: object) -> Any:
        here = (self.steps, call) if self.steps else call
        if (entry := self._by_steps.get(here)) is not None and self.depth + entry[2] <= MAX_DEPTH:
            self.asked, self.reach = True, max(self.reach, self.depth + entry[2])
            self.keys.add(entry[1])
            return entry[0]
        if here in self._active:
            self._cut = True
            return in_cycle
        if (entry := self._passing.get(here)) is not None:
            self._cut = True
            self.keys.add(entry[1])
            return entry[0]
        if self.depth >= MAX_DEPTH:
            raise TooDeep
        keys, reach, cut, asked = self.keys, self.reach, self._cut, self.asked
        self.keys, self._cut, self.asked = set(), False, False
        self.reach = self.depth = self.depth + 1
        self._active.add(here)
        try:
            answer = call[0](owner, *call[1:])
            entry = answer, ~len(self._behind), self.reach - self.depth + 1
            if self._cut or self.asked:
                (self._passing if self._cut else self._by_steps)[here] = entry
            else:
                self.lasting[call] = entry
            return answer
        finally:
            self._active.discard(here)
            self.depth -= 1
            keys.add(~len(self._behind))
            self._behind.append(tuple(self.keys))
            self.keys, self.reach, self._cut = keys, max(reach, self.reach), cut or self._cut
            self.asked |= asked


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
            memo.keys.add(entry[1])
            return entry[0]

        return cast("Callable[Concatenate[_Owner, _P], _R]", cached)

    return decorate
