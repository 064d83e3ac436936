"""Sums over matches: BM25, and plain shares of the query."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cam.code.search.corpus import Flags, Floats, Ints
from cam.code.search.matches import Matches


class Counts(NamedTuple):
    """How often each term occurs in each holder, which is a unit or a file, for the pairs that occur at all."""

    holder: Ints
    term: Ints
    times: Floats
    holders: int

    @classmethod
    def of(cls, holder: Ints, found: Matches, kept: Flags, holders: int) -> Counts:
        packed = np.sort((holder << 16 | found.term << 8 | found.percent)[kept])
        starts = np.flatnonzero(np.diff(packed >> 8, prepend=-1))
        pairs = packed[starts] >> 8
        return cls(pairs >> 8, pairs & 255, np.add.reduceat(packed & 255, starts) / 100, holders)

    def distinctive(self, groups: Ints, worth: Floats, lengths: Floats, k1: float, b: float) -> Floats:
        """`bm25`, in which a term counts for less the more holders of the same group have it."""
        _, pair = np.unique(groups[self.holder] << 8 | self.term, return_inverse=True)
        having, among = np.bincount(pair)[pair], np.bincount(groups)[groups[self.holder]]
        rare = np.log((among + 1) / (having + 0.0)) / np.log(among + 1)
        return self._sum(rare * worth[self.term] * self.times / (self.times + k1 * (1 - b + b * lengths[self.holder])))

    def share(self, worth: Floats) -> Floats:
        """How much of the query each holder has."""
        return self._sum(worth[self.term] * np.minimum(self.times, 1))

    def bm25(self, worth: Floats, lengths: Floats, k1: float, b: float) -> Floats:
        """`lengths` are relative to the usual one."""
        return self._sum(worth[self.term] * self.times / (self.times + k1 * (1 - b + b * lengths[self.holder])))

    def rarity(self, terms: int) -> Floats:
        return np.log((self.holders + 1) / (np.bincount(self.term, np.minimum(self.times, 1), terms) + 0.5))

    def _sum(self, values: Floats) -> Floats:
        return np.bincount(self.holder, values, self.holders).astype(float)


def shares(values: Floats) -> Floats:
    return values / (values.sum() or 1)


def scaled(values: Floats) -> Floats:
    return values / (values.max(initial=0) or 1)


def highest(groups: Ints, values: Floats, size: int) -> Floats:
    found = np.zeros(size)
    np.maximum.at(found, groups, values)
    return found
