"""One run of the command line: streams, global flags, and what becomes of a failure."""

from __future__ import annotations

import errno
import io
import os
import sys
from typing import Any

import typer

from cam.base import progress
from cam.base.errors import CamError
from cam.base.project import env
from cam.base.version import __version__
from cam.base.wire import error_object, explain
from cam.cli import tree
from cam.cli.commands import GROUPS
from cam.cli.kit import answer, flags, write, write_json

_SWITCHES = {"--json": "json", "--pretty": "pretty", "--hash-embed": "hash_embed", "--version": "version"}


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
        return _dispatch(words)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        cause = " ".join(error.format_message().split())
        cause += "" if cause.endswith((".", "?")) else "."
        _fail(CamError("usage", f"{cause} See `{context.command_path if context else 'cam'} --help`."))
        # A host takes exit code 2 from a hook as an order to block its user.
        return 0 if context and context.info_name == "hook" else 2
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
    words = _take_global_flags(root, words)
    if flags.version:
        answer({"version": __version__}, lambda _: f"cam {__version__}")
        return 0
    if not flags.json and (not words or (len(words) == 1 and words[0] in GROUPS)):
        with root.make_context("cam", [], resilient_parsing=True) as context:
            named = root.get_command(context, words[0]) if words else None
            page = named.make_context(words[0], [], parent=context, resilient_parsing=True) if named else context
            write(page.get_help())
        return 2
    with (
        progress.listening(progress.Bars() if sys.stderr.isatty() else None),
        root.make_context("cam", words) as context,
    ):
        root.invoke(context)
    return 0


def _take_global_flags(command: Any, words: list[str]) -> list[str]:
    """Set `flags`, and return the other words. An option's value, and all after `--`, is never a flag."""
    rest: list[str] = []
    queue = iter(words)
    for word in queue:
        if word == "--":
            rest += [word, *queue]
        elif word in _SWITCHES:
            setattr(flags, _SWITCHES[word], True)
            flags.json |= flags.pretty
        elif word.partition("=")[0] == "--project":
            flags.project = word.partition("=")[2] if "=" in word else next(queue, "")
        else:
            rest.append(word)
            if _takes_value(command, word) and (value := next(queue, None)) is not None:
                rest.append(value)
            elif isinstance(command, tree.Group):
                command = command.get_command(None, word) or command
    if flags.project == "":
        raise typer.TyperException("Option '--project' requires a folder")
    return rest


def _takes_value(command: Any, word: str) -> bool:
    options = (param for param in command.params if isinstance(param, typer.core.TyperOption))
    return any(word in option.opts and not (option.is_flag or option.count) for option in options)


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
