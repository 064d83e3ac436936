"""Made-up notes, questions about them, and a made-up model of any size."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

_COMMON = """the a to is in of and for test error build cache config request server file deploy database user token
timeout retry queue index migration release client worker schema lock thread session handler route log""".split()
_SYLLABLES = [first + second for first, second in product("bcdfghjklmnprstvwz", "aeiou")]


def _words(count: int, draw: random.Random) -> list[str]:
    found: dict[str, None] = {}
    while len(found) < count:
        found["".join(draw.choices(_SYLLABLES, k=draw.randint(2, 5)))] = None
    return list(found)


def notes(count: int, seed: int) -> Iterator[dict[str, str]]:
    """Notes of about 50 words, drawn by Zipf's law from 30,000, so that the commonest are in most of them."""
    vocabulary = _COMMON + _words(30_000, random.Random(0))
    weights = list(accumulate(1 / (rank + 2) for rank in range(len(vocabulary))))
    draw = random.Random(seed)
    for _ in range(count):
        words = draw.choices(vocabulary, cum_weights=weights, k=draw.randint(25, 75))
        yield {"summary": " ".join(words[:6]), "body": " ".join(words[6:]) + "."}


def question(note: dict[str, str], draw: random.Random) -> str:
    return f"how does the {' '.join(draw.sample(note['body'].rstrip('.').split(), draw.randint(3, 8)))} work?"


def write_model(folder: Path, tokens: int, dimensions: int = 256) -> None:
    """A model2vec folder with a Unigram tokenizer and random float32 vectors."""
    draw = random.Random(1)
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "▁", *map(chr, range(33, 127)), *_SYLLABLES, *("▁" + w for w in _COMMON)])
    for word in _words(tokens, draw):
        if len(pieces) < tokens:
            pieces[draw.choice(("▁", "")) + word] = None
    tokenizer = Tokenizer(models.Unigram([(piece, -draw.uniform(5, 15)) for piece in pieces], 1, False))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(["[PAD]", "[UNK]"])
    folder.mkdir(parents=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    vectors = np.random.default_rng(1).standard_normal((len(pieces), dimensions), np.float32)
    save_file({"embeddings": vectors}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"model_type": "model2vec", "normalize": True}), "utf-8")
