"""Conversation writes over all of a project's stores: submitting them, and following them up."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cam.base.errors import CamError
from cam.memory.library import Library
from cam.memory.model.fields import plain
from cam.memory.model.results import JobCounts, Receipt

if TYPE_CHECKING:
    from cam.memory.continuity.spool import Spool


def ingest(library: Library, conversation: Mapping[str, Any], *, wait: float, hash_embed: bool = False) -> Receipt:
    from cam.memory.continuity import conversations

    job = conversations.job_for(conversation, library.clock())
    return spool(library, user=conversations.is_for_user(conversation)).submit(job, wait=wait, hash_embed=hash_embed)


def receipt(library: Library, job_id: str, *, wait: float, cancel: bool) -> Receipt:
    job_id = plain(job_id, "the job's id", 200).strip()
    for each in _spools(library):
        if found := each.job(job_id, wait=wait, cancel=cancel):
            return found
    raise CamError("not_found", f"there is no job {job_id}; use the whole job_id of a receipt")


def reconcile(library: Library, *, wait: float = 2.0, retry: bool = False, cancel: bool = False) -> JobCounts:
    first, *others = (each.reconcile(wait=wait, retry=retry, cancel=cancel) for each in _spools(library))
    for counts in others:
        for status in ("succeeded", "pending", "failed", "dead_letter", "cancelled"):
            first[status] += counts[status]
    return first


def drain(library: Library) -> None:
    """Store what is waiting, if that can be done at once."""
    for store in (library.own, library.users):
        if os.path.isdir(store.folder / "spool"):
            spool(library, user=store.user).drain_quietly()


def spool(library: Library, *, user: bool = False) -> Spool:
    from cam.memory.continuity.spool import Spool

    # Not `store()`, whose catching up may wait for the database.
    return Spool(library.users if user else library.own, library.clock)


def _spools(library: Library) -> list[Spool]:
    return [spool(library, user=user) for user in ((True,) if library.project.too_wide else (False, True))]
