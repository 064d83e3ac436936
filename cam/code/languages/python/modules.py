"""How Python finds a module."""

from __future__ import annotations

import posixpath
import sys
from typing import Any

from cam.base import toml
from cam.code.model import expressions as ops
from cam.code.resolve.folders import folders_above
from cam.code.resolve.memo import memoized
from cam.code.resolve.rules import ONE_NAMESPACE, Rules
from cam.code.resolve.symbols import Symbol
from cam.code.resolve.values import Bound, Found
from cam.code.resolve.world import World


class PythonRules(Rules):
    family = "python"
    duck_typed = True
    inference_steps = 2
    packages = "pyproject.toml", "setup.py"
    common_members = frozenset(name for kind in (str, bytes, list, dict, set) for name in dir(kind))
    stub = "python/builtins.stub"
    roles = {**ONE_NAMESPACE, "constant": ops.ANY}
    class_scope = "body"
    explicit_self = True
    extensible = False
    inherits_field_types = True
    call_member = "__call__"
    root_type = "object"
    sequence_type = "Sequence"

    def module(self, world: World, scope: Symbol, text: str) -> Found | None:
        folder = posixpath.dirname(scope.unit.path)
        dotted = text.lstrip(".")
        if dotted == text:
            return _absolute(world, self, folder, dotted)
        for _ in range(len(text) - len(dotted) - 1):
            folder = posixpath.dirname(folder)
        if not dotted:
            return _package(world, folder) or Bound((world.package(self, folder),))
        return self._at(world, posixpath.join(folder, *dotted.split(".")))

    def missing_member(self, world: World, module: Symbol, name: str, want: int) -> Found | None:
        folder, file = posixpath.split(module.unit.path)
        if module.index < 0:
            return self._at(world, posixpath.join(module.d.name, name))
        return self._at(world, posixpath.join(folder, name)) if file.startswith("__init__.") else None

    def is_standard(self, module: str) -> bool:
        return module.partition(".")[0] in sys.stdlib_module_names

    def unbound(self, world: World, scope: Symbol, name: str, want: int) -> Found | None:
        # A star import of something unknown may have brought the name.
        known = name in world.stub(self).root.members or name in __builtins__  # type: ignore[operator]
        return world.library(self, name) if known or "*" not in scope.imports else None

    def added_roots(self, tool: dict[str, Any]) -> list[Any]:
        """For frameworks: the settings, under pyproject.toml's `tool`, by which one puts folders on the path."""
        return []

    def _at(self, world: World, path: str) -> Bound | None:
        found = _regular(world, path)
        return found or (Bound((world.package(self, path),)) if world.has_folder(path) else None)


def _package(world: World, folder: str) -> Bound | None:
    return world.file(path := posixpath.join(folder, "__init__.py"), path + "i")


def _regular(world: World, path: str) -> Bound | None:
    return _package(world, path) or world.file(path + ".py", path + ".pyi")


@memoized(None)
def _absolute(world: World, rules: PythonRules, folder: str, dotted: str) -> Found | None:
    names = dotted.split(".")
    if (package := _package(world, "")) and names[0] == world.root_name():
        return _regular(world, posixpath.join(*names[1:])) if names[1:] else package
    standard = names[0] in sys.stdlib_module_names
    roots = ("",) if standard else _roots(world, rules, folder)
    for root in roots:
        if found := _regular(world, posixpath.join(root, *names)):
            return found
    for root in () if standard else roots:
        if world.has_folder(path := posixpath.join(root, *names)):
            return Bound((world.package(rules, path),))
    if any(_regular(world, posixpath.join(root, names[0])) for root in roots):
        return None
    return Bound((world.foreign(rules, names[-1]),))


@memoized(())
def _roots(world: World, rules: PythonRules, folder: str) -> tuple[str, ...]:
    """The folders that can be on the path of a file in `folder`, nearest first."""
    above = [each for each in folders_above(folder) if not each or _package(world, each) is None]
    nearby = [posixpath.join(each, inner) if inner else each for each in above for inner in ("", "src", "lib")]
    return tuple(dict.fromkeys([*nearby, *_declared_roots(world, rules)]))


@memoized(())
def _declared_roots(world: World, rules: PythonRules) -> tuple[str, ...]:
    """The source folders of every distribution in the project."""
    roots: list[str] = []
    for manifest in (*world.manifests("pyproject.toml"), *world.manifests("setup.py")):
        folder = posixpath.dirname(manifest)
        named = _configured_roots(rules, world.read(manifest) or "") if manifest.endswith(".toml") else []
        roots += [posixpath.normpath(posixpath.join(folder, each)) for each in (*named, "src", ".")]
    return tuple(dict.fromkeys("" if root == "." else root for root in roots))


def _configured_roots(rules: PythonRules, manifest: str) -> list[str]:
    try:
        tool = toml.loads(manifest).get("tool", {})
        settings: list[Any] = [
            tool.get("setuptools", {}).get("package-dir", {}).get(""),
            tool.get("maturin", {}).get("python-source"),
            *rules.added_roots(tool),
            *(package.get("from") for package in tool.get("poetry", {}).get("packages", ())),
        ]
        packages = tool.get("setuptools", {}).get("packages")
        settings.append(packages.get("find", {}).get("where") if isinstance(packages, dict) else None)
    except (ValueError, AttributeError, TypeError):
        return []
    values = (each for setting in settings for each in (setting if isinstance(setting, list) else [setting]))
    return [value for value in values if isinstance(value, str)]
