"""`context`: the standing rules and the working state, then memories and code, for a task or as an orientation."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from cam.base.errors import CamError
from cam.context.anchors import anchoring
from cam.context.pack import BUDGET, memories, rules
from cam.context.pack.results import ContextPack
from cam.context.pack.sheet import Sheet
from cam.context.workspace import Workspace, rebuilding
from cam.memory.continuity import state
from cam.memory.model import fields, limits
from cam.memory.model.filters import Filters
from cam.memory.model.language import foreign_word, require_english
from cam.memory.model.results import Label
from cam.memory.notes import browse
from cam.memory.recall.answer import recall
from cam.memory.recall.options import Options

_MEMORY_ROOM = 1500
"""A pack asks for one memory for each so many characters."""
_SUMMARY_ROOM = 800
"""The same for an orientation, which shows no bodies."""
_MEMORY_SHARE = 0.4
"""Of the room, when there is code to show as well."""
_NAME = re.compile(r"`[^`]*`|(?:\w++\.(?=\w))*+(\w+)")
"""What is in backticks already, or a name after its qualifiers."""


class Request(NamedTuple):
    task: str = ""
    budget: int = BUDGET
    max_items: int | None = None
    agent: Label = None
    filters: Filters | None = None
    hash_embed: bool = False
    refresh: bool = False
    """Whether the memories that are shown count as recalled."""
    hidden: frozenset[str] = frozenset()
    """Ids of memories to leave out."""
    weak: bool = False
    """Whether to name the nearest memories where few fit. Nothing that comes unasked does."""


@rebuilding
def checked_task(workspace: Workspace, task: str) -> str:
    """A word in a non-Latin script that names a symbol is code, and gets the backticks that say so."""
    text = fields.plain(task, "the task", limits.QUERY, blank=True)
    foreign = [foreign_word(word) is not None for word in text.split()]
    # Two such words in a row are prose, which is refused without waiting for the graph.
    if any(foreign) and not any(map(all, pairwise(foreign))):
        from cam.code.query import nodes

        def quoted(word: re.Match[str]) -> str:
            is_name = db and word[1] and not word[1].isascii() and nodes.named(db, word[1], "LIMIT 1")
            return f"`{word[0]}`" if is_name else word[0]

        with workspace.graph_if_ready() as db:
            text = _NAME.sub(quoted, text)
    require_english(text, "the task")
    return text


@rebuilding
def pack(workspace: Workspace, request: Request) -> ContextPack:
    page, task = Sheet(request.budget, request.max_items), request.task.strip()
    standing = browse.standing_rules(workspace.library.stores(), anchoring.viewer(workspace), rules.MOST + 1)
    request = request._replace(hidden=request.hidden | rules.add_rules(page, standing, for_task=bool(task)))
    for owner in dict.fromkeys((request.agent, None)):
        if working := state.get(workspace.library.store(), owner, workspace.clock()):
            memories.add_state(page, working, owner)
            break
    filters = request.filters or Filters.of({}, workspace.clock())
    if task:
        _for_task(workspace, page, task, filters, request)
    else:
        _orientation(workspace, page, filters)
    return page.finish()


def _for_task(workspace: Workspace, page: Sheet, task: str, filters: Filters, request: Request) -> None:
    from cam.context.pack import findings

    options = Options(_count(page, _MEMORY_ROOM), snippets=True, refresh=False, explain=True, hidden=request.hidden)
    options = options._replace(weak=request.weak)
    near = recall(workspace.library, anchoring.viewer(workspace), task, filters, options, hash_embed=request.hash_embed)
    hits = [hit for hit in near if "weak" not in hit]
    anchored = [anchor["path"] for hit in hits for anchor in hit["anchors"] if anchor["state"] != "gone"]
    with workspace.graph_if_ready() as db:
        found = findings.Findings(workspace, db, task, anchored[:5]) if db else None
        has_code = bool(found and found.picks)
        shown = {each["id"] for each in memories.add_memories(page, hits, _room_for_memories(page, has_code))}
        # Memories that may be unrelated never crowd the code out.
        weak = near[len(hits) :][: page.slots // 3 if has_code else None]
        memories.add_weak(page, weak, page.room // (5 if has_code else 1))
        if found:
            found.add_to(page)
    used = [hit["id"] for hit in hits if hit["id"] in shown and "via" not in hit["ranking"] and not hit["needs_update"]]
    if request.refresh and used:
        from cam.memory.library import locate
        from cam.memory.recall.hits import refresh

        with suppress(CamError):
            stores = workspace.library.stores()
            refresh([locate(stores, each) for each in used], workspace.clock())


def _orientation(workspace: Workspace, page: Sheet, filters: Filters) -> None:
    from cam.context.pack.orientation import layout

    library, viewer, most = workspace.library, anchoring.viewer(workspace), _count(page, _SUMMARY_ROOM)
    if (filters.window.since, filters.window.until, filters.window.order) == (None, None, None):
        used = browse.most_used(library.stores(), viewer, 2 * most)
        listed = [memory for memory in used if not memory["drifted"]][:most]
        if any(memory["drifted"] for memory in used):
            page.add("Memories", ["Some are left out, since their code changed: `cam mem list --drifted`."])
    else:
        timeline = browse.timeline(library, filters._replace(messages=False), browse.Flags(), viewer, limit=most)
        listed = [browse.show(library.locate(each["id"]), viewer) for each in timeline if "always" not in each]
    with workspace.graph.reading(fresh=workspace.may_build) as db:
        parts = workspace.keep(layout.Survey).of(db, workspace.texts) if db else []
        memories.add_memories(page, listed, _room_for_memories(page, bool(parts)), bodies=False)
        if db:
            layout.add(page, db, parts)


def _count(page: Sheet, room_of_one: int) -> int:
    return min(max(3, page.room // room_of_one), 50)


def _room_for_memories(page: Sheet, has_code: bool) -> int:
    return max(int(page.room * _MEMORY_SHARE), min(page.room, 400)) if has_code else page.room
