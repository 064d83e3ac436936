"""The handoff, with the test in the agent's place."""

import json
import shutil
from pathlib import Path

import pytest

from tests.memory.helpers import conversation, fails, ids, task_input, write_answer


def test_a_fact_becomes_a_revision_once(cam):
    old = cam.add("Deploy day", "We deploy on Mondays", topic="release")["id"]
    cam.add("Deploy day", "I like to deploy early", user=True)
    handoff = cam.remember("We deploy on Tuesdays now")
    assert (handoff["type"], handoff["t2a_version"]) == ("t2a.handoff", "0.1")
    folder = Path(handoff["local"]["task_dir"])
    assert {path.name for path in folder.iterdir()} == {"task.json", "prompt.md", "input.json", "output.schema.json"}
    assert json.loads(Path(handoff["local"]["task_file"]).read_text("utf-8"))["permissions"]["write"] == ["output.json"]
    assert ids(task_input(handoff)["related_memories"]) == [old] and len(cam.mem_list()) == 2
    write_answer(handoff, {"op": "supersede", "target_id": old, "topic": "", "statement": "We deploy on Tuesdays"})
    with fails("conflict", "validate"):
        cam.mem_commit(folder)
    assert cam.mem_validate(folder) == {"task_id": handoff["task_id"], "valid": True, "findings": []}
    first = cam.mem_commit(folder)
    assert cam.mem_commit(handoff["task_id"]) == {**first, "already_committed": True}
    (new,) = cam.mem_read(topic="release")
    assert (new["id"], new["body"]) == (first["memories"][0]["id"], "We deploy on Tuesdays")
    assert cam.mem_show(new["id"])["sources"] == [task_input(handoff)["event_id"]]


def test_a_user_fact_goes_to_the_users_store(cam):
    folder = write_answer(cam.remember("I use tabs", user=True), {"statement": "The user indents with tabs"})
    assert cam.mem_validate(folder)["valid"] and cam.mem_commit(folder)
    assert cam.recall("tabs")[0]["origin"] == "user"


def test_a_conversation_is_digested_once(cam):
    wrong, right = cam.add("Cache", "The cache is on")["id"], cam.add("Prices", "Prices are in cents")["id"]
    cam.ingest(conversation("Is the cache on?", "No, it served stale prices"))
    handoff, rival = cam.consolidate(session="s1"), cam.consolidate(session="s1")
    events = [event["event_id"] for event in task_input(handoff)["events"]]
    operations = [
        {"statement": "The cache served stale prices", "source_event_ids": events},
        {"op": "forget", "target_id": wrong, "statement": "It is off"},
        {"op": "confirm", "target_id": right},
    ]
    folder = write_answer(handoff, *operations)
    assert cam.mem_validate(folder)["valid"]
    assert [each["op"] for each in cam.mem_commit(folder)["memories"]] == ["add", "forget", "confirm"]
    assert [each["body"] for each in cam.mem_read()] == ["The cache served stale prices", "Prices are in cents"]
    assert "another task" in cam.mem_validate(write_answer(rival, operations[0]))["findings"][0]["message"]
    cam.ingest(conversation("Is the cache on?", "No, it served stale prices", "Thanks"))
    handoff = cam.consolidate()
    assert [event["text"] for event in task_input(handoff)["events"]] == ["Thanks"]
    folder = write_answer(handoff, decision="skip")
    assert cam.mem_validate(folder)["valid"] and cam.mem_commit(folder)["memories"] == []
    with fails("not_found", "nothing to consolidate"):
        cam.consolidate(session="s1")


@pytest.mark.parametrize(
    ("operation", "fields", "path"),
    [
        ({"op": "rewrite"}, {}, "operations[0].op"),
        ({"source_event_ids": []}, {}, "operations[0].source_event_ids"),
        ({"source_event_ids": ["made-up"]}, {}, "operations[0].source_event_ids"),
        ({"statement": " "}, {}, "operations[0].statement"),
        ({"statement": "db://app:Zx9fakepw@db.test"}, {}, "operations[0].statement"),
        ({"statement": "缓存过期"}, {}, "operations[0].statement"),
        ({"op": "supersede"}, {}, "operations[0].target_id"),
        ({"op": "confirm", "target_id": "ffffffffffff"}, {}, "operations[0].target_id"),
        ({"op": "forget", "target_id": "old"}, {}, "operations[0].target_id"),
        ({"target_id": "new"}, {}, "operations[0].target_id"),
        ({}, {"event_id": "other"}, "event_id"),
        ({}, {"decision": "skip"}, "operations"),
        ({}, {"extra": 1}, "output.json"),
    ],
)
def test_a_bad_answer_is_found_and_cannot_be_committed(cam, operation, fields, path):
    cam.mem_import(
        [{"id": "old", "summary": "s", "body": "b"}, {"id": "new", "summary": "s", "body": "b", "supersedes": "old"}]
    )
    folder = write_answer(cam.remember("A fact"), {"statement": "A fact", **operation}, **fields)
    result = cam.mem_validate(folder)
    assert not result["valid"] and [finding["path"] for finding in result["findings"]] == [path]
    assert "Zx9fakepw" not in json.dumps(result)
    with fails("conflict"):
        cam.mem_commit(folder)


def test_a_missing_or_broken_answer_is_a_finding(cam):
    folder = Path(cam.remember("A fact")["local"]["task_dir"])
    assert "missing" in cam.mem_validate(folder)["findings"][0]["message"]
    (folder / "output.json").write_text("{", "utf-8")
    assert "JSON" in cam.mem_validate(folder)["findings"][0]["message"]


@pytest.mark.parametrize("name", ["output.json", "input.json", "prompt.md", "task.json", "output.schema.json"])
def test_a_file_changed_after_validation_stops_the_commit(cam, name):
    folder = write_answer(cam.remember("A fact"), {"statement": "A fact"})
    cam.mem_validate(folder)
    (folder / name).write_bytes((folder / name).read_bytes() + b" ")
    with fails("conflict", "changed after validation"):
        cam.mem_commit(folder)
    assert cam.mem_read() == [] and cam.mem_validate(folder)["valid"] == (name == "output.json")


def test_a_target_superseded_after_validation_stops_the_whole_commit(cam):
    old = cam.add("Day", "Monday")["id"]
    folder = write_answer(cam.remember("Tuesday"), {"statement": "New"}, {"op": "confirm", "target_id": old})
    cam.mem_validate(folder)
    newer = cam.add("Day", "Friday", supersedes=old)["id"]
    with fails("conflict", newer):
        cam.mem_commit(folder)
    assert ids(cam.mem_read()) == [newer]


def test_only_a_task_that_cam_made_is_read(cam, tmp_path):
    folder = write_answer(cam.remember("A fact"), {"statement": "A fact"})
    for other in (tmp_path, tmp_path / "missing", shutil.copytree(folder, tmp_path / folder.name)):
        with fails("not_found"):
            cam.mem_validate(other)
