"""One round of refitting cam/code/search/shapes.py. Its numbers are inside the signals, so each try asks anew."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from unittest.mock import patch

import numpy as np

from cam.code.search import scoring, shapes
from eval import harness
from eval.code_search import cases
from eval.code_search.cases import Case
from eval.searchgold.sets import Project

_FACTORS = (0.6, 1.5)
Tried = dict[tuple[str, float], float]
"""What a sample gains with each number at each other value."""


def _numbers() -> dict[str, float]:
    return {name: value for name, value in vars(shapes).items() if name.isupper()}


def _merit(case: Case) -> float:
    """The root of the chance that the first hit is right, which moves smoothly where ranks jump."""
    if not len(case.findings.evidence.units):
        return 0
    odds = np.exp(scoring.scores(case.findings, 10))
    homes = case.findings.evidence.homes
    right = case.best if case.best.any() else np.any(case.files, axis=0)[homes]
    return float(np.sqrt(odds[right].sum() / odds.sum()))


def tried(ask: Callable[[], Case]) -> Tried:
    shipped, gains = _merit(ask()), {}
    for name, value in _numbers().items():
        for other in (round(value * by, None if isinstance(value, int) else 2) for by in _FACTORS):
            with patch.object(shapes, name, other):
                gains[name, other] = _merit(ask()) - shipped
    return gains


def collect(every: int, project: Project) -> list[Tried]:
    return [tried(ask) for at, ask in enumerate(cases.askers(project)) if at % every == 0]


def chosen(samples: Iterable[Tried]) -> tuple[dict[str, float], str]:
    """The best value of each number, if it gains more than twice its standard error; and a table of the gains."""
    gains = defaultdict(list)
    for own in samples:
        for change, gain in own.items():
            gains[change].append(gain)
    found = [(*change, float(np.mean(own)), float(np.std(own)) / len(own) ** 0.5) for change, own in gains.items()]
    best = {name: value for name, value, gain, error in sorted(found, key=lambda each: each[2]) if gain > 2 * error}
    rows = [
        [name, str(_numbers()[name]), str(value), f"{gain:+.4f}", f"{error:.4f}"] for name, value, gain, error in found
    ]
    return _numbers() | best, harness.table(["Number", "Shipped", "Tried", "Gain", "Error"], rows)


def write(values: dict[str, float]) -> None:
    path = Path(shapes.__file__)
    text = re.sub(r"(?m)^(\w+) = .*", lambda line: f"{line[1]} = {values[line[1]]}", path.read_text("utf-8"))
    path.write_text(text, "utf-8")
