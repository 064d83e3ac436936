"""The command that opens the local page."""

from __future__ import annotations

import subprocess
import sys
from typing import Annotated

from cam.cli.kit import answer, open_cam
from cam.cli.params import Option


def ui(
    port: Annotated[int, Option(help="The port on 127.0.0.1; by default a free one.")] = 0,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Browse and correct the memories, beside the code, in a local page.

    The address holds a token that is new each time. Ctrl-C stops it.

    Examples:
        cam ui
        cam ui --port 7070 --no-open
    """
    from cam.ui.server import serve

    def listening(url: str) -> None:
        answer({"url": url}, lambda result: result["url"])
        if not no_open:
            # In a process of its own, since a browser may write to stdout or not return.
            quiet = subprocess.DEVNULL
            subprocess.Popen(
                [sys.executable, "-I", "-m", "webbrowser", "-t", url], stdin=quiet, stdout=quiet, stderr=quiet
            )

    with open_cam() as cam:
        serve(cam, port, listening)
