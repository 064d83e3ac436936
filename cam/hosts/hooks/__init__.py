"""`cam hook HOST`: one event in, at most one answer out, and always exit code 0."""

from __future__ import annotations

import json
import os
import sys
import threading
from contextlib import suppress
from typing import Any, NoReturn

from cam.base.decoding import decode
from cam.base.project import env
from cam.hosts.hooks.events import HOOK_HOSTS, Event

GIVE_UP_SECONDS = 3.0
MAX_EVENT_BYTES = 64 * 1024 * 1024


def main(words: list[str]) -> NoReturn:
    """Answer the event on stdin, and end the process."""
    deadline = threading.Timer(GIVE_UP_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()
    try:
        _answer(words)
    except Exception as error:
        print(f"cam hook: {error}", file=sys.stderr, flush=True)
        if env("CAM_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(0)


def _answer(words: list[str]) -> None:
    words = [part for word in words for part in (word.split("=", 1) if word.startswith("--project=") else [word])]
    project = words.pop(words.index("--project") + 1) if "--project" in words[:-1] else None
    host = next((word for word in words if word in HOOK_HOSTS), None)
    if host is None:
        raise ValueError(f"name the host: {', '.join(HOOK_HOSTS)}")
    event = Event.parse(host, _read())
    text = None
    try:
        if event.kind:
            from cam.hosts.hooks.responder import respond

            text = respond(event, project, capture="--capture" in words)
    finally:
        if reply := event.reply(text):
            print(json.dumps(reply), flush=True)


def _read() -> Any:
    """The JSON on stdin, as soon as it is whole: a host need not close the pipe."""
    data = b""
    while not sys.stdin.isatty() and len(data) < MAX_EVENT_BYTES and (chunk := os.read(0, 1 << 20)):
        data += chunk
        if chunk.rstrip(b"\0 \t\r\n").endswith(b"}"):
            with suppress(ValueError):
                return json.loads(decode(data) or "")
    return None
