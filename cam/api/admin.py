"""Status and settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cam.api.bridge import BridgeOperations
from cam.base.errors import CamError

if TYPE_CHECKING:
    from cam.api.admin_results import Settings, Status


class AdminOperations(BridgeOperations):
    def status(self, *, hash_embed: bool = False) -> Status:
        """What is indexed and remembered, and the embedder in use. It indexes, loads and downloads nothing."""
        from cam.base.embedding.embedders import embedder_status

        return {
            "root": str(self.root),
            **self._graph.status(),
            **self._memory_status(),
            "stale_days": self.config_get()["stale_days"],
            **embedder_status(hash_embed),
        }

    def follow(self) -> None:
        """Watch the disk until `close`, so that graph queries need not scan it. For a long-lived process."""
        self._graph.follow()

    def config_get(self) -> Settings:
        """The user's settings, which hold in every project."""
        from cam.base import config

        loaded = config.load()
        return {
            "stale_days": loaded.stale_days,
            "embedding_model": loaded.embedding_model,
            "language": loaded.language,
            "extensions": loaded.extensions,
            "aliases": loaded.aliases,
        }

    def config_set(self, key: str, value: str | int) -> Settings:
        """Change one setting, and return them all. The value `default` clears it."""
        from cam.base import config_edit
        from cam.code.languages import NAMES

        if key.startswith("extensions.") and value not in ("default", *NAMES):
            raise CamError("usage", f"cam does not read `{value}`; use one of {', '.join(NAMES)}")
        config_edit.set_value(key, str(value))
        return self.config_get()

    def _graph_is_sound(self) -> bool:
        """Whether there is a graph that this version can read, down to its last page."""
        from cam.code.index.graph import GraphDiscarded

        try:
            with self._graph.reading(fresh=False) as db:
                return db is not None and db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
        except GraphDiscarded:
            return False
