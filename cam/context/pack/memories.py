"""The working state and the memories of a pack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cam.context.anchors.marks import drift_mark
from cam.context.pack.sheet import Sheet, cost, one_line, shortened
from cam.memory.model.results import Label, MemoryDetail, RecallHit, WorkingState

Shown = RecallHit | MemoryDetail

_STATE, _MEMORIES = "Working state", "Memories"
_SUMMARY = 200
_WEAK_SUMMARY, _WEAK_PASSAGE = 120, 400
_NEAR_MISS = 1 / 3
"""A confidence, where one half fits. Set by hand."""
_MOST_WEAK = 3
_LEAST = 40
"""Characters. Less of a text than this says nothing."""


def add_state(sheet: Sheet, state: WorkingState, agent: Label) -> None:
    parts = {"task": state["current_task"], "next": state["next_action"], "blocked": state["blocked_reason"]}
    whole = [f"{name}: {' '.join(text.split())}" for name, text in parts.items() if text]
    room = sheet.room_in(_STATE)
    share = max(min(room, 300), room // 4)
    lines = whole if cost(*whole) <= share else [shortened(line, max(share // len(whole) - 1, 16)) for line in whole]
    if not sheet.add(_STATE, lines, {"type": "state", "id": str(agent or "default")}) or lines != whole:
        sheet.cut("cam state get")


def add_memories(
    sheet: Sheet,
    memories: Sequence[Shown],
    share: int,
    *,
    bodies: bool = True,
    section: str = _MEMORIES,
    rest: str | None = None,
) -> list[Shown]:
    """As many as fit into `share` characters, the first with the most room. Returns those that are shown.

    `rest` is the command that lists those left out.
    """
    distinct: dict[str, Shown] = {}
    for memory in memories:
        distinct.setdefault(" ".join(f"{memory['summary']} {memory['body']}".lower().split()), memory)
    shown: list[Shown] = []
    told: set[str] = set()
    floor = max(sheet.room - share, 0)
    needs = [cost(memory["summary"], memory["body"]) + 80 for memory in distinct.values()]
    for at, memory in enumerate(distinct.values()):
        left = sheet.room_in(section) - floor
        # Later ones are left what they need, up to a half.
        later = sum(needs[at + 1 :])
        lines, whole = _lines(memory, max(left - later, left // 2, min(left, 400)), told, bodies=bodies)
        added = cost(*lines) <= left and sheet.add(section, lines, {"type": "memory", "id": memory["id"]})
        if added:
            shown.append(memory)
            told.update(lines[1:])
        if not added or not whole:
            sheet.cut("cam mem show ID" if added else rest or f"cam mem show {memory['id']}")
    return shown


def add_weak(sheet: Sheet, hits: Sequence[RecallHit], share: int) -> None:
    """A line each, for the agent to judge. One that does not fit in `share` characters is not worth a note.

    A note's summary states its fact, but a conversation's cannot. So the nearest is quoted, if it only just missed.
    """
    floor = max(sheet.room - share, 0)
    for place, hit in enumerate(hits[:_MOST_WEAK]):
        lines = [f"- {hit['id']} {one_line(hit['summary'], _WEAK_SUMMARY)} [{', '.join(['weak', *_marks(hit)])}]"]
        left = sheet.room_in(_MEMORIES) - floor - cost(*lines)
        if not place and left > _LEAST and _is_near_talk(hit):
            lines.append(shortened(hit["ranking"]["passage"] or hit["body"], min(left - 1, _WEAK_PASSAGE)))
        if left >= 0:
            sheet.add(_MEMORIES, lines, {"type": "memory", "id": hit["id"], "weak": True})


def _is_near_talk(hit: RecallHit) -> bool:
    from cam.memory.storage.search.passages import is_transcript

    is_worded = "bm25" in hit["ranking"]["ranks"]
    return is_worded and hit["confidence"] >= _NEAR_MISS and is_transcript(hit["ranking"]["passage"] or hit["body"])


def _lines(memory: Shown, room: int, told: set[str], *, bodies: bool) -> tuple[list[str], bool]:
    """The heading, which always has the flags, then what there is room for; and whether that is everything."""
    marks = f" [{', '.join(found)}]" if (found := list(_marks(memory))) else ""
    summary, body = " ".join(memory["summary"].split()), memory["body"].strip()
    repeats = " ".join(body[: 2 * len(summary) + 100].split()).startswith(summary.removesuffix("…"))
    if repeats and "\n" not in body and len(body) <= _SUMMARY:
        summary, body = body, ""
    elif repeats and bodies and room - len(marks) > _SUMMARY:
        summary = ""
    elif repeats or not bodies or body in told:
        body = ""
    title = one_line(summary, min(_SUMMARY, max(room - len(marks) - 16, _LEAST)))
    lines = [" ".join(filter(None, ("-", memory["id"], title))) + marks]
    whole = title == " ".join(summary.split()) and not memory.get("body_truncated")
    for line in _anchors(memory, told):
        if cost(*lines, line) <= room - min(len(body), room // 3):
            lines.append(line)
        else:
            whole = False
    if body and (left := room - cost(*lines) - 1) >= min(_LEAST, len(body)):
        lines.append(shortened(body, left))
    return lines, whole and (not body or lines[-1] == body)


def _marks(memory: Shown) -> Iterator[str]:
    if memory["drifted"]:
        yield drift_mark(memory)
    if "role" in memory:
        yield f"said by {memory['role']}"
    else:
        yield from (flag for flag in ("stale", "needs_update") if memory.get(flag))
    if memory["origin"] != "project":
        yield f"{memory['origin']} memory"
    if memory["age_days"]:
        yield f"{memory['age_days']}d old"
    if "conflicts_with" in memory:
        yield f"conflicts with {' '.join(memory['conflicts_with'][:3])}"


def _anchors(memory: Shown, told: set[str]) -> Iterator[str]:
    if steady := [anchor["path"] for anchor in memory["anchors"] if anchor["state"] == "current"]:
        yield one_line("about " + ", ".join(steady), 300)
    for anchor in memory["anchors"]:
        if anchor["state"] != "current":
            yield f"about {anchor['path']} ({anchor['state']})"
            if (detail := "  " + anchor.get("detail", "").replace("\n", "\n  ")).strip() and detail not in told:
                yield detail
