"""Memories to rows and back."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from cam.base.db import AMONG as AMONG
from cam.base.db import among as among
from cam.memory.model.memory import Anchor, Event, Memory

_COLUMNS = Memory._fields[: Memory._fields.index("supersedes")]
_OWN = [name for name in _COLUMNS if name not in ("summary", "body", "cues")]
_own_values = attrgetter(*_OWN)
_GENERATION = "(SELECT value FROM meta WHERE key = 'generation')"
_INSERT = f"INSERT INTO memories ({', '.join(_OWN)}, changed) VALUES ({'?, ' * len(_OWN)}{_GENERATION})"
# Whichever columns there are: a damaged file is read in the format that it has.
_SELECT = "SELECT * FROM memories LEFT JOIN texts USING (seq)"
_RELATIONS = {"supersedes": "supersedes", "link": "links", "source": "sources"}

LATEST = "NOT EXISTS (SELECT 1 FROM relations WHERE target = memories.id AND relations.kind = 'supersedes')"


def meta(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def insert(db: sqlite3.Connection, memory: Memory) -> Memory:
    seq = db.execute(_INSERT, _own_values(memory)).lastrowid
    assert seq is not None
    if memory.status != "purged":
        db.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", (seq, memory.summary, memory.body, "\n".join(memory.cues)))
    for kind, field in _RELATIONS.items():
        for position, target in enumerate(getattr(memory, field)):
            db.execute("INSERT OR IGNORE INTO relations VALUES (?, ?, ?, ?)", (memory.id, kind, target, position))
    if memory.anchors:
        set_anchors(db, memory.id, memory.anchors)
    for event in memory.history:
        record(db, memory.id, event)
    return memory._replace(seq=seq)


def update(db: sqlite3.Connection, memory_id: str, **columns: object) -> None:
    """Set columns of a memory's row, and mark it for the backup."""
    assignments = "".join(f"{name} = ?, " for name in columns)
    db.execute(f"UPDATE memories SET {assignments}changed = {_GENERATION} WHERE id = ?", (*columns.values(), memory_id))


def set_anchors(db: sqlite3.Connection, memory_id: str, anchors: Sequence[Anchor]) -> None:
    db.execute("DELETE FROM anchors WHERE id = ?", (memory_id,))
    values = [(memory_id, position, *anchor) for position, anchor in enumerate(anchors)]
    db.executemany("INSERT INTO anchors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
    update(db, memory_id)


def record(db: sqlite3.Connection, memory_id: str, event: Event) -> None:
    db.execute("INSERT INTO history VALUES (?, ?, ?, ?)", (memory_id, *event))


def delete(db: sqlite3.Connection, memory: Memory) -> None:
    for table in ("relations", "anchors", "history", "memories"):
        db.execute(f"DELETE FROM {table} WHERE id = ?", (memory.id,))
    db.execute("DELETE FROM texts WHERE seq = ?", (memory.seq,))


def purge(db: sqlite3.Connection, memory: Memory, history: Sequence[Event]) -> None:
    """Leave a row without text. Its terms in the search index are the caller's to remove."""
    db.execute("DELETE FROM texts WHERE seq = ?", (memory.seq,))
    for table in ("anchors", "history", "team_state"):
        db.execute(f"DELETE FROM {table} WHERE id = ?", (memory.id,))
    # The key stays taken, or a retry would store the text again. The digest of the text goes.
    db.execute("UPDATE requests SET digest = '' WHERE id = ?", (memory.id,))
    update(db, memory.id, status="purged", topic=None, always=False)
    for event in history:
        record(db, memory.id, event)


def load(db: sqlite3.Connection, seqs: Sequence[int]) -> list[Memory]:
    """In the order asked for."""
    found = {memory.seq: memory for memory in select(db, f"seq {AMONG}", [among(seqs)])}
    return [found[seq] for seq in seqs if seq in found]


def by_id(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, Memory]:
    return {memory.id: memory for memory in select(db, f"id {AMONG}", [among(ids)])}


def get(db: sqlite3.Connection, memory_id: str) -> Memory | None:
    return next(iter(select(db, "id = ?", [memory_id])), None)


def select(db: sqlite3.Connection, where: str, values: Sequence[object] = ()) -> list[Memory]:
    cursor = db.execute(f"{_SELECT} WHERE {where}", values)
    if not (found := cursor.fetchall()):
        return []
    names = [(at, name) for at, (name, *_) in enumerate(cursor.description) if name in Memory._fields]
    ids = (among(row[1] for row in found),)
    parts: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(list))
    for owner, kind, target in db.execute(
        f"SELECT id, kind, target FROM relations WHERE id {AMONG} ORDER BY position", ids
    ):
        if kind in _RELATIONS:
            parts[owner][_RELATIONS[kind]].append(target)
    for owner, _, *anchor in db.execute(f"SELECT * FROM anchors WHERE id {AMONG} ORDER BY position", ids):
        # The file itself may have come with a clone.
        if (pinned := Anchor(*anchor)).is_inside:
            parts[owner]["anchors"].append(pinned._replace(explicit=bool(pinned.explicit)))
    for owner, *event in db.execute(f"SELECT * FROM history WHERE id {AMONG} ORDER BY rowid", ids):
        parts[owner]["history"].append(Event._make(event))
    memories = []
    for row in found:
        fields = {name: row[at] for at, name in names}
        fields.update(team=bool(fields["team"]), summary=fields["summary"] or "", body=fields["body"] or "")
        fields.update(always=bool(fields.get("always")), cues=tuple((fields.get("cues") or "").splitlines()))
        fields.update((name, tuple(part)) for name, part in parts.get(fields["id"], {}).items())
        memories.append(Memory(**fields))
    return memories


def anchored(db: sqlite3.Connection, file_paths: Iterable[str] | None = None) -> list[Memory]:
    """The current memories with an anchor in one of these files, or anywhere; newest first."""
    where, values = ("", []) if file_paths is None else (f" WHERE file_path {AMONG}", [among(file_paths)])
    current = f"id IN (SELECT id FROM anchors{where}) AND status = 'active' AND {LATEST}"
    return select(db, f"{current} ORDER BY created_at DESC, seq DESC", values)
