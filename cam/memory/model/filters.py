"""Which memories a recall or a list is about."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from cam.memory.model.fields import Cleaner
from cam.memory.model.times import Window, window


class Filters(NamedTuple):
    window: Window
    type: str | None = None
    topic: str | None = None
    session: str | None = None
    agent: str | None = None
    origin: str | None = None
    messages: bool = True

    @classmethod
    def of(cls, given: Mapping[str, Any], clock: float) -> Filters:
        """From the keys of a `MemoryFilters`."""
        own = {name: value for name, value in given.items() if name in cls._fields[1:]}
        filters = cls(window(clock, **{name: value for name, value in given.items() if name not in own}), **own)
        filters.conditions()
        return filters

    def conditions(self) -> tuple[list[str], list[object]]:
        """SQL conditions on `memories`, and their parameters. A bad value is refused here."""
        label = Cleaner().label
        tests: dict[str, object] = {
            "type = ?": self.type,
            "topic = ? COLLATE NOCASE": label(self.topic, "the topic"),
            "session = ?": label(self.session, "the session"),
            "? IN (agent, target_agent)": label(self.agent, "the agent"),
            "team = ?": None if self.origin in (None, "user") else self.origin == "team",
            "kind = ?": None if self.messages else "note",
            f"{self.window.column} >= ?": self.window.since,
            f"{self.window.column} < ?": self.window.until,
        }
        used = {test: value for test, value in tests.items() if value is not None}
        return list(used), list(used.values())
