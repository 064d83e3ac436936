"""What git knows: the change in hand, and what changed together before."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from cam.base import commits, git
from cam.base.commits import Commit
from cam.base.errors import CamError
from cam.code.query.sources import MAX_FILE_BYTES
from cam.context.impact.diffs import MAX_DIFF_CHARS

_SECONDS = 20
_RECENT_COMMITS = 300
_OWN_COMMITS = 100
_HORIZON = 6000
"""How many commits back a file's own history is looked for, which bounds the time in a long history."""


def _run(folder: Path, *words: str) -> str | None:
    return git.run(folder, "--literal-pathspecs", *words, seconds=_SECONDS)


def is_repository(folder: Path) -> bool:
    return (_run(folder, "rev-parse", "--is-inside-work-tree") or "").strip() == "true"


def head(folder: Path) -> str | None:
    return commits.head(folder, seconds=_SECONDS) or None


def diff(folder: Path, revision: str) -> str:
    """The working tree against a revision, or what changed in a range."""
    words = ("diff", *commits.PLAIN, "--ignore-submodules", "--src-prefix=a/", "--dst-prefix=b/", revision, "--")
    # A file that is too large to read counts as binary, so git reports that it changed without printing it.
    settings = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "--literal-pathspecs")
    found = None
    if not revision.startswith("-"):
        found = git.start_of(folder, *settings, *words, seconds=_SECONDS, most=4 * MAX_DIFF_CHARS + 1)
    if found is None:
        raise CamError("not_found", f"git knows no revision {revision}; name a commit, a branch or a range A..B")
    return found


def uncommitted(folder: Path) -> tuple[str, list[str]]:
    """The diff against HEAD, and the files that no commit has."""
    born = head(folder) is not None
    new = _run(folder, "ls-files", "-z", "--others", "--exclude-standard", *(() if born else ("--cached",))) or ""
    return diff(folder, "HEAD") if born else "", [path for path in new.split("\0") if path]


@lru_cache(maxsize=16)
def recent(folder: Path, commit: str) -> tuple[Commit, ...]:
    return _log(folder, f"-n{_RECENT_COMMITS}", commit, "--")


@lru_cache(maxsize=64)
def touching(folder: Path, commit: str, paths: tuple[str, ...]) -> tuple[Commit, ...]:
    """The latest commits that changed any of `paths`, each with all that it changed."""
    return _log(folder, f"-n{_OWN_COMMITS}", "--full-diff", *_horizon(folder, commit), commit, "--", *paths)


@lru_cache(maxsize=16)
def _horizon(folder: Path, commit: str) -> tuple[str, ...]:
    oldest = _run(folder, "rev-list", "--timestamp", f"--skip={_HORIZON}", "-n1", commit, "--")
    return (f"--max-age={oldest.split()[0]}",) if oldest else ()


def _log(folder: Path, *words: str) -> tuple[Commit, ...]:
    return tuple(commits.log(folder, *words, seconds=_SECONDS).values())
