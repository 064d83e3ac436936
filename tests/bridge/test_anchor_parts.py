"""Anchors on a key, on lines and on a route."""

import os

import pytest

from cam import CamError
from cam.context.anchors import sources
from cam.context.anchors.lookup import drifted_in
from cam.memory.model import excerpts

CONFIGS = {
    "a.json": (
        '{\n  // Über.\n  "db": {"host": "x", "pool": 5,},\n  "db.other": 1\n}\n',
        '{"db":{"pool":5,"host":"y"}}',
    ),
    "a.yaml": ("base: &n 5\ndb:\n  host: é\n  pool: 5 # Five.\n", "top: &n 5\ndb: {pool: *n, host: y}\n"),
    "a.toml": ('[db]\nhost = "x"\npool = 5\n[[job]]\npool = 1\n', "db.host = 'y'\ndb.pool=5  # Five.\n"),
    "a.ini": ("[web]\npool = 1\n[db]\nhost: x\n  more\npool = 5\nbare\n", "; Note.\n[db]\n  pool=5\n"),
    "a.properties": ("db.host=x\\\n  y\ndb.pool = 5\ndb.pool.min=1\n", "! Note.\ndb.pool:5\ndb.pool.min=2\n"),
}
SQL = "-- Tables.\nCREATE TABLE a (\n  id int,\n  n int DEFAULT 3\n);\n"
SQL += "CREATE TABLE b (\n  key int,\n  n int DEFAULT 3\n);\n"
SERVER = """const express = require("express");
const app = express();
const api = express.Router();
app.use("/api", api);
api.post("/push/:id", (req, res) => {
  res.status(201).send(queue(req.body));
});
api.get("/list", list);
function list(req, res) { res.json(rows(50)); }
function all(req, res) { res.json(rows(0)); }
io.on("connection", (socket) => {
  socket.on("edit", (data) => { save(data, 1); });
});
"""


def pin(cam, about):
    return cam.add("A fact", "Body.", about=about)["id"]


def stand(cam, memory):
    return [(each["path"], each["state"]) for each in cam.mem_show(memory)["anchors"]]


def detail(cam, memory):
    return cam.mem_show(memory)["anchors"][0]["detail"]


def test_a_key_is_pinned_in_every_format_and_only_its_value_counts(project, cam):
    project.write({name: text for name, (text, _) in CONFIGS.items()})
    spellings = ["/db.pool", ":db/pool", "#db.pool", "::db.pool", ":pool"]
    for (name, (text, reworded)), spelling in zip(CONFIGS.items(), spellings, strict=True):
        memory, path = pin(cam, name + spelling), f"{name}/db.pool"
        assert "pool" in cam.read(path)["source"] and cam.read(path)["memories"][0]["id"] == memory
        for now, state in [(reworded, "current"), ("\n", "gone"), (text.replace("5", "6"), "changed")]:
            project.write({name: now})
            assert stand(cam, memory) == [(path, state)]
        went, came = detail(cam, memory).split("\n")
        assert went.endswith("5") and came.endswith("6") and "host" not in went
        assert [note["id"] for note in cam.read(name)["memories"]] == [memory]
        assert cam.mem_confirm(memory)["anchors"] == [{"path": path, "state": "current"}]
    for about, words in [("db.pool", "5 keys"), ("a.toml:pool", "job.0.pool"), ("a.ini/db.poll", "mean db.pool")]:
        with pytest.raises(CamError, match=words):
            pin(cam, about)
    assert stand(cam, pin(cam, "db.pool.min")) == [("a.properties/db.pool.min", "current")]


@pytest.mark.parametrize(
    ("name", "before", "after", "state"),
    [
        ("php.ini", "5 ; Five.", "5 ;Enough.", "current"),
        ("my.cnf", "5", "5  # Five.", "current"),
        ("a.ini", '"a ; b" ; Why.', '"a ; c" ; Why.', "changed"),
        ("a.ini", "#fff", "#000", "changed"),
        ("a.ini", "a;b", "a;c", "changed"),
        ("setup.cfg", "tomli ; python_version < '3.11'", "tomli ; python_version < '3.12'", "changed"),
    ],
)
def test_an_inline_comment_is_no_value_unless_the_format_has_none(project, cam, name, before, after, state):
    project.write({name: f"[a]\nkey = {before}\n"})
    memory = pin(cam, f"{name}/a.key")
    project.write({name: f"[a]\nkey = {after}\n"})
    assert stand(cam, memory) == [(f"{name}/a.key", state)]


def test_source_that_stalls_its_parser_is_plain_text(project, cam, monkeypatch):
    project.write({"a.py": "def f():\n    return 1\n"})
    memory = pin(cam, "a.py/f")
    monkeypatch.setattr(sources, "PARSE_SECONDS", 0)
    project.write({"a.py": "def f():\n    return 1\n# Note.\n"})
    assert detail(cam, memory) == "a.py takes too long to parse, so its code cannot be compared"
    with pytest.raises(CamError, match="name its lines"):
        pin(cam, "a.py/f")
    whole = pin(cam, "a.py")
    project.write({"a.py": "def f():\n    return 2\n# Note.\n"})
    assert "return 2" in detail(cam, whole)


