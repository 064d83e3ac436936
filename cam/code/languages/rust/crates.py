"""How Rust finds a module, a crate and a macro."""

from __future__ import annotations

import posixpath
from typing import Any

from cam.base import toml
from cam.code.model import expressions as ops
from cam.code.model.paths import shared_depth
from cam.code.resolve.folders import folders_above, joined
from cam.code.resolve.memo import memoized
from cam.code.resolve.rules import METHODS_APART, Rules
from cam.code.resolve.symbols import Symbol, Unit, wanted
from cam.code.resolve.values import Bound, Found
from cam.code.resolve.world import World

FILES = "files\n"
"""Starts the module text of a `mod name;`, which then lists the files that it can mean, a line each."""
_OWNERS = ("mod.rs", "lib.rs", "main.rs")


def declares_key(path: str) -> str:
    """What a file provides when one of its `mod` items can mean the file at `path`."""
    return f"rust mod {path}"


def macro_key(name: str) -> str:
    return f"rust macro {name}"


def module_files(path: str, inline: list[str], name: str) -> list[str]:
    """Where `mod name;` can lead from the file at `path`, inside the `inline` modules."""
    folder, file = posixpath.split(path)
    # A crate's root may have any name, and keeps its modules beside it.
    folders = [folder] if file in _OWNERS else [path.removesuffix(".rs"), folder]
    found = (joined(each, *inline, name) + ending for each in folders for ending in (".rs", "/mod.rs"))
    return [each for each in found if each != path]


class RustRules(Rules):
    family = "rust"
    stub = "rust/std.stub"
    roles = {
        **METHODS_APART,
        **dict.fromkeys(("enum", "trait", "type_alias", "module", "file"), ops.TYPE),
        "macro": ops.MACRO,
    }
    closed_modules = True
    unimported_modules = True
    explicit_self = True
    root_type = "Any"
    delegate_type = "Deref"
    conversions = dict.fromkeys(("str", "String", "bool", "char"), ())

    def module(self, world: World, scope: Symbol, text: str) -> Found | None:
        if text.startswith(FILES):
            return world.file(*text.split("\n")[1:])
        if text not in ("self", "super", "crate"):
            return _crate(world, scope.unit, text) or world.library(self, text)
        module = _module_around(scope)
        found = module if text == "self" else _parent(world, module) if text == "super" else _root(world, module)
        return Bound((found,)) if found else None

    def missing_member(self, world: World, module: Symbol, name: str, want: int) -> Found | None:
        if name == "super":
            return self.module(world, module, name)
        if want & ops.MACRO:
            for source in (module, *(glob.symbol for glob, _ in world.names.globs(module))):
                if source.is_module and (macro := _macro(world, _root(world, source), name)):
                    return macro
        # A macro may have declared the module.
        if want & ops.TYPE and module.parent is None and name.islower():
            return world.file(*module_files(module.unit.path, [], name)[:2])
        return None

    def unbound(self, world: World, scope: Symbol, name: str, want: int) -> Found | None:
        found: Found | None = None
        if want & ops.TYPE and name.islower():
            found = _crate(world, scope.unit, name)
            if found is None and _edition(world, posixpath.dirname(scope.unit.path)) == "2015":
                root = _root(world, scope)
                found = world.names.in_module(root, name, ops.TYPE) if root is not scope else None
        if found is None and want & ops.MACRO:
            found = _macro(world, _root(world, scope), name) or (
                _macro(world, None, name) if want == ops.MACRO else None
            )
        return found or world.library(self, name)

    def sees_private_imports(self, world: World, scope: Symbol, module: Symbol) -> bool:
        return module in _enclosing(world, _module_around(scope))


def _module_around(scope: Symbol) -> Symbol:
    while not scope.is_module and scope.parent is not None:
        scope = scope.parent
    return scope


