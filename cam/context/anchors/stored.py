"""The anchors in the project's store."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from contextlib import suppress

from cam.base.errors import CamError
from cam.code.model import schema
from cam.code.query.nodes import Node
from cam.context.anchors.fingerprint import Fingerprint, Place
from cam.context.anchors.sources import Sources, kinds_like
from cam.memory.model.memory import Anchor
from cam.memory.storage import rows
from cam.memory.storage.store import Store

_WAIT_SECONDS = 0.1
_IN_USE = f"id IN (SELECT id FROM memories WHERE status = 'active' AND {rows.LATEST})"
_IN_GRAPH = """SELECT 1 FROM files f CROSS JOIN nodes n ON n.id BETWEEN f.id << {0} AND (f.id + 1 << {0}) - 1
    WHERE f.path = ? AND n.qualified_name = ? LIMIT 1""".format(schema.SLOT_BITS)  # noqa: UP032


def follow(store: Store, moved: Mapping[Anchor, Anchor]) -> None:
    """Put each anchor's successor in its place. A busy or read-only store is left for the next time."""
    with suppress(CamError), store.writing(timeout=_WAIT_SECONDS, durable=False) as db:
        paths = rows.among({anchor.file_path for anchor in moved})
        for memory in rows.select(db, f"id IN (SELECT id FROM anchors WHERE file_path {rows.AMONG})", [paths]):
            if not moved.keys().isdisjoint(memory.anchors):
                rows.set_anchors(db, memory.id, [moved.get(anchor, anchor) for anchor in memory.anchors])


class Strays:
    """The anchors whose place the graph lacks. Their code may have moved since anyone last looked."""

    def __init__(self) -> None:
        self._known: tuple[object, list[Anchor]] = None, []
        self._present: tuple[object, dict[Place, bool]] = None, {}

    def near(self, graph: sqlite3.Connection, store: Store, sources: Sources, node: Node) -> list[Anchor]:
        """Those that can have moved to this node."""
        strays = [anchor for anchor in self._all(graph, store) if node.kind in kinds_like(anchor.kind)]
        if not strays or not (source := sources.get(node.path)):
            return []
        from cam.context.anchors import moves

        text = "\n".join(source.lines[node.slice_line - 1 : node.end_line])
        return [
            anchor
            for anchor in strays
            if anchor.qualified_name == node.qualified_name
            or Fingerprint.decode(anchor.fingerprint).origin == (node.path, node.qualified_name)
            or moves.has_words(text, moves.probes(anchor))
        ]

    def _all(self, graph: sqlite3.Connection, store: Store) -> list[Anchor]:
        generation = schema.generation(graph)
        if self._present[0] != generation:
            self._present = generation, {}
        present = self._present[1]
        with store.reading() as db:
            stamp = generation, rows.meta(db, "generation")
            if self._known[0] != stamp:
                places = db.execute(
                    f"SELECT DISTINCT file_path, qualified_name FROM anchors WHERE {_IN_USE}"
                ).fetchall()
                present.update([(place, _is_in(graph, place)) for place in places if place not in present])
                lost = {place for place in places if not present[place]}
                memories = rows.anchored(db, {path for path, _ in lost}) if lost else []
                anchors = (anchor for memory in memories for anchor in memory.anchors)
                self._known = stamp, [anchor for anchor in anchors if anchor.place in lost]
            return self._known[1]


def _is_in(graph: sqlite3.Connection, place: Place) -> bool:
    sql, values = (_IN_GRAPH, place) if place[1] else ("SELECT 1 FROM files WHERE path = ?", place[:1])
    return graph.execute(sql, values).fetchone() is not None
