"""Text to a model's token ids, without loading a large vocabulary for a short text.

Building a tokenizer of 500,000 pieces takes seconds. But a text can only be cut into pieces that occur in it, so the
vocabulary is copied once into a SQLite file, and each short text gets a tokenizer of just those pieces: the same
library, normalizer and scores, and so the same tokens.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from tokenizers import Tokenizer, models

from cam.base.embedding.model_files import models_folder

BULK_CHARS = 100_000
"""From this much text in one call on, loading the whole vocabulary pays."""

_FORMAT = 2
_SPACE = "▁"


class _Facts(NamedTuple):
    size: int
    unknown: int | None
    median_chars: int
    longest_chars: int
    longest_words: int
    skeleton: str | None
    """The tokenizer with only the `kept` pieces, if it is a kind that can be cut down."""
    kept: list[tuple[str, int, float]]


class Vocabulary:
    def __init__(self, path: Path, facts: _Facts, pieces: sqlite3.Connection | None) -> None:
        self.size = facts.size
        self._path = path
        self._facts = facts
        self._pieces = pieces if facts.skeleton else None
        self._lock = threading.Lock()
        self._whole: Any = None
        self._small: Any = None
        if self._pieces and facts.skeleton:
            self._small = _plain(Tokenizer.from_str(facts.skeleton))
        else:
            self._whole = _plain(Tokenizer.from_file(str(path)))

    def token_ids(self, texts: Sequence[str], limit: int | None) -> list[list[int]]:
        """Each text's known tokens, cut to `limit` as model2vec cuts them."""
        cut = limit and limit * self._facts.median_chars
        texts = [text[:cut].encode(errors="replace").decode() for text in texts]
        with self._lock:
            if self._whole is None and sum(map(len, texts)) >= BULK_CHARS:
                self._whole = _plain(Tokenizer.from_file(str(self._path)))
            if self._whole is None:
                found = self._with_own_pieces(texts)
            elif len(texts) > 16:  # Uses every core, and skips the offsets.
                found = [each.ids for each in self._whole.encode_batch_fast(texts, add_special_tokens=False)]
            else:
                found = [self._whole.encode(text, add_special_tokens=False).ids for text in texts]
        return [[token for token in ids[:limit] if token != self._facts.unknown] for ids in found]

    def _with_own_pieces(self, texts: list[str]) -> list[list[int]]:
        assert self._pieces is not None
        small, facts = self._small, self._facts
        chunks: set[str] = set()
        for text in texts:
            for part in {text, *_between(text, [token.content for token in small.get_added_tokens_decoder().values()])}:
                normal = small.normalizer.normalize_str(part) if small.normalizer else part
                split = small.pre_tokenizer.pre_tokenize_str(normal) if small.pre_tokenizer else [(normal, None)]
                for chunk, _ in split:
                    # Some tokenizers leave the spaces in, but no piece spans more than so many words.
                    words = re.split(f"(?={_SPACE})", chunk)
                    chunks.update("".join(words[at : at + facts.longest_words]) for at in range(len(words)))
        wanted = {
            chunk[start:end]
            for chunk in chunks
            for start in range(len(chunk))
            for end in range(start + 1, min(len(chunk), start + facts.longest_chars) + 1)
        }
        wanted.difference_update(piece for piece, _, _ in facts.kept)
        query = "SELECT piece, pieces.id, score FROM json_each(?) JOIN pieces ON piece = value"
        pieces = [*facts.kept, *self._pieces.execute(query, (json.dumps(list(wanted), ensure_ascii=False),))]
        unknown = next(place for place, (_, token, _) in enumerate(pieces) if token == facts.unknown)
        small.model = models.Unigram([(piece, score) for piece, _, score in pieces], unknown, False)
        return [[pieces[place][1] for place in small.encode(text, add_special_tokens=False).ids] for text in texts]


def open_vocabulary(path: Path) -> Vocabulary:
    status = path.stat()
    stamp = f"{_FORMAT} {path.resolve()} {status.st_size} {status.st_mtime_ns}"
    cache = models_folder() / "vocabularies" / f"{hashlib.sha256(os.fsencode(stamp)).hexdigest()[:24]}.db"
    with suppress(sqlite3.Error):
        return _from_cache(path, cache)
    facts, pieces = _read(path)
    try:
        _write(cache, facts, pieces)
        return _from_cache(path, cache)
    except (OSError, sqlite3.Error):
        return Vocabulary(path, facts, None)


def _from_cache(path: Path, cache: Path) -> Vocabulary:
    db = sqlite3.connect(f"{cache.as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False)
    try:
        facts = _Facts(*json.loads(db.execute("SELECT facts FROM facts").fetchone()[0]))
    except sqlite3.Error:
        db.close()
        raise
    if not facts.skeleton:
        db.close()
    return Vocabulary(path, facts, db)


def _read(path: Path) -> tuple[_Facts, list[tuple[str, int, float]]]:
    spec = json.loads(path.read_bytes())
    model, added = spec["model"], spec.get("added_tokens") or []
    unigram = isinstance(model["vocab"], list)
    ids = {entry[0]: token for token, entry in enumerate(model["vocab"])} if unigram else dict(model["vocab"])
    unknown = model.get("unk_id") if unigram else ids.get(model.get("unk_token"))
    self_contained = all(ids.get(token["content"]) == token["id"] and not token["normalized"] for token in added)
    ids.update((token["content"], token["id"]) for token in added)
    lengths = [len(piece) for piece in ids]
    words = 1 + max(piece.count(_SPACE, 1) for piece in ids)
    facts = _Facts(len(ids), unknown, max(1, int(median(lengths))), max(lengths), words, None, [])
    if not unigram or unknown is None or model.get("byte_fallback") or not self_contained:
        return facts, []
    pieces = [(piece, token, model["vocab"][token][1]) for piece, token in ids.items()]
    # The lowest score sets the penalty for an unknown character.
    needed = {unknown, min(pieces, key=lambda piece: piece[2])[1], *(token["id"] for token in added)}
    kept = [piece for piece in pieces if piece[1] in needed]
    places = {token: place for place, (_, token, _) in enumerate(kept)}
    spec["model"] = {**model, "vocab": [(piece, score) for piece, _, score in kept], "unk_id": places[unknown]}
    spec["added_tokens"] = [{**token, "id": places[token["id"]]} for token in added]
    return facts._replace(skeleton=json.dumps(spec), kept=kept), pieces


def _write(cache: Path, facts: _Facts, pieces: list[tuple[str, int, float]]) -> None:
    cache.parent.mkdir(parents=True, exist_ok=True)
    draft = cache.with_suffix(f".{os.getpid()}.tmp")
    try:
        with closing(sqlite3.connect(draft)) as db, db:
            db.execute("CREATE TABLE facts (facts TEXT)")
            db.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, id INTEGER, score REAL) WITHOUT ROWID")
            db.execute("INSERT INTO facts VALUES (?)", (json.dumps(facts),))
            db.executemany("INSERT INTO pieces VALUES (?, ?, ?)", sorted(pieces))
        draft.replace(cache)
    finally:
        draft.unlink(missing_ok=True)


def _between(text: str, marks: list[str]) -> list[str]:
    """The stretches of `text` around added tokens, which the tokenizer normalizes one by one."""
    parts = [text]
    for mark in marks:
        parts = [piece for part in parts for piece in part.split(mark)]
    return parts


def _plain(tokenizer: Any) -> Any:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
