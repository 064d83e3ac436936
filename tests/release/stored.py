"""Write one of everything that cam keeps, as FOLDER.zip, and print what it holds.

python -m tests.release.stored FOLDER
"""

import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from cam import Cam, __version__
from tests.release import tour
from tests.support import Project

NOW = 1_780_000_000
SOURCES = {
    "web/app.ts": "export class App {\n  start(port: number) { return port + 1 }\n}\n",
    "svc/main.go": "package main\n\nfunc serve(n int) int { return n * 2 }\n",
    "src/lib.rs": "pub fn parse(text: &str) -> usize { text.len() }\n",
    "Job.java": "class Job {\n  int retries() { return 3; }\n}\n",
}
SETTINGS = {"CLAUDE.md": "# Shop\n\nBe brief.\n", ".mcp.json": '{\n  // Ours\n  "mcpServers": {}\n}\n'}
"""What was there before `cam install`."""
PROGRAM = "/usr/local/bin/cam"
"""Stands for the path by which `cam install` named cam."""
TALK = {"session_id": "s1", "idempotency_key": "talk", "messages": tour.MESSAGES}
WAITING = {"session_id": "s2", "messages": [{"message_id": "m1", "role": "user", "content": "Invoices go out weekly."}]}


def contents(cam, ids):
    """Everything that can be read back, without changing any of it."""
    return {
        "export": cam.mem_export(),
        "user export": cam.mem_export(user=True),
        "tree": cam.mem_tree(include_superseded=True),
        "forgotten": cam.mem_list(forgotten=True),
        "state": [cam.state_get(), cam.state_get(agent="helper")],
        "settings": cam.config_get(),
        "receipts": [cam.job(ids[name]) for name in ("stored job", "waiting job")],
        **{name: cam.mem_show(ids[name]) for name in ("top", "old", "new", "pinned", "drifted", "personal")},
    }


def _write(project, cam):
    ids = {"top": cam.add("Services", "What we run", idempotency_key="k", at=NOW - 40 * 86_400)["id"]}

    def add(name, *texts, **options):
        ids[name] = cam.add(*texts, **options)["id"]

    add("old", "Queue", "Jobs run on rabbitmq", parent=ids["top"], about="rate", **tour.LABELS)
    add("new", "Queue", "Jobs run on kafka, says Zoë", supersedes=ids["old"], link=ids["top"])
    add("pinned", "Entry points", "Keep them small", about=["App.start", "serve", "parse", "Job.retries", "Job.java"])
    add("drifted", "Totals", "They include the levy", about="total")
    add("forgotten", "Fonts", "We use a serif")
    add("purged", "Doorbell", "The chime is xylophonic")
    add("personal", "Prefers tabs", "In every project", user=True, type="identity")
    cam.mem_confirm(ids["pinned"])
    cam.mem_forget(ids["forgotten"], reason="Redesigned")
    cam.recall("kafka")
    cam.mem_share(ids["new"])
    project.write({"before-purge.jsonl": project.run("mem", "export").stdout.encode()})
    cam.mem_forget(ids["purged"], purge=True)
    project.write({"shop/cart.py": tour.SHOP["shop/cart.py"].replace("amount(1)", "amount(3)")})
    cam.config_set("stale_days", 35)
    cam.config_set("aliases.db", "database,store")
    cam.state_set(task="Port the queue", next="Drain it", blocked="The staging key")
    cam.state_set(task="Write the tests", agent="helper")
    ids["stored job"] = cam.ingest(TALK)["job_id"]
    cam.turn_prepare("Which broker?", session="s3", turn="t1")
    ids["open task"] = cam.remember("We deploy on Tuesdays")["task_id"]
    validated = cam.consolidate(session="s1")
    tour.answer_task(validated["local"]["task_dir"], statement="The cache is off, as it served stale prices.")
    assert cam.mem_validate(validated["task_id"])["valid"]
    ids["validated task"] = validated["task_id"]
    project.write({"export.jsonl": project.run("mem", "export").stdout.encode()})
    with closing(sqlite3.connect(project.root / ".cam" / "memory.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        ids["waiting job"] = cam.ingest(WAITING, wait=0)["job_id"]
    return ids


def main(folder):
    project = Project(folder / "shop").write(SOURCES | SETTINGS)
    tour.open_shop(project)
    with Cam(project.root, clock=lambda: NOW) as cam:
        ids = _write(project, cam)
        held = contents(cam, ids)
    changes = project.json("install", "--agent", "claude,codex,cursor", "--hooks")["changes"]
    program = re.search(r'"command": "(.*?)"', (project.root / ".mcp.json").read_text("utf-8"))[1]
    shutil.rmtree(project.root / ".git")
    with ZipFile(folder.with_suffix(".zip"), "w", ZIP_DEFLATED) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            data = path.read_bytes().replace(program.encode(), PROGRAM.encode())
            assert sys.prefix.encode() not in data, path
            archive.writestr(path.relative_to(folder).as_posix(), data)
    installed = sorted({change["path"] for change in changes})
    print(json.dumps({"version": __version__, "ids": ids, "installed": installed, "contents": held}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
