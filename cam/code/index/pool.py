"""A pool of worker processes that outlives a crash or a hang on one file.

Workers are plain child processes, started afresh on every platform. `multiprocessing` would import the caller's main
script again, hand down its stdin and stdout, and lose the whole pool to one bad file.
"""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self, cast

from cam.base.errors import CamError
from cam.code.index.jobs import Extract, Failed, Link

JOB_SECONDS = 15.0
"""How long one file may take to parse, or to link."""

SECOND_CHANCE = 4
"""How many times as long it gets on its second try, since the machine may only be busy."""

MAX_WORKERS = 12
JOBS_PER_WORKER = 40
"""Fewer jobs than this do not pay for starting another process."""

_BATCH = 16
_PROGRAM = """
import sys
home, *others = sys.argv[1:]
sys.path[:0] = [] if home in sys.path else [home]
sys.path += [entry for entry in others if entry not in sys.path]
try:
    from cam.code.index.worker import main
except Exception as error:
    import pickle
    sys.exit(pickle.dump(repr(error), sys.stdout.buffer))
main()
"""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _import_path() -> list[str]:
    """Where this cam is, then where else the caller imports from. The current folder is a project's, and stays out."""
    here = ""
    with suppress(OSError):
        here = os.getcwd()
    home = Path(__file__).absolute().parents[3]
    return [str(home), *(entry for entry in map(str, sys.path) if os.path.isabs(entry) and entry != here)]


def _keep(started: queue.SimpleQueue[subprocess.Popen[bytes] | Exception]) -> None:
    """Start a worker and stay for as long as it does: on Linux it dies with the thread that started it."""
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *_import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=sys.prefix,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except Exception as error:
        started.put(error)
    else:
        started.put(process)
        process.wait()


class _Worker:
    def __init__(self) -> None:
        self.parent = os.getpid()
        self._complaint = "it ended at once"
        """Why it is not running, until its first word says otherwise."""
        started: queue.SimpleQueue[subprocess.Popen[bytes] | Exception] = queue.SimpleQueue()
        threading.Thread(target=_keep, args=(started,), name="cam-worker", daemon=True).start()
        if isinstance(process := started.get(), Exception):
            raise process
        self._process = process
        self._jobs = cast("IO[bytes]", self._process.stdin)
        self._answers = cast("IO[bytes]", self._process.stdout)

    @property
    def is_alive(self) -> bool:
        return self.parent == os.getpid() and self._process.poll() is None

    def run(self, jobs: Sequence[Extract | Link], seconds: float) -> Iterator[Any]:
        """The answers, which end early if the worker does."""
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            if self._complaint:
                self._complaint = pickle.load(self._answers)
            pickle.dump((seconds, jobs), self._jobs, pickle.HIGHEST_PROTOCOL)
            self._jobs.flush()
            for _ in jobs:
                yield pickle.load(self._answers)
        if self._complaint:
            raise CamError("error", f"cannot start a worker with {sys.executable} ({self._complaint}); reinstall cam")

    def end(self) -> None:
        if self.parent == os.getpid():
            self._process.kill()
            self._process.wait()
        for pipe in (self._jobs, self._answers):
            with suppress(OSError):
                pipe.close()


_spare: deque[_Worker] = deque()
"""One worker stays warm between updates, until it has been idle for a while."""


@atexit.register
def dismiss_spare() -> None:
    with suppress(IndexError):
        while True:
            _spare.pop().end()


def _hire() -> _Worker:
    with suppress(IndexError):
        while True:
            worker = _spare.pop()
            if worker.is_alive:
                return worker
            worker.end()
    return _Worker()


class Pool:
    """`check` is called while waiting, and raises to stop the work."""

    def __init__(self, check: Callable[[], None]) -> None:
        self._check = check
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()
        self._closed = False
        self._reusable = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        with self._lock:
            self._closed = True
        if self._workers and self._reusable and failure is None and not _spare:
            _spare.append(self._workers.pop())
        for worker in self._workers:
            worker.end()

    def start(self, jobs: int) -> int:
        """Have enough workers for this many jobs, and say how many that is."""
        wanted = min(cores(), MAX_WORKERS, -(-jobs // JOBS_PER_WORKER))
        while len(self._workers) < wanted:
            self._workers.append(_hire())
        return wanted

    def map(self, jobs: Sequence[Extract] | Sequence[Link]) -> Iterator[tuple[int, Any]]:
        """The index of each job and its answer, as they come.

        Each worker takes a run of neighbouring jobs, which share what they import, and then helps the slowest.
        """
        count = self.start(len(jobs))
        self._reusable &= not any(isinstance(job, Link) for job in jobs[:1])
        shares = [deque(range(len(jobs) * n // count, len(jobs) * (n + 1) // count)) for n in range(count)]
        answers: queue.Queue[list[tuple[int, Any]] | Exception] = queue.Queue(4 * count)
        for seat in range(count):
            threading.Thread(target=self._drive, args=(seat, jobs, shares, answers), daemon=True).start()
        missing = len(jobs)
        while missing:
            self._check()
            with suppress(queue.Empty):
                batch = answers.get(timeout=0.1)
                if isinstance(batch, Exception):
                    raise batch
                missing -= len(batch)
                yield from batch

    def _drive(
        self,
        seat: int,
        jobs: Sequence[Extract | Link],
        shares: list[deque[int]],
        answers: queue.Queue[list[tuple[int, Any]] | Exception],
    ) -> None:
        def deliver(batch: list[tuple[int, Any]] | Exception) -> None:
            while not self._closed:
                with suppress(queue.Full):
                    answers.put(batch, timeout=0.1)
                    return

        try:
            while not self._closed and (batch := self._take(seat, shares)):
                deliver(list(zip(batch, self._finish(seat, [jobs[index] for index in batch]), strict=True)))
        except Exception as error:
            deliver(error)

    def _take(self, seat: int, shares: list[deque[int]]) -> list[int]:
        with self._lock:
            share = shares[seat] or max(shares, key=len)
            take = share.popleft if share is shares[seat] else share.pop
            return sorted(take() for _ in range(min(_BATCH, (len(share) + 1) // 2)))

    def _finish(self, seat: int, jobs: list[Extract | Link]) -> list[Any]:
        """An answer for every job. One that ends its worker gets a second chance, since the cause may lie elsewhere."""
        answers: list[Any] = []
        suspect = -1
        while len(answers) < len(jobs):
            since = time.monotonic()
            seconds = JOB_SECONDS * (SECOND_CHANCE if suspect == len(answers) else 1)
            for answer in self._workers[seat].run(jobs[len(answers) :], seconds):
                if isinstance(answer, Exception):
                    raise answer
                answers.append(answer)
                since = time.monotonic()
            if len(answers) == len(jobs):
                break
            if suspect == len(answers):
                hung = time.monotonic() - since >= seconds
                answers.append(Failed(f"it took over {seconds:g} s" if hung else "the worker crashed"))
            else:
                suspect = len(answers)
            with self._lock:
                if self._closed:
                    raise InterruptedError
                self._workers[seat].end()
                self._workers[seat] = _Worker()
        return answers
