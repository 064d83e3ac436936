"""How TypeScript and Node find a module."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from cam.code.resolve.folders import folders_above, joined
from cam.code.resolve.memo import memoized
from cam.code.resolve.values import Bound
from cam.code.resolve.world import World

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mjs", ".cjs", ".mts", ".cts", ".vue")
_COMPILED = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(?:dist|build|lib|out|esm|cjs|types)(?:/(?:esm|cjs|es|types|src))?/")
_CONFIG_DIR = "${configDir}"
_NOT_JSON = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|,(?=\s*[}\]])')


def find(world: World, folder: str, text: str) -> Bound | None:
    """The project's file that an import in `folder` means."""
    if is_relative(text):
        return _at(world, joined(folder, text), text.endswith(("/", ".")))
    return _bare(world, folder, text)


def is_relative(text: str) -> bool:
    return text in (".", "..") or text.startswith(("./", "../"))


def home_of(world: World, folder: str) -> str:
    """The folder of the nearest package.json."""
    manifests = world.manifests("package.json")
    return next((each for each in folders_above(folder) if joined(each, "package.json") in manifests), "")


def _file(world: World, path: str) -> Bound | None:
    stem = _COMPILED.sub("", path)
    typed = [stem + ending for ending in (".ts", ".tsx", ".mts", ".cts")] if stem != path else []
    return world.file(*typed, path, *(path + ending for ending in _ENDINGS), stem + ".d.ts")


@memoized(None)
def _at(world: World, path: str, is_folder: bool) -> Bound | None:
    """A file, or a folder's entry point."""
    found = (None if is_folder else _file(world, path)) or _file(world, joined(path, "index"))
    if found is None and joined(path, "package.json") in world.manifests("package.json"):
        return _entry(world, path, ".")
    return found


@memoized({})
def _json(world: World, path: str) -> dict[str, Any]:
    """A JSON file that may have comments and trailing commas."""
    text = _NOT_JSON.sub(lambda match: match[1] or " ", world.read(path) or "")
    try:
        value = json.loads(_TRAILING_COMMA.sub(lambda match: match[1] or "", text))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    """Every string in a setting, through lists and conditions."""
    queue = [value]
    for each in queue:
        queue += each if isinstance(each, list) else _table(each).values()
    return [each for each in queue if isinstance(each, str)]


def _matches(patterns: dict[str, Any], text: str) -> Iterator[str]:
    """The targets that a table of patterns with `*` gives for `text`, the most specific pattern's first."""
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
        before, star, after = pattern.partition("*")
        if pattern == text or (star and text.startswith(before) and text[len(before) :].endswith(after)):
            middle = text[len(before) : len(text) - len(after)]
            yield from (target.replace("*", middle) for target in _strings(patterns[pattern]))


@memoized((None, {}, ""))
def _config(world: World, path: str) -> tuple[str | None, dict[str, Any], str]:
    """A tsconfig's `baseUrl`, its `paths` and the folder of the file that set those, after `extends`."""
    config, folder = _json(world, path), posixpath.dirname(path)
    base: str | None = None
    paths: dict[str, Any] = {}
    origin = folder
    for parent in _strings(config.get("extends")):
        if not parent.startswith("."):
            package, inner = _workspace_package(world, parent)
            parent = (
                posixpath.relpath(joined(package, inner if inner != "." else "tsconfig"), folder or ".")
                if package is not None
                else ""
            )
        if parent:
            inherited = _config(world, joined(folder, parent if parent.endswith(".json") else parent + ".json"))
            base = base if inherited[0] is None else inherited[0]
            paths, origin = inherited[1:] if inherited[1] else (paths, origin)
    options = _table(config.get("compilerOptions"))
    if isinstance(options.get("baseUrl"), str):
        base = options["baseUrl"] if _CONFIG_DIR in options["baseUrl"] else joined(folder, options["baseUrl"])
    return (base, _table(options["paths"]), folder) if "paths" in options else (base, paths, origin)


@memoized(())
def _configs(world: World, folder: str) -> list[str]:
    """The nearest tsconfig or jsconfig, and those that it refers to."""
    for each in folders_above(folder):
        for path in (joined(each, "tsconfig.json"), joined(each, "jsconfig.json")):
            if path in world.manifests(posixpath.basename(path)):
                references = _strings(_json(world, path).get("references"))
                return [path, *(joined(each, name) for name in references if name.endswith(".json"))]
    return []


@memoized({})
def _packages(world: World) -> dict[str, str]:
    """The folder of each package in the project, by name."""
    packages: dict[str, str] = {}
    for path in sorted(world.manifests("package.json"), key=lambda path: path.count("/")):
        if isinstance(name := _json(world, path).get("name"), str):
            packages.setdefault(name, posixpath.dirname(path))
    return packages


def _workspace_package(world: World, text: str) -> tuple[str | None, str]:
    """The folder of the package that `text` starts with, and the rest as a key of its `exports`."""
    pieces = text.split("/")
    length = 2 if text.startswith("@") else 1
    return _packages(world).get("/".join(pieces[:length])), "/".join([".", *pieces[length:]])


def _entry(world: World, folder: str, inner: str) -> Bound | None:
    """What a package exports as `inner`, taking the source for a file that is built from it."""
    manifest = _json(world, joined(folder, "package.json"))
    exports = manifest.get("exports")
    table = exports if isinstance(exports, dict) and any(key.startswith(".") for key in exports) else {".": exports}
    targets = [*_matches(table, inner)]
    if inner == ".":
        targets += _strings([manifest.get(key) for key in ("source", "module", "main", "types")])
    targets.sort(key=lambda target: ".d." in target)
    for target in (joined("", each) for each in (*targets, inner, joined("src", inner))):
        for path in dict.fromkeys((_BUILT.sub("src/", target), target)):
            if found := _file(world, joined(folder, path)) or _file(world, joined(folder, path, "index")):
                return found
    return None


def _anchored(config_folder: str, folder: str, path: str) -> str:
    """`${configDir}` is the folder of the tsconfig that extends the others."""
    if path.startswith(_CONFIG_DIR):
        return joined(config_folder, "." + path.removeprefix(_CONFIG_DIR))
    return joined(folder, path)


@memoized(None)
def _bare(world: World, folder: str, text: str) -> Bound | None:
    candidates: list[str] = []
    for config in _configs(world, folder):
        base, paths, origin = _config(world, config)
        own = posixpath.dirname(config)
        base = base and _anchored(own, "", base)
        candidates += [_anchored(own, origin if base is None else base, target) for target in _matches(paths, text)]
        candidates += [] if base is None else [joined(base, text)]
    home = home_of(world, folder)
    if text.startswith("#"):
        imports = _table(_json(world, joined(home, "package.json")).get("imports"))
        candidates += [joined(home, _BUILT.sub("src/", joined("", target))) for target in _matches(imports, text)]
    # Aliases that frameworks set up in files which are generated, or are code.
    for alias, target in (("@/", "src/"), ("~/", "src/"), ("$lib", "src/lib")):
        candidates += [joined(home, target + text.removeprefix(alias))] if text.startswith(alias) else []
    for path in candidates:
        if found := _at(world, path, False):
            return found
    package, inner = _workspace_package(world, text)
    return None if package is None else _entry(world, package, inner)
