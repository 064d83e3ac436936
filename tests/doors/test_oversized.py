"""Inputs that once took exponential or quadratic time, or were cut in silence. `python -m eval limits` goes further."""

import os
import subprocess
import sys

import pytest

from cam import Cam, CamError
from cam.context.impact import git as impact_git
from cam.memory.exchange import shared_format
from cam.memory.model import limits
from eval.limits.stage import numbered


def test_odd_files_are_indexed_and_what_is_cut_is_named(project, monkeypatch):
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
    mounts = numbered('app.register_blueprint(shop, url_prefix="/p§")\n', 17)
    web = f'from flask import *\napp = Flask("")\nshop = Blueprint("s", "")\n@shop.get("/a")\ndef a(): pass\n{mounts}'
    files = {
        "urls.py": 'from django.urls import re_path\nurlpatterns = [re_path(r"%s", print)]\n' % (r"\d" * 300),
        "chain.py": 'X = "a"' + ".b" * 80 + " if a else b\n",
        "a.vue": '<a v-for="%s">' % (" " * 5000),
        "a.svelte": "{#each %sa}" % (" " * 5000),
        ".travis.yml": f"script: [pytest]\n{aliases}working-directory: *a29\n",
        "keys.properties": "key." + "a." * 100_000 + "a = 1\n",
        "big.md": numbered("# Part §\n", 5002),
        "web.py": web,
        "pyproject.toml": "a." * 300 + "a = 1\n",
        "deep.yaml": "".join(" " * n + "a:\n" for n in range(300)),
        ".cam/shared/abc.md": '---\nid: "abc"\ncues: [%s]\n---\n' % ("a," * 100),
    }
    monkeypatch.setattr(shared_format, "_MAX_VALUES", 50)
    with Cam(project.write(files).root) as cam:
        orientation = cam.context()["context"]
        assert "pytest" in orientation
        assert "pyproject.toml cannot be parsed: it is nested too deeply" in orientation
        with pytest.raises(CamError, match="endless nesting"):
            cam.add("A fact", "Why", about="deep.yaml/a")
        assert cam.add("A fact", "Why", about="keys.properties/key")["anchors"][0]["path"] == "keys.properties/key"
        status = cam.status()
        assert status["skipped_files"] == []
        assert "over 50 names and values" in status["shared_skipped"][0]["reason"]
        assert {each["path"]: each["reason"] for each in status["partial_files"]} == {
            "big.md": "it has over 5,000 headings; those from line 5001 make no sections",
            "web.py": "some routes are left out: a router is mounted in over 16 places",
        }
        project.write({"web.py": web.rpartition("app.")[0]})
        cam.sync()
        assert [each["path"] for each in cam.status()["partial_files"]] == ["big.md"]


def test_a_pack_says_that_there_are_more_standing_rules(project):
    with Cam(project.root) as cam:
        cam.add_batch({"summary": f"Rule {n}", "body": "Why", "always": True} for n in range(51))
        assert "cam mem list --always" in cam.context(budget=20_000)["context"]


def test_records_are_refused_before_all_are_read(project, monkeypatch):
    monkeypatch.setattr(limits, "RECORDS", 3)
    with Cam(project.root) as cam, pytest.raises(CamError, match="over the limit of 3"):
        cam.add_batch("{}\n" * 4 + "not JSON")


def test_git_prints_no_more_of_a_change_than_is_read(project, monkeypatch):
    project.write({"a.py": "x = 1\n", "data.csv": "a\n"}).git("init", "-q")
    project.git("add", ".")
    project.git("commit", "-qm", "Start")
    project.write({"data.csv": b"1,2\n" * 1000})
    monkeypatch.setattr(impact_git, "MAX_FILE_BYTES", 1000)
    assert "1,2" not in impact_git.diff(project.root, "HEAD")
    with Cam(project.root) as cam:
        assert [each["file_path"] for each in cam.impact()["changed"]] == ["data.csv"]
    project.write({"a.py": "x = 2\n" * 100})
    monkeypatch.setattr(impact_git, "MAX_DIFF_CHARS", 100)
    assert len(impact_git.diff(project.root, "HEAD")) == 401


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only a parent process can end it")
def test_a_hook_ends_although_its_work_holds_the_interpreter(project):

    program = """import re, cam.hosts.hooks as hooks
hooks.GIVE_UP_SECONDS = 0.2
hooks._answer = lambda *_: re.match("(a+)+b", "a" * 30) or print("it went on", flush=True)
hooks.main("claude")"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=20)
    assert (done.returncode, done.stdout) == (0, b"")
