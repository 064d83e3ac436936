"""The docs' links lead somewhere, their commands parse, and their lists are the code's."""

import re
import shlex
from pathlib import Path
from typing import get_args

import pytest

from cam.base.config import Config
from cam.base.errors import ErrorCode
from cam.cli import tree
from cam.cli.commands import COMMANDS, GROUPS, flag
from cam.cli.streams import flags
from cam.hosts.install.table import HOSTS

ROOT = Path(__file__).parents[2]
PAGES = {
    path: path.read_text("utf-8")
    for pattern in ("README.md", "docs/**/*.md", "eval/README.md", "eval/callgraph/makers/README.md")
    for path in ROOT.glob(pattern)
}
FENCE = re.compile(r"^```(\w*).*?\n(.*?)^```", re.MULTILINE | re.DOTALL)
SOURCE = "\n".join(path.read_text("utf-8") for path in ROOT.glob("cam/**/*.py"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def command_of(words):
    return next((path for path in (" ".join(words[:2]), words[0]) if path in COMMANDS), None)


def test_every_link_resolves_and_the_readme_has_every_page():
    broken, from_readme = [], set()
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", text)):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
            if page == ROOT / "README.md":
                from_readme.add(target)
    assert broken == []
    assert set(ROOT.glob("docs/**/*.md")) - from_readme == set()


def test_the_code_names_only_pages_that_exist():
    scripts = "\n".join(path.read_text("utf-8") for path in (*ROOT.glob("eval/*/*.py"), ROOT / "eval/datasets.toml"))
    assert {path for path in re.findall(r"docs/[\w/-]+\.md", SOURCE + scripts) if ROOT / path not in PAGES} == set()


def test_every_command_in_a_block_parses(monkeypatch):
    monkeypatch.setattr(flags, "__dict__", {})
    prompts = {"sh": "", "console": r"\$ "}
    lines = {
        line
        for text in PAGES.values()
        for kind, block in FENCE.findall(text)
        if kind in prompts
        for line in re.findall(rf"^{prompts[kind]}(?:.*(?:[|&] |/))?cam (.*)", block.replace("\\\n", ""), re.MULTILINE)
    }
    assert len(lines) > 100
    for line in lines:
        words = shlex.split(line, comments=True)
        words = words[: next((n for n, word in enumerate(words) if word in ("<", ">", "|", "&&")), None)]
        command = command_of(words)
        assert command, line
        assert not tree.command(command).make_context(command, words[len(command.split()) :]).args, line


def test_every_command_in_prose_has_the_flags_that_it_is_given():
    for page, text in PAGES.items():
        for line in re.findall(r"`cam ([a-z][^`]*)`", FENCE.sub("", text)):
            words = line.split()
            command = command_of(words)
            assert command or line in GROUPS, f"{page.name}: {line}"
            known = {flag(each) for each in COMMANDS[command].parameters} if command else set()
            assert {word for word in words if word.startswith("--")} <= known | {"--json", "--help"}, line


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("cli.md", get_args(ErrorCode)),
        ("cli.md", Config._fields),
        ("cli.md", set(re.findall(r'"(CAM_\w+)"', SOURCE))),
        ("hosts.md", HOSTS),
    ],
)
def test_a_list_that_is_kept_by_hand_is_complete(page, names):
    assert names
    assert [name for name in names if f"`{name}" not in PAGES[ROOT / "docs/reference" / page]] == []
