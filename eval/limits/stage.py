"""A scratch project in which the real command runs under caps, and the cases that are tried in one."""

from __future__ import annotations

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from eval import harness
from eval.speed.processes import Client, memory_mb

MB = 2**20
KEPT = "The probe returns one"
"""A memory that every project starts with, pinned to `probe`."""
_MAX_WRITTEN = 2048 * MB
_WAITING = 10
"""How many times its CPU time a process may take by the clock."""


class Failed(Exception):
    """The outcome is not the documented one."""


class Caps(NamedTuple):
    """For each process."""

    megabytes: int
    seconds: int


class Case(NamedTuple):
    name: str
    row: str
    """How its row in the page of limits starts; empty if the input has no stated bound."""
    size: str
    attempt: Callable[[Stage], str]
    """Returns the outcome in a few words."""
    patience: int
    """How many times the cap on time it gets, where the limit is itself a time."""


CASES: list[Case] = []


def case(size: str, row: str = "", patience: int = 1) -> Callable[[Callable[[Stage], str]], None]:
    return lambda attempt: CASES.append(Case(attempt.__name__, row, size, attempt, patience))


def expect(holds: object, otherwise: object) -> None:
    if not holds:
        raise Failed(str(otherwise)[:300])


def numbered(template: str, count: int) -> str:
    """The template so many times, with each `§` as its number."""
    return "".join(template.replace("§", str(number)) for number in range(count))


def stream(text: str, size: int) -> Iterator[bytes]:
    """`size` bytes of the text over and over, without holding them."""
    chunk = text.encode() * max(MB // len(text), 1)
    for _ in range(size // len(chunk) + 1):
        yield chunk


class Stage:
    def __init__(self, root: Path, caps: Caps) -> None:
        self.root, self._caps = root, caps
        self.peak_mb = 0.0
        self.warnings = ""
        """What the last command wrote on stderr."""

    def write(self, files: Mapping[str, str | bytes], *, padded_to: int = 0) -> None:
        """Padding is a hole, which takes no room on the disk."""
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
            if padded_to:
                os.truncate(file, padded_to)

    def commit(self, *message: str) -> None:
        harness.git(self.root, "add", "-A")
        identity = ("-c", "user.name=eval", "-c", "user.email=eval@example.invalid")
        harness.git(self.root, *identity, "commit", "-q", "--allow-empty", *(message or ("-m", "Start")))

    @contextmanager
    def started(self, *words: str) -> Iterator[subprocess.Popen[str]]:
        """A running `cam`, which fails the case if it is ended by a cap or writes a traceback."""
        ended, pipe = threading.Event(), subprocess.PIPE
        with (
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors,
            subprocess.Popen(
                [sys.executable, "-P", "-m", "cam", *words],
                cwd=self.root,
                env={**os.environ, "CAM_EMBED_MODEL": "hash"},
                stdin=pipe,
                stdout=pipe,
                stderr=errors,
                encoding="utf-8",
                preexec_fn=self._cap,
            ) as process,
        ):
            watcher = threading.Thread(target=self._watch, args=(process, ended))
            watcher.start()
            try:
                yield process
            finally:
                ended.set()
                watcher.join()
                code = process.poll()
                process.kill()
                with suppress(OSError):
                    cast("IO[str]", process.stdin).close()
                expect((code or 0) >= 0, f"`cam {' '.join(words)[:60]}` was ended: {signal.strsignal(abs(code or 1))}")
            errors.seek(0)
            self.warnings = errors.read()
            expect("Traceback" not in self.warnings, self.warnings[-300:])

    def _cap(self) -> None:
        resource.setrlimit(resource.RLIMIT_AS, (self._caps.megabytes * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (self._caps.seconds, self._caps.seconds + 1))
        resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_WRITTEN,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def _watch(self, process: subprocess.Popen[str], ended: threading.Event) -> None:
        deadline = time.monotonic() + _WAITING * self._caps.seconds
        while not ended.wait(0.05):
            self.peak_mb = max(self.peak_mb, memory_mb(process.pid))
            if time.monotonic() > deadline:
                process.kill()

    def output(self, *words: str, stdin: str | Iterable[bytes] = "") -> tuple[int, str]:
        """A command's exit code, and what it printed."""

        def feed(pipe: IO[bytes]) -> None:
            with suppress(OSError, ValueError), pipe:
                pipe.writelines([stdin.encode()] if isinstance(stdin, str) else stdin)

        with self.started(*words) as process:
            threading.Thread(target=feed, args=(cast("Any", process.stdin).buffer,), daemon=True).start()
            printed = cast("IO[str]", process.stdout).read()
            return process.wait(), printed

    def answer(self, *words: str, stdin: str | Iterable[bytes] = "") -> Any:
        code, printed = self.output("--json", *words, stdin=stdin)
        expect(code == 0, f"`cam {' '.join(words)[:60]}` failed: {printed}")
        return json.loads(printed)

    def refused(self, *words: str, stdin: str | Iterable[bytes] = "", code: str = "limit") -> str:
        before = self.memories()
        status, printed = self.output("--json", *words, stdin=stdin)
        expect(status and f'"code":"{code}"' in printed[:40] and "out of memory" not in printed, printed)
        expect(len(printed) < 2000, f"the error has {len(printed):,} characters")
        expect(self.memories() == before, "the memories changed")
        return f"`{code}` error"

    @contextmanager
    def server(self, *flags: str) -> Iterator[Client]:
        with self.started("mcp", "--tools", "all", *flags) as process:
            yield Client(process)

    def refused_calls(self, *calls: tuple[str, dict[str, Any]]) -> str:
        """Over MCP, for arguments that are too long for a command line. The server must go on."""
        before = self.memories()
        with self.server() as client:
            for tool, arguments in calls:
                try:
                    said = client.text(tool, **arguments)
                except harness.EvalError as error:
                    said = str(error).rpartition("}: [{")[2]
                expect('"code":"limit"' in said and len(said) < 2000, f"{tool} with {[*arguments]}: {said}")
            expect("probe" in client.text("cam_find", query="probe"), "the server no longer answers")
        expect(self.memories() == before, "the memories changed")
        return "`limit` error"

    def reason(self, path: str, words: str) -> str:
        """`cam status` must say this of the file."""
        self.answer("sync")
        status = self.answer("status")
        for key in ("skipped_files", "partial_files", "left_out", "shared_skipped"):
            if any(each["path"] == path and words in each["reason"] for each in status.get(key, ())):
                return f"named in `{key}`"
        raise Failed(f"status does not say {words!r} of {path}: {status['skipped_files'] + status['partial_files']}")

    def indexed(self) -> str:
        """No file may have been given up on, since a worker that meets a cap does not fail its command."""
        self.answer("sync")
        status = self.answer("status")
        for each in (*status["skipped_files"], *status["partial_files"], *status["left_out"]):
            expect(not any(word in each["reason"] for word in ("crashed", "took over", "Error")), each)
        return "answered"

    def memories(self) -> list[tuple[str, str]]:
        from cam import Cam

        with Cam(self.root) as cam:
            return [(each["id"], each["summary"]) for each in cam.mem_list(limit=1000, include_superseded=True)]
