"""Erasing a memory's text from every file that cam keeps.

The other files go first, while the text is still there to look for. An interrupted purge is finished by running it
again.
"""

from __future__ import annotations

import sqlite3

from cam.base.errors import CamError
from cam.memory import files, health, legacy, rows, state
from cam.memory.chains import Chains
from cam.memory.handoff import tasks
from cam.memory.library import Library, Stored
from cam.memory.model import Event, Memory
from cam.memory.results import Forgotten
from cam.memory.spool import Spool

_MOST_RELATED = 20


def purge(library: Library, stored: Stored, reason: str | None) -> Forgotten:
    store, memory = stored
    now = library.clock()
    result: Forgotten = {"id": memory.id, "status": "purged"}
    if memory.status != "purged":
        Spool(store, library.clock).erase(memory)
        if not store.user:
            legacy.erase(library.project, memory.id)
        index = store.index
        with store.writing() as db:
            if related := _related(db, memory):
                result["related"] = related
            tasks.erase(db, store, memory)
            state.erase(db, memory)
            if not store.user:
                library.shared.erase(memory.id)
            index.remove(db, [memory.seq])
            db.execute("DELETE FROM texts WHERE seq = ?", (memory.seq,))
            for table in ("anchors", "history", "requests"):
                db.execute(f"DELETE FROM {table} WHERE id = ?", (memory.id,))
            rows.update(db, memory.id, status="purged", topic=None)
            rows.record(db, memory.id, Event(int(now), "purge", reason))
    with store.exclusive() as db, files.explained(store.backups.folder):
        store.backups.erase(db, memory.id)
        # Freed pages, and the log, still hold the bytes.
        db.execute("VACUUM")
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            message = f"{memory.id} is purged, but a reader keeps its text in the log; run the same purge again"
            raise CamError("busy", message)
    beyond = "".join(f" It may remain in {path}, which is damaged: delete that." for path in health.damaged(store))
    result["note"] = f"Git history, and any export that you made, are out of cam's reach.{beyond}"
    return result


def _related(db: sqlite3.Connection, memory: Memory) -> list[str]:
    query = f"""SELECT id, body FROM memories JOIN texts USING (seq)
        WHERE id != ? AND (id {rows.AMONG} OR instr(body, ?)) ORDER BY seq DESC"""
    kin = {*Chains(db).of(memory.id).members, *memory.sources}
    found = db.execute(query, (memory.id, rows.among(kin), memory.body.strip()))
    return [other for other, body in found if other in kin or memory.is_quoted_in(body)][:_MOST_RELATED]
