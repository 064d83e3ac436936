"""The text of a pack, which takes nothing that would put it over its budget."""

from __future__ import annotations

from cam.base import boundary
from cam.context.pack import MAX_ITEMS
from cam.context.pack.results import ContextItem, ContextPack

CHARACTERS_A_TOKEN = 4
_SHORT_NOTE = "Cut to fit: raise --budget."
_NOTE_ROOM = 170
_MAX_NAME = 160


def cost(*lines: str) -> int:
    return sum(map(len, lines)) + len(lines)


def one_line(text: str, most: int) -> str:
    return shortened(" ".join(text[: 8 * max(most, 1)].split()), most)


def shortened(text: str, most: int) -> str:
    """At most this long, ending at a word where it can."""
    if len(text) <= most:
        return text
    kept = text[: max(most - 1, 0)]
    return (kept.rpartition(" ")[0] if " " in kept[len(kept) * 3 // 4 :] else kept) + "…"


def listing(label: str, names: list[str], width: int, between: str = ", ", *, unnamed: int = 0) -> str:
    """As many of the names as fit the width, but at least one, and a count of the others."""
    shown = [one_line(name, _MAX_NAME) for name in names[:1]]
    for name in names[1:]:
        if len(between.join([*shown, name])) > width:
            break
        shown.append(one_line(name, _MAX_NAME))
    more = len(names) - len(shown) + unnamed
    return f"{label}: {between.join(shown)}" + f" and {more:,} more" * (more > 0)


class Sheet:
    def __init__(self, budget: int, max_items: int | None) -> None:
        self._capacity = budget * CHARACTERS_A_TOKEN - boundary.OVERHEAD
        self._max_items = max_items or MAX_ITEMS
        self._note_room = _NOTE_ROOM if self._capacity > 5 * _NOTE_ROOM else len(_SHORT_NOTE)
        self._lines: list[str] = []
        self._items: list[ContextItem] = []
        self._section = ""
        self._ways: dict[str, None] = {}
        self.room = self._capacity - self._note_room
        """The characters that are left, each line's end included."""

    @property
    def slots(self) -> int:
        """The items that are left."""
        return self._max_items - len(self._items)

    def room_in(self, section: str) -> int:
        return self.room - cost(*self._heading(section))

    def add(self, section: str, lines: list[str], item: ContextItem | None = None) -> bool:
        """All of these lines, or none."""
        lines = self._heading(section) + lines
        if cost(*lines) > self.room or (item and not self.slots):
            return False
        self.room -= cost(*lines)
        self._lines += lines
        self._items += [item] if item else []
        self._section = section
        return True

    def cut(self, way_to_get_it: str) -> None:
        self._ways[way_to_get_it] = None

    def finish(self) -> ContextPack:
        lines = self._lines + ([self._note()] if self._ways else [])
        body = "\n".join(lines) or "Nothing to show."
        text = boundary.wrap(body if len(body) <= self._capacity else "") if self._capacity >= 0 else ""
        tokens = -(-len(text) // CHARACTERS_A_TOKEN)
        return {"context": text, "tokens": tokens, "items": self._items, "trust_boundary": boundary.LABEL}

    def _heading(self, section: str) -> list[str]:
        return [] if section == self._section else [f"## {section}"]

    def _note(self) -> str:
        flag = "--budget" if self.slots else "--max-items"
        ways = list(self._ways)
        for count in range(len(ways), 0, -1):
            note = f"Cut to fit: raise {flag}, or use {', '.join(f'`{way}`' for way in ways[:count])}."
            if len(note) <= self._note_room + self.room:
                return note
        return _SHORT_NOTE
