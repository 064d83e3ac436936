"""Where a project's root is, and where cam keeps its files."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

from cam.base.errors import CamError

FOLDER = ".cam"
_GITIGNORE = "# Written by cam: only shared memories belong in git.\n/*\n!/.gitignore\n!/shared/\n"


def env(name: str) -> str | None:
    """An environment variable, where an empty one counts as unset."""
    return os.environ.get(name) or None


def user_folder() -> Path:
    """The folder of the config, the models and user-wide memories. It may not exist yet."""
    named = env("CAM_HOME")
    return Path(named).expanduser().absolute() if named else Path.home() / FOLDER


class Project:
    """A root folder. Nothing is written until `folder()` or `memory_folder()` is called."""

    def __init__(self, root: Path, *, named: bool) -> None:
        self.root = root
        self.named = named

    def __fspath__(self) -> str:
        return str(self.root)

    @classmethod
    def find(cls, path: str | os.PathLike[str] | None = None) -> Project:
        """`path`, else `CAM_PROJECT`, else the nearest ancestor that is a project, else the current folder."""
        if isinstance(path, Project):
            return path
        named = path or env("CAM_PROJECT")
        if named:
            root = Path(os.path.realpath(os.path.expanduser(named)))
            if not root.is_dir():
                raise CamError("not_found", f"the project {os.fspath(named)} is not a folder; name an existing one")
            return cls(root, named=bool(path))
        try:
            start = Path.cwd().resolve()
        except OSError as error:
            raise CamError("io", "the current folder is gone; change to another, or pass --project") from error
        users = {user_folder().resolve(), (Path.home() / FOLDER).resolve()}
        for folder in (start, *start.parents):
            if (folder / ".git").exists() or ((folder / FOLDER).is_dir() and (folder / FOLDER).resolve() not in users):
                return cls(folder, named=False)
        return cls(start, named=False)

    @property
    def too_wide(self) -> bool:
        """Whether the root is the file system's or the home folder, and the caller did not ask for that."""
        return not self.named and (self.root == self.root.parent or self.root == Path.home().resolve())

    @cached_property
    def main_root(self) -> Path:
        """The main checkout of a linked worktree, else the root itself."""
        try:
            pointer = (self.root / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
            private = self.root / pointer
            common = (private / (private / "commondir").read_text("utf-8").strip()).resolve()
            # Git records the link at both ends, so a `.git` file alone cannot point cam at another project.
            back = (private / (private / "gitdir").read_text("utf-8").strip()).resolve()
        except (OSError, ValueError):
            return self.root
        linked = back == self.root / ".git" and private.resolve().parent == common / "worktrees"
        return common.parent if linked and common.name == ".git" else self.root

    @property
    def graph_path(self) -> Path:
        return self.root / FOLDER / "cam.db"

    @property
    def memory_path(self) -> Path:
        return self.main_root / FOLDER / "memory.db"

    def folder(self) -> Path:
        """This checkout's `.cam`, set up if need be."""
        return self._set_up(self.root)

    def memory_folder(self) -> Path:
        """The `.cam` that holds the memories, which all worktrees share; set up if need be."""
        return self._set_up(self.main_root)

    def _set_up(self, root: Path) -> Path:
        if self.too_wide:
            raise CamError(
                "usage", f"{self.root} is not a project; run cam inside one, or name it with --project (`path` in MCP)"
            )
        folder = root / FOLDER
        refuse_link(folder)
        if not os.path.lexists(folder / ".gitignore"):
            try:
                folder.mkdir(exist_ok=True)
                (folder / ".gitignore").write_text(_GITIGNORE, "utf-8")
            except OSError as error:
                raise CamError("io", f"cannot set up {folder}: {error.strerror}; make the folder writable") from error
        return folder


def refuse_link(path: Path) -> None:
    """A cloned repository can hold a link where cam keeps a file; following it would leave the project."""
    if path.is_symlink():
        raise CamError("io", f"{path} is a link, which cam does not follow; remove it")
