"""The forgetting curve, and age."""

from __future__ import annotations

import math

from cam.base.clock import DAY

FADED = 0.3
FADED_AFTER = -math.log(FADED)
"""How many times its stability a memory takes to fade."""
GROWTH = 1.7
MOST_STABILITY = 3650.0


def retention(recalled_at: float, stability: float, now: float) -> float:
    return math.exp(-max(0.0, now - recalled_at) / DAY / max(stability, 1e-6))


def age_days(updated_at: float, now: float) -> int:
    return int(max(0.0, now - updated_at) // DAY)
