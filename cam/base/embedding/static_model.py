"""A model2vec folder, opened in milliseconds: the weights are mapped, and only the rows that a text uses are read."""

from __future__ import annotations

import json
import mmap
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cam.base.embedding.model_files import ModelFiles
from cam.base.embedding.vocabulary import open_vocabulary

_DTYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "I8": "i1", "U8": "u1", "I16": "<i2", "I32": "<i4", "I64": "<i8"}
_MAX_HEADER_BYTES = 1 << 20


class StaticModel:
    """Gives the directions of `model2vec.StaticModel.encode`, whose loader copies all the weights twice."""

    semantic = True

    def __init__(self, files: ModelFiles) -> None:
        config = json.loads(files.config.read_bytes())
        tensors = _map_tensors(files.weights)
        self._rows = tensors["embeddings" if "embeddings" in tensors else "embedding.weight"]
        self._weights = tensors.get("weights")
        self._mapping = tensors.get("mapping")
        self._vocabulary = open_vocabulary(files.tokenizer)
        self._max_tokens: int | None = config.get("max_length", 512)
        tokens = len(self._rows if self._mapping is None else self._mapping)
        if self._rows.ndim != 2 or tokens != self._vocabulary.size:
            raise ValueError(f"it has {self._vocabulary.size} tokens and {tokens} vectors")
        # By content, so that a moved folder keeps its vectors and a retrained one does not.
        sample = self._rows[:: max(1, len(self._rows) // 16)].tobytes()
        self.key = f"model2vec-{tokens}x{self._rows.shape[1]}-{zlib.crc32(sample):08x}"

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.zeros((len(texts), self._rows.shape[1]), np.float32)
        tokenized = self._vocabulary.token_ids(texts, self._max_tokens)
        # Each distinct row is read and widened once for the whole batch.
        ids, places = np.unique(np.array([token for text in tokenized for token in text], np.intp), return_inverse=True)
        rows = self._rows[ids if self._mapping is None else self._mapping[ids]].astype(np.float32)
        if self._weights is not None:
            rows *= self._weights[ids, None]
        start = 0
        for vector, tokens in zip(vectors, tokenized, strict=True):
            rows[places[start : start + len(tokens)]].sum(axis=0, out=vector)
            start += len(tokens)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors


def _map_tensors(path: Path) -> dict[str, NDArray[Any]]:
    """The safetensors package copies a tensor into memory to give it to numpy, so this reads its short header."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    size = int.from_bytes(data[:8], "little")
    if size > _MAX_HEADER_BYTES:
        raise ValueError(f"{path.name} is not a safetensors file")
    tensors = {}
    for name, entry in json.loads(data[8 : 8 + size]).items():
        if name in ("embeddings", "embedding.weight", "weights", "mapping"):
            count, offset = int(np.prod(entry["shape"])), 8 + size + entry["data_offsets"][0]
            tensors[name] = np.frombuffer(data, _DTYPES[entry["dtype"]], count, offset).reshape(entry["shape"])
    return tensors
