"""Fitting the weights of a linear ranker, and the constants of a rule that has no gradient."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from types import ModuleType
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from eval import harness

Floats = NDArray[np.float64]
Case = tuple[Floats, Floats]
"""A row of signals for each candidate, and for each whether it is right."""
Values = dict[str, float]

CALIBRATION = ("Score", "Files", "Mean score", "Right")
_BANDS = (0, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
_FACTORS = (0.8, 1.25, 0.5, 2)


def fit(
    cases: Sequence[Case],
    free: Sequence[bool],
    *,
    decay: float,
    steps: int = 150,
    worth: Sequence[float] = (),
    start: Floats | None = None,
) -> Floats:
    """The weights under which each right candidate most often wins a softmax against its case's wrong ones.

    Only the `free` weights may fall below zero, so that more evidence never counts against a candidate. `worth` says
    how much each case counts, if not the same. The weights decay towards `start`, or else zero.
    """
    shares = np.array([each for each, (_, right) in zip(worth or [1] * len(cases), cases, strict=True) if right.any()])
    cases = [(signals, right) for signals, right in cases if right.any()]
    signals = np.concatenate([signals for signals, _ in cases], dtype=np.float32)
    wanted = np.concatenate([right / right.sum() for _, right in cases])
    sizes = [len(right) for _, right in cases]
    wanted *= np.repeat(shares / shares.mean(), sizes)
    starts = np.cumsum([0, *sizes[:-1]])
    floor = np.where(free, -np.inf, 0.0)
    weights, drift, spread = (np.zeros(signals.shape[1]) for _ in range(3))
    weights = home = weights if start is None else start
    for step in range(1, steps + 1):
        odds = np.exp(signals @ weights.astype(np.float32), dtype=np.float64)
        wrong = odds * (wanted == 0)
        rivals = np.repeat(np.add.reduceat(wrong, starts), sizes)
        stakes = wanted / (odds + rivals)
        pull = wrong * np.repeat(np.add.reduceat(stakes, starts), sizes) - stakes * rivals
        slope = pull.astype(np.float32) @ signals / len(cases) + decay * (weights - home)
        # Adam, slowing to a stop.
        drift, spread = 0.9 * drift + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        pace = 0.1 * (1 - step / steps) * drift / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-9)
        weights = np.maximum(weights - pace, floor)
    return weights


def logistic(cases: Sequence[Case], start: Floats, floors: Floats, *, decay: float, steps: int = 40) -> Floats:
    """The weights whose sums are the log-odds of being right, none below its floor. By Newton's method.

    They decay towards `start`, so that a signal that the cases hardly have keeps its weight.
    """
    signals, right = (np.concatenate(part) for part in zip(*cases, strict=True))
    weights, pull = start.astype(float), decay * len(right)
    for _ in range(steps):
        chances = _chances(signals, weights)
        slope = signals.T @ (chances - right) + pull * (weights - start)
        free = (weights > floors) | (slope < 0)
        curve = signals.T @ (signals * (chances * (1 - chances))[:, None]) + pull * np.eye(len(weights))
        weights[free] -= 0.5 * np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        weights = np.maximum(weights, floors)
    return weights


def _chances(signals: Floats, weights: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(signals @ weights, -50, 50))))


def reliability(cases: Sequence[Case], weights: Floats) -> str:
    """`calibration` of what `logistic` fitted."""
    signals, right = (np.concatenate(part) for part in zip(*cases, strict=True))
    return harness.table(CALIBRATION, calibration(list(zip(_chances(signals, weights), right, strict=True))))


def calibration(scored: Sequence[tuple[float, float]]) -> list[list[object]]:
    """For each band of scores: how many there are, their mean, and the share that was right."""
    rows: list[list[object]] = []
    for low, high in pairwise(_BANDS):
        if band := [pair for pair in scored if low <= pair[0] < high or pair[0] == high == 1]:
            means = (harness.mean([float(value) for value in part]) for part in zip(*band, strict=True))
            rows.append([f"{low} to {high}", len(band), *means])
    return rows


def places(case: Case, weights: Floats) -> list[int]:
    """Where the right candidates rank, counting from 1."""
    signals, right = case
    return [int(at) + 1 for at in np.flatnonzero(right[np.argsort(-(signals @ weights), kind="stable")])]


def climb(grids: Mapping[str, Sequence[float]], score: Callable[[Values], float], *, least_gain: float) -> Values:
    """Coordinate ascent from each grid's first value, until no one change gains more than `least_gain`."""
    known: dict[tuple[float, ...], float] = {}

    def scored(values: Values) -> float:
        if (key := tuple(values.values())) not in known:
            known[key] = score(values)
        return known[key]

    best, before = {name: grid[0] for name, grid in grids.items()}, None
    while best != before:
        before = best
        for name, grid in grids.items():
            rival = max((best | {name: value} for value in grid), key=scored)
            if scored(rival) > scored(best) + least_gain:
                best = rival
    return best


def refit(
    module: ModuleType, score: Callable[[], float], *, least_gain: float, factors: Sequence[float] = _FACTORS
) -> str:
    """A report of `climb` over each of a module's upper-case numbers, by default from half to twice its value.

    "Worst" is the lowest score with that number alone changed, which shows how much the data says about it.
    """
    shipped = {name: value for name, value in vars(module).items() if name.isupper()}
    grids = {
        name: [value, *filter(None, (round(value * by, None if isinstance(value, int) else 3) for by in factors))]
        for name, value in shipped.items()
    }

    @cache
    def scored(**values: float) -> float:
        with patch.dict(vars(module), values):
            result = score()
        print(f"{result:.3f}", dict(values.items() - shipped.items()), file=sys.stderr)
        return result

    fitted = climb(grids, lambda values: scored(**values), least_gain=least_gain)
    worst = {name: min(scored(**fitted | {name: value}) for value in grid) for name, grid in grids.items()}
    rows = [[name, str(value), str(fitted[name]), worst[name]] for name, value in shipped.items()]
    table = harness.table(["Number", "Shipped", "Refitted", "Worst"], rows)
    return f"{table}\nScore: {scored(**shipped):.3f} as shipped, {scored(**fitted):.3f} refitted"
