"""The doctor on a healthy project, and on one with something wrong in each part."""

import json
import os
import sqlite3
from contextlib import closing

from cam import Cam


def checks(done):
    return {check["name"]: check for check in json.loads(done.stdout)["checks"]}


def test_a_healthy_project_passes_and_is_left_alone(project):
    project.json("install", "--agent", "cursor", "--hooks")
    before = sorted(project.root.rglob("*"))
    done = project.run("doctor", "--json")
    found = checks(done)
    parts = ("grammars", "fts5", "embedder", "graph", "memory", "writes", "watcher", "server", "host cursor", "llm")
    assert {name: found[name]["status"] for name in parts} == dict.fromkeys(parts, "ok")
    assert "calls no LLM" in found["llm"]["detail"]
    assert (done.returncode, sorted(project.root.rglob("*"))) == (0, before)


def test_each_failure_has_a_fix_and_repair_restores_the_memories(project):
    with Cam(project.write({"a.py": "def f(): ...\n"}).root) as cam:
        cam.index()
        memory = cam.add("Prices are in cents", "Always.")["id"]
    for name in ("cam.db", "memory.db"):
        data = (project.root / ".cam" / name).read_bytes()
        project.write({f".cam/{name}": data[:4096] + b"\xff" * (len(data) - 4096)})
    project.write({".mcp.json": '{"mcpServers": {"cam": {"command": "/gone/cam"}}}'})
    done = project.run("doctor", "--json", env={**os.environ, "CAM_EMBED_MODEL": "/no/model"})
    failed = {name for name, check in checks(done).items() if check["status"] == "fail" and check["fix"]}
    assert (done.returncode, failed) == (1, {"embedder", "graph", "memory", "host claude"})

    (project.root / ".mcp.json").unlink()
    assert project.json("doctor", "--repair")["ok"]
    with Cam(project.root) as cam:
        assert (cam.mem_show(memory)["body"], cam.status()["files"]) == ("Always.", 1)


def test_a_graph_of_another_version_is_no_failure(project):
    project.write({"a.py": "def f(): ...\n"}).json("index")
    with closing(sqlite3.connect(project.root / ".cam" / "cam.db")) as db:
        db.execute("PRAGMA user_version = 2")
    done = project.run("doctor", "--json")
    assert (done.returncode, checks(done)["graph"]["status"]) == (0, "warn")
