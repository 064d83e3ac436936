"""Status and settings."""

from __future__ import annotations

from typing import Any, TypedDict

from cam.api.core import Core


class Settings(TypedDict):
    stale_days: int
    embedding_model: str | None
    language: str
    extensions: dict[str, str]
    aliases: dict[str, list[str]]


class AdminOperations(Core):
    def status(self, *, hash_embed: bool = False) -> dict[str, Any]:
        """What is indexed and remembered."""
        path = self._project.graph_path
        return {"root": str(self.root), "db": str(path), "db_exists": path.exists()}

    def config_get(self) -> Settings:
        """The user's settings, which hold in every project."""
        from cam.base import config

        return Settings(**config.load()._asdict())  # type: ignore[typeddict-item]

    def config_set(self, key: str, value: str | int) -> Settings:
        """Change one setting, and return them all. The value `default` clears it."""
        from cam.base import config_edit

        config_edit.set_value(key, str(value))
        return self.config_get()
