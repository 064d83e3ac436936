"""Serves the page on loopback until it is interrupted."""

from __future__ import annotations

import errno
import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from cam.api import Cam
from cam.base.embedding.embedders import set_downloads
from cam.base.errors import CamError
from cam.ui.app import Page


def serve(cam: Cam, port: int, listening: Callable[[str], None]) -> None:
    """`listening` gets the page's address once requests are accepted. Port 0 is any free one."""
    if not 0 <= port <= 65535:
        raise CamError("usage", f"{port} is not a port; pass one from 1 to 65535, or leave --port out")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise CamError("io", f"cannot listen on port {port}: {cause}; pass another, or leave --port out") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        config = uvicorn.Config(
            Page(cam, port, token).app,
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        set_downloads("background")
        cam.follow()
        with suppress(KeyboardInterrupt):
            listening(f"http://127.0.0.1:{port}/?token={token}")
            uvicorn.Server(config).run([listener])
