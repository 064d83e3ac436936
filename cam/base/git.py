"""Running git in a repository that is not trusted."""

from __future__ import annotations

import os
import subprocess
import threading
from pathlib import Path
from typing import Any

# A repository's settings can name programs for git to run, and can change what it prints.
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false", "log.follow=false")


def run(folder: Path, *words: str, seconds: float, stdin: str = "", fine: int = 0) -> str | None:
    """What git prints, or None if it fails, takes too long or is missing. The exit code `fine` is no failure."""
    try:
        given = stdin.encode(errors="replace")
        done = subprocess.run(**_call(folder, words), input=given, timeout=seconds, check=False)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace") if done.returncode in (0, fine) else None


def start_of(folder: Path, *words: str, seconds: float, most: int) -> str | None:
    """The same for output of any size. Git is stopped once it has printed `most` bytes."""
    try:
        process = subprocess.Popen(**_call(folder, words), stdin=subprocess.DEVNULL)
    except (OSError, ValueError):
        return None
    deadline = threading.Timer(seconds, process.kill)
    with process:
        try:
            deadline.start()
            printed: bytes = process.stdout.read(most) if process.stdout else b""
            return printed.decode(errors="replace") if len(printed) == most or process.wait() == 0 else None
        finally:
            deadline.cancel()
            process.kill()


def _call(folder: Path, words: tuple[str, ...]) -> dict[str, Any]:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    return {
        "args": ["git", *settings, "--no-optional-locks", *words],
        "cwd": folder,
        "env": {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"},
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }
