"""The shell commands that a project states, in its guides and in its CI."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import dirname, join, normpath
from typing import NamedTuple

from cam.context.pack.instructions import is_instructions
from cam.context.pack.orientation.manifests import field
from cam.context.pack.orientation.tree import Tree, is_aside

_GUIDE = re.compile(
    r"(?i)(?:readme|contribut\w+|develop\w*|hacking|building|testing|[\w-]*testing|getting.started)(?:\.(?:md|rst|txt))?"
)
_GUIDE_FOLDER = re.compile(r"(?:\.github|(?:\w+/)?docs?)")
_MAX_GUIDES, _MAX_WORKFLOWS, _MAX_LINES, _MAX_WIDTH = 10, 6, 1500, 400
_FENCE = re.compile(r"[ \t>]*(?:```|~~~)")
_PROMPT = re.compile(r"^(?:\(\S+\) )?(?:[\w~/@:.-]*[$%>] )")
_PLACE = re.compile(r"(?i)\b(?:from|in|inside|into|to|under) (?:the )?`([\w./-]+)`|\b(?:project|repo\w*|the) root\b")
_WORKPLACE = re.compile(
    r"(?:package|composer)\.json|.*\.(?:toml|mod|csproj)|(?:Gem|Make|Docker)file|manage\.py|pom\.xml"
)
_NOT_ABOUT_WORK = re.compile(r"(?i)#{2,}.*\b(?:examples?|usage|deploy\w*|production|releas\w+|upgrad\w+)\b")
_WORKFLOW = re.compile(r"\.(?:github|forgejo|gitea)/workflows/[^/]+\.ya?ml")
_PIPELINES = (".gitlab-ci.yml", ".travis.yml", ".woodpecker.yml", ".drone.yml", ".circleci/config.yml")
_CHECKS = re.compile(r"\b(?:tests?|ci|checks?|lint\w*|build|main|valid\w+|py\w+|mypy|node\w*|go|rust|ruby|dotnet\w*)\b")
_STEPS = ("run", "script", "commands", "command")
_MAX_READ = 100_000
"""Of one pipeline, in keys and characters. Aliases can make a small file a huge tree."""


class Command(NamedTuple):
    text: str
    folder: str
    """Where it is run."""
    source: str


def in_guides(tree: Tree) -> Iterator[Command]:
    """From the guides in the root, in the docs and in the folders just below the root."""

    def is_guide(path: str) -> bool:
        own = path.count("/") <= 1 and not is_aside(path)
        in_docs = _GUIDE_FOLDER.fullmatch(dirname(path)) and "readme" not in path.lower()
        return path in tree.documents and bool(own or in_docs) and not is_instructions(path)

    # A README tells users how to install the project, and a contributor's guide how to work on it.
    guides = sorted(filter(is_guide, tree.named(_GUIDE)), key=lambda path: ("readme" in path.lower(), "/" in path))
    workplaces = {"", *map(dirname, tree.named(_WORKPLACE))}
    for path in guides[:_MAX_GUIDES]:
        yield from _in_guide(tree, path, workplaces)


def _in_guide(tree: Tree, path: str, workplaces: set[str]) -> Iterator[Command]:
    """Prose such as "from `backend`" moves the commands after it, if that is one of the `workplaces`."""
    home = folder = "" if _GUIDE_FOLDER.fullmatch(dirname(path)) else dirname(path)
    fenced = skipped = False
    headings = {section.start_line: section.signature for section in tree.sections(path)}
    for number, line in enumerate(tree.lines(path)[:_MAX_LINES], 1):
        line, texts = line[:_MAX_WIDTH], []
        if _FENCE.match(line):
            fenced = not fenced
        elif fenced or (line.startswith(("    ", "\t")) and "`" not in line):
            texts = [_PROMPT.sub("", line.strip())]
        elif number in headings:
            folder, skipped = home, _NOT_ABOUT_WORK.match(headings[number]) is not None
        else:
            for place in _PLACE.finditer(line):
                named = _entered(tree, "", place[1] or ".", folder)
                folder = named if named in workplaces else folder
            texts = re.findall(r"`([^`]+ [^`]+)`", line)
        for text in () if skipped else texts:
            commands, folder = _split(tree, text, folder, f"{path}:{number}")
            yield from commands


def in_ci(tree: Tree) -> Iterator[Command]:
    workflows = [path for path in tree.documents if _WORKFLOW.fullmatch(path)]
    workflows.sort(key=lambda path: ("test" not in path, not _CHECKS.search(path.rpartition("/")[2]), len(path)))
    for path in [*workflows[:_MAX_WORKFLOWS], *filter(tree.documents.__contains__, _PIPELINES)]:
        import yaml

        try:
            pending: list[tuple[object, str, bool]] = [(yaml.load(tree.text(path), yaml.BaseLoader), "", False)]
        except (yaml.YAMLError, RecursionError):
            continue
        room = _MAX_READ
        while pending and room > 0:
            data, folder, is_step = pending.pop()
            room -= 1 + len(data if isinstance(data, dict | list) or (is_step and isinstance(data, str)) else "")
            if isinstance(data, dict):
                stated = data.get("working-directory") or field(data, "defaults", "run", "working-directory")
                folder = stated[:_MAX_WIDTH] if stated and isinstance(stated, str) else folder
                pending += [(value, folder, key in _STEPS) for key, value in reversed(data.items()) if key != "with"]
            elif isinstance(data, list) and is_step and all(isinstance(each, str) for each in data):
                pending.append(("\n".join(dict.fromkeys(data)), folder, True))
            elif isinstance(data, list):
                pending += [(value, folder, is_step) for value in reversed(data)]
            elif is_step and (folder := normpath(folder).removeprefix(".")) in tree.folders:
                for line in str(data).replace("\\\n", " ").split("\n"):
                    commands, folder = _split(tree, line[:_MAX_WIDTH], folder, path)
                    yield from commands


def _split(tree: Tree, line: str, folder: str, source: str) -> tuple[list[Command], str]:
    """The commands of a line, and the folder that it leaves the shell in."""
    found = []
    for text in line.partition(" #")[0].split("&&"):
        words = text.split()
        if words[:1] == ["cd"]:
            folder = _entered(tree, folder, words[-1], folder)
        elif words:
            found.append(Command(" ".join(words), folder, source))
    return found, folder


def _entered(tree: Tree, folder: str, target: str, otherwise: str) -> str:
    """A folder that the project lacks is taken for its clone, or for no folder."""
    places = (normpath(join(start, target)) for start in (folder, ""))
    return next(
        (place for place in ("" if each == "." else each for each in places) if place in tree.folders), otherwise
    )
