"""What holds for every command: global flags, failures, streams and settings."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from cam import Cam, CamError, __version__
from tests.support import CAM

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX terminals and signals")


def test_global_flags_go_anywhere(project, tmp_path):
    done = project.run("status", "--pretty", f"--project={project.root}", cwd=tmp_path)
    assert json.loads(done.stdout)["root"] == str(project.root.resolve())
    assert done.stdout.count("\n") > 5
    assert project.run("config", "--json", "get").stdout.count("\n") == 1
    assert project.run("mem", "tree", "--version").stdout == f"cam {__version__}\n"
    assert not os.listdir(project.root)


def test_a_value_that_looks_like_a_global_flag_is_a_value(project):
    done = project.run("add", "--summary", "--json", "--body", "--project")
    assert (done.returncode, done.stdout.startswith("{")) == (0, False)
    assert project.json("find", "--", "--pretty")["query"] == "--pretty"
    with Cam(project.root) as cam:
        (memory,) = cam.mem_tree()
        assert (memory["summary"], cam.mem_show(memory["id"])["body"]) == ("--json", "--project")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["recal", "x"], "did you mean recall"),
        (["mem"], "cam mem --help"),
        (["find", "x", "--limit", "many"], "--limit"),
        (["--bogus", "status"], "--bogus"),
        (["status", "--project"], "--project"),
    ],
)
def test_bad_usage_is_a_json_error_with_exit_2(project, words, named):
    done = project.run("--json", *words)
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"], done.stderr) == (2, "usage", "")
    assert named in error["message"]


def test_other_failures_exit_1_and_keep_stdout_clean(project):
    done = project.run("--project", "nowhere", "status")
    assert (done.returncode, done.stdout) == (1, "")
    assert "nowhere" in done.stderr
    assert "Traceback" not in done.stderr


def test_stdout_is_utf8_whatever_the_locale(project):
    done = project.run("config", "set", "aliases.pi", "π", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert "π" in done.stdout


def test_a_closed_pipe_ends_quietly(project):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*CAM, "config", "get"], cwd=project.root, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@posix
def test_a_terminal_is_never_waited_on(project):
    ours, theirs = os.openpty()
    command = [*CAM, "--json", "add", "--summary", "x"]
    done = subprocess.run(command, cwd=project.root, stdin=theirs, capture_output=True, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert json.loads(done.stdout)["error"]["code"] == "usage"


@posix
def test_ctrl_c_exits_130_without_a_traceback(project):
    os.mkfifo(pipe := project.root / "pipe")
    command = [*CAM, "add", "--summary", "x", "--file", "pipe"]
    with subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE) as process:
        writer, deadline = None, time.monotonic() + 60
        while writer is None and time.monotonic() < deadline:
            time.sleep(0.01)
            with suppress(OSError):  # Until cam has opened the other end.
                writer = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        process.send_signal(signal.SIGINT)
        os.close(writer)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


def test_the_shell_completes_commands(project):
    asking = {"_CAM_COMPLETE": "complete_bash", "COMP_WORDS": "cam mem sho", "COMP_CWORD": "2"}
    assert project.run(env={**os.environ, **asking}).stdout.split() == ["show"]


def test_config_set_changes_one_value_and_nothing_else(project, home):
    file = home / ".cam/config.toml"
    file.parent.mkdir()
    original = b'# mine\r\nstale_days = 0 # broken\r\nembedding_model = "a/b"\r\n\r\n[other]\r\nkey = 1\r\n'
    file.write_bytes(original)
    with Cam(project.root) as cam:
        assert cam.config_set("stale_days", 9)["stale_days"] == 9
        assert file.read_bytes() == original.replace(b"= 0", b"= 9")
        assert cam.config_set("embedding_model", "default")["embedding_model"] is None
        assert cam.config_set("language", "any")["language"] == "any"
        assert cam.config_set("extensions.INC", "c")["extensions"] == {".inc": "c"}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("stale_days", "0"),
        ("stale_days", "x"),
        ("language", "fr"),
        ("nope", "1"),
        ("extensions.x", "nope"),
        ("language", ""),
    ],
)
def test_a_bad_setting_changes_nothing(project, home, key, value):
    with Cam(project.root) as cam, pytest.raises(CamError) as raised:
        cam.config_set(key, value)
    assert raised.value.code == "usage"
    assert not (home / ".cam/config.toml").exists()


def test_a_broken_config_is_reported_and_kept(project, home):
    file = home / ".cam/config.toml"
    file.parent.mkdir()
    file.write_text("stale_days = = 1")
    assert project.error("config", "set", "language", "any")["code"] == "config"
    assert file.read_text() == "stale_days = = 1"
