"""One run of the command line: streams, global flags, and what becomes of a failure."""

from __future__ import annotations

import errno
import io
import os
import sys
from itertools import islice

from cam.base import progress
from cam.base.errors import CamError
from cam.base.project import env
from cam.base.version import __version__
from cam.base.wire import error_object, explain
from cam.cli.commands import COMMANDS, GROUPS
from cam.cli.kit import answer, flags, write_json
from cam.cli.params import UsageError, signature_of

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
    path = ""
    try:
        path, rest = take_global_flags(words)
        with progress.listening(progress.Bars() if sys.stderr.isatty() else None):
            return _dispatch(path, rest)
    except UsageError as error:
        cause = str(error) + ("" if str(error).endswith((".", "?")) else ".")
        _fail(CamError("usage", f"{cause} See `{f'cam {path}'.rstrip()} --help`."))
        # A host takes exit code 2 from a hook as an order to block its user.
        return 0 if path == "hook" else 2
    except Exception as error:
        if _is_closed_pipe(error) or env("CAM_DEBUG"):
            raise
        _fail(explain(error))
        return 1


def _dispatch(path: str, words: list[str]) -> int:
    if flags.project == "":
        raise UsageError("Option '--project' requires a folder")
    if flags.version:
        answer({"version": __version__}, lambda _: f"cam {__version__}")
        return 0
    names = path.split()
    if path in COMMANDS and words[: len(names)] == names:
        signature = signature_of(path)
        if (arguments := signature.read(words[len(names) :])) is not None:
            signature.function(**arguments)
            return 0
    from cam.cli import tree

    if instruction := env("_CAM_COMPLETE"):
        return tree.complete(instruction)
    return tree.run(words, only_help=path in GROUPS and words == names and not flags.json)


def take_global_flags(words: list[str]) -> tuple[str, list[str]]:
    """Set `flags`, and return the command or group that is named, and the other words.

    An option's value, and all that follows `--`, is never a flag.
    """
    path, signature = "", None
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
            if signature:
                rest += islice(queue, signature.takes_value(word))
            elif word and " " not in word and (longer := f"{path} {word}".lstrip()) in {*COMMANDS, *GROUPS}:
                path, signature = longer, signature_of(longer) if longer in COMMANDS else None
    return path, rest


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
