"""Text in, ranked row ids out. Nothing here knows about retention, revisions or filters.

One `Index` lives as long as its store, in tables named `search_*` that it creates, catches up and rebuilds by itself:

    index = Index("SELECT id, summary, body, created_at FROM memories", reading=store.reading, writing=store.writing)

To store, embed before taking the lock:

    prepared = prepare([(summary, body)], embedder(hash_embed=False))
    twins = index.similar(prepared[0])
    with store.writing() as db:
        index.add(db, row_id, prepared[0], created_at)

To search one store or several as one, outside any transaction:

    for match in rank([Scope(index), Scope(users_index)], query, embedder(), now=now): ...

`index.remove(db, row_ids)` erases. `embedder_status()` is for `status`. A server calls `set_downloads("background")`
once and a hook `set_downloads("never")`; `embedder()` then gives None until the model is there, and BM25 answers.
"""

from cam.base.embedding.embedders import Embedder, EmbedderStatus, embedder, embedder_status, set_downloads
from cam.memory.retrieval.groups import Scope
from cam.memory.retrieval.index import Index, Prepared, prepare
from cam.memory.retrieval.ranking import Match, rank

__all__ = [
    "Embedder",
    "EmbedderStatus",
    "Index",
    "Match",
    "Prepared",
    "Scope",
    "embedder",
    "embedder_status",
    "prepare",
    "rank",
    "set_downloads",
]
