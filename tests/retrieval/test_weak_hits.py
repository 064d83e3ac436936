"""Confidence, weak hits, cues, short forms and copies."""

import json

import pytest

RUFF = ("Format with ruff", "Run `ruff check --fix` before committing.")
OTHERS = {
    "Cluster sign-in": "Kubernetes handles authentication through Dex.",
    "Money is in cents": "Floats once broke a refund.",
    "Breadcrumbs": "Terraform keeps its state in a bucket.",
    "Deploys": "They are frozen on Fridays.",
}


def found(cam, query, **options):
    return [hit["summary"] for hit in cam.recall(query, **options)]


@pytest.fixture
def ruff(cam):
    cam.add_batch({"summary": summary, "body": body} for summary, body in OTHERS.items())
    return cam.add(*RUFF)["id"]


def test_weak_hits_fill_the_limit_and_do_not_count_as_recalled(cam, ruff):
    question = "what linter or formatter do we use"
    hits = cam.recall(question, weak=True)
    assert cam.recall(question) == [] and hits[0]["id"] == ruff
    assert [(hit["weak"], hit["confidence"] < 0.5, hit["score"] < 0.5) for hit in hits] == [(True, True, True)] * 3
    assert cam.mem_show(ruff)["recalls"] == 0
    best, *rest = cam.recall("ruff", weak=True, limit=4, order="asc")
    assert (best["id"], "weak" in best, 0.9 < best["confidence"] < 1) == (ruff, False, True)
    assert [hit["weak"] for hit in rest] == [True] * 3
    assert cam.recall("ruff", weak=True, topic="none") == cam.recall("what happened in 2019", weak=True) == []


def test_text_and_context_name_weak_hits_and_what_comes_unasked_does_not(cam, project, ruff):
    question = "what linter or formatter do we use"
    text = project.run("recall", question).stdout
    assert text.startswith("no memory fits") and f"{ruff}  Format with ruff  [weak, 0." in text
    assert "committing" not in text and json.loads(project.run("--json", "recall", question).stdout) == []
    pack = cam.context(question)
    assert f"- {ruff} Format with ruff [weak]\n" in pack["context"] and "committing" not in pack["context"]
    assert pack["items"][0] == {"type": "memory", "id": ruff, "weak": True}
    assert ruff not in cam.turn_prepare(question)["injectable_context"]


def test_short_forms(cam, ruff):
    for query in ("kube", "auth", "k8s auth", "kuber"):
        assert found(cam, query) == ["Cluster sign-in"], query
    assert found(cam, "terra state") == ["Breadcrumbs"]
    assert found(cam, "sourdough bread") == found(cam, "buck hunting") == []
    cam.add("Short", "The db has its own auth.")
    assert found(cam, "database") == ["Short"] and sorted(found(cam, "auth")) == ["Cluster sign-in", "Short"]


def test_copies_are_one_hit(cam):
    cam.add("Another", "A longer note, which also has a word or two to say about ruff and its cache.")
    cam.add(*RUFF, user=True)
    cam.add_batch([dict(zip(("summary", "body"), RUFF, strict=True))] * 120)
    newest = cam.add(RUFF[0], RUFF[1] + "\n")["id"]
    assert found(cam, "ruff") == found(cam, "ruff", weak=True) == [RUFF[0], "Another"]
    cam.add(*RUFF, parent=newest)
    assert found(cam, "ruff") == [RUFF[0], RUFF[0], "Another"]


def test_cues_are_searched_by_words_and_by_meaning_and_not_shown(cam, project, model, monkeypatch):
    monkeypatch.setenv("CAM_EMBED_MODEL", str(model))
    cam.add("kitchen", "onion soup recipe")
    memory = cam.add("Ring Ada", "disk " * 90, cue=["a broken car", "stranded on a motorway"])["id"]
    assert found(cam, "stranded") == found(cam, "faulty automobile") == ["Ring Ada"]
    assert "motorway" not in json.dumps(cam.recall("stranded", explain=True))
    cam.mem_forget(memory, purge=True)
    assert not [path for path in (project.root / ".cam").glob("memory.db*") if b"motorway" in path.read_bytes()]


def test_a_short_query_lends_nothing_to_a_memory_without_its_words(cam, model, monkeypatch):
    monkeypatch.setenv("CAM_EMBED_MODEL", str(model))
    cam.add("garage", "the car engine is broken")
    cam.add("kitchen", "onion soup recipe")
    best, other = cam.recall("engine", weak=True)
    assert best["confidence"] > 0.9 and other["weak"] and other["confidence"] < 0.4


def test_a_chance_word_does_not_outvote_the_meaning(cam, model, monkeypatch):
    monkeypatch.setenv("CAM_EMBED_MODEL", str(model))
    cam.add("garage", "the car engine is broken")
    cam.add("Noisy kitchen", "onion soup recipe")
    assert found(cam, "noisy faulty automobile motor", weak=True)[0] == "garage"
    assert found(cam, "noisy kitchen automobile", weak=True)[0] == "Noisy kitchen"


def test_a_conversation_that_only_just_misses_is_quoted(cam, ruff):
    talk = cam.add("Monday's session", "[user] the docker build fails on arm\n[assistant] I set the platform.")["id"]
    needs = "qemu emulation, buildx caches, manifests, signatures and provenance attestations"
    near = cam.context(f"why do multi-arch docker images need {needs}")["context"]
    assert f"- {talk} Monday's session [weak]\n[user] the docker build fails on arm\n" in near
    assert "[user]" not in cam.context("what linter or formatter do we use")["context"]
