"""What manifests and task files declare. One that cannot be parsed declares nothing, and says why."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from posixpath import dirname, join
from typing import Any, NamedTuple

from cam.base import toml
from cam.context.pack.orientation.tree import Tree, is_aside

_MAX_MANIFESTS, _MAX_DEPTH = 24, 4
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_TARGET = re.compile(r"^@?([A-Za-z][\w-]*)[ \t]*:(?![:=]).*(?:\n[ \t]+(.*))?", re.MULTILINE)
_PACKAGE = re.compile(r"[A-Za-z][\w.-]*")


class Manifest(NamedTuple):
    path: str = ""
    description: str = ""
    dependencies: Sequence[str] = ()
    runner: str = ""
    """What runs one of its `scripts`, such as `npm run`."""
    scripts: Mapping[str, str] = {}
    programs: Mapping[str, str] = {}
    """The file or module of each command that it installs, or of the package itself under `main`."""
    problem: str = ""
    """Why it cannot be parsed."""

    @property
    def folder(self) -> str:
        return dirname(self.path)


def read(tree: Tree) -> list[Manifest]:
    """The shallowest first."""
    paths = [path for path in tree.named(_NAMES) if path.count("/") <= _MAX_DEPTH and not is_aside(path)]
    found = []
    for path in paths[:_MAX_MANIFESTS]:
        reader = next(read for name, read in _READERS.items() if re.fullmatch(name, path.rpartition("/")[2]))
        try:
            manifest = reader(tree.text(path))._replace(path=path)
        except (ValueError, RecursionError) as error:
            manifest = Manifest(
                path, problem=str(error) if isinstance(error, ValueError) else "it is nested too deeply"
            )
        if manifest.runner == "npm run":
            manifest = manifest._replace(runner=f"{_node_manager(tree, manifest.folder)} run")
        found.append(manifest)
    return found


def field(data: object, *keys: str) -> Any:
    """The value below these keys, or None where the data has another shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _text(data: object, *keys: str) -> str:
    return found if isinstance(found := field(data, *keys), str) else ""


def _table(data: object, *keys: str) -> dict[str, str]:
    """A list stands for its names alone."""
    found = field(data, *keys)
    if isinstance(found, list):
        return dict.fromkeys(map(str, found), "")
    return {name: _text(found, name) for name in found} if isinstance(found, dict) else {}


def _node_manager(tree: Tree, folder: str) -> str:
    """By the nearest lock file."""
    for lock, manager in {**_NODE_LOCKS, "package-lock.json": "npm"}.items():
        if join(folder, lock) in tree.paths:
            return manager
    return _node_manager(tree, dirname(folder)) if folder else "npm"


def _package(text: str) -> Manifest:
    data = json.loads(text)
    programs = {"bin": _text(data, "bin"), **_table(data, "bin"), "main": _text(data, "main")}
    manager = re.match(r"pnpm|yarn|bun", _text(data, "packageManager"))
    return Manifest(
        description=_text(data, "description"),
        dependencies=[*_table(data, "dependencies"), *_table(data, "devDependencies")],
        runner=f"{manager[0] if manager else 'npm'} run",
        # What `npm init` writes is no script.
        scripts={name: body for name, body in _table(data, "scripts").items() if "no test specified" not in body},
        programs=programs,
    )


def _composer(text: str) -> Manifest:
    data = json.loads(text)
    dependencies = [*_table(data, "require"), *_table(data, "require-dev")]
    return Manifest("", _text(data, "description"), dependencies, "composer run", _table(data, "scripts"))


def _pyproject(text: str) -> Manifest:
    data = toml.loads(text)
    poetry = field(data, "tool", "poetry")
    required = [*_table(data, "project", "dependencies"), *_table(poetry, "dependencies")]
    runners = {"poe": ("poe", "tasks"), "pdm run": ("pdm", "scripts"), "task": ("taskipy", "tasks")}
    runner = next((name for name, keys in runners.items() if field(data, "tool", *keys)), "")
    programs = _table(data, "project", "scripts") | _table(poetry, "scripts")
    return Manifest(
        description=_text(data, "project", "description") or _text(poetry, "description"),
        dependencies=_requirements("\n".join(required)).dependencies,
        runner=runner,
        scripts=_table(data, "tool", *runners[runner]) if runner else {},
        programs=programs,
    )


def _setuptools(text: str) -> Manifest:
    return Manifest(programs=dict(re.findall(r"""(?m)(?:^[ \t]+|["'])([\w.-]+) ?= ?([\w.]+):\w+(?:$|["'])""", text)))


def _requirements(text: str) -> Manifest:
    return Manifest(dependencies=[found[0] for line in text.split("\n") if (found := _PACKAGE.match(line))])


def _cargo(text: str) -> Manifest:
    data = toml.loads(text)
    description = _text(data, "package", "description") or _text(data, "workspace", "package", "description")
    return Manifest("", description, [*_table(data, "dependencies"), *_table(data, "workspace", "dependencies")])


def _listing(pattern: str) -> Callable[[str], Manifest]:
    return lambda text: Manifest(dependencies=re.findall(pattern, text, re.MULTILINE))


def _tasks(runner: str) -> Callable[[str], Manifest]:
    return lambda text: Manifest(runner=runner, scripts=dict(_TARGET.findall(text)))


_READERS: dict[str, Callable[[str], Manifest]] = {
    r"package\.json": _package,
    r"composer\.json": _composer,
    r"pyproject\.toml": _pyproject,
    r"setup\.(?:py|cfg)": _setuptools,
    r"requirements\.txt": _requirements,
    r"Cargo\.toml": _cargo,
    r"go\.mod": _listing(r"^(?:require|\t) ?([\w./-]+?)(?:/v\d+)? v[^/\n]*$"),
    "Gemfile": _listing(r"""^ *gem ["']([\w-]+)"""),
    r"pom\.xml": _listing(r"<artifactId>([\w.-]+)"),
    r"build\.gradle(?:\.kts)?": _listing(r"""["'][\w.-]+:([\w.-]+)"""),
    r".*\.csproj": _listing(r'(?:Sdk|PackageReference Include)="([\w.]+)'),
    r"pubspec\.yaml": _listing(r"^  (\w+):"),
    "(?:GNUm|[Mm])akefile": _tasks("make"),
    r"\.?[Jj]ustfile": _tasks("just"),
}
_NAMES = re.compile("|".join(_READERS))
