"""The projects that a server has open."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cam.api import Cam
from cam.base.project import Project

MAX_OPEN = 4


@dataclass
class _Entry:
    cam: Cam
    users: int = 0


class Projects:
    """Keeps the most recently used few open. One that a call is using is never closed."""

    def __init__(self) -> None:
        self._entries: dict[Path, _Entry] = {}
        self._lock = threading.Lock()

    @contextmanager
    def using(self, project: Project, *, graph: bool) -> Iterator[Cam]:
        """After its first graph call a project follows the disk."""
        with self._lock:
            entry = self._entries.pop(project.root, None) or _Entry(Cam(project))
            self._entries[project.root] = entry
            entry.users += 1
        try:
            yield entry.cam
            if graph:
                entry.cam.follow()
        finally:
            with self._lock:
                entry.users -= 1
            self._trim(MAX_OPEN)

    def close(self) -> None:
        self._trim(0)

    def _trim(self, keep: int) -> None:
        with self._lock:
            idle = [root for root, entry in self._entries.items() if not entry.users]
            closing = [self._entries.pop(root) for root in idle[: max(len(self._entries) - keep, 0)]]
        for entry in closing:
            entry.cam.close()
