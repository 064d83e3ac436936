"""Which languages cam reads. Importing this loads none of them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from cam.code.languages.declarations import DECLARATIONS

if TYPE_CHECKING:
    from cam.code.languages.language import Language

VERSION = 34
"""Of extraction and resolution together. A graph that another version built is rebuilt."""

NAMES = tuple(DECLARATIONS)
EXTENSIONS = {suffix: name for name, each in DECLARATIONS.items() for suffix in each.extensions.split()}

MANIFESTS = frozenset(
    {
        "Cargo.toml",
        "go.mod",
        "jsconfig.json",
        "tsconfig.json",
        "package.json",
        "pubspec.yaml",
        "pyproject.toml",
        "setup.py",
    }
)
"""The files that resolution may ask to have listed."""


def language_of(path: str, extensions: Mapping[str, str] = EXTENSIONS) -> str | None:
    """The language of a file, by its extension."""
    _, dot, suffix = path.rpartition(".")
    return extensions.get(dot + suffix.lower())


@cache
def family(language: str) -> tuple[str, ...]:
    """The languages whose code can name each other's symbols."""
    families = {name: each.family or name for name, each in DECLARATIONS.items()}
    return tuple(name for name in families if families[name] == families.get(language)) or (language,)


def load(name: str) -> Language:
    """A language's walker and rules. Each module names the languages that it serves in `LANGUAGES`."""
    module = import_module(f"{__name__}.{DECLARATIONS[name].module or name}")
    language: Language = module.LANGUAGES[name]
    return language
