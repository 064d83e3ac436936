"""The one source of time."""

from collections.abc import Callable

Clock = Callable[[], float]
"""Returns Unix seconds, as `time.time` does."""

DAY = 86_400
