"""What a release stored opens whole."""

import hashlib
import json
import shlex
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cam import Cam
from cam.memory.storage import identity
from tests.release import stored, tour
from tests.release.snapshots import RELEASES, ROOT


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, project, home, tmp_path):
    """The project and the home folder as the release left them."""
    shutil.unpack_archive(request.param / "stored.zip", unpacked := tmp_path / "unpacked")
    shutil.copytree(unpacked / "shop", project.root, dirs_exist_ok=True)
    shutil.copytree(unpacked / "home", home, dirs_exist_ok=True)
    # A backup's folder is named after its store's path, which was another one.
    for name, store in (("shop", project.root / ".cam"), ("cam", home / ".cam" / "user")):
        (backups,) = (home / ".cam" / "backups").glob(f"{name}-*")
        for label in backups.glob("*.json") if name == "shop" else ():
            # It says which folder and which repository it is of, and the archive keeps neither.
            here = {"place": str(store), "inode": project.root.stat().st_ino, "born": identity._born(project.root)}
            label.write_text(json.dumps(json.loads(label.read_bytes()) | here | {"token": "", "commit": ""}))
        digest = hashlib.sha256(json.dumps([str(store)]).encode()).hexdigest()
        backups.rename(backups.with_name(f"{store.parent.name.lstrip('.')}-{digest[:12]}"))
    return SimpleNamespace(**json.loads((request.param / "stored.json").read_text("utf-8")))


@pytest.fixture
def cam(release, project):
    with Cam(project.root, clock=lambda: stored.NOW) as opened:
        yield opened


def without_new_keys(today, released):
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: without_new_keys(each, released[key]) for key, each in today.items() if key in released}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_new_keys, today, released))
    return today


def assert_holds(records, released):
    today, released = ({record["id"]: record for record in each} for each in (records, released))
    assert without_new_keys(today, released) == released


def test_both_stores_read_as_they_did(cam, release):
    assert without_new_keys(stored.contents(cam, release.ids), release.contents) == release.contents


def test_the_memories_are_recalled_and_revised(cam, release):
    (hit,) = cam.recall("rabbitmq")
    assert (hit["id"], hit["path"], hit["topic"]) == (release.ids["new"], ["Services", "Queue"], "money")
    assert [each["origin"] for each in cam.recall("prefers tabs")] == ["user"]
    assert [each["role"] for each in cam.recall("stale prices")] == ["assistant"]
    assert cam.recall("serif") == cam.recall("xylophonic") == []
    assert cam.add("Queue", "Jobs run on postgres", supersedes=hit["id"])["parent_id"] == release.ids["top"]
    cam.mem_restore(release.ids["forgotten"])
    assert [each["id"] for each in cam.recall("serif")] == [release.ids["forgotten"]]


def test_retries_are_still_recognised_and_a_purge_still_holds(cam, release, project):
    again = cam.add("Services", "What we run", idempotency_key="k", at=stored.NOW - 40 * 86_400)
    assert again["id"] == release.ids["top"]
    assert cam.ingest(stored.TALK) == release.contents["receipts"][0]
    assert cam.ingest(stored.TALK | {"idempotency_key": None, "messages": tour.MESSAGES[:1]})["duplicates"] == 1
    cam.mem_import((project.root / "before-purge.jsonl").read_text("utf-8"))
    assert "xylophonic" not in json.dumps(cam.mem_export())


def test_work_under_way_can_be_finished(cam, release, project):
    assert cam.reconcile()["succeeded"] == 1
    assert [each["body"] for each in cam.recall("invoices")] == ["Invoices go out weekly."]
    assert cam.turn_commit("Kafka.", turn="t1")["stored"] == 1
    tour.answer_task(project.root / ".cam" / "tasks" / release.ids["open task"])
    assert cam.mem_validate(release.ids["open task"])["valid"]
    for task, word in (("open task", "Tuesdays"), ("validated task", "stale prices")):
        (memory,) = cam.mem_commit(release.ids[task])["memories"]
        assert word in cam.mem_show(memory["id"])["body"]


