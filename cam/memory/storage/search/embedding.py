"""The vectors that recall compares."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cam.base.embedding.embedders import Embedder
from cam.base.search.terms import STOP_WORDS
from cam.memory.storage.search.snapshot import Floats

_fillers: dict[str, Floats] = {}


def embed(texts: Sequence[str], embedder: Embedder) -> Floats:
    """Unit vectors without the direction of the stop words.

    A static model averages a text's words, so any two pieces of prose share that direction. Without it unrelated texts
    have a cosine near zero, whatever their length.
    """
    if embedder.key not in _fillers:
        _fillers[embedder.key] = embedder.encode([" ".join(sorted(filter(str.isascii, STOP_WORDS)))])[0]
    filler, vectors = _fillers[embedder.key], embedder.encode(texts)
    vectors -= np.outer(vectors @ filler, filler)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 1e-3, vectors / np.maximum(lengths, 1e-3), 0).astype(np.float32)
