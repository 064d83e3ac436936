"""What the operations on status and settings return."""

from typing import TypedDict

from cam.base.embedding.embedders import EmbedderStatus
from cam.code.index.results import GraphStatus
from cam.memory.model.results import MemoryStatus


class Settings(TypedDict):
    stale_days: int
    embedding_model: str | None
    """None for the default."""
    language: str
    extensions: dict[str, str]
    aliases: dict[str, list[str]]


class Status(GraphStatus, MemoryStatus, EmbedderStatus):
    root: str
    stale_days: int
