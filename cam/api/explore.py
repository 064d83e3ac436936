"""Operations that rank code: by a description, or by how a change bears on it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from cam.api.graph import GraphOperations
from cam.api.index import rebuilding

if TYPE_CHECKING:
    from cam.code.query.results import MemoryNote, Searched
    from cam.code.search.index import SearchIndex
    from cam.context.impact.results import Changed, Impact

_MAX_CHANGED = 100
_MAX_INTENT = 20_000
_MAX_FILES = 1000


class ExploreOperations(GraphOperations):
    @rebuilding
    def search(self, words: str, *, kind: str | None = None, scope: str | None = None, limit: int = 10) -> Searched:
        """Symbols by what they do, from their names, signatures, doc comments and bodies. Source ranks above tests."""
        from cam.code.query import browse, nodes
        from cam.code.query.arguments import Filters, checked_count, checked_text
        from cam.code.search.ranking import MAX_LIMIT, rank

        words, limit = checked_text(words, "query"), checked_count(limit, "limit", 1, MAX_LIMIT)
        filters = Filters.parse(self.root, kind, scope=scope)
        with self._graph.reading() as db:
            return {
                "query": words,
                "hits": [
                    {**nodes.as_hit(db, node), "signature": browse.headline(node), "score": round(score, 2)}
                    for node, score in rank(self._search_index, db, words, filters, limit)
                ],
            }

    @rebuilding
    def impact(
        self, targets: Sequence[str] = (), *, diff: str | None = None, intent: str | None = None, limit: int = 20
    ) -> Impact:
        """The files likely to need a change along with these symbols and files, and the tests to run.

        `diff` is a git revision or range, or the text of a unified diff, applied or not. With no target and no diff
        it is the uncommitted change. `intent` says in words what the change is for.
        """
        from cam.code.model.paths import is_test
        from cam.code.query import nodes
        from cam.code.query.arguments import checked_count, checked_text
        from cam.context.impact import ranking, runners, tests
        from cam.context.impact.change import Change

        limit = checked_count(limit, "limit", 1, _MAX_FILES)
        intent = checked_text(intent, "intent", most=_MAX_INTENT) if intent and intent.strip() else ""
        with self._graph.reading() as db:
            change = Change.of(db, self.root, [targets] if isinstance(targets, str) else targets, diff)
            evidence, reached = ranking.survey(db, self.root, self._search_index, self._texts, change, intent)
            chances = ranking.chances(evidence, change)
            files = ranking.explained(evidence, chances, limit)
            test_files = ranking.explained(evidence, {path: chances[path] for path in filter(is_test, chances)}, limit)
            picks = tests.choose(db, change, reached, test_files, limit)
            changed = change.report()
            result: Impact = {
                "changed": changed[:_MAX_CHANGED],
                "files": files,
                "tests": [
                    {"id": nodes.public_id(db, node), "file_path": node.path, "reason": reason}
                    for node, reason in picks
                ],
                "memories": [],
            }
        if len(changed) > _MAX_CHANGED:
            result["total_changed"] = len(changed)
        if command := runners.command(self.root, [pick.node for pick in picks]):
            result["test_command"] = command
        result["memories"] = self._memories_in_doubt(changed)
        return result

    def _memories_in_doubt(self, changed: list[Changed]) -> list[MemoryNote]:
        """The `memories` of `impact`. Like `_memories_about`, it is there to be overridden."""
        return []

    @cached_property
    def _search_index(self) -> SearchIndex:
        from cam.code.search.index import SearchIndex

        index = SearchIndex(self._project)
        self._resources.callback(index.close)
        return index
