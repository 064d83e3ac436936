"""Following the disk: `cam watch`, and warm queries that skip the scan."""

import errno
import json
import logging
import os
import shutil
import signal
import threading
from pathlib import Path

import pytest

from cam import CamError
from cam.code.index import events, stamps
from eval.speed import processes
from tests.index.helpers import PAIR, calls, changes, indexed, linux_only, names, posix_only, running, until
from tests.support import CAM


@pytest.fixture
def scans(monkeypatch):
    """One item for each scan of the whole project."""
    seen, suspects = [], stamps.suspects

    def counting(db, root, among=None):
        seen.extend([root] if among is None else [])
        return suspects(db, root, among)

    monkeypatch.setattr(stamps, "suspects", counting)
    return seen


def follow(cam):
    follower = cam._workspace.graph.follow()
    assert follower.started.wait(60)
    until(lambda: cam.sync() and not follower.is_behind)
    return follower


@pytest.mark.parametrize("source", [pytest.param(events.Inotify, marks=linux_only), events.Observed])
def test_a_query_sees_every_change_at_once(project, cam, monkeypatch, source):
    monkeypatch.setattr(events, "listen", source)
    root = project.write({"src/m.py": "def a(): pass\n"}).root
    follow(cam)
    for number in range(10):
        project.write({"src/m.py": f"def e{number}(): pass\n"})
        assert names(cam) == [f"e{number}"]

    project.write({"src/.m.tmp": "def saved(): pass\n"})
    os.replace(root / "src/.m.tmp", root / "src/m.py")
    assert names(cam) == ["saved"]

    (root / "src").rename(root / "lib")
    assert indexed(cam) == ["lib/m.py"]
    project.write({"lib/m.py": "def renamed(): pass\n", "lib/x/y/n.py": ""})
    assert names(cam) == ["renamed"]
    project.write({"lib/x/y/n.py": "def deep(): pass\n"})
    assert names(cam) == ["deep", "renamed"]

    shutil.rmtree(root / "lib/x")
    project.write({"lib/x/y/n.py": "def again(): pass\n"})
    assert names(cam) == ["again", "renamed"]
    project.write({"lib/x/y/n.py": "def still(): pass\n"})
    assert names(cam) == ["renamed", "still"]

    project.write({".gitignore": "x/\n"})
    assert names(cam) == ["renamed"]
    project.write({"lib/x/y/n.py": "def unheard(): pass\n", ".gitignore": ""})
    assert names(cam) == ["renamed", "unheard"]


@linux_only
def test_warm_queries_and_edits_scan_nothing(project, cam, scans):
    project.write(PAIR)
    follow(cam)
    scans.clear()
    assert calls(cam) == ["g -> b.py:f"]
    project.write({"b.py": "", "c.py": "def c(): pass\n"})
    assert names(cam) == ["c", "g"]
    assert scans == []


@linux_only
def test_an_overflowing_queue_loses_nothing(project, cam):
    project.write(PAIR)
    follow(cam)
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if room > 100_000:
        pytest.skip("the queue is too long to fill")
    for number in range(room + 2):
        os.utime(project.root / ("a.py", "b.py")[number % 2])
    project.write({"late.py": ""})
    assert "late.py" in indexed(cam)


@linux_only
def test_ignored_folders_take_no_watches(project, cam):
    project.write({f"{folder}/m.py": "" for folder in "abc"})
    for number in range(5000):
        (project.root / f"node_modules/p{number}").mkdir(parents=True)
    queue = follow(cam)._events._queue.fileno()
    assert Path(f"/proc/self/fdinfo/{queue}").read_text().count("inotify wd:") == 4


def test_a_slow_watcher_holds_up_no_query(project, cam, monkeypatch):
    release, listen = threading.Event(), events.listen
    monkeypatch.setattr(events, "listen", lambda root: release.wait(60) and listen(root))
    project.write(PAIR)
    follower = cam._workspace.graph.follow()
    assert calls(cam) == ["g -> b.py:f"]
    assert not follower.started.is_set()
    project.write({"b.py": ""})
    release.set()
    assert follower.started.wait(60)
    assert calls(cam) == []


def test_a_change_is_not_forgotten_when_its_sync_fails(project, cam, monkeypatch):
    project.write(PAIR)
    follow(cam)
    project.write({"b.py": ""})

    def full(*given):
        raise CamError("io", "the disk is full")

    with monkeypatch.context() as patch, pytest.raises(CamError):
        patch.setattr(cam._workspace.graph, "_write", full)
        cam.sync()
    assert names(cam) == ["g"]


def test_watch_polls_when_watches_run_out(project, cam, monkeypatch, caplog):
    def refuse(self, folders):
        raise OSError(errno.ENOSPC, "no watches are left")

    monkeypatch.setattr(events.Inotify, "watch", refuse)
    monkeypatch.setattr(events.Observed, "watch", refuse)
    monkeypatch.setattr(logging.getLogger("cam"), "propagate", True)
    project.write(PAIR)
    assert cam._workspace.graph.follow().started.wait(60)
    reports = cam.watch(debounce_ms=100)
    assert changes(next(reports)) == (2, 0, 0)
    project.write({"c.py": ""})
    assert changes(next(reports)) == (1, 0, 0)
    assert "no watches are left" in caplog.text
    cam.close()
    assert list(reports) == []


@posix_only
def test_a_watch_process_reports_each_change_and_stops_on_ctrl_c(project):
    project.write(PAIR)
    with running([*CAM, "watch", "--json", "--debounce-ms", "100"], project.root) as watch:
        timer = threading.Timer(60, watch.kill)
        timer.daemon = True
        timer.start()

        def report():
            return changes(json.loads(watch.stdout.readline()))

        assert report() == (2, 0, 0)
        project.write({"notes.txt": "no line for this", "new/c.tmp": "def c(): pass\n"})
        (project.root / "new/c.tmp").rename(project.root / "new/c.py")
        assert report() == (1, 0, 0)
        (project.root / "new").rename(project.root / "old")
        assert report() == (1, 0, 1)
        project.write({".camignore": "old\n"})
        assert report() == (0, 0, 1)
        watch.send_signal(signal.SIGINT)
        assert watch.communicate(timeout=60) == ("", "")
        assert watch.returncode == 0
        timer.cancel()


@linux_only
def test_a_server_does_not_grow_with_each_edit(project):
    body = "".join(f"    value = value.step({number}).other\n" for number in range(4000))
    project.write({"large.py": f"def f(value):\n{body}", "small.py": ""})
    sizes = []
    with processes.started([*CAM, "mcp"], project.root, os.environ) as server:
        client = processes.Client(server)
        for number in range(80):
            project.write({"small.py": f"from large import f\ndef g{number}(): f()\n"})
            client.call("cam_read", virt_path=f"small.py/g{number}")
            sizes.append(processes.memory_mb(server.pid))
    assert max(sizes[40:]) - max(sizes[:40]) < 20


def test_the_debounce_has_bounds(cam):
    for debounce in (99, 60_001):
        with pytest.raises(CamError, match="100 to 60,000"):
            cam.watch(debounce_ms=debounce)
