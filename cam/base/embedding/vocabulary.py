"""A tokenizer for a short text, without loading a large vocabulary.

Building a tokenizer of 500,000 pieces takes seconds, and one of 30,000 longer than the rest of a recall. But a text
can only be cut into pieces that occur in it, so the vocabulary is copied once into a SQLite file, and each short text
gets a tokenizer of just those pieces: the same library, normalizer and scores, and so the same tokens.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from tokenizers import Tokenizer, models

from cam.base.db import connect_frozen
from cam.base.embedding.model_files import models_folder

_FORMAT = 3
_SPACE = "▁"
_PRIVATE_USE = 0xF0000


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
    def __init__(self, facts: _Facts, pieces: sqlite3.Connection | None) -> None:
        self.size = facts.size
        self.can_trim = bool(pieces and facts.skeleton)
        self._facts = facts
        self._pieces = pieces
        self._small: Any = Tokenizer.from_str(facts.skeleton) if facts.skeleton else None

    def trimmed(self, texts: list[str], max_tokens: int | None) -> tuple[Any, list[int]]:
        """A tokenizer for just these texts, good until the next call, and each of its pieces' id in the whole."""
        assert self._pieces is not None
        small, facts = self._small, self._facts
        chunks: set[str] = set()
        for text in (text[: max_tokens and max_tokens * facts.median_chars] for text in texts):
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
        if word_pieces := isinstance(small.model, models.WordPiece):
            prefix, longest = small.model.continuing_subword_prefix, small.model.max_input_chars_per_word
            wanted |= {prefix + piece for piece in wanted}
        wanted.difference_update(piece for piece, _, _ in facts.kept)
        query = "SELECT piece, pieces.id, score FROM json_each(?) JOIN pieces ON piece = value"
        pieces = [*facts.kept, *self._pieces.execute(query, (json.dumps(list(wanted), ensure_ascii=False),))]
        unknown = next(place for place, (_, token, _) in enumerate(pieces) if token == facts.unknown)
        # model2vec cuts a text by the median length of the pieces. Fillers that no text holds keep it the whole's.
        fillers = (chr(_PRIVATE_USE + place).rjust(facts.median_chars, "\uffff") for place in range(len(pieces) + 1))
        pieces += [(filler, 0, 0.0) for filler in fillers]
        if word_pieces:
            places = {piece: place for place, (piece, _, _) in enumerate(pieces)}
            settings = {"continuing_subword_prefix": prefix, "max_input_chars_per_word": longest}
            small.model = models.WordPiece(places, unk_token=pieces[unknown][0], **settings)
        else:
            small.model = models.Unigram([(piece, score) for piece, _, score in pieces], unknown, False)
        return small, [token for _, token, _ in pieces]


def open_vocabulary(path: Path) -> Vocabulary:
    status = path.stat()
    stamp = f"{_FORMAT} {path.resolve()} {status.st_size} {status.st_mtime_ns}"
    cache = models_folder() / "vocabularies" / f"{hashlib.sha256(os.fsencode(stamp)).hexdigest()[:24]}.db"
    with suppress(sqlite3.Error):
        return _from_cache(cache)
    facts, pieces = _read(path)
    try:
        _write(cache, facts, pieces)
        return _from_cache(cache)
    except (OSError, sqlite3.Error):
        return Vocabulary(facts, None)


def _from_cache(cache: Path) -> Vocabulary:
    db = connect_frozen(cache)
    try:
        facts = _Facts(*json.loads(db.execute("SELECT facts FROM facts").fetchone()[0]))
    except sqlite3.Error:
        db.close()
        raise
    if not facts.skeleton:
        db.close()
    return Vocabulary(facts, db)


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
    can_trim = not model.get("byte_fallback") if unigram else model.get("type") == "WordPiece"
    if not can_trim or unknown is None or not self_contained:
        return facts, []
    pieces = [(piece, token, model["vocab"][token][1] if unigram else 0.0) for piece, token in ids.items()]
    # The lowest score sets the penalty for an unknown character.
    needed = {unknown, min(pieces, key=lambda piece: piece[2])[1], *(token["id"] for token in added)}
    kept = [piece for piece in pieces if piece[1] in needed]
    places = {token: place for place, (_, token, _) in enumerate(kept)}
    if unigram:
        model.update(vocab=[(piece, score) for piece, _, score in kept], unk_id=places[unknown])
    else:
        model.update(vocab={piece: places[token] for piece, token, _ in kept})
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
