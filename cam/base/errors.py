"""The one exception that cam raises on purpose."""

from __future__ import annotations

from typing import Literal

ErrorCode = Literal["usage", "not_found", "io", "config", "conflict", "limit", "busy", "error"]


class CamError(Exception):
    """A failure with a stable `code` and a `message` that names the cause and the way out."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code: ErrorCode = code
        self.message = message

    def __str__(self) -> str:
        return self.message
