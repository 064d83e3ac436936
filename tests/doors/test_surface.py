"""The commands, the tools and the docs describe the same product."""

import os
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer import TyperException
from typer.core import TyperOption

from cam import Cam
from cam.cli import app, tree
from cam.cli.commands import COMMANDS
from cam.cli.kit import Flags
from cam.cli.params import signature_of
from cam.mcp import tools

DOCS = Path(__file__).parents[2] / "docs"
TOOLS = tools.load(everything=True)
# They erase for good, or name a file to read.
NOT_OVER_MCP = {("mem forget", "--purge"), ("mem forget", "--yes"), ("add", "--batch")} | {
    (command, "--file") for command in ("add", "ingest", "turn prepare", "turn commit")
}


def flags(command):
    options = [param for param in tree.command(command).params if isinstance(param, TyperOption) and not param.hidden]
    return [max(option.opts, key=len) for option in options]


def by_typer(command, words):
    """The arguments that typer reads from the words, or None."""
    try:
        values = tree.command(command).make_context(command, list(words)).params
    except TyperException:
        return None
    return {name: list(value) or None if isinstance(value, tuple | list) else value for name, value in values.items()}


@pytest.mark.parametrize("command", ["ref", "impact", "add", "watch", "job", "config set"])
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_what_is_read_without_typer_is_what_typer_reads(command, data):
    values = ["x", "", "-", "--", "in", "0", "150", "1.5", "-1", " 2", "a=b"]
    pool = [*flags(command), *values * 2, *(f"{flag}={value}" for flag in flags(command)[:3] for value in ("", "150"))]
    words = data.draw(st.lists(st.sampled_from(pool), max_size=4))
    if (arguments := signature_of(command).read(words)) is not None:
        assert arguments == by_typer(command, words)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_describes_each_flag_and_has_examples_that_parse(command, capsys, monkeypatch):
    monkeypatch.setattr(app, "flags", Flags())
    assert app.run([*command.split(), "--help"]) == 0
    examples = capsys.readouterr().out.partition("Examples:")[2]
    assert f"cam {command}" in examples
    built = tree.command(command)
    assert all(param.help or param.hidden for param in built.params)
    for line in re.findall(rf"\bcam ({command}\b.*)", examples):
        words = shlex.split(line, comments=True)
        words = words[: next((n for n, word in enumerate(words) if word in ("<", ">", "|", "&&", "&")), None)]
        words = app.take_global_flags(words)[1][len(command.split()) :]
        assert signature_of(command).read(words) == by_typer(command, words) is not None


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_lists_each_command_with_its_flags(command):
    (row,) = re.findall(rf"^\| `{command}(?: [A-Z\[][^`]*)?` .*", (DOCS / "cli.md").read_text("utf-8"), re.MULTILINE)
    assert set(re.findall(r"--[a-z-]+", row)) | shared_flags(row) == set(flags(command))


def shared_flags(row):
    """A row may name a set of flags that is spelled out once."""
    sets = re.findall(r"^- The \*(.+?)\* are (.*(?:\n  .*)*)", (DOCS / "cli.md").read_text("utf-8"), re.MULTILINE)
    return {flag for name, text in sets if f"*{name}*" in row for flag in re.findall(r"--[a-z-]+", text)}


@pytest.mark.parametrize("name", TOOLS)
def test_each_flag_of_a_command_is_an_argument_of_its_tool(name):
    assert f"`{name}`" in (DOCS / "mcp.md").read_text("utf-8")
    stem = name.removeprefix("cam_").replace("_", " ")
    commands = [command for command in COMMANDS if stem in (command, command.split()[0])]
    assert commands
    for command in commands:
        wanted = [flag for flag in flags(command) if (command, flag) not in NOT_OVER_MCP]
        arguments = {flag.removeprefix("--").removeprefix("no-").replace("-", "_") for flag in wanted}
        assert arguments <= set(TOOLS[name].schema["properties"])


@pytest.mark.parametrize("words", [["ls"], ["read", "a.py/f"], ["ref", "f", "--callers"], ["find", "f"]])
def test_a_graph_query_imports_nothing_heavy(project, words):
    os.utime(project.write({"a.py": "def f(): ...\n"}).root / "a.py", (1e9, 1e9))
    with Cam(project.root) as cam:
        cam.index()
    done = project.run(*words, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "sqlite3" in imported) == (0, True)
    assert not imported & {"numpy", "model2vec", "mcp", "rich", "tree_sitter", "watchdog", "typer", "pydantic"}
