"""The signals that tie other files to a change."""

from __future__ import annotations

from collections import defaultdict


class Evidence:
    def __init__(self) -> None:
        self.signals: dict[str, dict[str, float]] = defaultdict(dict)
        """By path, then by name. Each is about 0 to 1, and more is more evidence."""
        self.notes: dict[str, dict[str, str]] = defaultdict(dict)
        """By path, then by signal: what to tell the user."""

    def add(self, path: str, signal: str, value: float, note: str = "") -> None:
        """Keep the strongest value of each signal, with its note."""
        if value > self.signals[path].get(signal, 0.0):
            self.signals[path][signal] = value
            if note:
                self.notes[path][signal] = note


def listed(names: list[str], most: int = 2) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + (f" +{len(distinct) - most}" if len(distinct) > most else "")
