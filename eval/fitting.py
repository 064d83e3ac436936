"""Fitting the weights of a linear ranker."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Case = tuple[Floats, Floats]
"""A row of signals for each candidate, and for each whether it is right."""


def fit(cases: Sequence[Case], free: Sequence[bool], *, decay: float, steps: int = 400) -> Floats:
    """The weights under which a softmax over each case's candidates most favours the right ones.

    Only the `free` weights may fall below zero, so that more evidence never counts against a candidate.
    """
    cases = [(signals, right) for signals, right in cases if right.any()]
    signals = np.concatenate([signals for signals, _ in cases])
    wanted = np.concatenate([right / right.sum() for _, right in cases])
    sizes = [len(right) for _, right in cases]
    starts = np.cumsum([0, *sizes[:-1]])
    floor = np.where(free, -np.inf, 0.0)
    weights, drift, spread = (np.zeros(signals.shape[1]) for _ in range(3))
    for step in range(1, steps + 1):
        odds = np.exp(signals @ weights)
        shares = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        slope = signals.T @ (shares - wanted) / len(cases) + decay * weights
        # Adam, slowing to a stop.
        drift, spread = 0.9 * drift + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        pace = 0.1 * (1 - step / steps) * drift / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-9)
        weights = np.maximum(weights - pace, floor)
    return weights


def places(case: Case, weights: Floats) -> list[int]:
    """Where the right candidates rank, counting from 1."""
    signals, right = case
    return [int(at) + 1 for at in np.flatnonzero(right[np.argsort(-(signals @ weights), kind="stable")])]
