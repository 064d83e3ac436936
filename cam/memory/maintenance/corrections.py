"""`mem confirm`, `mem forget` and `mem restore`, on whichever store holds the memory."""

from __future__ import annotations

from cam.memory.library import Library
from cam.memory.model import limits
from cam.memory.model.fields import Cleaner
from cam.memory.model.results import Forgotten, MemoryDetail
from cam.memory.notes import browse, lifecycle
from cam.memory.notes.views import Viewer
from cam.memory.notes.writer import Pinner


def confirm(library: Library, viewer: Viewer, pinner: Pinner, named: str) -> MemoryDetail:
    stored = library.locate(named)
    anchors = pinner.repin(stored.memory.anchors) if stored.memory.anchors else []
    with stored.store.writing() as db:
        confirmed = lifecycle.confirm(db, stored.memory.id, anchors, viewer.now)
    return browse.show(stored._replace(memory=confirmed), viewer)


def forget(library: Library, named: str, reason: str | None, *, purge: bool) -> Forgotten:
    clean = Cleaner()
    why = clean.text(reason, "the reason", limits.SUMMARY) if reason and reason.strip() else None
    if purge:
        from cam.memory.maintenance import purge as purging

        result = purging.purge(library, named, why)
    else:
        store, memory = library.locate(named)
        with store.writing() as db:
            lifecycle.forget(db, memory.id, why, library.clock())
        result = {"id": memory.id, "status": "forgotten"}
    if clean.redacted:
        result["redacted"] = clean.redacted
    return result


def restore(library: Library, named: str) -> Forgotten:
    store, memory = library.locate(named, purged=True)
    with store.writing() as db:
        lifecycle.restore(db, memory.id, library.clock())
    return {"id": memory.id, "status": "active"}
