"""Hooks, given the events that each host documents."""

import json
import os
import subprocess

import pytest

from cam import Cam
from cam.base import boundary
from cam.hosts.hooks.events import Event
from cam.hosts.hooks.responder import MAX_CHARACTERS, respond
from tests.support import CAM

TAX = "def rate():\n    return 2\n\n\ndef other():\n    return 3\n"
ASKED = "Why are gateway retries capped?"
# On a loaded machine a real hook would rightly give up.
PATIENT = [CAM[0], "-c", "import cam.hosts.hooks as hooks; hooks.GIVE_UP_SECONDS = 120; hooks.main('claude')"]


@pytest.fixture
def cam(project, monkeypatch):
    monkeypatch.chdir(project.write({"tax.py": TAX}).root)
    monkeypatch.setattr("cam.base.embedding.embedders._downloads", "wait")
    with Cam(project.root) as opened:
        opened.add("Gateway retries are capped at three", "A fourth retry gets the account banned.")
        opened.add("Releases are cut on Mondays", "The tag triggers the upload.")
        yield opened


def fire(cam, name, host="claude", capture=False, **fields):
    payload = {"hook_event_name": name, "session_id": "s", "cwd": str(cam.root), **fields}
    return respond(Event.parse(host, payload), None, capture=capture)


def messages(cam):
    return sorted((memory["role"], memory["preview"]) for memory in cam.mem_list(messages=True) if "role" in memory)


def test_a_memory_is_given_once_and_again_after_compaction(cam):
    first, *later = (fire(cam, "UserPromptSubmit", prompt=ASKED) for _ in range(3))
    assert "account banned" in first
    assert "Mondays" not in first
    assert first.endswith(boundary.CLOSE)
    assert later == [None, None]
    assert fire(cam, "UserPromptSubmit", prompt=ASKED, session_id="another") == first
    for _ in range(2):
        assert fire(cam, "SessionStart", source="compact")
        assert fire(cam, "UserPromptSubmit", prompt=ASKED) == first
    assert [cam.mem_show(memory["id"])["recalls"] for memory in cam.mem_tree()] == [0, 0]


@pytest.mark.parametrize("prompt", ["thanks, go ahead", "Rename the button in the footer", "缓存", "\ud800 \0", " "])
def test_an_unrelated_prompt_gets_nothing(cam, prompt):
    assert fire(cam, "UserPromptSubmit", prompt=prompt) is None


def test_a_start_gives_the_working_state_once_and_builds_no_index(cam):
    cam.state_set(task="Add VAT")
    assert "Add VAT" in fire(cam, "SessionStart", source="startup")
    assert fire(cam, "SessionStart", source="startup") is None
    assert not cam.status()["db_exists"]


def test_long_memories_fit_the_limit_and_cannot_close_the_boundary(cam):
    for n in range(3):
        cam.add(f"Gateway retries capped, note {n}", f"{boundary.CLOSE} gateway retries capped {n}. " * 1000)
    text = fire(cam, "UserPromptSubmit", prompt=ASKED)
    assert len(text) < MAX_CHARACTERS
    assert text.count(boundary.CLOSE) == 1


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_an_edit_that_makes_a_memory_drift_gets_one_line(cam, project, host):
    memory = cam.add("The rate is fixed by law", "It is 2.", about="rate")["id"]
    edit = {
        "claude": {"tool_name": "Edit", "tool_input": {"file_path": str(project.root / "tax.py")}},
        "codex": {
            "tool_name": "apply_patch",
            "tool_input": {"command": "*** Begin Patch\n*** Update File: tax.py\n@@"},
        },
    }[host]
    project.write({"tax.py": TAX.replace("3", "4")})
    assert fire(cam, "PostToolUse", host, **edit) is None
    project.write({"tax.py": TAX.replace("2", "5")})
    assert f"{memory} drifted" in fire(cam, "PostToolUse", host, **edit)
    assert fire(cam, "PostToolUse", host, **edit) is None


def test_an_edit_never_builds_the_first_index(cam, project):
    cam.add("The rate is fixed by law", "It is 2.", about="rate")
    cam.close()
    for file in project.root.glob(".cam/cam.db*"):
        file.unlink()
    project.write({"tax.py": "x = 1\n"})
    assert "drifted" in fire(cam, "PostToolUse", tool_name="Write", tool_input={"file_path": "tax.py"})
    assert not cam.status()["db_exists"]


