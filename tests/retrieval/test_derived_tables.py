"""The search tables can be lost, outdated or half filled, and recall makes them whole."""

import sqlite3
from contextlib import closing

import pytest

from cam import Cam
from cam.base.embedding import embedders
from cam.base.embedding.static_model import StaticEmbedder
from cam.memory.storage.search import index


def sql(project, statement):
    with closing(sqlite3.connect(project.root / ".cam" / "memory.db")) as db, db:
        return db.execute(statement).fetchall()


def vectors(project):
    return [row[0] for row in sql(project, "SELECT count(*) FROM search_vectors GROUP BY model ORDER BY model")]


def found(cam, query):
    return [hit["summary"] for hit in cam.recall(query)]


@pytest.mark.parametrize("write_first", [False, True])
@pytest.mark.parametrize(
    "damage",
    ["UPDATE search_state SET version = 0", *(f"DROP TABLE search_{name}" for name in ("state", "terms", "vectors"))],
)
def test_rebuilt_under_a_running_process(cam, project, damage, write_first):
    cam.add("first", "the zebra crossing")
    assert found(cam, "zebra") == ["first"]
    sql(project, damage)
    if write_first:
        cam.add("second", "a giraffe")
        assert found(cam, "giraffe") == ["second"]
    assert found(cam, "zebra") == ["first"]


def test_a_running_process_sees_what_another_adds_and_purges(cam, project):
    cam.add("kept", "the zebra crossing")
    assert found(cam, "quokka") == []
    with Cam(project.root) as other:
        secret = other.add("gone", "the quokkaHideout is nearby")["id"]
        other.add("later", "a wombat burrow")
        assert found(cam, "quokka") == ["gone"]
        other.mem_forget(secret, purge=True)
        other.add("last", "an emu egg")
    assert [found(cam, word) for word in ("quokka", "zebra", "wombat", "emu")] == [[], ["kept"], ["later"], ["last"]]
    assert vectors(project) == [3]
    files = [path for path in (project.root / ".cam").rglob("*") if path.is_file()]
    assert not [path for path in files if b"uokka" in path.read_bytes() or b"ideout" in path.read_bytes()]


def test_each_model_keeps_its_vectors_and_an_interrupted_fill_resumes(cam, project, model, monkeypatch):
    cam.add_batch(
        [{"summary": "garage", "body": "broken car"}, *({"summary": "s", "body": f"soup {n}"} for n in range(9))]
    )
    monkeypatch.setenv("CAM_EMBED_MODEL", str(model))
    monkeypatch.setattr(index, "BATCH", 4)
    encode, seen = StaticEmbedder.encode, []

    def interrupted(self, texts):
        seen.extend(text for text in texts if "\n" in text)
        if len(seen) == 8 and texts[-1] == seen[-1]:
            raise KeyboardInterrupt
        return encode(self, texts)

    monkeypatch.setattr(StaticEmbedder, "encode", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cam.recall("faulty automobile")
    assert vectors(project) == [10, 4]
    with Cam(project.root) as again:
        assert found(again, "faulty automobile") == ["garage"]
    assert (vectors(project), len(seen)) == ([10, 10], 8 + 6)


def test_a_server_answers_before_all_vectors_are_there(cam, project, model, monkeypatch):
    cam.add_batch({"summary": f"n{n}", "body": f"soup number{n}"} for n in range(10))
    monkeypatch.setenv("CAM_EMBED_MODEL", str(model))
    monkeypatch.setattr(index, "BATCH", 16)
    monkeypatch.setattr(index, "HURRIED_SECONDS", -1)
    embedders.set_downloads("background")
    assert found(cam, "number0")[0] == "n0"
    assert vectors(project) == [10, 2]
