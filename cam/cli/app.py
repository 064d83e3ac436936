"""One run of the command line: its streams, and what becomes of a failure."""

from __future__ import annotations

import errno
import io
import os
import sys
from itertools import takewhile

import typer

from cam.base import progress
from cam.base.errors import CamError
from cam.base.project import env
from cam.base.version import __version__
from cam.base.wire import error_object, explain
from cam.cli import tree
from cam.cli.streams import UsageError, answer, flags, write_json


def run(words: list[str]) -> int:
    """Run the command that `words` name, and return the exit code."""
    _set_up_streams()
    try:
        code = _report(words)
        sys.stdout.flush()
    except OSError as error:
        # What is still buffered must go somewhere, or Python complains as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if _is_closed_pipe(error):
            return 0
        print(f"cam: cannot write the answer: {error.strerror}", file=sys.stderr)
        return 1
    return code


def _report(words: list[str]) -> int:
    try:
        with progress.listening(progress.Bars() if sys.stderr.isatty() else None):
            return _dispatch(words)
    except UsageError as error:
        cause = str(error) + ("" if str(error).endswith((".", "?")) else ".")
        _fail(CamError("usage", f"{cause} See `{f'cam {flags.command}'.rstrip()} --help`."))
        # A host takes exit code 2 from a hook as an order to block its user.
        return 0 if flags.command == "hook" else 2
    except Exception as error:
        if _is_closed_pipe(error) or env("CAM_DEBUG"):
            raise
        _fail(explain(error))
        return 1


def _dispatch(words: list[str]) -> int:
    root = tree.group()
    if instruction := env("_CAM_COMPLETE"):
        from typer.completion import shell_complete

        return shell_complete(root, {}, "cam", "_CAM_COMPLETE", instruction)
    try:
        with root.make_context("cam", list(words)) as context:
            root.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except (typer.TyperException, tree.VersionAsked) as stop:
        # The parser stopped short, perhaps of the flag that says how to answer.
        unread = set(takewhile("--".__ne__, words))
        flags.pretty, flags.json = "--pretty" in unread, not unread.isdisjoint({"--json", "--pretty"})
        if isinstance(stop, typer.TyperException):
            raise UsageError(" ".join(stop.format_message().split())) from stop
        answer({"version": __version__}, lambda: f"cam {__version__}")
    return 0


def _fail(error: CamError) -> None:
    if flags.json:
        write_json(error_object(error))
    else:
        print(f"cam: {error.message}", file=sys.stderr)


def _is_closed_pipe(error: Exception) -> bool:
    # Windows reports a closed pipe as an invalid argument.
    closed = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)
    return isinstance(error, OSError) and error.errno in closed and error.filename is None


def _set_up_streams() -> None:
    """UTF-8 whatever the locale. Warnings need no set-up: with no handler, `logging` prints them on stderr."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
