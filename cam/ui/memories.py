"""What the views of memories, and the status, are given."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cam.api import Cam
from cam.base.errors import CamError
from cam.ui.code import listing
from cam.ui.markup import highlighted, markdown
from cam.ui.paging import PAGE, Answer, Operations, Query, offset_of, page

if TYPE_CHECKING:
    from cam import results

ANCHORS = 5
"""Whose code is shown beside a memory."""
ANCHOR_LINES = 1_000
COUNTED = 99
"""The most memories in doubt that the page counts."""
_DRIFTED = 1_000
"""The most that the tree counts below its branches."""


def tree(cam: Cam, query: Query) -> Answer:
    nodes = cam.mem_tree(user=query.get("store") == "user")
    if parent := query.get("parent"):
        nodes = next((node["children"] for node in _descendants(nodes) if node["id"] == parent), [])
    offset = offset_of(query)
    shown = nodes[offset : offset + PAGE + 1]
    has_branches = any(node["children"] for node in shown)
    drifted = {each["id"] for each in cam.mem_list(drifted=True, limit=_DRIFTED)} if has_branches else set()
    rows = [
        {
            **cam.mem_show(node["id"]),
            "body": "",
            "anchors": [],
            "children": len(node["children"]),
            "drifted_below": sum(each["id"] in drifted for each in _descendants(node["children"])),
        }
        for node in shown
    ]
    return {**page(rows, offset), "total": len(nodes)}


def _descendants(nodes: list[results.MemoryNode]) -> list[results.MemoryNode]:
    found = list(nodes)
    for node in found:
        found += node["children"]
    return found


def timeline(cam: Cam, query: Query) -> Answer:
    offset, shown = offset_of(query), query.get("show")
    rows = cam.mem_list(limit=PAGE + 1, offset=offset, forgotten=shown == "forgotten", messages=shown == "messages")
    return page(rows, offset)


def search(cam: Cam, query: Query) -> Answer:
    return {"hits": cam.recall(query.get("q", ""), limit=20, snippets=True, refresh=False, explain=True)}


def memory(cam: Cam, query: Query) -> Answer:
    shown = cam.mem_show(query.get("id", ""))
    revisions = [
        {**each, "body": "", "diff": highlighted(each["diff"], language="diff") if each.get("diff") else []}
        for each in cam.mem_log(shown["id"])[-PAGE:]
    ]
    rivals = [cam.mem_show(each) for each in shown.get("conflicts_with", ())]
    present = [each for each in shown["anchors"] if each["state"] != "gone"]
    present.sort(key=lambda anchor: ("touches" not in anchor, anchor["state"] != "changed"))
    return {
        "memory": {**shown, "rendered": markdown(shown["body"])},
        "revisions": revisions,
        "rivals": [{**each, "rendered": markdown(each["body"])} for each in rivals],
        "code": [{**_code_now(cam, anchor), "anchor": anchor["path"]} for anchor in present[:ANCHORS]],
    }


def _code_now(cam: Cam, anchor: results.AnchorState) -> Answer:
    try:
        found = cam.read(anchor["path"], full=True)
    except CamError as error:
        return {"message": error.message}
    if found["status"] != "ok":
        return found
    shown = listing(found, size=ANCHOR_LINES)
    return {**shown, "marked": [line - shown["first_line"] for line in anchor.get("changed_lines", ())]}


def review(cam: Cam, query: Query) -> Answer:
    offset = offset_of(query)
    return page(_in_doubt(cam, offset + PAGE + 1, query.get("reason"))[offset:], offset)


def _in_doubt(cam: Cam, least: int, only: str | None = None) -> list[Mapping[str, Any]]:
    """So many of them or more, if there are; the most urgent kind first."""
    rows: dict[str, Mapping[str, Any]] = {}
    for reason in ("drifted", "conflicting", "fading"):
        if only in (None, reason) and len(rows) < least:
            found = cam.mem_list(
                limit=least,
                drifted=reason == "drifted",
                conflicting=reason == "conflicting",
                needs_update=reason == "fading",
                messages=False,
            )
            rows |= {each["id"]: each for each in found if each["id"] not in rows}
    return list(rows.values())


def pulse(cam: Cam, query: Query) -> Answer:
    """The count on Review, and a stamp that changes with what the lists show."""
    doubts, state = _in_doubt(cam, COUNTED + 1), cam.status()
    counts = state["current_memories"], state["solutions"], state["user_memories"], state["messages"]
    stamp = zlib.crc32(json.dumps([counts, [(each["id"], each.get("change")) for each in doubts]]).encode())
    return {"review": min(len(doubts), COUNTED), "more": len(doubts) > COUNTED, "stamp": stamp}


def status(cam: Cam, query: Query) -> Answer:
    sync = cam.sync() if cam.status()["db_exists"] else None
    return {**cam.status(), "sync": sync}


def project(cam: Cam, query: Query) -> Answer:
    return {"name": cam.root.name}


VIEWS: Operations = {view.__name__: view for view in (tree, timeline, search, memory, review, pulse, status, project)}
