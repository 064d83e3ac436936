"""The standing rules, which open a pack."""

from __future__ import annotations

from collections.abc import Sequence

from cam.context.pack import memories
from cam.context.pack.sheet import Sheet, cost
from cam.memory.model.results import MemoryDetail

MOST = 50
_SECTION = "Standing rules"
_REST = "cam mem list --always"
_SHARE = 0.6
"""Of an orientation."""
_TASK_SHARE = 0.15
"""Of a task's pack, which is the first call of an agent that has no hooks."""
_HEADING = 40
"""About what a memory's id and flags take."""


def add_rules(sheet: Sheet, rules: Sequence[MemoryDetail], *, for_task: bool) -> frozenset[str]:
    """Every rule's summary comes before any rule's body. Returns the ids of those that are shown whole."""
    if len(rules) > MOST:
        sheet.cut(_REST)
        rules = rules[:MOST]
    share = int(sheet.room * (_TASK_SHARE if for_task else _SHARE))
    whole = sum(cost(rule["summary"], rule["body"]) + _HEADING for rule in rules) <= share
    shown = memories.add_memories(sheet, rules, share, bodies=whole, section=_SECTION, rest=_REST)
    return frozenset(rule["id"] for rule in shown if whole)
