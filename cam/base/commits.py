"""Reading a repository's commits."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from cam.base import git

PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative")
"""Options with which a log or a diff reads the same under any settings."""
_FORMAT = "--format=%x01%H %<(500,trunc)%s"
"""A message without a blank line is all subject, however long."""


class Commit(NamedTuple):
    subject: str
    paths: tuple[str, ...]


def head(folder: Path, *, seconds: float) -> str:
    """Empty outside a repository, and before its first commit."""
    return (git.run(folder, "rev-parse", "--verify", "--quiet", "HEAD", seconds=seconds) or "").strip()


def log(folder: Path, *words: str, seconds: float, stdin: str = "") -> dict[str, Commit]:
    """What `git log` lists with these arguments, merges aside, by hash and in its order."""
    command = ("--literal-pathspecs", "log", "--no-merges", "--name-only", "-z", _FORMAT, *PLAIN, *words)
    found = {}
    for entry in (git.run(folder, *command, seconds=seconds, stdin=stdin) or "").split("\x01")[1:]:
        heading, *paths = entry.split("\0")
        name, _, subject = heading.partition(" ")
        found[name] = Commit(subject.rstrip(), tuple(path.lstrip("\n") for path in paths if path))
    return found