def test_the_backups_restore_both_stores(release, project, home):
    shutil.rmtree(project.root / ".cam")
    shutil.rmtree(home / ".cam" / "user")
    project.run("doctor", "--repair")
    with Cam(project.root) as cam:
        assert_holds(cam.mem_export(), release.contents["export"])
        assert_holds(cam.mem_export(user=True), release.contents["user export"])


def test_the_export_imports(release, project, tmp_path):
    (tmp_path / "other").mkdir()
    project.json("--project", tmp_path / "other", "mem", "import", project.root / "export.jsonl")
    with Cam(tmp_path / "other") as cam:
        assert_holds(cam.mem_export(), release.contents["export"])


def test_the_shared_file_reaches_a_teammate(release, project, tmp_path):
    for folder in ("shop", ".cam/shared"):
        shutil.copytree(project.root / folder, tmp_path / "clone" / folder)
    with Cam(tmp_path / "clone") as cam:
        memory = cam.mem_show(release.ids["new"])
    shared = ("summary", "body", "type", "topic", "created_at", "parent_id", "supersedes", "anchors")
    expected = {key: release.contents["new"][key] for key in shared} | {"origin": "team", "author": "Ada"}
    assert without_new_keys(memory, expected) == expected


@pytest.mark.parametrize("again", [False, True])
def test_an_install_is_taken_out_whole(release, project, again):
    if again:
        project.json("install", "--agent", "claude,codex,cursor", "--hooks")
        hooks = json.loads((project.root / ".claude" / "settings.json").read_text("utf-8"))["hooks"]
        assert len(hooks["SessionStart"]) == len(hooks["SessionStart"][0]["hooks"]) == 1
    project.json("uninstall", "--agent", "claude,codex,cursor")
    left = {name: path.read_text("utf-8") for name in release.installed if (path := project.root / name).exists()}
    assert left == stored.SETTINGS


def test_an_installed_hook_answers(release, project):
    hooks = json.loads((project.root / ".claude" / "settings.json").read_text("utf-8"))["hooks"]
    program, *words = shlex.split(hooks["UserPromptSubmit"][0]["hooks"][0]["command"])
    assert program == stored.PROGRAM
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(project.root), "prompt": "Do the jobs run on kafka?"}
    # On a loaded machine a hook rightly gives up, and says nothing.
    answers = (project.run(*words, stdin=json.dumps(event | {"session_id": f"s{n}"})).stdout for n in range(20))
    assert "says Zo" in next(filter(None, answers), "")


def test_a_confirmation_in_a_migrated_store_outlasts_a_branch_without_its_file(cam, release, project):
    files = {".cam/shared/a1.md": '---\nid: "a1"\nsummary: "Theirs"\ncreated_at: "2020-01-01"\n---\n\nzeppelins\n'}
    project.write(files)
    confirmed = cam.mem_confirm("a1")
    (project.root / ".cam/shared/a1.md").unlink()
    assert cam.recall("zeppelins") == []
    project.write(files)
    assert cam.mem_show("a1") == confirmed and not confirmed["stale"]


KILLED = """
import os, sys
from cam import Cam
from cam.memory.storage import schema

def dying(statements):
    yield from statements[: int(sys.argv[1])]
    os.kill(os.getpid(), 9)

schema.STEPS = (*schema.STEPS[:-1], dying(schema.STEPS[-1]))
Cam(sys.argv[2]).mem_list()
"""


@pytest.mark.parametrize("release", RELEASES[:1], ids=lambda folder: folder.name, indirect=True)
def test_a_migration_that_is_killed_loses_nothing(cam, release, project):
    for statements in (2, 99):
        killed = subprocess.run([sys.executable, "-c", KILLED, str(statements), project.root], cwd=ROOT)
        assert killed.returncode in (9, -9)
    assert_holds(cam.mem_export(), release.contents["export"])


def test_a_damaged_store_of_the_release_is_salvaged(release, project, home):
    shutil.rmtree(home / ".cam" / "backups")
    (project.root / ".cam" / "memory.db").rename(project.root / ".cam" / "memory.db.damaged-1")
    project.run("doctor", "--repair")
    with Cam(project.root, clock=lambda: stored.NOW) as cam:
        assert_holds(cam.mem_export(), release.contents["export"])
