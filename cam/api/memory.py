"""Writing, recalling and looking after memories."""

from __future__ import annotations

import os
from _thread import allocate_lock
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from cam.api.core import Core
from cam.base.errors import CamError
from cam.memory.model.results import (
    AddedBatch,
    AddedMemory,
    AnchorState,
    CurrentMemory,
    Forgotten,
    ImportReport,
    MemoryDetail,
    MemoryFilters,
    MemoryNode,
    MemoryPreview,
    MemoryRepair,
    MemoryStatus,
    MemoryType,
    RecallHit,
    SharedMemory,
)

if TYPE_CHECKING:
    from cam.memory.library import Library
    from cam.memory.model.memory import Anchor
    from cam.memory.notes.views import Viewer
    from cam.memory.notes.writer import Pinner
    from cam.memory.storage.store import Store

_OPENING = allocate_lock()
HIDDEN: ContextVar[frozenset[str]] = ContextVar("hidden", default=frozenset())
"""The ids that every recall leaves out, within the call that sets it."""


class MemoryOperations(Core):
    _library: Library | None = None

    def add(
        self,
        summary: str,
        body: str,
        *,
        parent: str | None = None,
        supersedes: str | Sequence[str] | None = None,
        about: str | Sequence[str] | None = None,
        link: str | Sequence[str] | None = None,
        type: MemoryType | None = None,
        topic: str | None = None,
        session: str | None = None,
        agent: str | None = None,
        user: bool = False,
        at: str | float | None = None,
        idempotency_key: str | None = None,
        hash_embed: bool = False,
    ) -> AddedMemory:
        """Store one memory, or a new revision of those that it `supersedes`. Secrets are redacted first."""
        record: dict[str, object] = {"summary": summary, "body": body, "parent": parent, "supersedes": supersedes}
        record |= {"about": about, "link": link, "type": type, "topic": topic, "session": session, "agent": agent}
        record |= {"user": user, "at": at, "idempotency_key": idempotency_key}
        return self._add([(None, record)], similar=True, hash_embed=hash_embed)[0]

    def add_batch(
        self,
        records: str | Iterable[Mapping[str, Any]],
        *,
        defaults: Mapping[str, Any] | None = None,
        hash_embed: bool = False,
    ) -> AddedBatch:
        """Store all of these, or none. Each is an object of `add`'s arguments; text is read as JSON Lines."""
        from cam.memory.model.fields import numbered

        filled = [
            (place, {**defaults, **record} if defaults and isinstance(record, Mapping) else record)
            for place, record in numbered(records)
        ]
        return {"memories": self._add(filled, similar=False, hash_embed=hash_embed)}

    def recall(
        self,
        query: str,
        *,
        limit: int = 3,
        expand: bool = True,
        include_superseded: bool = False,
        snippets: bool = False,
        refresh: bool = True,
        explain: bool = False,
        hash_embed: bool = False,
        **filters: Unpack[MemoryFilters],
    ) -> list[RecallHit]:
        """The project's, the team's and the user's memories that best answer `query`; none if nothing fits."""
        from cam.memory.model import fields, language, limits

        text = fields.plain(query, "the query", limits.QUERY)
        if english_only():
            language.require_english(text, "the query")
        self._warn_outside_a_project(filters)
        return self._recall(
            text,
            filters,
            limit=limit,
            expand=expand,
            include_superseded=include_superseded,
            snippets=snippets,
            refresh=refresh,
            explain=explain,
            hash_embed=hash_embed,
        )

    def mem_tree(self, *, include_superseded: bool = False, user: bool = False) -> list[MemoryNode]:
        """The written memories by parent, oldest first, each chain as its newest revision."""
        from cam.memory.notes import browse

        store = self._memories.store(user=user)
        if not store.exists:
            return []
        with store.reading() as db:
            return browse.tree(db, include_superseded=include_superseded)

    def mem_show(self, id: str) -> MemoryDetail:
        """One memory, by its id or a unique prefix of it. Its retention is not refreshed."""
        from cam.memory.notes import browse

        return browse.show(self._memories.locate(id), self._viewer())

    def mem_list(
        self,
        *,
        limit: int = 20,
        offset: int = 0,
        drifted: bool = False,
        needs_update: bool = False,
        conflicting: bool = False,
        forgotten: bool = False,
        include_superseded: bool = False,
        **filters: Unpack[MemoryFilters],
    ) -> list[MemoryPreview]:
        """A timeline, newest first."""
        from cam.memory.model.filters import Filters, check_page
        from cam.memory.notes import browse

        check_page(limit, offset)
        chosen = Filters.of(filters, self._clock())
        self._warn_outside_a_project(filters)
        flags = browse.Flags(drifted, needs_update, conflicting, forgotten, include_superseded)
        stores = self._memories.stores(chosen.origin)
        viewer = self._viewer()._replace(now=chosen.window.now)
        return browse.timeline(stores, chosen, flags, viewer, limit=min(limit, 2**31), offset=offset)

    def mem_log(self, id: str) -> list[MemoryDetail]:
        """The revisions of a memory's chain, oldest first, each with a diff from the one before."""
        from cam.memory.notes import browse

        return browse.log(self._memories.locate(id), self._viewer())

    def mem_read(self, *, topic: str | None = None) -> list[CurrentMemory]:
        """The current written memories in a fixed order: by topic, then oldest first."""
        from cam.memory.model.filters import Filters
        from cam.memory.notes import browse

        self._warn_outside_a_project({})
        return browse.current(self._memories.stores(), Filters.of({"topic": topic, "messages": False}, self._clock()))

    def mem_confirm(self, id: str) -> MemoryDetail:
        """Say that a memory is still true: reset its age and retention, and pin it to the code as it is now."""
        from cam.memory.notes import browse, lifecycle

        viewer = self._viewer()
        stored = self._memories.locate(id)
        anchors = self._repin(stored.memory.anchors) if stored.memory.anchors else []
        with stored.store.writing() as db:
            confirmed = lifecycle.confirm(db, stored.memory.id, anchors, viewer.now)
        self._after_write(stored.store)
        return browse.show(stored._replace(memory=confirmed), viewer)

    def mem_forget(self, id: str, *, reason: str | None = None, purge: bool = False) -> Forgotten:
        """Hide a memory and keep its history, or with `purge` erase its text from every file that cam keeps."""
        from cam.memory.model import fields, limits
        from cam.memory.notes import lifecycle

        clean = fields.Cleaner()
        why = clean.text(reason, "the reason", limits.SUMMARY) if reason and reason.strip() else None
        if purge:
            from cam.memory.maintenance import purge as purging

            result = purging.purge(self._memories, id, why)
        else:
            stored = self._memories.locate(id)
            result = {"id": stored.memory.id, "status": "forgotten"}
            with stored.store.writing() as db:
                lifecycle.forget(db, stored.memory.id, why, self._clock())
        if clean.redacted:
            result["redacted"] = clean.redacted
        self._after_write(self._memories.own, self._memories.users)
        return result

    def mem_restore(self, id: str) -> Forgotten:
        """Undo a plain `mem_forget`."""
        from cam.memory.notes import lifecycle

        store, memory = self._memories.locate(id, purged=True)
        with store.writing() as db:
            lifecycle.restore(db, memory.id, self._clock())
        self._after_write(store)
        return {"id": memory.id, "status": "active"}

    @overload
    def mem_export(self, *, format: Literal["jsonl"] = "jsonl", user: bool = False) -> list[dict[str, Any]]: ...
    @overload
    def mem_export(self, *, format: Literal["markdown"], user: bool = False) -> str: ...
    def mem_export(self, *, format: str = "jsonl", user: bool = False) -> list[dict[str, Any]] | str:
        """Every record of one store, as `mem_import` takes them, or as Markdown to read."""
        from cam.memory.exchange import transfer
        from cam.memory.model import fields

        readable = fields.choice(format, "format", ("jsonl", "markdown")) == "markdown"
        store = self._memories.store(user=user)
        return "\n".join(transfer.markdown(store)) + "\n" if readable else transfer.export(store)

    def mem_import(self, records: str | Iterable[Mapping[str, Any]], *, user: bool = False) -> ImportReport:
        """Take in an export, wholly or not at all; what is there already stays. Text is read as JSON Lines."""
        from cam.memory.exchange import transfer

        store = self._memories.store(user=user)
        report = transfer.take_in(store, records, self._clock())
        self._after_write(store)
        return report

    def mem_share(self, id: str) -> SharedMemory:
        """Write a revision under this checkout's `.cam/shared`, for git to carry to the team."""
        store, memory = self._memories.locate(id)
        if store.user or memory.kind == "message":
            what = "a user memory" if store.user else "a conversation's message"
            raise CamError("usage", f"{memory.id} is {what}, which stays private; add it as a project memory first")
        if memory.status == "forgotten":
            raise CamError("conflict", f"{memory.id} is forgotten; bring it back with `cam mem restore` first")
        return self._memories.shared.share(memory)

    # The code is out of this layer's sight. The bridge, which sees both planes, supplies these three. None of them
    # is called inside a transaction, and the last two only with at least one anchor.

    def _pin(self, about: Sequence[str], text: str) -> list[Anchor]:
        """The anchors of a new memory: those that `about` names, then those that its text does."""
        raise NotImplementedError

    def _anchor_states(self, anchors: Sequence[Anchor]) -> list[AnchorState]:
        """How each anchor stands against the code now, in the same order."""
        raise NotImplementedError

    def _repin(self, anchors: Sequence[Anchor]) -> list[Anchor]:
        """These anchors on the code as it is now, without those whose code is gone."""
        raise NotImplementedError

    # For the other groups of operations.

    @property
    def _memories(self) -> Library:
        from cam.memory.library import Library

        with _OPENING:
            if self._library is None:
                self._library = Library(self._project, self._clock)
                self._resources.callback(self._close_memories, self._library)
            return self._library

    def _close_memories(self, library: Library) -> None:
        self._library = None
        library.close()

    def _viewer(self) -> Viewer:
        from cam.base import config
        from cam.memory.notes.views import Viewer

        return Viewer(self._clock(), config.load().stale_days, self._anchor_states)

    def _warn_outside_a_project(self, filters: MemoryFilters) -> None:
        if self._project.too_wide and filters.get("origin") is None:
            import logging

            message = "%s is not a project, so only user memories are shown; name one with --project"
            logging.getLogger("cam").warning(message, self.root)

    def _pinner(self) -> Pinner:
        from cam.memory.notes.writer import Pinner

        return Pinner(self._pin, self._repin)

    def _recall(
        self, query: str, filters: MemoryFilters, *, limit: int, hash_embed: bool = False, **options: bool
    ) -> list[RecallHit]:
        """`recall` without the rules on a query's language and length, for text that a person typed to an agent."""
        from cam.base import config
        from cam.memory.model import limits
        from cam.memory.model.filters import Filters, check_page

        check_page(limit)
        chosen, viewer = Filters.of(filters, self._clock()), self._viewer()
        stores = self._memories.stores(chosen.origin)
        if not stores:
            return []
        from cam.base.embedding.embedders import embedder
        from cam.memory.recall.hits import Options, recall

        model, aliases = embedder(hash_embed=hash_embed), config.load().aliases
        wanted = Options(limit, hidden=HIDDEN.get(), **options)
        return recall(stores, query[: limits.QUERY], chosen, wanted, viewer, model, aliases)

    def _most_used(self, limit: int) -> list[MemoryDetail]:
        from cam.memory.notes import browse

        return browse.most_used(self._memories.stores(), self._viewer(), limit)

    def _memory_status(self, *, thorough: bool = False) -> MemoryStatus:
        """Counts and problems. It never fails, and creates nothing in a project without memories."""
        from cam.memory.maintenance import health

        return health.status(self._memories, thorough=thorough)

    def _memory_repair(self) -> MemoryRepair:
        from cam.memory.maintenance import health

        return health.repair(self._memories)

    def _add(self, records: Sequence[tuple[str | None, Any]], *, similar: bool, hash_embed: bool) -> list[AddedMemory]:
        from cam.memory.notes.writer import Writer

        english = english_only()
        writer = Writer(self._memories, self._viewer(), self._pinner(), english=english, hash_embed=hash_embed)
        added = writer.add(records, similar=similar)
        for memory in added:
            self._memories.shared.warn_if_outdated(memory["supersedes_id"], memory["id"])
        self._after_write(self._memories.own, self._memories.users)
        return added

    def _after_write(self, *stores: Store) -> None:
        for store in stores:
            if os.path.isdir(store.folder / "spool"):
                from cam.memory.continuity.spool import Spool

                Spool(store, self._clock).drain_quietly()


def english_only() -> bool:
    from cam.base import config

    return config.load().language == "english"
