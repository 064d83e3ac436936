"""The way in to recall. It loads the ranking and the embedder only if there is a store to search."""

from __future__ import annotations

from cam.base import config
from cam.memory.library import Library
from cam.memory.model import limits
from cam.memory.model.filters import Filters
from cam.memory.model.results import RecallHit
from cam.memory.notes.views import Viewer
from cam.memory.recall.options import Options


def recall(
    library: Library, viewer: Viewer, query: str, filters: Filters, options: Options, hash_embed: bool = False
) -> list[RecallHit]:
    """The query may be any text, such as a prompt that a person typed to an agent."""
    if not (stores := library.stores(filters.origin)):
        return []
    from cam.base.embedding.embedders import embedder
    from cam.memory.recall import hits

    model = embedder(hash_embed=hash_embed)
    return hits.recall(stores, query[: limits.QUERY], filters, options, viewer, model, config.load().aliases)
