"""The pieces that several answers share."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from typing import Any

from cam.base import boundary


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def line(text: str) -> str:
    return " ".join(text.split())


def local_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(max(seconds, 0)))


def bounded(lines: Iterable[str], otherwise: str = "") -> str:
    """Whatever was stored goes inside the boundary, since anyone may have written it."""
    text = "\n".join(lines).strip("\n")
    return boundary.wrap(text) if text else otherwise


def redactions(result: Mapping[str, Any]) -> list[str]:
    return [f"redacted {counted(result['redacted'], 'secret')}"] if result.get("redacted") else []
