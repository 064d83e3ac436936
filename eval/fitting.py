"""Fitting the weights of a linear ranker."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Case = tuple[Floats, Floats]
"""A row of signals for each candidate, and for each whether it is right."""


def fit(cases: Sequence[Case], free: Sequence[bool], *, decay: float, steps: int = 150) -> Floats:
    """The weights under which each right candidate most often wins a softmax against its case's wrong ones.

    Only the `free` weights may fall below zero, so that more evidence never counts against a candidate.
    """
    cases = [(signals, right) for signals, right in cases if right.any()]
    signals = np.concatenate([signals for signals, _ in cases], dtype=np.float32)
    wanted = np.concatenate([right / right.sum() for _, right in cases])
    sizes = [len(right) for _, right in cases]
    starts = np.cumsum([0, *sizes[:-1]])
    floor = np.where(free, -np.inf, 0.0)
    weights, drift, spread = (np.zeros(signals.shape[1]) for _ in range(3))
    for step in range(1, steps + 1):
        odds = np.exp(signals @ weights.astype(np.float32), dtype=np.float64)
        wrong = odds * (wanted == 0)
        rivals = np.repeat(np.add.reduceat(wrong, starts), sizes)
        stakes = wanted / (odds + rivals)
        pull = wrong * np.repeat(np.add.reduceat(stakes, starts), sizes) - stakes * rivals
        slope = pull.astype(np.float32) @ signals / len(cases) + decay * weights
        # Adam, slowing to a stop.
        drift, spread = 0.9 * drift + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        pace = 0.1 * (1 - step / steps) * drift / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-9)
        weights = np.maximum(weights - pace, floor)
    return weights


def places(case: Case, weights: Floats) -> list[int]:
    """Where the right candidates rank, counting from 1."""
    signals, right = case
    return [int(at) + 1 for at in np.flatnonzero(right[np.argsort(-(signals @ weights), kind="stable")])]
