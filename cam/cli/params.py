"""A command's parameters, declared as for typer, and read without it.

Importing typer, and the pydantic that it converts values with, takes longer than a graph query. So a well-formed
command line is read here, and everything else (help, completion, any mistake) is left to typer.
"""

from __future__ import annotations

import importlib
import types
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from cam.cli.commands import COMMANDS

_REQUIRED: Any = object()


class Argument:
    """Takes what `typer.Argument` does."""

    def __init__(self, **settings: Any) -> None:
        self.names: tuple[str, ...] = ()
        self.settings = settings


class Option:
    """Takes what `typer.Option` does."""

    def __init__(self, *names: str, **settings: Any) -> None:
        self.names = names
        self.settings = settings


class UsageError(Exception):
    """Arguments that parse one by one but not together. The exit code is 2."""


class _Parameter:
    def __init__(self, name: str, hint: Any, default: object) -> None:
        self.name, self.default = name, default
        kind, self.declared = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, None)
        if get_origin(kind) in (Union, types.UnionType):
            kind = get_args(kind)[0]
        self.repeats = get_origin(kind) is list
        self.kind = get_args(kind)[0] if self.repeats else kind
        self.flags: tuple[str, ...] = getattr(self.declared, "names", ()) or ("--" + name.replace("_", "-"),)

    def convert(self, word: str) -> object:
        """Raises `ValueError` unless typer would surely give the same value."""
        if self.kind is str or (get_origin(self.kind) is Literal and word in get_args(self.kind)):
            return word
        if self.kind in (int, float) and word.isascii() and word.replace(".", "", 1).isdigit():
            number, settings = self.kind(word), self.declared.settings
            if settings.get("min", number) <= number <= settings.get("max", number):
                return number
        raise ValueError(word)


@cache
def signature_of(path: str) -> Signature:
    return Signature(path)


class Signature:
    """The function of the command at `path`, and its parameters."""

    def __init__(self, path: str) -> None:
        module = importlib.import_module(f"cam.cli.{COMMANDS[path]}")
        self.function: Callable[..., None] = getattr(module, path.replace(" ", "_"))
        self.hints = get_type_hints(self.function, include_extras=True)
        self.hints.pop("return", None)
        defaults = dict(zip(reversed(self.hints), reversed(self.function.__defaults__ or ()), strict=False))
        self._all = [_Parameter(name, hint, defaults.get(name, _REQUIRED)) for name, hint in self.hints.items()]
        self._options = {
            flag: each for each in self._all if not isinstance(each.declared, Argument) for flag in each.flags
        }

    def takes_value(self, word: str) -> bool:
        return word in self._options and self._options[word].kind is not bool

    def read(self, words: list[str]) -> dict[str, Any] | None:
        """The function's arguments, or None if typer has to look at the words."""
        if not all(isinstance(each.declared, Argument | Option) for each in self._all):
            return None
        try:
            given = self._sort(words)
        except (ValueError, LookupError, StopIteration):
            return None
        values = {each.name: given.get(each.name, each.default) for each in self._all}
        return None if _REQUIRED in values.values() else values

    def _sort(self, words: list[str]) -> dict[str, Any]:
        given: dict[str, Any] = {}

        def give(parameter: _Parameter, word: str) -> None:
            value = parameter.convert(word)
            given[parameter.name] = [*given.get(parameter.name, ()), value] if parameter.repeats else value

        loose: list[str] = []
        queue = iter(words)
        for word in queue:
            if word == "--":
                loose += queue
            elif word == "-" or not word.startswith("-"):
                loose.append(word)
            elif word.startswith("--") and "=" in word:
                flag, _, value = word.partition("=")
                give(self._options[flag], value)
            elif self.takes_value(word):
                give(self._options[word], next(queue))
            else:
                given[self._options[word].name] = True
        arguments = [each for each in self._all if isinstance(each.declared, Argument)]
        for word in loose:
            give(arguments[0] if arguments[0].repeats else arguments.pop(0), word)
        return given
