"""A tool is a `Cam` method with a description. Its arguments are read from the method's signature."""

from __future__ import annotations

import collections.abc
import inspect
import os
import types
import typing
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from cam.api import Cam
from cam.base.errors import CamError
from cam.mcp import bounds

Schema = dict[str, Any]

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}
_UNLISTED = ("hash_embed",)
"""Accepted, but left out of `tools/list`."""
_TIMES = ("at", "since", "until", "now")
"""Listed as strings, but answers give times as numbers, so one can come back as a number."""
# Annotations may use these although their module imports them only for the type checker.
_TYPING_NAMES = {**vars(typing), **vars(collections.abc), "os": os}


@dataclass(frozen=True)
class Tool:
    name: str
    call: Callable[..., object]
    """A method of `Cam`, or a function that takes a `Cam` first."""
    description: str
    notes: Mapping[str, str] = field(default_factory=dict)
    """A few words on each argument whose name does not explain it. Every byte is in the agent's context."""
    rename: Mapping[str, str] = field(default_factory=dict)
    """Parameter to argument. `path` is taken: it is every tool's project root."""
    omit: Collection[str] = ()
    """Parameters that a client may not set."""
    require: Collection[str] = ()
    """Arguments that are required although their parameter has a default."""
    unlisted: Collection[str] = ()
    """Arguments that are always accepted, but listed only under `--tools all`."""
    effect: Literal["reads", "repeatable", "writes"] = "reads"
    """`repeatable` writes, but a second call changes nothing more."""
    graph: bool = False
    """Whether it uses the code graph, so that the server should follow the disk from then on."""
    default: bool = True
    """False for a tool that only `--tools all` offers."""

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        _, *parameters = inspect.signature(self.call).parameters.values()
        return {self.rename.get(each.name, each.name): each for each in parameters if each.name not in self.omit}

    @cached_property
    def _paging(self) -> dict[str, Schema]:
        return {k: v for k, v in bounds.paging_arguments(self.name).items() if k not in self._parameters}

    @cached_property
    def schema(self) -> Schema:
        """All that the tool accepts."""
        names = {**_TYPING_NAMES, **inspect.unwrap(self.call).__globals__}
        properties: dict[str, Schema] = {}
        for name, parameter in self._parameters.items():
            if name == "path":
                raise TypeError(f"{self.name} must rename its parameter `path`")
            if parameter.kind is parameter.VAR_KEYWORD:
                (keywords,) = typing.get_args(_evaluate(parameter.annotation, names))
                properties |= {k: v for k, v in _schema(keywords)["properties"].items() if k not in self.omit}
                continue
            properties[name] = schema = _schema(_evaluate(parameter.annotation, names))
            if parameter.default and type(parameter.default) in _SCALARS and name not in self.require:
                schema["default"] = parameter.default
        for name, note in self.notes.items():
            properties[name]["description"] = note
        properties |= {**self._paging, "path": {"type": "string"}}
        required = [
            name
            for name, each in self._parameters.items()
            if name in self.require or (each.default is each.empty and each.kind is not each.VAR_KEYWORD)
        ]
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}

    def listed_schema(self, *, everything: bool) -> Schema:
        hidden = {*_UNLISTED, *(() if everything else self.unlisted)}
        return self.schema | {"properties": {k: v for k, v in self.schema["properties"].items() if k not in hidden}}

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments that were given, or a `usage` error. Null stands for "not given"."""
        known = self.schema["properties"]
        arguments = dict(arguments)
        for name, schema in known.items():
            # The flag `--no-refresh` may be spelled `no_refresh: true` as well as `refresh: false`.
            if schema.get("type") == "boolean" and (negated := arguments.pop(f"no_{name}", None)) is not None:
                arguments[name] = not _checked(f"no_{name}", negated, schema)
        for name in arguments:
            if name not in known and name not in _UNLISTED:
                offered = ", ".join(name for name in known if name not in _UNLISTED)
                raise CamError("usage", f"{self.name} has no argument `{name}`; it takes {offered}")
        given = {name: value for name, value in arguments.items() if value is not None and name in known}
        for name in self.schema.get("required", ()):
            if name not in given:
                raise CamError("usage", f"{self.name} needs the argument `{name}`")
        return {name: _checked(name, value, known[name]) for name, value in given.items()}

    def run(self, cam: Cam, arguments: Mapping[str, Any]) -> str:
        """Call the method with checked arguments, and return the answer's text."""
        page = {name: value for name, value in arguments.items() if name in self._paging}
        parameters = {argument: parameter for parameter, argument in self.rename.items()}
        keywords = {parameters.get(k, k): value for k, value in arguments.items() if k != "path" and k not in page}
        return bounds.render(self.name, self.call(cam, **keywords), **page)


def _evaluate(annotation: object, names: dict[str, Any]) -> Any:
    return eval(annotation, names) if isinstance(annotation, str) else annotation


def _schema(kind: Any) -> Schema:
    origin, members = typing.get_origin(kind), typing.get_args(kind)
    if kind in _SCALARS:
        return {"type": _SCALARS[kind]}
    if origin is Literal:
        return {"type": _SCALARS[type(members[0])], "enum": list(members)}
    if origin in (typing.Union, types.UnionType):
        # Several hosts reject `anyOf`, so offer the widest member; `_checked` takes one item for an array.
        options = [schema for member in members if (schema := _schema(member))]
        return next((schema for schema in options if schema["type"] == "array"), options[0])
    if typing.is_typeddict(kind):
        return {"type": "object", "properties": {k: _schema(v) for k, v in typing.get_type_hints(kind).items()}}
    if isinstance(origin, type) and issubclass(origin, Mapping):
        return {"type": "object"}
    if isinstance(origin, type) and issubclass(origin, collections.abc.Iterable):
        return {"type": "array", "items": _schema(members[0])}
    return {}


def _checked(name: str, value: Any, schema: Schema) -> Any:
    wanted = schema.get("type")
    if wanted == "array":
        return [_checked(name, item, schema["items"]) for item in (value if isinstance(value, list) else [value])]
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if name in _TIMES and type(value) in (int, float):
        return str(value)
    found = "object" if isinstance(value, dict) else _SCALARS.get(type(value))
    if wanted and found != wanted and (found, wanted) != ("integer", "number"):
        raise CamError("usage", f"`{name}` must be of type {wanted}, not {value!r:.60}")
    if value not in schema.get("enum", [value]):
        raise CamError("usage", f"`{name}` must be one of {', '.join(schema['enum'])}, not {value!r:.60}")
    return value