def test_a_key_follows_its_item_and_its_file_but_not_into_a_sibling(project, cam):
    steps = "steps:\n  - run: make\n  - run: make test\n"
    project.write({"prod.yml": steps, "dev.yml": steps})
    memory = pin(cam, "prod.yml:steps[1].run")
    project.write({"prod.yml": steps.replace("steps:\n", "steps:\n  - run: lint\n")})
    assert stand(cam, memory) == [("prod.yml/steps.2.run", "moved")]
    os.rename(project.root / "prod.yml", project.root / "live.yml")
    assert stand(cam, memory) == [("live.yml/steps.2.run", "moved")]
    os.remove(project.root / "live.yml")
    assert stand(cam, memory) == [("live.yml/steps.2.run", "gone")]
    project.write({"api.yml": "codes:\n  404: missing\n"})
    memory = pin(cam, "api.yml/codes.404")
    project.write({"api.yml": "codes:\n  410: missing\n"})
    assert stand(cam, memory) == [("api.yml/codes.404", "gone")]


def test_lines_follow_their_text(project, cam):
    project.write({"db.sql": SQL})
    table, line = pin(cam, "db.sql:2-5"), pin(cam, "db.sql:8")
    slid = "-- One.\n\n" + SQL.replace("  id int", "\n  id int")
    for text, expected in [
        (slid, [("db.sql:4-8", "current"), ("db.sql:11-11", "current")]),
        (SQL.replace("3", "4", 1), [("db.sql:2-5", "changed"), ("db.sql:8-8", "current")]),
        ("4".join(SQL.rsplit("3", 1)), [("db.sql:2-5", "current"), ("db.sql:8-8", "changed")]),
        (SQL.replace("id int,", "id int,\n  x int,"), [("db.sql:2-6", "changed"), ("db.sql:9-9", "current")]),
        (SQL.replace("key int,\n  n int DEFAULT 3", "key int,"), [("db.sql:2-5", "current"), ("db.sql:8-8", "gone")]),
    ]:
        project.write({"db.sql": text})
        assert stand(cam, table) + stand(cam, line) == expected
    project.write({"db.sql": slid.replace("3", "4", 1)})
    assert detail(cam, table) == "- n int DEFAULT 3\n+ n int DEFAULT 4"
    assert drifted_in(cam._workspace, ["db.sql"], lambda path, text: text.replace("One", "Two")) == []
    assert [each.id for each, _ in drifted_in(cam._workspace, ["db.sql"], lambda path, text: slid)] == [table]
    cam.mem_confirm(table)
    os.rename(project.root / "db.sql", project.root / "schema.sql")
    assert stand(cam, table) == [("schema.sql:4-8", "moved")]
    for about, code in [("schema.sql:2-2", "usage"), ("schema.sql:5-3", "usage"), ("schema.sql:90-91", "not_found")]:
        with pytest.raises(CamError) as raised:
            pin(cam, about)
        assert raised.value.code == code


def test_a_route_is_its_declaration_its_handler_and_its_prefix(project, cam):
    project.write({"s.js": SERVER})
    memories = [pin(cam, about) for about in ("POST /api/push/7", "GET /api/list", "edit")]
    assert stand(cam, memories[1]) == [("s.js/GET /api/list", "current"), ("s.js/list", "current")]
    for old, new, expected in [
        ('"/push/:id"', "\n  '/push/:id'", []),
        ("201", "202", [0]),
        ("50", "20", [1]),
        ("data, 1", "data, 2", [2]),
        ('"/api"', '"/v2"', [0, 1]),
        ('", list', '", all', [1]),
    ]:
        project.write({"s.js": SERVER.replace(old, new)})
        assert [at for at, each in enumerate(memories) if cam.mem_show(each)["drifted"]] == expected, new
        if new == '"/v2"':
            assert detail(cam, memories[1]).endswith("its declaration now serves `GET /v2/list`")
            assert len(drifted_in(cam._workspace, ["s.js"], lambda path, text: SERVER)) == 2
            assert drifted_in(cam._workspace, ["s.js"], lambda path, text: f"// Note.\n{text}") == []
    assert "s.js/all" in [each["path"] for each in cam.mem_confirm(memories[1])["anchors"]]


def test_no_part_keeps_a_secret_or_an_ignored_file(project, cam):
    secret = "Zx9" + "fakeQ7pw" * 3
    files = {
        "k.yaml": f"env:\n  - name: DB_PASSWORD\n    value: {secret}\npassword:\n  prod: {secret}\n",
        ".env.example": f"PORT=587\nSEED={secret}\n",
        "deploy/.env": f"COLOUR={secret}\n",
        "local.yaml": f"colour: {secret}\n",
        "long.txt": "A line of text.\n" * 400 + f"DB_PASSWORD={secret}\n",
    }
    project.write(files | {".gitignore": "local.yaml\n"})
    os.symlink("local.yaml", project.root / "link.yaml")
    about = ["k.yaml:env.0.value", "k.yaml:3-3", "k.yaml:password.prod", ".env.example:SEED", ".env.example:1-2"]
    about += ["deploy/.env:COLOUR", "deploy/.env:1-1", "link.yaml:colour", "long.txt"]
    memory, port = pin(cam, about), pin(cam, "PORT")
    project.write({name: text.replace("Zx9", "Ky4").replace("587", "465") for name, text in files.items()})
    assert [state for _, state in stand(cam, memory)] == ["changed"] * len(about)
    assert detail(cam, port) == "- PORT=587\n+ PORT=465"
    kept = [excerpts.unpacked(each.get("rest", "")) for record in cam.mem_export() for each in record["anchors"]]
    assert "DB_PASSWORD" in str(kept) and "fakeQ7" not in str([kept, cam.mem_export(), cam.mem_show(memory)])
    for ignored in ("local.yaml:colour", "local.yaml:1-1"):
        with pytest.raises(CamError, match="ignored"):
            pin(cam, ignored)
    project.write({".gitignore": "long.txt\n"})
    assert '"rest"' not in (project.root / cam.mem_share(memory)["path"]).read_text("utf-8")
    cam.mem_confirm(memory)
    assert "A line of text" not in str(cam.mem_export())
