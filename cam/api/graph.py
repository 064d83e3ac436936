"""Operations that ask the code graph."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal, overload

from cam.api.index import IndexOperations, rebuilding
from cam.base.errors import CamError
from cam.code.model.kinds import EDGE_KINDS, EdgeKind

if TYPE_CHECKING:
    from cam.code.query.find import Names
    from cam.code.query.nodes import Node
    from cam.code.query.refs import Walks
    from cam.code.query.results import Ambiguous, Entry, ExportedEdge, ExportedNode, Found, MemoryNote, Refs, Source
    from cam.code.query.sources import Texts


class GraphOperations(IndexOperations):
    @rebuilding
    def ls(self, path: str = "") -> list[Entry]:
        """What a folder holds, a file's symbols by line, or a symbol's members."""
        from cam.code.query import browse

        with self._graph.reading() as db:
            return browse.ls(db, self.root, path)

    @rebuilding
    def read(self, path: str, *, full: bool = False) -> Source | Ambiguous:
        """A symbol's source, or a file's outline; with `full`, the whole file."""
        from cam.code.query import browse

        with self._graph.reading() as db:
            found = browse.readable(db, self.root, path, full=full)
            if isinstance(found, dict):
                return found
            result = browse.source_of(db, self.root, found, full=full)
        if memories := self._memories_about(found):
            result["memories"] = memories
        return result

    @rebuilding
    def ref(
        self,
        symbol: str,
        *,
        dir: Literal["in", "out"] | None = None,
        callers: bool = False,
        callees: bool = False,
        file: str | None = None,
        kind: str | None = None,
        scope: str | None = None,
        edge: EdgeKind | None = None,
        depth: int = 1,
        possible: bool = False,
        limit: int = 50,
        offset: int = 0,
        all: bool = False,
    ) -> Refs | Ambiguous:
        """The uses of a symbol (`dir="in"`, the default), or those that it makes (`dir="out"`), a page at a time."""
        from cam.code.query import refs, symbols
        from cam.code.query.arguments import Filters, checked_choice, checked_count

        inward, outward = callers or dir == "in", callees or dir == "out"
        if inward and outward:
            raise CamError("usage", "ask for one direction: --callers is --dir in, and --callees is --dir out")
        checked_choice(dir, "dir", ("in", "out"))
        question = refs.Question(
            direction="out" if outward else "in",
            edge=checked_choice(edge, "edge", EDGE_KINDS),
            depth=checked_count(depth, "depth", 1, refs.MAX_DEPTH),
            filters=Filters.parse(self.root, kind, file, scope),
            offset=checked_count(offset, "offset", 0),
            limit=None if all else checked_count(limit, "limit", 1),
            list_possible=possible,
        )
        with self._graph.reading() as db:
            found = symbols.resolve(db, self.root, symbol, question.filters)
            if isinstance(found, dict):
                return found
            result = refs.answer(db, self._texts, self._walks, symbol, found, question)
        if memories := self._memories_about(found[0]):
            result["memories"] = memories
        return result

    @rebuilding
    def find(
        self, query: str, *, kind: str | None = None, file: str | None = None, scope: str | None = None, limit: int = 20
    ) -> Found:
        """Symbols by name: exact, exact ignoring case, by prefix, then by substring."""
        from cam.code.query.arguments import Filters, checked_count, checked_text
        from cam.code.query.find import find

        query, limit = checked_text(query, "query"), checked_count(limit, "limit", 1)
        filters = Filters.parse(self.root, kind, file, scope)
        with self._graph.reading() as db:
            return find(db, self.root, self._names, query, filters, limit)

    @overload
    def export(
        self, *, format: Literal["jsonl"] = "jsonl", scope: str | None = None
    ) -> Iterator[ExportedNode | ExportedEdge]: ...

    @overload
    def export(self, *, format: Literal["dot", "mermaid"], scope: str | None = None) -> Iterator[str]: ...

    def export(
        self, *, format: Literal["jsonl", "dot", "mermaid"] = "jsonl", scope: str | None = None
    ) -> Iterator[ExportedNode | ExportedEdge] | Iterator[str]:
        """The graph in a stable order: a record for each node and then each edge, or the lines of a diagram.

        The iterator reads one snapshot, which it holds until it is used up or closed.
        """
        from cam.code.index.graph import GraphDiscarded
        from cam.code.query import export
        from cam.code.query.arguments import Filters, checked_choice

        checked_choice(format, "format", ("jsonl", "dot", "mermaid"))
        filters = Filters.parse(self.root, scope=scope)

        def records(*, again: bool = True) -> Iterator[ExportedNode | ExportedEdge]:
            try:
                with self._graph.reading() as db:
                    for record in export.records(db, filters):
                        # What has gone out cannot be taken back, so later damage is an error.
                        again = False
                        yield record
            except GraphDiscarded:
                if not again:
                    raise
                yield from records(again=False)

        if format == "jsonl":
            return records()
        return export.dot(records()) if format == "dot" else export.mermaid(records())

    def _memories_about(self, node: Node) -> list[MemoryNote]:
        """What `read` and `ref` mention beside a symbol or file. It is called with no snapshot held.

        The graph knows no memories: the operations that join the two planes override this.
        """
        return []

    @cached_property
    def _texts(self) -> Texts:
        from cam.code.query.sources import Texts

        return Texts(self.root)

    @cached_property
    def _walks(self) -> Walks:
        from cam.code.query.refs import Walks

        return Walks()

    @cached_property
    def _names(self) -> Names:
        from cam.code.query.find import Names

        return Names()
