"""One module a framework: what it calls, routes and names by convention. Importing this loads none of them.

A module is called `FAMILY_NAME`, after the family of languages that it serves, and is loaded only with that family.
Its `OVERRIDES` are subclasses of a language's walker or rules, which pass on to `super()` what is not theirs.
"""

import os
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")

NAMES = sorted(file[:-3] for file in os.listdir(os.path.dirname(__file__)) if file.endswith(".py") and file[0] != "_")


def extended(base: type[T], family: str) -> type[T]:
    """A language's walker or rules, with every framework's subclass of it in front, in the order of their names."""
    modules = [import_module(f"{__name__}.{name}") for name in NAMES if name.startswith(f"{family}_")]
    overrides = [each for module in modules for each in module.OVERRIDES if issubclass(base, each.__base__)]
    return type(base.__name__, (*overrides, base), {}) if overrides else base
