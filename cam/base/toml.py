"""TOML from a project's files."""

import re
import tomllib
from typing import Any

_ENDLESS_KEY = re.compile(r"""(?<![\w"'-])(?:[\w"'-]++[ \t]*+\.[ \t]*+){200}""")
"""The parser takes time and memory by the square of a dotted key's parts."""


def loads(text: str) -> dict[str, Any]:
    """Every fault is a `ValueError`."""
    try:
        if not _ENDLESS_KEY.search(text):
            return tomllib.loads(text)
    except RecursionError:
        pass
    raise ValueError("it is nested too deeply")
