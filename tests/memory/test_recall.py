"""Recall's rules: revisions, retention, filters and snippets."""

import math
import os

import pytest

from cam import Cam
from tests.memory.helpers import conversation, database_held, fails, ids


@pytest.mark.parametrize("query", ["a-b", "src/x.py", "C++", "k: v", '"x', "x OR", "NEAR(", "*", "'; DROP TABLE texts"])
def test_any_query_is_only_text(cam, query):
    memory = cam.add("Build", "src/x.py needs C++")["id"]
    assert set(ids(cam.recall(query))) <= {memory}


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("usage", {"query": " "}),
        ("usage", {"limit": 0}),
        ("usage", {"since": "2026-02-30"}),
        ("usage", {"since": "1d", "until": "2d"}),
        ("usage", {"timezone": "Mars/Olympus"}),
        ("usage", {"order": "up"}),
        ("usage", {"type": "vague"}),
        ("limit", {"query": "x " * 20_000}),
    ],
)
def test_arguments_are_checked_before_anything_runs(cam, code, arguments):
    with fails(code):
        cam.recall(**{"query": "x", **arguments})


def test_a_renamed_project_is_found_through_a_link(project, tmp_path, monkeypatch):
    project.write({".git/HEAD": "", "src/a.txt": ""})
    monkeypatch.chdir(project.root / "src")
    with Cam() as cam:
        memory = cam.add("Gateway", "It bans retries")["id"]
    monkeypatch.chdir(tmp_path)
    os.symlink(project.root.rename(tmp_path / "renamed"), tmp_path / "link")
    with Cam(tmp_path / "link") as cam:
        assert ids(cam.recall("gateway")) == [memory]


def test_any_language_is_stored_and_found_when_allowed(cam):
    cam.config_set("language", "any")
    memory = cam.add("缓存", "缓存过期时间是十分钟")["id"]
    assert ids(cam.recall("过期")) == [memory]


def test_a_match_brings_its_newest_revision_and_folds_the_rest(cam):
    old = cam.add("Queue", "Jobs run on rabbitmq")["id"]
    middle = cam.add("Queue", "Jobs run on kafka", supersedes=old)["id"]
    new = cam.add("Queue", "Jobs run on postgres", supersedes=middle)["id"]
    (hit,) = cam.recall("rabbitmq", explain=True)
    assert (hit["id"], hit["supersedes_id"], hit["latest"], hit["ranking"]["via"]) == (new, middle, True, old)
    assert [cam.mem_show(each)["recalls"] for each in (old, middle, new)] == [0, 0, 0]
    both = cam.recall("rabbitmq", include_superseded=True)
    assert [(hit["id"], hit["latest"]) for hit in both] == [(new, True), (old, False)]
    assert both[0]["score"] == both[1]["score"] and "supersedes_id" not in both[1]
    assert ids(cam.recall("rabbitmq", include_superseded=True, expand=False)) == [old]


def test_without_expanding_the_newest_revision_that_matched_stands(cam):
    old = cam.add("Queue", "Jobs run on rabbitmq with a broker")["id"]
    middle = cam.add("Queue", "Jobs run on kafka with a broker", supersedes=old)["id"]
    new = cam.add("Queue", "Jobs run on postgres", supersedes=middle)["id"]
    (hit,) = cam.recall("rabbitmq", expand=False)
    assert (hit["id"], hit["latest"], hit["superseded_by"]) == (old, False, [new])
    assert [ids(cam.recall(word, expand=False)) for word in ("broker", "jobs")] == [[middle], [new]]
    cam.mem_forget(new)
    assert cam.recall("rabbitmq", expand=False) == []


def test_a_huge_limit_means_all(cam):
    memory = cam.add("Gateway", "It bans retries")["id"]
    assert ids(cam.recall("gateway", limit=10**30)) == ids(cam.mem_list(limit=10**30)) == [memory]


def test_now_moves_what_an_answer_says_of_age_but_nothing_that_is_stored(cam, clock):
    memory = cam.add("Gateway", "It bans retries")["id"]
    later = clock.now + 40 * 86_400
    (hit,) = cam.recall("gateway", now=later)
    assert (hit["age_days"], hit["stale"], hit["needs_update"]) == (40, True, True)
    assert ids(cam.mem_list(needs_update=True, now=later, since="6 weeks ago")) == [memory]
    assert cam.mem_show(memory)["recalled_at"] == clock.now


def test_a_long_chain_takes_one_place(cam):
    newest = None
    for number in range(70):
        newest = cam.add("deploy window", f"deploy window {number}", supersedes=newest)["id"]
    other = cam.add("Holidays", "There is no deploy window in late December")["id"]
    assert ids(cam.recall("deploy window", limit=2)) == [newest, other]


