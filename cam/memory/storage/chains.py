"""Revision chains, and a memory's place in the tree.

A chain is all the memories joined by "supersedes". Its ends are those that nothing supersedes: one, unless revisions
written on different machines have forked it.
"""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cam.memory.model.memory import Memory
from cam.memory.storage.rows import AMONG, among

_CHAIN = """
    WITH RECURSIVE chain (id) AS (
        VALUES (?)
        UNION SELECT target FROM relations JOIN chain USING (id) WHERE kind = 'supersedes'
        UNION SELECT relations.id FROM relations JOIN chain ON target = chain.id WHERE kind = 'supersedes'
    )
    SELECT chain.id, status, target FROM chain
    LEFT JOIN memories ON memories.id = chain.id
    LEFT JOIN relations ON relations.id = chain.id AND relations.kind = 'supersedes'
    ORDER BY created_at, seq
"""


class Chain(NamedTuple):
    members: list[str]
    """Those in the store, each after what it supersedes."""
    superseded: set[str]
    ends: list[str]
    """The ends that are neither forgotten nor purged, oldest first."""
    hidden_ends: list[str]
    """The forgotten ends."""
    looped: bool


class Chains:
    """Reads each chain once. Make a new one after writing a revision."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._known: dict[str, Chain] = {}

    def of(self, memory_id: str) -> Chain:
        if memory_id not in self._known:
            chain = _assemble(self._db.execute(_CHAIN, (memory_id,)).fetchall())
            self._known.update(dict.fromkeys([memory_id, *chain.members], chain))
        return self._known[memory_id]

    def expect(self, memories: Sequence[Memory]) -> Chains:
        """Settle in one query those that are a chain of their own, as most are."""
        query = f"SELECT target FROM relations WHERE target {AMONG} AND kind = 'supersedes'"
        superseded = {found for (found,) in self._db.execute(query, (among(memory.id for memory in memories),))}
        for memory in memories:
            if not memory.supersedes and memory.id not in superseded:
                self._known[memory.id] = _assemble([(memory.id, memory.status, None)])
        return self

    def ancestors(self, memory: Memory) -> list[tuple[str, str | None]]:
        """From its parent up to the root: each as its newest revision's id and summary, which a hidden one lacks."""
        found: list[tuple[str, str | None]] = []
        seen = {id(self.of(memory.id))}
        parent = memory.parent_id
        while parent and id(chain := self.of(parent)) not in seen and chain.members:
            seen.add(id(chain))
            newest = (chain.ends or chain.members)[-1]
            query = "SELECT parent_id, summary FROM memories LEFT JOIN texts USING (seq) WHERE id = ?"
            parent, summary = self._db.execute(query, (newest,)).fetchone()
            found.append((newest, summary if chain.ends else None))
        return found

    def path(self, memory: Memory) -> list[str]:
        return [*(summary for _, summary in reversed(self.ancestors(memory)) if summary is not None), memory.summary]


def _assemble(edges: list[tuple[str, str | None, str | None]]) -> Chain:
    status = {member: state for member, state, _ in edges}
    waiting = dict.fromkeys(status, 0)
    newer = defaultdict(list)
    for member, _, target in edges:
        if target is not None:
            waiting[member] += 1
            newer[target].append(member)
    ordered = [member for member, count in waiting.items() if not count]
    for member in ordered:
        for revision in newer.get(member, ()):
            waiting[revision] -= 1
            if not waiting[revision]:
                ordered.append(revision)
    looped = [member for member, count in waiting.items() if count]
    ends = [member for member in status if member not in newer]
    return Chain(
        [member for member in ordered + looped if status[member]],
        set(newer),
        [end for end in ends if status[end] == "active"],
        [end for end in ends if status[end] == "forgotten"],
        bool(looped),
    )
