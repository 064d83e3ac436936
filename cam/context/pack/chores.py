"""A task such as "how do I run the tests?" is answered by a command, and by no code that has those words."""

from __future__ import annotations

import re
import sqlite3

from cam.code.query.uses import Uses

_OPENING = r"(?:how (?:(?:do|can|should) (?:i|we|you)|to) |(?:what|which) command )?"
_THE = r"(?: (?:all|the|this|our|my))*"
_PROJECT = rf"(?:{_THE}(?: (?:dev|development|local|web))? (?:it|app|application|project|repo|server|environment))"
_PURPOSES = {
    "test": rf"(?:runs?|execute){_THE}(?: \w+)? (?:tests?|specs?|test suite)|tests?{_PROJECT}",
    "migrate": rf"(?:runs?|apply){_THE}(?: \w+)? migrations?|migrates?{_THE} (?:database|db)",
    "lint": rf"runs?{_THE} (?:lint\w*|type ?check\w*)|lints?(?:{_PROJECT}|{_THE} code)?",
    "run": rf"(?:runs?|starts?|launch|serve){_PROJECT}",
    "setup": rf"(?:sets? ?up|installs?)(?:{_PROJECT}|{_THE} dependencies)|get started",
    "build": rf"(?:builds?|compiles?){_PROJECT}",
}
_MAX_TASK = 80


def commands(db: sqlite3.Connection, uses: Uses, task: str) -> list[str]:
    """The orientation's line for what the task asks, and the one for setting up. None for any other task."""
    asked = " ".join(task.lower().split()).rstrip("?.").removesuffix(" locally") if len(task) <= _MAX_TASK else ""
    if not (purpose := next((name for name in _PURPOSES if _is_asked(_PURPOSES[name], asked)), None)):
        return []
    from cam.context.pack.orientation import commands, manifests
    from cam.context.pack.orientation.tree import Tree

    tree = Tree(db, uses)
    rows = {row.text.partition(":")[0]: row.text for row in commands.rows(tree, manifests.read(tree))}
    return [rows[name] for name in dict.fromkeys((purpose, "setup")) if name in rows] if purpose in rows else []


def _is_asked(pattern: str, asked: str) -> bool:
    return re.fullmatch(f"{_OPENING}(?:{pattern})", asked) is not None
