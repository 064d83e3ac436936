"""A small model2vec folder, in which synonyms have one vector, and a project to recall from."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from cam import Cam
from cam.base.embedding import embedders

MEANINGS = ["car automobile", "engine motor", "broken faulty", "soup broth", "onion", "recipe", "the", "is", "disk"]


@pytest.fixture(autouse=True)
def patient_process():
    """A hook or a server run earlier in this process would have changed it."""
    embedders.set_downloads("wait")
    yield
    embedders.set_downloads("wait")


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    words = {"[UNK]": 0} | {word: axis for axis, line in enumerate(MEANINGS, 1) for word in line.split()}
    tokenizer = Tokenizer(models.WordPiece({word: token for token, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"embeddings": np.eye(16, dtype=np.float32)[list(words.values())]}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"normalize": True}))
    return folder


@pytest.fixture
def configure(home):
    def write(text):
        (home / ".cam").mkdir(exist_ok=True)
        (home / ".cam" / "config.toml").write_text(text, "utf-8")

    return write


@pytest.fixture
def cam(project):
    with Cam(project.root) as opened:
        yield opened
