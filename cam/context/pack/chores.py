"""A task such as "how do I run the tests?" is answered by a command, and by no code that has those words."""

from __future__ import annotations

import re
import sqlite3

from cam.code.query.uses import Uses

_OPENING = r"(?:how (?:(?:do|can|should) (?:i|we|you)|to) |(?:what|which) command )?"
_THE = r"(?: (?:a|all|the|this|our|my))*"
_PROJECT = rf"(?:{_THE}(?: (?:dev|development|local|web))? (?:it|app|application|project|repo|server|environment))"
_PURPOSES = {
    "test": rf"(?:runs?|execute){_THE}(?: (?P<suite>\w+))? (?:tests?|specs?|test suite)|tests?{_PROJECT}",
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
    matches = {name: re.fullmatch(f"{_OPENING}(?:{pattern})", asked) for name, pattern in _PURPOSES.items()}
    purpose, match = next((pair for pair in matches.items() if pair[1]), ("", None))
    if match is None:
        return []
    from cam.context.pack.orientation import commands, manifests
    from cam.context.pack.orientation.tree import Tree

    tree = Tree(db, uses)
    declared = manifests.read(tree)
    rows = {row.text.partition(":")[0]: row.text for row in commands.rows(tree, declared)}
    if (suite := match.groupdict().get("suite")) and (own := commands.scripts_named(declared, {"test", suite})):
        rows["test"] = f"test: {'; '.join(own)}"
    return [rows[name] for name in dict.fromkeys((purpose, "setup")) if name in rows] if purpose in rows else []
