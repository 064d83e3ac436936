"""An answer as compact text, for any door. Each area's module has a function named after each of its operations."""

from __future__ import annotations

from importlib import import_module

from cam.api.declarations import Area


def text(area: Area, operation: str, result: object) -> str:
    rendered = getattr(import_module(f"{__name__}.{area}"), operation)(result)
    return rendered if isinstance(rendered, str) else "\n".join(rendered)
