"""Python, the commands, the tools and the reference all follow an operation's one declaration."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy
import pytest

from cam import Cam, CamError
from cam.api.declarations import REQUIRED, parameters_of
from cam.cli import app, reference, tree
from cam.cli.commands import COMMANDS, flag
from cam.cli.streams import flags
from cam.mcp.tools import TOOLS

DOCS = Path(__file__).parents[2] / "docs" / "reference"
OPERATIONS = {name: method for name, method in vars(Cam).items() if hasattr(method, "area")}
# They erase for good, or name a file to read.
NOT_OVER_MCP = {("mem forget", "purge"), ("add", "batch"), ("add", "file"), ("ingest", "file")}
CHAIN = {"a.py": "def f(): ...\n\ndef g():\n    f()\n\ndef h():\n    f()\n"}


@pytest.fixture
def cam(project):
    with Cam(project.write(CHAIN).root) as opened:
        yield opened


def call(cam, name, **arguments):
    """With some value for whatever else is required."""
    needed = [each for each in parameters_of(OPERATIONS[name]).values() if each.default is REQUIRED]
    return getattr(cam, name)(**{each.name: {} if each.name == "conversation" else "x" for each in needed} | arguments)


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_parameter_is_declared_and_checked_before_anything_runs(cam, name):
    declared = parameters_of(OPERATIONS[name])
    assert set(inspect.signature(OPERATIONS[name]).parameters) - {"self", "filters"} <= set(declared)
    for each in declared.values():
        bounds = each.declared
        bad = [(object(), "usage"), *[("3", "usage")] * (each.type in (int, float, bool) or bool(each.choices))]
        bad += [(True, "usage"), (float("nan"), "usage"), (bounds.min - 1, "usage")] if bounds.min is not None else []
        bad += [(bounds.max + 1, bounds.over)] if bounds.max is not None else []
        for value, code in bad:
            with pytest.raises(CamError, match=f"`{each.name}` must be") as raised:
                call(cam, name, **{each.name: value})
            assert raised.value.code == code
    assert not (cam.root / ".cam").exists()


def test_the_three_doors_refuse_a_value_in_the_same_words(project, cam):
    with pytest.raises(CamError) as from_python:
        cam.ref("f", depth=11)
    with pytest.raises(CamError) as from_a_tool:
        TOOLS["cam_ref"].check({"symbol": "f", "dir": "in", "depth": 11})
    error = {"code": "limit", "message": "`depth` must be from 1 to 10, not 11"}
    assert project.error("ref", "f", "--depth", "11") == error
    assert from_python.value.args == from_a_tool.value.args == tuple(error.values())
    schema = TOOLS["cam_ref"].schema(everything=False)["properties"]["depth"]
    assert schema == {"type": "integer", "minimum": 1, "maximum": 10, "default": 1}


def test_python_may_spell_a_value_in_its_usual_ways(cam):
    assert [len(cam.ref("f", limit=limit)["refs"]) for limit in (1.0, numpy.int64(1), 10**30)] == [1, 1, 2]
    assert len(cam.ref("f", all=1, limit=0, callees=None)["refs"]) == 2
    assert cam.ls(Path("a.py")) == cam.ls("a.py")
    assert cam.impact("f") == cam.impact({"f": 1}.keys()) == cam.impact(["f"])
    batch = cam.add_batch({"summary": f"Note {n}", "body": "Text.", "session": n} for n in range(2))["memories"]
    assert [each["id"] for each in cam.mem_list(session=1)] == [batch[1]["id"]]


@pytest.mark.parametrize("name", sorted(set(OPERATIONS) - {"export", "mem_export"}))
def test_each_operation_has_a_renderer(name):
    assert callable(getattr(import_module(f"cam.render.{OPERATIONS[name].area}"), name))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_parse(command, capsys, monkeypatch):
    monkeypatch.setattr(flags, "__dict__", {})
    assert app.run([*command.split(), "--help"]) == 0
    examples = re.findall(rf"\bcam {command}\b(.*)", capsys.readouterr().out.partition("Examples:")[2])
    assert examples
    for line in examples:
        words = shlex.split(line, comments=True)
        words = words[: next((n for n, word in enumerate(words) if word in ("<", ">", "|", "&&", "&")), None)]
        assert not tree.command(command).make_context(command, words).args


def test_the_reference_is_what_the_declarations_give():
    pages = reference.pages(DOCS)
    for path, page in pages.items():
        assert path.read_text("utf-8") == page, "run `python -m cam.cli.reference`"
    assert "| `--depth N` | Follow uses this many steps. From 1 to 10. Default: 1. |" in pages[DOCS / "commands.md"]


@pytest.mark.parametrize("name", TOOLS)
def test_each_flag_of_a_command_is_an_argument_of_its_tool(name):
    assert f"`{name}`" in (DOCS / "mcp.md").read_text("utf-8")
    stem = name.removeprefix("cam_").replace("_", " ")
    commands = [command for command in COMMANDS if stem in (command, command.split()[0])]
    assert commands
    for command in commands:
        wanted = {each.name for each in COMMANDS[command].parameters if (command, each.name) not in NOT_OVER_MCP}
        renamed = {TOOLS[name].rename.get(each, each) for each in wanted}
        assert renamed <= set(TOOLS[name].schema(everything=True)["properties"]) - {"path"}


def test_a_switch_that_is_on_is_turned_off_by_its_flag():
    assert [flag(each) for each in COMMANDS["recall"].parameters if each.default is True] == [
        "--no-expand",
        "--no-refresh",
        "--no-messages",
    ]


@pytest.mark.parametrize("words", [["ls"], ["read", "a.py/f"], ["ref", "f", "--callers"], ["find", "f"]])
def test_a_graph_query_imports_nothing_heavy(project, words):
    os.utime(project.write({"a.py": "def f(): ...\n"}).root / "a.py", (1e9, 1e9))
    with Cam(project.root) as cam:
        cam.index()
    done = project.run(*words, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "sqlite3" in imported) == (0, True)
    assert not imported & {"numpy", "model2vec", "mcp", "rich", "tree_sitter", "watchdog", "filelock", "pydantic"}


def test_importing_cam_loads_no_door():
    program = "import sys, cam.results; print(*{'typer', 'pydantic', 'mcp', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
