"""How long work says how far it is, without knowing who listens.

    with progress.task("Parsing", total=len(files)) as advance:
        for file in files:
            ...
            advance(1)

Nobody listens by default, and `advance` is then free. The listener belongs to the thread that opens the task.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

QUIET_SECONDS = 0.3
"""Work that ends sooner reports nothing."""
INTERVAL_SECONDS = 0.1


class Listener(Protocol):
    def update(self, label: str, done: int, total: int | None) -> None: ...

    def finish(self, label: str) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def task(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """One stage of work. Yields a function to call with the number of steps just done."""
    listener = _listener.get()
    done = 0
    due = time.monotonic() + QUIET_SECONDS

    def advance(steps: int) -> None:
        nonlocal done, due
        done += steps
        if listener and (now := time.monotonic()) >= due:
            due = now + INTERVAL_SECONDS
            listener.update(label, done, total)

    try:
        yield advance
    finally:
        if listener:
            listener.finish(label)


class Bars:
    """Draws on stderr, which must be a terminal, and leaves nothing behind."""

    def __init__(self) -> None:
        self._display: Progress | None = None
        self._bars: dict[str, TaskID] = {}

    def update(self, label: str, done: int, total: int | None) -> None:
        if self._display is None:
            from rich import progress
            from rich.console import Console

            self._display = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                console=Console(file=sys.stderr),
                transient=True,
                redirect_stdout=False,
            )
            self._display.start()
        if label not in self._bars:
            self._bars[label] = self._display.add_task(label, total=total)
        self._display.update(self._bars[label], completed=done)

    def finish(self, label: str) -> None:
        if self._display and label in self._bars:
            self._display.remove_task(self._bars.pop(label))
            if not self._bars:
                self._display.stop()
                self._display = None
