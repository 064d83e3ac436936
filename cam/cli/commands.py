"""The commands: every operation of `Cam`, and those of `cam.cli.setup`."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from cam.api import Cam
from cam.api.declarations import Area, Parameter, parameters_of
from cam.cli import adapters, setup

GROUPS = {
    "": """Local memory and a code graph for coding agents.

        Examples:
            cam recall "how are sessions stored"
            cam ref parse_config --callers
            cam add --summary "Retries are capped at 3" --body "The gateway bans a fourth."
        """,
    "mem": """Browse, correct, share and move memories.

        Examples:
            cam mem tree
        """,
    "state": """Keep the task in hand, so that the next conversation can resume it.

        Examples:
            cam state get
        """,
    "turn": """Record a conversation one turn at a time.

        Examples:
            cam turn prepare --session s1 --turn t1 --content "Why is the cache off?"
        """,
    "config": """Show or change your settings, which hold in every project.

        Examples:
            cam config set stale_days 60
        """,
}


class Command(NamedTuple):
    declaration: Callable[..., Any]
    area: Area
    adapter: Callable[..., None] | None

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.declaration) or ""

    @property
    def parameters(self) -> list[Parameter]:
        """Without `hash_embed`, which is a global flag."""
        declared = parameters_of(self.declaration) | (parameters_of(self.adapter) if self.adapter else {})
        return [each for each in declared.values() if each.declared.cli != "never" and each.name != "hash_embed"]

    @property
    def run(self) -> Callable[..., object]:
        return self.adapter or partial(adapters.perform, self.declaration.__name__)


def flag(parameter: Parameter) -> str | None:
    """How the command line spells a parameter; None for an argument."""
    if parameter.positional and parameter.declared.cli != "option":
        return None
    return ("--no-" if parameter.default is True else "--") + parameter.name.replace("_", "-")


def describe(parameter: Parameter) -> str:
    repeats = " Repeats." if flag(parameter) and parameter.type == list[str] else ""
    return parameter.declared.help + repeats + (f" {parameter.bounds.capitalize()}." if parameter.bounds else "")


def _path(name: str) -> str:
    return name.replace("_", " ", 1) if name.partition("_")[0] in GROUPS else name


COMMANDS = {
    _path(name): Command(function, function.area, getattr(adapters, name, None) if owner is Cam else function)
    for owner in (Cam, setup)
    for name, function in vars(owner).items()
    if hasattr(function, "area")
}
"""By path, such as `mem show`, in the order of `--help`."""
