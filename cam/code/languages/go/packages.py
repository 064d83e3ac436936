"""How Go finds a package, and which interfaces a type satisfies."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from cam.code.model import expressions as ops
from cam.code.resolve.folders import joined
from cam.code.resolve.memo import memoized
from cam.code.resolve.rules import ONE_NAMESPACE, Rules
from cam.code.resolve.symbols import Symbol
from cam.code.resolve.values import UNKNOWN, Bound, Found, Type
from cam.code.resolve.world import World

OTHER_BUILD = "not in the default build"
"""A file's tag."""
UNNAMED = " by its own name"
"""Ends the path of an import whose name only the package knows, and the empty space that stands in for it."""


def space_of(folder: str, *, external_tests: bool = False) -> str:
    """The space of a folder's package. Dots would make it a nested one."""
    return "/" + folder.replace(".", "%2E") + (" test" if external_tests else "")


def name_key(space: str, name: str) -> str:
    """What a file provides by its package clause."""
    return f"go package {space} named {name}"


def interface_key(method: str) -> str:
    """What a file provides when one of its interfaces has this method."""
    return f"go interface with {method}"


class GoRules(Rules):
    family = "go"
    stub = "go/builtin.stub"
    roles = ONE_NAMESPACE
    explicit_self = True
    local_extensions = True
    shallowest_member = True

    def module(self, world: World, scope: Symbol, text: str) -> Found | None:
        suffix = UNNAMED if text.endswith(UNNAMED) else ""
        text = text.removesuffix(UNNAMED)
        for path, folder in _modules(world):
            if text == path or text.startswith(path + "/"):
                space = space_of(joined(folder, text[len(path) + 1 :]))
                if world.has_package(self, space):
                    return Bound((world.package(self, space + suffix),))
        return None if suffix else Bound((world.foreign(self, text.rpartition("/")[2]),))

    def unbound(self, world: World, scope: Symbol, name: str, want: int) -> Found | None:
        for source, _ in world.names.globs(scope) if "*" in scope.imports else ():
            space = source.symbol.d.name.removesuffix(UNNAMED)
            if space != source.symbol.d.name and world.provider_paths(name_key(space, name)):
                return Bound((world.package(self, space),))
        return world.library(self, name)

    def narrow(self, world: World, scope: Symbol, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """Of the variants for several builds: the file's own, else the default build's."""
        own = tuple(symbol for symbol in symbols if symbol.unit is scope.unit)
        return own or tuple(symbol for symbol in symbols if OTHER_BUILD not in symbol.unit.facts.tags) or symbols

    narrow_members = narrow

    def implicit_bases(self, world: World, symbol: Symbol) -> Iterable[Symbol]:
        return (
            _satisfied(world, symbol)
            if symbol.d.kind == "struct" or (symbol.d.kind == "type_alias" and symbol.d.bases)
            else ()
        )


@memoized(())
def _modules(world: World) -> list[tuple[str, str]]:
    """Each module's path and folder, the longest paths first."""
    found = []
    for manifest in world.manifests("go.mod"):
        if match := re.search(r'^[ \t]*module\s+"?([^\s"]+)', world.read(manifest) or "", re.MULTILINE):
            found.append((match[1], posixpath.dirname(manifest)))
    return sorted(found, key=lambda module: -len(module[0]))


@memoized(())
def _satisfied(world: World, symbol: Symbol) -> tuple[Symbol, ...]:
    found: dict[Symbol, None] = {}
    for name in _method_names(world, symbol):
        for interface in _interfaces_led_by(world, name):
            if all(_has(world, symbol, method) for method in _methods(world, interface)):
                found[interface] = None
    return tuple(found)


def _method_names(world: World, symbol: Symbol) -> list[str]:
    names: set[str] = set()
    for owner in (symbol, *(ancestor.symbol for ancestor in world.members.ancestors(symbol))):
        blocks = world.members.extensions(owner, ops.ANY_MEMBER)
        names.update(each.d.name for block in (owner, *blocks) for each in world.all_members(block) if each.is_function)
    return sorted(names)


@memoized(())
def _interfaces_led_by(world: World, name: str) -> tuple[Symbol, ...]:
    """The interfaces whose first method of their own is `name`, and those that only embed such ones."""

    def among(key: str) -> list[Symbol]:
        return [
            interface
            for unit in world.providers(key)
            for interface in world.all_members(unit.root)
            if interface.d.kind == "trait" and name in [each.d.name for each in _methods(world, interface)[:1]]
        ]

    found = among(interface_key(name))
    return tuple(dict.fromkeys(found + among(interface_key("")))) if found else ()


@memoized(())
def _methods(world: World, interface: Symbol) -> tuple[Symbol, ...]:
    owners = (interface, *(ancestor.symbol for ancestor in world.members.ancestors(interface)))
    return tuple(each for owner in owners for each in world.all_members(owner) if each.is_function)


def _has(world: World, symbol: Symbol, required: Symbol) -> bool:
    if not required.d.name[:1].isupper() and required.unit.root.d.space != symbol.unit.root.d.space:
        return False
    wanted = world.declarations.signature(required)
    offered = world.members.find(symbol, required.d.name, ops.CALLABLE)
    return any(each.is_function and _alike(world.declarations.signature(each), wanted) for each in offered)


def _alike(left: Type, right: Type) -> bool:
    if left.open or right.open:
        return len(left.args) == len(right.args) or not (left.args and right.args)
    if left is UNKNOWN or right is UNKNOWN:
        return left is right
    same = left.symbol is right.symbol or not (left.symbol.d.name or right.symbol.d.name)
    return same and len(left.args) == len(right.args) and all(map(_alike, left.args, right.args))
