"""Working state: what an agent is doing now. Each agent has its own, and it expires."""

from __future__ import annotations

import sqlite3

from cam.base.errors import CamError
from cam.memory.model import limits
from cam.memory.model.fields import Cleaner
from cam.memory.model.memory import Memory
from cam.memory.model.results import Label, WorkingState
from cam.memory.storage.store import Store


def put(
    store: Store, agent: Label, task: str | None, step: str | None, blocked: str | None, ttl: int, now: float
) -> WorkingState:
    """Another task starts afresh. Otherwise a part that is left out stays, and an empty one is cleared."""
    clean = Cleaner()
    named = {"the task": task, "the next action": step, "the blocker": blocked}
    given = [v if v is None else clean.text(v, what, limits.SUMMARY, blank=True).strip() for what, v in named.items()]
    if given == [None, None, None]:
        raise CamError("usage", "there is nothing to set; give --task, --next or --blocked")
    key = _key(agent)
    with store.writing() as db:
        old = _read(db, key, now)
        kept: list[str | None] = [None, None, None]
        if old and given[0] in (None, old["current_task"]):
            kept = [old["current_task"], old["next_action"], old["blocked_reason"]]
        parts = [before if value is None else value or None for value, before in zip(given, kept, strict=True)]
        db.execute("DELETE FROM state WHERE expires_at <= ?", (now,))
        db.execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?, ?)", (key, *parts, round(now) + ttl))
        state = _read(db, key, now)
    assert state is not None
    if clean.redacted:
        state["redacted"] = clean.redacted
    return state


def get(store: Store, agent: Label, now: float) -> WorkingState | None:
    with store.reading() as db:
        return _read(db, _key(agent), now)


def clear(store: Store, agent: Label) -> None:
    if store.exists:
        with store.writing() as db:
            db.execute("DELETE FROM state WHERE agent = ?", (_key(agent),))


def erase(db: sqlite3.Connection, memory: Memory) -> None:
    """Clear the parts that quote a purged memory."""
    for column in ("current_task", "next_action", "blocked_reason"):
        for agent, text in db.execute(f"SELECT agent, {column} FROM state WHERE {column} IS NOT NULL").fetchall():
            if memory.is_quoted_in(text):
                db.execute(f"UPDATE state SET {column} = NULL WHERE agent = ?", (agent,))


def _key(agent: Label) -> str:
    return Cleaner().label(agent, "the agent") or ""


def _read(db: sqlite3.Connection, key: str, now: float) -> WorkingState | None:
    query = "SELECT current_task, next_action, blocked_reason, expires_at FROM state WHERE agent = ? AND expires_at > ?"
    row = db.execute(query, (key, now)).fetchone()
    if row is None:
        return None
    return {"current_task": row[0], "next_action": row[1], "blocked_reason": row[2], "expires_at": row[3]}
