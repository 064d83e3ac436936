"""Running an operation from a shell.

Most need only `perform`. A function here that is named after an operation runs in its place: its own parameters become
further flags, and it gets the operation's as `**arguments`.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Annotated, Any

from cam import render
from cam.api import Cam
from cam.api.declarations import MEMORY_AREAS, Param, for_text, parameters_of
from cam.base.errors import CamError
from cam.base.wire import compact
from cam.cli.streams import UsageError, answer, flags, read_text, warn, write_lines


def perform(name: str, /, **arguments: Any) -> Any:
    """Call a method of `Cam`, and print its answer."""
    method = getattr(Cam, name)
    if "hash_embed" in parameters_of(method):
        arguments["hash_embed"] = flags.hash_embed
    if not flags.json:
        arguments |= for_text(method)
    with Cam(flags.project) as cam:
        result = method(cam, **arguments)
        warning = cam.memory_warning() if method.area in MEMORY_AREAS else None
    answer(result, lambda: render.text(method.area, name, result), warning)
    return result


def watch(**arguments: Any) -> None:
    import signal
    from functools import partial

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Cam(flags.project) as cam:
        try:
            reports = cam.watch(**arguments)
        except CamError as error:
            raise UsageError(error.message) from error
        for report in reports:
            answer(report, partial(render.text, "graph", "watch", report))


def ref(**arguments: Any) -> None:
    result = perform("ref", **arguments)
    listed = len(result.get("paths", result.get("refs", ())))
    if result["status"] == "ok" and (following := arguments["offset"] + listed) < result["total"]:
        from cam.render.graph import shown

        print(f"cam: {shown(result)}; pass --offset {following} for the next, or --all", file=sys.stderr)


def impact(**arguments: Any) -> None:
    if arguments["diff"] == "-":
        from cam.context.impact.diffs import MAX_DIFF_CHARS

        diff = read_text(None, missing="--diff - reads a diff from stdin; pipe one in", limit=4 * MAX_DIFF_CHARS)
        arguments["diff"] = diff.removesuffix("\n") + "\n"
    perform("impact", **arguments)


def export(format: Any, **arguments: Any) -> None:
    with Cam(flags.project) as cam:
        rows: Any = cam.export(format=format, **arguments)
        if format == "jsonl":
            write_lines(map(compact, rows))
        elif flags.json:
            answer({"format": format, "text": "\n".join(rows)}, str)
        else:
            write_lines(rows)


def add(
    *,
    file: Annotated[str | None, Param("Read the body from this file.", "PATH")] = None,
    batch: Annotated[
        str | None, Param("JSON Lines of {summary, body, ...}: all are stored, or none.", "FILE|-")
    ] = None,
    **arguments: Any,
) -> None:
    if batch is not None:
        own = [file, *map(arguments.pop, ("summary", "body", "idempotency_key"))]
        if any(value is not None for value in own):
            raise UsageError("With --batch, each line has its own summary, body and idempotency_key")
        lines = read_text(batch, missing="--batch - reads JSON Lines from stdin; pipe them in")
        with Cam(flags.project) as cam:
            stored = cam.add_batch(lines, defaults=arguments, hash_embed=flags.hash_embed)
            warning = cam.memory_warning()
        answer(stored, lambda: render.text("memory", "add_batch", stored), warning)
        return
    if arguments["summary"] is None:
        raise UsageError("Missing option '--summary'")
    if arguments["body"] is None:
        from cam.memory.model import limits

        missing = "there is no body; give --body, --file, or text on stdin"
        arguments["body"] = read_text(file, missing=missing, limit=4 * limits.BODY)
    elif file is not None:
        raise UsageError("Give the body with --body or with --file, not both")
    perform("add", **arguments)


def mem_forget(**arguments: Any) -> None:
    if arguments["purge"] and sys.stdin is not None and sys.stdin.isatty():
        print(f"Erase the memory {arguments['id']} for good? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CamError("usage", "nothing was purged; answer y to purge")
    perform("mem_forget", **arguments)


def mem_export(format: Any, **arguments: Any) -> None:
    with Cam(flags.project) as cam:
        exported: Any = cam.mem_export(format=format, **arguments)
        warn(cam.memory_warning())
    if format == "jsonl":
        write_lines(map(compact, exported))
    else:
        answer({"format": format, "text": exported}, lambda: exported)


def mem_import(file: Annotated[str, Param("What `cam mem export` printed, or - for stdin.")], **arguments: Any) -> None:
    perform("mem_import", records=read_text(file, missing="- reads an export from stdin; pipe one in"), **arguments)


def ingest(
    *,
    file: Annotated[str | None, Param("Read the conversation here, not from stdin.", "PATH")] = None,
    **arguments: Any,
) -> None:
    from cam.memory.model.fields import parse_json

    text = read_text(file, missing="there is no conversation; pipe it in, or give --file")
    perform("ingest", conversation=parse_json(text, "the input"), **arguments)


def turn_prepare(content: str | None, **arguments: Any) -> None:
    perform("turn_prepare", content=_message(content), **arguments)


def turn_commit(content: str | None, **arguments: Any) -> None:
    perform("turn_commit", content=_message(content), **arguments)


def _message(content: str | None) -> str:
    from cam.memory.model.limits import BODY

    missing = "there is no message; give --content, or pipe it in"
    return read_text(None, missing=missing, limit=4 * BODY) if content is None else content
