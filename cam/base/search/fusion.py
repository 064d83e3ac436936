"""Reciprocal rank fusion."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

RRF_K = 60

Item = TypeVar("Item", bound=Hashable)


def fuse(lists: Iterable[tuple[float, Mapping[Item, int]]]) -> dict[Item, float]:
    """Fuse `(weight, ranks)` lists, best first. An item that leads every list scores 1."""
    scores: dict[Item, float] = {}
    total = 0.0
    for weight, ranks in lists:
        total += weight
        for item, rank in ranks.items():
            scores[item] = scores.get(item, 0.0) + weight * (RRF_K + 1) / (RRF_K + rank)
    return {item: score / total for item, score in sorted(scores.items(), key=lambda pair: -pair[1])}
