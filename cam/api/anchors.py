"""What ties memories to code. It has no command of its own: it fills in what the two planes leave open."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING

from cam.api.continuity import ContinuityOperations
from cam.api.explore import ExploreOperations
from cam.api.index import rebuilding

if TYPE_CHECKING:
    import sqlite3

    from cam.code.query.nodes import Node
    from cam.code.query.results import MemoryNote
    from cam.context.anchors.stored import Strays
    from cam.context.anchors.tracking import Tracker, Verdict
    from cam.context.impact.results import Changed
    from cam.memory.model.memory import Anchor, Memory
    from cam.memory.model.results import AnchorState, MemoryDetail

_MAX_NOTES = 20
_patient = ContextVar("patient", default=True)


class AnchorOperations(ExploreOperations, ContinuityOperations):
    @contextmanager
    def _in_passing(self) -> Iterator[None]:
        """For hooks and turns. Inside, anchors do without a graph that would first have to be built."""
        token = _patient.set(False)
        try:
            yield
        finally:
            _patient.reset(token)

    def _drifted_in(self, file_paths: Iterable[str]) -> list[MemoryDetail]:
        """The current memories whose code in these files has changed or gone, with only those anchors.

        The paths are absolute, or relative to the root. It builds no first index and refreshes nothing.
        """
        from cam.code.query.arguments import relative

        paths = {path for given in file_paths if (path := relative(self.root, given))}
        with self._in_passing():
            memories, verdicts = self._anchored_in(paths)
            found: list[MemoryDetail] = []
            for memory in memories:
                drifted = [each for each in memory.anchors if each in verdicts and verdicts[each].drifted]
                if drifted and len(found) < _MAX_NOTES:
                    found.append(self.mem_show(memory.id))
                    found[-1]["anchors"] = [self._tracker.state(each, verdicts[each]) for each in drifted]
            return found

    @rebuilding
    def _pin(self, about: Sequence[str], text: str) -> list[Anchor]:
        from cam.context.anchors import pinning

        words, sources = pinning.mentions(text), self._tracker.sources
        if not about and not words:
            return []
        with self._graph.reading(fresh=bool(about)) as db:
            named = pinning.explicit(db, sources, about) if about and db else []
            found = pinning.automatic(db, sources, words)
        places = [anchor.place for anchor in named]
        return named + [
            anchor for anchor in found if not any(pinning.contains(anchor.place, place) for place in places)
        ]

    def _anchor_states(self, anchors: Sequence[Anchor]) -> list[AnchorState]:
        verdicts = self._verdicts(anchors)
        states = {anchor: self._tracker.state(anchor, verdict) for anchor, verdict in verdicts.items()}
        return [states[anchor].copy() for anchor in anchors]

    @rebuilding
    def _repin(self, anchors: Sequence[Anchor]) -> list[Anchor]:
        from cam.context.anchors import pinning, tracking

        found = []
        for anchor, verdict in zip(anchors, self._tracker.check(anchors, self._graph_at_hand), strict=True):
            codes = verdict.codes
            if not codes and verdict.state != "gone" and (source := self._tracker.sources.get(anchor.file_path)):
                codes = tracking.pinned_code(anchor, source, anchor.qualified_name) or source.named(
                    anchor.qualified_name
                )
            if codes:
                found.append((codes, anchor.explicit))
        with self._graph.reading(fresh=False) as db:
            return [pinning.pin(db, codes, explicit=explicit) for codes, explicit in found]

    def _memories_about(self, node: Node) -> list[MemoryNote]:
        import logging

        from cam.base.errors import CamError

        folder = self._project.graph_path.parent
        if not (self._project.memory_path.exists() or (folder / "shared").exists() or any(folder.glob("cam.db.*-*"))):
            return []
        try:
            return self._notes_about(node)
        except CamError as error:
            logging.getLogger("cam").warning("memories are left out: %s", error)
            return []

    def _notes_about(self, node: Node) -> list[MemoryNote]:
        from cam.context.anchors.fingerprint import Fingerprint

        store = self._memories.store()
        with self._graph.reading(fresh=False) as db:
            strays = self._strays.near(db, store, self._tracker.sources, node) if db and store.exists else []
        place = node.path, None if node.kind == "file" else node.qualified_name
        memories = [memory for _, memory in self._memories.anchored({node.path, *(each.file_path for each in strays)})]
        here = [each for memory in memories for each in memory.anchors if each.place == place]

        def is_about(anchor: Anchor, verdict: Verdict) -> bool:
            from cam.context.anchors.tracking import pinned_code

            if verdict.place != place or verdict.state == "gone":
                return False
            if not Fingerprint.decode(anchor.fingerprint).others or not (
                source := self._tracker.sources.get(node.path)
            ):
                return True
            return any(
                code.start_line == node.start_line for code in verdict.codes or pinned_code(anchor, source, place[1])
            )

        verdicts = self._verdicts(here + strays)
        return _notes(memories, {anchor: verdict for anchor, verdict in verdicts.items() if is_about(anchor, verdict)})

    def _memories_in_doubt(self, changed: list[Changed]) -> list[MemoryNote]:
        from cam.context.anchors.pinning import contains

        paths = {each["file_path"] for each in changed}
        symbols = {(each["file_path"], each["qualified_name"]) for each in changed if each["kind"] != "file"}
        whole = {each["file_path"] for each in changed if each.get("whole")}
        memories, verdicts = self._anchored_in(paths)
        in_doubt = {
            anchor: verdict
            for anchor, verdict in verdicts.items()
            if verdict.state != "current"
            or anchor.qualified_name is None
            or anchor.file_path in whole
            or verdict.place in symbols
            or any(contains(verdict.place, symbol) or contains(symbol, verdict.place) for symbol in symbols)
        }
        return _notes(memories, in_doubt)

    def _anchored_in(self, paths: set[str]) -> tuple[list[Memory], dict[Anchor, Verdict]]:
        """The current memories with anchors in these files, and how those anchors stand."""
        memories = [memory for _, memory in self._memories.anchored(paths)]
        anchors = [each for memory in memories for each in memory.anchors if each.file_path in paths]
        return memories, self._verdicts(anchors)

    @rebuilding
    def _verdicts(self, anchors: Sequence[Anchor]) -> dict[Anchor, Verdict]:
        """How each anchor stands. Those whose code has moved follow it in the store."""
        if not anchors:
            return {}
        from cam.context.anchors import stored, tracking

        verdicts = dict(zip(anchors, self._tracker.check(anchors, self._graph_at_hand), strict=True))
        after = {anchor: tracking.followed(anchor, verdict) for anchor, verdict in verdicts.items()}
        if moved := {anchor: new for anchor, new in after.items() if new != anchor}:
            stored.follow(self._memories.own, moved)
        return verdicts

    @contextmanager
    def _graph_at_hand(self) -> Iterator[sqlite3.Connection | None]:
        """The graph, caught up with the disk. In passing it is None, unless it is built already."""
        from cam.code.index import store

        ready = True
        if not _patient.get():
            with self._graph.reading(fresh=False) as db:
                ready = db is not None and not store.state(db).pending
        if ready:
            with self._graph.reading() as db:
                yield db
        else:
            yield None

    @cached_property
    def _tracker(self) -> Tracker:
        from cam.context.anchors.sources import Sources
        from cam.context.anchors.tracking import Tracker

        return Tracker(Sources(self.root))

    @cached_property
    def _strays(self) -> Strays:
        from cam.context.anchors.stored import Strays

        return Strays()


def _notes(memories: Sequence[Memory], verdicts: dict[Anchor, Verdict]) -> list[MemoryNote]:
    """A line for each memory that has one of these anchors."""
    notes: list[MemoryNote] = []
    for memory in memories:
        if own := [verdicts[anchor] for anchor in memory.anchors if anchor in verdicts]:
            notes.append({"id": memory.id, "summary": memory.summary})
            if any(verdict.drifted for verdict in own):
                notes[-1]["drifted"] = True
    return notes[:_MAX_NOTES]
