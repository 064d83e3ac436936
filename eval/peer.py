"""Running codegraph, the tool that the graph benchmarks measure beside cam."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from eval import harness


def program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise harness.EvalError(f"{name} is not a program; --help says how to install codegraph")
    return os.path.abspath(found)


def environment(home: Path) -> dict[str, str]:
    """One in which it keeps its files in `home`, uses no network and leaves no process behind."""
    switches = ["DO_NOT_TRACK", "CODEGRAPH_NO_UPDATE_CHECK", "CODEGRAPH_NO_DOWNLOAD", "CODEGRAPH_NO_DAEMON"]
    return {**os.environ, **dict.fromkeys(switches, "1"), "CODEGRAPH_TELEMETRY": "0", "HOME": str(home)}