def test_retention_decays_and_a_recall_refreshes_it(cam, clock):
    memory = cam.add("Gateway", "It bans retries")["id"]
    clock.advance(7)
    assert cam.recall("gateway", refresh=False)[0]["retention"] == cam.mem_show(memory)["retention"] == 0.37
    (hit,) = cam.recall("gateway", explain=True)
    assert (hit["retention"], hit["needs_update"], hit["age_days"]) == (0.37, False, 7)
    assert hit["score"] == round(hit["ranking"]["relevance"] * (0.9 + 0.1 / math.e), 2)
    clock.advance(7 * 1.7)
    assert cam.mem_show(memory)["retention"] == 0.37
    for _ in range(15):
        cam.recall("gateway")
    assert cam.mem_show(memory)["stability"] == 3650


def test_a_faded_memory_is_returned_but_not_refreshed(cam, clock):
    cam.add("Gateway", "It bans retries")
    clock.advance(9)
    assert [cam.recall("gateway")[0]["needs_update"] for _ in range(2)] == [True, True]


def test_an_old_exact_match_beats_a_fresh_weak_one(cam, clock):
    exact = cam.add("Rotate the signing certificate", "Rotate the signing certificate with the vault script")["id"]
    clock.advance(300)
    cam.add("Office", "The certificate on the wall is for the office first aid course")
    assert cam.recall("rotate the signing certificate")[0]["id"] == exact


def test_a_message_stands_behind_a_faded_memory_of_equal_relevance(cam, clock):
    note = cam.add(
        "An operational fact that came up in the long planning meeting", "the staging cluster restarts nightly"
    )["id"]
    clock.advance(200)
    cam.ingest(conversation("the staging cluster restarts nightly"))
    hits = cam.recall("staging cluster restarts")
    assert hits[0]["id"] == note and (hits[1]["role"], hits[1]["session"], hits[1]["message_id"]) == (
        "user",
        "s1",
        "m0",
    )
    assert ids(cam.recall("staging cluster", messages=False)) == ids(cam.mem_tree()) == [note]


def test_snippets_cut_long_bodies_below_the_top_hit(cam):
    filler = "Nothing of interest is said in this sentence. " * 60
    for name in ("one", "two"):
        cam.add(name, f"{filler}\n\nThe zeppelin leaves at noon.\n\n{filler}")
    top, second = cam.recall("zeppelin", snippets=True)
    assert "body_truncated" not in top and second["body_truncated"]
    assert "zeppelin" in second["body"] and len(second["body"]) < len(top["body"]) / 3


def test_filters_narrow_recall_and_the_timeline_alike(cam):
    first = cam.add("deploy", "deploy a", at="2026-03-01T00:00:00Z", type="episodic", topic="Ops", agent="x")["id"]
    second = cam.add("deploy", "deploy b", at="2026-03-02T00:00:00Z", session="s2")["id"]
    cam.mem_confirm(first)
    for filters, expected in [
        ({"type": "episodic"}, [first]),
        ({"topic": "ops"}, [first]),
        ({"agent": "x"}, [first]),
        ({"session": "s2"}, [second]),
        ({"session": "none"}, []),
        ({"origin": "team"}, []),
        ({"since": "2026-03-01", "until": "2026-03-02", "timezone": "UTC"}, [first]),
        ({"since": "2026-03-01", "until": "2026-03-02", "timezone": "America/New_York"}, [second]),
        ({"since": "yesterday", "now": "2026-03-03T12:00:00", "timezone": "UTC"}, [second]),
        ({"since": "1h", "axis": "updated"}, [first]),
        ({"order": "asc"}, [first, second]),
        ({"order": "desc"}, [second, first]),
    ]:
        assert ids(cam.recall("deploy", **filters)) == ids(cam.mem_list(**filters)) == expected, filters


def test_a_filter_finds_what_lies_far_down_the_ranking(cam):
    cam.add_batch([{"summary": "deploy", "body": f"deploy {n}"} for n in range(150)])
    wanted = cam.add("Long note", "Many words come before the deploy. " + "Filler. " * 20, topic="rare")["id"]
    assert ids(cam.recall("deploy", topic="rare")) == [wanted]


def test_the_timeline_pages_across_both_stores(cam):
    added = [cam.add(f"n{n}", "body", at=f"{10 - n}d", user=n % 2 == 0)["id"] for n in range(7)]
    assert [each for offset in (0, 3, 6) for each in ids(cam.mem_list(limit=3, offset=offset))] == added[::-1]


def test_recall_answers_while_another_program_writes(cam):
    memory = cam.add("Gateway", "It bans retries")["id"]
    with database_held(cam):
        assert ids(cam.recall("gateway")) == [memory]
