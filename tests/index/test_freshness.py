"""Every answer follows the disk, and does no more work than that takes."""

import os
import shutil
import subprocess
import sys
import threading

import pytest

from cam import Cam
from cam.code import languages
from cam.code.index import linking, stamps, update
from tests.index.helpers import PAIR, calls, chain, changes, fresh_export, indexed, names, settle


@pytest.fixture
def linked(monkeypatch):
    paths, link = [], linking.Linker.link
    monkeypatch.setattr(linking.Linker, "link", lambda self, path: paths.append(path) or link(self, path))
    return paths


def test_the_commands_report_what_they_did(project):
    project.write(PAIR)
    built = project.json("index")
    records = fresh_export(project.root)
    assert built == {"files": 2, "nodes": 4, "edges": len(records) - 4, "skipped": 0}
    project.write({"c.py": "", "b.py": PAIR["b.py"] + "\n"})
    report = project.json("sync")
    assert report.pop("duration_ms") >= 0
    expected = {"files_checked": 3, "files_added": 1, "files_modified": 1, "files_removed": 0}
    assert report == {**built, **expected, "files": 3, "nodes": 5}
    assert project.run("sync").stdout.startswith("no changes in ")


def test_an_edge_survives_a_blank_line_and_only_that_file_is_linked(project, cam, linked):
    project.write(PAIR)
    cam.index()
    linked.clear()
    project.write({"b.py": b"\n" + PAIR["b.py"].encode()})
    assert changes(cam.sync()) == (0, 1, 0)
    assert linked == ["b.py"]
    assert calls(cam) == ["g -> b.py:f"]


def test_a_failed_lookup_is_tried_again_when_the_name_appears(project, cam, linked):
    project.write({**PAIR, "b.py": "", "other.py": "def h():\n    pass\n"})
    assert calls(cam) == []
    linked.clear()
    project.write({"b.py": PAIR["b.py"]})
    assert calls(cam) == ["g -> b.py:f"]
    assert linked == ["a.py", "b.py"]
    (project.root / "b.py").unlink()
    assert calls(cam) == []


def test_a_query_right_after_a_branch_switch_shows_the_new_branch(project, cam):
    project.write({"old.py": "def old(): pass\n"})
    for words in ("init -q", "add -A", "commit -qm one", "switch -qc next", "rm -q old.py"):
        project.git(*words.split())
    project.write({"pkg/new.py": "def new(): pass\n"})
    for words in ("add -A", "commit -qm two", "switch -q main"):
        project.git(*words.split())
    assert names(cam) == ["old"]
    project.git("switch", "-q", "next")
    assert names(cam) == ["new"]


def test_touching_a_file_parses_nothing(project, cam):
    project.write(PAIR)
    cam.index()
    os.utime(project.root / "a.py", (1, 1))
    assert changes(cam.sync()) == (0, 0, 0)


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no change time")
@pytest.mark.parametrize("shift", [0, -86_400, 86_400])
def test_an_edit_of_the_same_size_is_seen_whatever_the_clock_says(project, cam, shift):
    project.write({"m.py": "def aa(): pass\n"})
    settle(cam)
    moment = (project.root / "m.py").stat().st_mtime_ns + shift * 10**9
    project.write({"m.py": "def bb(): pass\n"})
    os.utime(project.root / "m.py", ns=(moment, moment))
    assert names(cam) == ["bb"]


def test_an_edit_within_one_tick_of_the_sync_is_seen(project, cam, monkeypatch):
    project.write({"m.py": "def aa(): pass\n"})
    tick = (project.root / "m.py").stat().st_mtime_ns
    monkeypatch.setattr(stamps, "_stamp", lambda status: status.st_size + 2)
    monkeypatch.setattr(cam._workspace.graph._file, "now_ns", lambda: tick)
    assert names(cam) == ["aa"]
    project.write({"m.py": "def bb(): pass\n"})
    assert names(cam) == ["bb"]


def test_a_file_and_a_folder_can_trade_places(project, cam):
    project.write({"x.py": "def a(): pass\n", "d/m.py": "def b(): pass\n", "e/m.py": "def c(): pass\n"})
    cam.index()
    (project.root / "x.py").unlink()
    for old, new in (("d", "x.py"), ("e", "d")):
        (project.root / old).rename(project.root / new)
    assert indexed(cam) == ["d/m.py", "x.py/m.py"]
    assert list(cam.export()) == fresh_export(project.root)


def test_a_moved_project_keeps_its_graph_and_a_deleted_graph_comes_back(project, tmp_path):
    project.write(PAIR)
    with Cam(project.root) as cam:
        cam.index()
    (tmp_path / "elsewhere").mkdir()
    with Cam(project.root.rename(tmp_path / "elsewhere" / project.root.name)) as cam:
        assert changes(cam.sync()) == (0, 0, 0)
        shutil.rmtree(cam.root / ".cam", ignore_errors=True)
        assert calls(cam) == ["g -> b.py:f"]


def test_a_new_extractor_rebuilds_the_graph(project, cam, monkeypatch):
    project.write(PAIR)
    cam.index()
    monkeypatch.setattr(languages, "VERSION", languages.VERSION + 1)
    assert changes(cam.sync()) == (2, 0, 0)


def test_workers_link_as_this_process_does(project, cam, monkeypatch):
    project.write(chain(50))
    alone = fresh_export(project.root)
    monkeypatch.setattr(update, "LINK_HERE", 0)
    assert list(cam.export()) == alone
    assert len(calls(cam)) == 49


def test_the_graph_as_it_is_neither_builds_nor_waits(project, cam, monkeypatch):
    project.write(PAIR)
    with cam._workspace.graph.reading(fresh=False) as db:
        assert db is None
    assert not (project.root / ".cam").exists()
    cam.index()
    inside, release, link = threading.Event(), threading.Event(), update.Update.link
    monkeypatch.setattr(update.Update, "link", lambda *given: (inside.set(), release.wait(60), link(*given)))
    indexer = threading.Thread(target=cam.index, daemon=True)
    indexer.start()
    assert inside.wait(60)
    assert cam.status()["files"] == 2
    assert cam.add(summary="Written during an index", body="It does not wait.")["id"]
    release.set()
    indexer.join()


def test_an_unchanged_project_loads_no_parser(project, cam):
    project.write({**PAIR, ".gitignore": "*.log\n"})
    settle(cam)
    script = "import sys, cam; cam.Cam().ref('f'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=project.root, text=True).split()
    heavy = {"tree_sitter", "cam.code.model.facts", "chardet", "watchdog", "numpy", "rich", "subprocess", "hashlib"}
    assert not heavy & set(loaded)
