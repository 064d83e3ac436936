"""The tools. Each area has a module here with a tuple `TOOLS`."""

from __future__ import annotations

import importlib

from cam.mcp.tool import Tool

AREAS = (
    # In the order of `tools/list`.
    "bridge",
    "memory",
    "graph",
    "index",
    "explore",
    "continuity",
    "admin",
)


def load(*, everything: bool) -> dict[str, Tool]:
    modules = (importlib.import_module(f"{__name__}.{area}") for area in AREAS)
    return {tool.name: tool for module in modules for tool in module.TOOLS if everything or tool.default}
