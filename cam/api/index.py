"""Building the code graph, and keeping it in step with the disk."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from cam.api.core import Core
from cam.base.errors import CamError

if TYPE_CHECKING:
    from cam.code.index.graph import Graph
    from cam.code.index.results import IndexReport, SyncReport

DEBOUNCE_MS = range(100, 60_001)

P = ParamSpec("P")
T = TypeVar("T")


def rebuilding(query: Callable[P, T]) -> Callable[P, T]:
    """Run a query once more if it finds the graph damaged halfway, which rebuilds the graph."""

    @wraps(query)
    def run(*arguments: P.args, **keywords: P.kwargs) -> T:
        from cam.code.index.graph import GraphDiscarded

        try:
            return query(*arguments, **keywords)
        except GraphDiscarded:
            return query(*arguments, **keywords)

    return run


class IndexOperations(Core):
    @property
    def _graph(self) -> Graph:
        opened: dict[str, Graph] = vars(self)
        if (graph := opened.get("_open_graph")) is None:
            from cam.code.index.graph import Graph

            # Of two threads that get here together, both go on with the first one's.
            graph = opened.setdefault("_open_graph", Graph(self._project, self._set_foreign_graph_aside))
            self._resources.callback(opened.pop, "_open_graph", None)
            self._resources.callback(graph.close)
        return graph

    def _set_foreign_graph_aside(self) -> None:
        from cam.memory.exchange import legacy

        legacy.set_aside(self._project)

    def index(self) -> IndexReport:
        """Build the code graph afresh. Memories stay."""
        built = self._graph.sync(afresh=True)
        return {"files": built["files"], "nodes": built["nodes"], "edges": built["edges"], "skipped": built["skipped"]}

    def sync(self) -> SyncReport:
        """Bring the code graph up to date, parsing only what changed. Queries do this by themselves."""
        return self._graph.sync()

    def watch(self, *, debounce_ms: int = 2000) -> Iterator[SyncReport]:
        """Follow the disk until `close`. Yields a sync's report at the start, then for each that changed something."""
        if debounce_ms not in DEBOUNCE_MS:
            raise CamError("usage", f"the debounce must be from 100 to 60000 ms, not {debounce_ms}")
        from cam.code.index import watch

        return watch.reports(self._graph, self.root, debounce_ms / 1000)