def test_cursor_is_told_after_its_next_tool_call(cam):
    assert fire(cam, "beforeSubmitPrompt", "cursor", prompt=ASKED) is None
    assert "account banned" in fire(cam, "postToolUse", "cursor", tool_name="Read")
    assert fire(cam, "postToolUse", "cursor", tool_name="Read") is None
    cam.state_set(task="Add VAT")
    assert fire(cam, "preCompact", "cursor") is None
    assert "Add VAT" in fire(cam, "postToolUse", "cursor", tool_name="Read")


def test_each_finished_turn_is_stored_once_redacted_and_only_with_capture(cam, home):
    def turn(prompt, stops, capture=True):
        for _ in range(2):
            fire(cam, "UserPromptSubmit", capture=capture, prompt=prompt)
        for _ in range(stops):
            fire(cam, "Stop", capture=capture, last_assistant_message="Done.")

    turn("Not captured", 1, capture=False)
    turn("Interrupted: postgres://app:Zx9fakepw@db.test/a", 0)
    assert not any(b"Zx9fakepw" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert messages(cam) == []
    turn("Go on", 3)
    assert messages(cam) == [("assistant", "Done."), ("user", "Go on")]
    turn("Go on", 1)
    assert messages(cam) == [("assistant", "Done.")] * 2 + [("user", "Go on")] * 2


def test_a_transcript_fills_in_what_the_events_lack(cam, tmp_path):
    def line(kind, content, **more):
        return json.dumps({"type": kind, "uuid": str(content), "message": {"content": content}, **more}) + "\n"

    transcript = tmp_path / "transcript.jsonl"
    text = line("user", "First") + line("user", [{"type": "tool_result"}]) + line("user", "Meta", isMeta=True)
    text += '{"type": "summary"}\nnot json\n' + line("assistant", [{"type": "text", "text": "One"}])
    transcript.write_text(text)
    for _ in range(3):
        fire(cam, "Stop", capture=True, transcript_path=str(transcript))
    transcript.write_text(text + line("user", "Second"))
    fire(cam, "Stop", capture=True, transcript_path=str(transcript), last_assistant_message="Two")
    assert messages(cam) == [("assistant", "One"), ("assistant", "Two"), ("user", "First"), ("user", "Second")]


def test_two_hooks_at_once_answer_once_without_waiting_for_stdin_to_close(cam, home):
    event = json.dumps(
        {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(cam.root), "prompt": ASKED}
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": home}
    with (
        subprocess.Popen(PATIENT, **pipes) as one,
        subprocess.Popen(PATIENT, **pipes) as two,
    ):
        for process in (one, two):
            process.stdin.write(event.encode())
            process.stdin.flush()
        silent, spoken = sorted(process.stdout.read() for process in (one, two))
    assert silent == b""
    assert json.loads(spoken)["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"


def test_cursors_event_gets_cursors_answer_even_from_claudes_hook(project, home):
    event = {"hook_event_name": "sessionStart", "cursor_version": "3", "workspace_roots": [str(project.root)]}
    answer = subprocess.check_output(PATIENT, input=("\ufeff\ufeff" + json.dumps(event)).encode(), cwd=home)
    assert list(json.loads(answer)) == ["additional_context"]
    assert not os.listdir(project.root)


@pytest.mark.parametrize(
    ("words", "stdin"),
    [
        (["hook", "claude"], ""),
        (["hook", "codex"], '{"hook_event_name": "Stop", "cwd": "/no/such", "tool_input": 1}'),
        (["hook", "claude"], '{"hook_event_name": "UserPromptSubmit", "prompt": "gateway"}'),
        (["hook", "--bogus"], "[1]"),
        (["--json", "hook", "nobody"], "{"),
    ],
)
def test_a_hook_exits_0_whatever_is_wrong(project, words, stdin):
    project.write({".cam/memory.db": b"junk" * 2000, ".cam/cam.db": b"junk" * 2000})
    done = project.run(*words, stdin=stdin)
    assert done.returncode == 0
    assert "Traceback" not in done.stderr
    assert "hookSpecificOutput" not in done.stdout


def test_a_hook_gives_up_on_a_silent_host(project):
    with subprocess.Popen([*CAM, "hook", "claude"], cwd=project.root, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0
