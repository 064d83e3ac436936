"""Which languages cam reads. Importing this loads none of them."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cam.code.languages.language import Language

VERSION = 2
"""Of extraction and resolution together. A graph that another version built is rebuilt."""

_EXTENSIONS_BY_LANGUAGE = {
    "python": ".py .pyi .pyw",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "javascript": ".js .jsx .mjs .cjs",
    "vue": ".vue",
    "svelte": ".svelte",
    "rust": ".rs",
    "go": ".go",
    "java": ".java",
    "csharp": ".cs",
    "c": ".c",
    "cpp": ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tpp",
    "ruby": ".rb .rake",
    "php": ".php",
    "kotlin": ".kt .kts",
    "swift": ".swift",
    "scala": ".scala .sc",
    "dart": ".dart",
    "lua": ".lua",
    "bash": ".sh .bash",
}

_MODULES = {"tsx": "typescript", "javascript": "typescript", "vue": "components", "svelte": "components", "c": "cpp"}

NAMES = tuple(_EXTENSIONS_BY_LANGUAGE)
EXTENSIONS = {suffix: name for name, suffixes in _EXTENSIONS_BY_LANGUAGE.items() for suffix in suffixes.split()}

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


def load(name: str) -> Language:
    """A language's walker and rules. Each module names the languages that it serves in `LANGUAGES`."""
    module = import_module(f"{__name__}.{_MODULES.get(name, name)}")
    language: Language = module.LANGUAGES[name]
    return language