@memoized(None)
def _parent(world: World, module: Symbol) -> Symbol | None:
    if module.parent is not None:
        return _module_around(module.parent)
    path = module.unit.path
    for unit in sorted(world.providers(declares_key(path)), key=lambda unit: not unit.path.endswith("lib.rs")):
        for symbol in unit.symbols:
            if symbol.d.kind == "module" and symbol.d.value and symbol.parent is not None:
                world.note(unit, symbol.d.name)
                files = unit.import_text(symbol.d.value).split("\n")[1:]
                if path in files and next(filter(world.has_file, files)) == path:
                    return _module_around(symbol.parent)
    # No `mod` item names the file, so it is a crate's root, or a macro declares it.
    folder, file = posixpath.split(path)
    if file in ("lib.rs", "main.rs", "build.rs"):
        return None
    folder = posixpath.dirname(folder) if file == "mod.rs" else folder
    owner = world.file(*(posixpath.join(folder, each) for each in _OWNERS), folder + ".rs")
    return owner.symbols[0] if owner else None


@memoized(())
def _enclosing(world: World, module: Symbol) -> tuple[Symbol, ...]:
    """The module and those around it, out to its crate."""
    chain = [module]
    while (parent := _parent(world, chain[-1])) is not None and parent not in chain:
        chain.append(parent)
    return tuple(chain)


def _root(world: World, scope: Symbol) -> Symbol:
    return (_enclosing(world, _module_around(scope)) or (scope,))[-1]


@memoized(None)
def _macro(world: World, crate: Symbol | None, name: str) -> Bound | None:
    """The crate's macro of that name; without a crate, one that any exports, for `#[macro_use]`."""
    found: list[Symbol] = []
    for unit in world.providers(macro_key(name)):
        world.note(unit, name)
        for symbol in wanted([each for each in unit.symbols if each.d.name == name and each.d.kind], ops.MACRO):
            if _root(world, symbol) is crate if crate else not symbol.d.flags & ops.PRIVATE:
                found.append(symbol)
    return Bound(tuple(found), guess=crate is None) if found else None


@memoized({})
def _manifest(world: World, path: str) -> dict[str, Any]:
    try:
        return toml.loads(world.read(path) or "")
    except ValueError:
        return {}


def _setting(table: object, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


@memoized(())
def _manifests_above(world: World, folder: str) -> list[str]:
    known = set(world.manifests("Cargo.toml"))
    return [path for each in folders_above(folder) if (path := posixpath.join(each, "Cargo.toml")) in known]


def _edition(world: World, folder: str) -> object:
    manifests = _manifests_above(world, folder)
    return (_setting(_manifest(world, manifests[0]), "package", "edition") or "2015") if manifests else ""


@memoized({})
def _libraries(world: World) -> dict[str, list[str]]:
    """The root file of each library in the project, by its crate's and its package's name."""
    libraries: dict[str, list[str]] = {}
    for path in world.manifests("Cargo.toml"):
        manifest = _manifest(world, path)
        root = joined(posixpath.dirname(path), str(_setting(manifest, "lib", "path") or "src/lib.rs"))
        for name in {
            _setting(manifest, table, "name")
            for table in ("package", "lib")
            if isinstance(_setting(manifest, table, "name"), str)
        }:
            libraries.setdefault(name.replace("-", "_"), []).append(root)
    return libraries


def _crate(world: World, unit: Unit, name: str) -> Bound | None:
    return _dependency(world, posixpath.dirname(unit.path), name)


@memoized(None)
def _dependency(world: World, folder: str, name: str) -> Bound | None:
    for path in _manifests_above(world, folder):
        manifest = _manifest(world, path)
        tables = [
            manifest.get("dependencies"),
            manifest.get("dev-dependencies"),
            _setting(manifest, "workspace", "dependencies"),
        ]
        for table in tables:
            for key in (name, name.replace("_", "-")):
                if isinstance(package := _setting(table, key, "package"), str):
                    name = package.replace("-", "_")
    roots = _libraries(world).get(name, [])
    return world.file(*sorted(roots, key=lambda root: -shared_depth(root.split("/"), folder.split("/"))))
