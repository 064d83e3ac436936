"""Which project a call is about."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cam.base.errors import CamError
from cam.base.project import Project, env


class Roots:
    """`path`, `--project`, `CAM_PROJECT`, `CLAUDE_PROJECT_DIR`, the client's roots, then the current folder.

    The host's folder becomes the current one, and the project is found from there as the command line finds it.
    So an agent started in a subfolder shares its memories with the `cam` commands that its subagents run.
    """

    def __init__(self, project: str | None) -> None:
        named = _expanded(project) or _expanded(os.environ.pop("CAM_PROJECT", None))
        self._project = os.path.abspath(os.path.expanduser(named)) if named else None
        self._settled = bool(named) or _enter([env("CLAUDE_PROJECT_DIR") or ""])
        self._asked = False

    @property
    def unknown(self) -> bool:
        """Whether the client should be asked for its roots."""
        return not (self._settled or self._asked)

    def learn(self, uris: Iterable[str]) -> None:
        self._asked = True
        _enter(_folder(uri) for uri in uris)

    def forget(self) -> None:
        self._asked = False

    def find(self, path: str | None, *, personal: bool = False) -> Path:
        """A `personal` call touches only the user's own memories, so it needs no project."""
        project = Project.find(path or self._project)
        if project.too_wide and not personal:
            raise CamError(
                "usage",
                f"the server was started in {project.root}, which is no project; pass `path`, the project's root",
            )
        return project.root


def _expanded(value: str | None) -> str | None:
    """A host that does not know a variable passes `${workspaceFolder}` on as it is."""
    return None if value and "${" in value and not os.path.isdir(value) else value


def _folder(uri: str) -> str:
    parts = urlsplit(uri)
    host = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
    return url2pathname(host + parts.path) if parts.scheme == "file" else ""


def _enter(folders: Iterable[str]) -> bool:
    for folder in folders:
        with suppress(OSError, ValueError):
            os.chdir(folder)
            return True
    return False
