"""`cam hook HOST`: one event in, at most one answer out, and always exit code 0."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any, NoReturn

from cam.base.decoding import decode
from cam.base.project import env
from cam.hosts.hooks.events import Event

GIVE_UP_SECONDS = 3.0
MAX_EVENT_BYTES = 64 * 1024 * 1024


def main(host: str, project: str | None = None, *, capture: bool = False) -> NoReturn:
    """Answer the event on stdin, and end the process."""
    # The process lives for seconds at most.
    gc.disable()
    with suppress(AttributeError, OSError):
        _go_on_in_a_child()
    deadline = threading.Timer(GIVE_UP_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()
    try:
        _answer(host, project, capture)
    except Exception as error:
        print(f"cam hook: {error}", file=sys.stderr, flush=True)
        if env("CAM_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(0)


def _go_on_in_a_child() -> None:
    """No timer's thread runs while a parser or a pattern holds the interpreter, so the parent keeps the time too."""
    if child := os.fork():
        try:
            signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
            signal.setitimer(signal.ITIMER_REAL, GIVE_UP_SECONDS)
            os.waitpid(child, 0)
        finally:
            os._exit(0)


def _answer(host: str, project: str | None, capture: bool) -> None:
    event = Event.parse(host, _read())
    text = None
    try:
        if event.kind:
            from cam.hosts.hooks.responder import respond

            text = respond(event, project, capture=capture)
    finally:
        if reply := event.reply(text):
            print(json.dumps(reply), flush=True)


def _read() -> Any:
    """The JSON on stdin, as soon as it is whole: a host need not close the pipe."""
    data = bytearray()
    while not sys.stdin.isatty() and len(data) < MAX_EVENT_BYTES and (chunk := os.read(0, 1 << 20)):
        data += chunk
        if chunk.rstrip(b"\0 \t\r\n").endswith(b"}"):
            with suppress(ValueError):
                return json.loads(decode(bytes(data), json.detect_encoding(data)) or "")
    return None
