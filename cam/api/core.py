"""What every group of operations shares."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from cam.base.clock import Clock
from cam.base.project import Project


class Core:
    def __init__(self, project: str | os.PathLike[str] | None = None, *, clock: Clock = time.time) -> None:
        """Open the project at `project`, or the one around the current folder. Nothing is written until it is used."""
        self._project = Project.find(project)
        self._clock = clock
        self._resources = ExitStack()

    @property
    def root(self) -> Path:
        """The project's root folder."""
        return self._project.root

    def close(self) -> None:
        """Release the databases, and stop following the disk."""
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
