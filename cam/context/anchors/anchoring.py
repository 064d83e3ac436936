"""What the memory plane needs of the code, which it cannot see: to pin anchors, and to know how they stand."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cam.base import config
from cam.context.workspace import Workspace, rebuilding

if TYPE_CHECKING:
    from cam.context.anchors.tracking import Tracker, Verdict
    from cam.memory.model.memory import Anchor
    from cam.memory.model.results import AnchorState
    from cam.memory.notes.views import Viewer
    from cam.memory.notes.writer import Pinner


def viewer(workspace: Workspace) -> Viewer:
    from cam.memory.notes.views import Viewer

    return Viewer(workspace.clock(), config.load().stale_days, partial(_states, workspace))


def pinner(workspace: Workspace) -> Pinner:
    from cam.memory.notes.writer import Pinner

    return Pinner(partial(_pin, workspace), partial(_repin, workspace))


def tracker(workspace: Workspace) -> Tracker:
    return workspace.keep(_new_tracker, workspace.root)


def _new_tracker(root: Path) -> Tracker:
    from cam.context.anchors.sources import Sources
    from cam.context.anchors.tracking import Tracker

    return Tracker(Sources(root))


@rebuilding
def verdicts(workspace: Workspace, anchors: Sequence[Anchor]) -> dict[Anchor, Verdict]:
    """How each anchor stands. Those whose code has moved follow it in the store."""
    if not anchors:
        return {}
    from cam.context.anchors import stored, tracking

    found = dict(zip(anchors, tracker(workspace).check(anchors, workspace.graph_if_ready), strict=True))
    after = {anchor: tracking.followed(anchor, verdict) for anchor, verdict in found.items()}
    if moved := {anchor: new for anchor, new in after.items() if new != anchor}:
        stored.follow(workspace.library.own, moved)
    return found


def _states(workspace: Workspace, anchors: Sequence[Anchor]) -> list[AnchorState]:
    states = {each: tracker(workspace).state(each, verdict) for each, verdict in verdicts(workspace, anchors).items()}
    return [states[anchor].copy() for anchor in anchors]


@rebuilding
def _pin(workspace: Workspace, about: Sequence[str], text: str) -> list[Anchor]:
    """The anchors of a new memory: those that `about` names, then those that its text does."""
    from cam.context.anchors import pinning

    words, sources = pinning.mentions(text), tracker(workspace).sources
    if not about and not words:
        return []
    with workspace.graph.reading(fresh=bool(about)) as db:
        named = pinning.explicit(db, sources, about) if about and db else []
        found = pinning.automatic(db, sources, words)
    return named + [each for each in found if not any(pinning.contains(each.place, one.place) for one in named)]


@rebuilding
def _repin(workspace: Workspace, anchors: Sequence[Anchor]) -> list[Anchor]:
    """These anchors on the code as it is now, without those whose code is gone."""
    from cam.context.anchors import pinning, tracking

    found = []
    for anchor, verdict in zip(anchors, tracker(workspace).check(anchors, workspace.graph_if_ready), strict=True):
        codes, name = verdict.codes, anchor.qualified_name
        if not codes and verdict.state != "gone" and (source := tracker(workspace).sources.get(anchor.file_path)):
            codes = tracking.pinned_code(anchor, source, name) or source.named(name)
        if codes:
            found.append((codes, anchor.explicit))
    with workspace.graph.reading(fresh=False) as db:
        return [pinning.pin(db, codes, explicit=explicit) for codes, explicit in found]
