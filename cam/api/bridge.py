"""Operations that answer from both planes at once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack, cast

from cam.api.anchors import AnchorOperations
from cam.api.index import rebuilding
from cam.api.memory import english_only
from cam.memory.model.results import TimeFilters

if TYPE_CHECKING:
    import sqlite3

    from cam.context.pack.orientation import Landmarks
    from cam.context.pack.results import ContextPack
    from cam.context.pack.sheet import Sheet
    from cam.memory.model.results import MemoryDetail, MemoryFilters

BUDGET = 2000
_MEMORY_ROOM = 1500
"""A pack asks for one memory for each so many characters."""
_MEMORY_SHARE = 0.4
"""Of the room, when there is code to show as well."""
_SEARCHED = 2000
"""Characters of a task that code is searched by."""


class BridgeOperations(AnchorOperations):
    _landmarks: Landmarks | None = None

    @rebuilding
    def context(
        self,
        task: str | None = None,
        *,
        budget: int = BUDGET,
        max_items: int | None = None,
        agent: str | None = None,
        hash_embed: bool = False,
        **filters: Unpack[TimeFilters],
    ) -> ContextPack:
        """The working state, the memories and the code that a task needs, in at most `budget` tokens.

        With no task it is an orientation: the most used memories, and what the project depends on most.
        """
        from cam.memory.model import fields, language, limits

        text = "" if task is None else fields.plain(task, "the task", limits.QUERY, blank=True)
        if english_only():
            language.require_english(text, "the task")
        return self._pack(text, budget, max_items, agent, filters, hash_embed=hash_embed, in_passing=False)

    @rebuilding
    def _context_in_passing(
        self, task: str | None = None, *, budget: int = BUDGET, agent: str | None = None, hash_embed: bool = False
    ) -> ContextPack:
        """`context` for hooks and turns: it takes any text, refreshes no retention, and builds no first index."""
        with self._in_passing():
            return self._pack(task or "", budget, None, agent, {}, hash_embed=hash_embed, in_passing=True)

    def _turn_context(self, content: str, *, agent: str | None, hash_embed: bool) -> str:
        return self._context_in_passing(content, agent=agent, hash_embed=hash_embed)["context"]

    def _pack(
        self,
        task: str,
        budget: int,
        max_items: int | None,
        agent: str | None,
        filters: TimeFilters,
        *,
        hash_embed: bool,
        in_passing: bool,
    ) -> ContextPack:
        from cam.context.pack import memories, sheet
        from cam.memory.model.filters import Filters

        sheet.check(budget, max_items)
        Filters.of(filters, self._clock())
        page = sheet.Sheet(budget, max_items)
        for owner in dict.fromkeys((agent, None)):
            if state := self.state_get(agent=owner):
                memories.add_state(page, state, owner)
                break
        if task.strip():
            self._pack_task(page, task.strip(), filters, hash_embed=hash_embed, in_passing=in_passing)
        else:
            self._pack_orientation(page, filters, in_passing=in_passing)
        return page.finish()

    def _pack_task(self, page: Sheet, task: str, filters: TimeFilters, *, hash_embed: bool, in_passing: bool) -> None:
        from cam.code.query.arguments import Filters
        from cam.code.query.refs import Uses
        from cam.code.search.documents import SYMBOLS
        from cam.code.search.ranking import rank
        from cam.context.pack import code, memories, selection
        from cam.context.pack.line_scores import LineScorer

        limit = min(max(3, page.room // _MEMORY_ROOM), 50)
        chosen = cast("MemoryFilters", filters)
        hits = self._recall(
            task, chosen, limit=limit, snippets=True, refresh=False, explain=True, hash_embed=hash_embed
        )
        words = task[:_SEARCHED]
        anchored = [anchor["path"] for hit in hits for anchor in hit["anchors"] if anchor["state"] != "gone"]
        searchable = not in_passing or self._search_index.has(SYMBOLS)
        with self._graph_at_hand() as db:
            picks = []
            if db:
                found = rank(self._search_index, db, words, Filters(), selection.SHORTLIST) if searchable else []
                scorer = LineScorer(words, Uses(db, self._texts))
                picks = selection.choose(db, self.root, words, scorer, found, anchored[:5])
            share = _room_for_memories(page, has_code=bool(picks))
            shown = {memory["id"] for memory in memories.add_memories(page, hits, share)}
            if db and picks:
                code.add_code(page, db, self._texts, scorer, picks)
        if not in_passing:
            direct = [hit for hit in hits if "via" not in hit["ranking"] and not hit["needs_update"]]
            self._count_as_recalled([hit["id"] for hit in direct if hit["id"] in shown])

    def _count_as_recalled(self, ids: list[str]) -> None:
        from contextlib import suppress

        from cam.base.errors import CamError

        if ids:
            from cam.memory.recall.hits import refresh

            with suppress(CamError):
                refresh([self._memories.locate(each) for each in ids], self._clock())

    def _pack_orientation(self, page: Sheet, filters: TimeFilters, *, in_passing: bool) -> None:
        from cam.context.pack import memories, orientation

        most = min(max(3, page.room // 800), 50)
        used = self._most_used_among(filters, most)
        with self._graph.reading(fresh=not in_passing) as db:
            landmarks = self._landmarks_of(db) if db else None
            has_code = landmarks is not None and bool(landmarks.symbols or landmarks.modules)
            share = _room_for_memories(page, has_code=has_code)
            memories.add_memories(page, used, share, bodies=False)
            if db and landmarks:
                orientation.add_landmarks(page, db, landmarks)

    def _most_used_among(self, filters: TimeFilters, limit: int) -> list[MemoryDetail]:
        """Within a window of time it is the timeline, as `mem list` gives it."""
        if not any(filters.get(name) is not None for name in ("since", "until", "order")):
            return self._most_used(limit)
        return [self.mem_show(each["id"]) for each in self.mem_list(limit=limit, messages=False, **filters)]

    def _landmarks_of(self, db: sqlite3.Connection) -> Landmarks:
        from cam.code.model import schema
        from cam.context.pack import orientation

        landmarks = self._landmarks
        if landmarks is None or landmarks.generation != schema.generation(db):
            landmarks = self._landmarks = orientation.survey(db)
        return landmarks


def _room_for_memories(page: Sheet, *, has_code: bool) -> int:
    return max(int(page.room * _MEMORY_SHARE), min(page.room, 400)) if has_code else page.room
