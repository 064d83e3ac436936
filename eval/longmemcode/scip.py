"""The id that each language's SCIP indexer would give a node of cam's graph."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from cam.code.query.results import ExportedNode

_SUFFIXES = {"function": "().", "method": "().", "field": ".", "constant": ".", "module": "/", "macro": "!"}

Spelling = tuple[str, str]
"""A node's id in cam, and one SCIP id for it."""


def escaped(name: str) -> str:
    return name if re.fullmatch(r"[\w+$-]+", name) else f"`{name}`"


def descriptor(node: ExportedNode) -> str:
    return escaped(node["name"]) + _SUFFIXES.get(node["kind"], "#")


def owners(node: ExportedNode) -> str:
    return "".join(f"{escaped(name)}#" for name in node["qualified_name"].removesuffix(node["name"]).split(".") if name)


def python(root: Path, path: str, nodes: Sequence[ExportedNode]) -> Iterator[Spelling]:
    module = ".".join((root.name, *Path(path).with_suffix("").parts)).removesuffix(".__init__")
    spelled: dict[str, str] = {}
    for node in nodes:
        if node["kind"] != "file":
            owner = spelled.get(node["qualified_name"].rpartition(".")[0], "")
            spelled[node["qualified_name"]] = owner + descriptor(node)
            yield node["id"], f"{root.name} {escaped(module)}/{owner}{descriptor(node)}"


def go(root: Path, path: str, nodes: Sequence[ExportedNode], *, version: str) -> Iterator[Spelling]:
    module = (root / "go.mod").read_text("utf-8").split("module", 1)[1].split()[0]
    package = escaped("/".join((module, *Path(path).parent.parts)))
    for node in nodes:
        own = "" if node["kind"] == "file" else owners(node) + descriptor(node)
        yield node["id"], f"scip-go gomod {module} {version} {package}/{own}"


def javascript(root: Path, path: str, nodes: Sequence[ExportedNode]) -> Iterator[Spelling]:
    package = json.loads((root / "package.json").read_bytes())
    prefix = f"scip-typescript npm {package['name']} {package['version']} {'/'.join(map(escaped, path.split('/')))}/"
    lines = (root / path).read_text("utf-8", "replace").split("\n")
    for node in nodes:
        own = "`<constructor>`()." if node["name"] == "constructor" else descriptor(node)
        if node["kind"] == "class" and lines[node["start_line"] - 1].lstrip().startswith("function"):
            own = f"{node['name']}()."
        yield node["id"], prefix + ("" if node["kind"] == "file" else owners(node) + own)


def java(root: Path, path: str, nodes: Sequence[ExportedNode]) -> Iterator[Spelling]:
    """Overloads are numbered in the order written, the static ones last."""
    prefix = "semanticdb maven . . " + "".join(f"{part}/" for part in Path(path).parent.parts)
    lines = (root / path).read_text("utf-8", "replace").split("\n")
    overloads: Counter[str] = Counter()
    for node in sorted(nodes, key=lambda node: re.search(r"\bstatic\b", lines[node["start_line"] - 1]) is not None):
        if node["kind"] in ("method", "function"):
            constructs = f".{node['qualified_name']}".endswith(f".{node['name']}.{node['name']}")
            name = owners(node) + ("`<init>`" if constructs else node["name"])
            yield node["id"], f"{prefix}{name}({f'+{overloads[name]}' if overloads[name] else ''})."
            overloads[name] += 1
        elif node["kind"] != "file":
            own = f"{node['name']}." if node["kind"] == "enum_variant" else descriptor(node)
            yield node["id"], prefix + owners(node) + own
