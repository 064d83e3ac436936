"""rust-analyzer's ids. They name the impl block around a method, which is no node, so its header is read here."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from tree_sitter import Node
from tree_sitter_language_pack import get_parser

from cam.code.query.results import ExportedNode
from eval.longmemcode.scip import Spelling, descriptor, escaped

_TARGET_FOLDERS = ("tests", "examples", "benches")
_OPERATORS = frozenset({"Add", "Sub", "Mul", "Div", "BitOr", "BitAnd", "BitXor", "PartialEq", "PartialOrd"})
"""Their type argument defaults to `Self`, which the id spells out."""


def rust(root: Path, path: str, nodes: Sequence[ExportedNode]) -> Iterator[Spelling]:
    crate, module = _place(root, path)
    scopes = list(_scopes(get_parser("rust").parse((root / path).read_bytes()).root_node))
    for node in nodes:
        if node["kind"] == "file":
            yield node["id"], f"{crate} {module or 'crate/'}"
            continue
        line = node["start_line"]
        around = [(name, text) for first, last, name, text in scopes if first <= line <= last]
        if around and around[-1][0] == (node["name"], line):
            around.pop()
        prefix = f"{crate} {module}{''.join(text for _, text in around)}"
        if around and around[-1][0] == ("impl", line) and node["kind"] not in ("method", "function", "type_alias"):
            yield node["id"], prefix  # cam's node for an impl on a type from elsewhere
        else:
            yield node["id"], prefix + descriptor(node)


def _scopes(tree: Node) -> Iterator[tuple[int, int, tuple[str, int], str]]:
    """Each item that its members' ids name, the outer first: its lines, its name and that name's line, its part."""
    pending = [tree]
    while pending:
        item = pending.pop()
        pending += reversed(item.named_children)
        lines = item.start_point[0] + 1, item.end_point[0] + 1
        if item.type == "impl_item":
            trait = re.sub(r"^(\w+::)+", "", _text(item.child_by_field_name("trait")))
            trait += "<Self>" * (trait in _OPERATORS)
            parts = filter(None, (_text(item.child_by_field_name("type")), trait))
            yield *lines, ("impl", lines[0]), "impl#" + "".join(f"[{escaped(part)}]" for part in parts)
        elif item.type in ("mod_item", "trait_item", "struct_item", "enum_item", "enum_variant"):
            name = _text(item.child_by_field_name("name"))
            yield *lines, (name, lines[0]), name + ("/" if item.type == "mod_item" else "#")


def _text(node: Node | None) -> str:
    return " ".join((node.text or b"").decode().split()).replace("&'_ ", "&") if node else ""


def _place(root: Path, path: str) -> tuple[str, str]:
    """The package of a file, and its module's path from the crate's root."""
    file = PurePosixPath(path)
    folder = next(folder for folder in file.parents if (root / folder / "Cargo.toml").exists())
    package = tomllib.loads((root / folder / "Cargo.toml").read_text("utf-8"))["package"]
    top, *inner = file.relative_to(folder).with_suffix("").parts
    if top in _TARGET_FOLDERS or inner[:1] == ["bin"]:
        roots = [at for at in range(len(inner)) if (root / folder / top / "/".join(inner[:at]) / "main.rs").exists()]
        inner = inner[roots[-1] :] if roots else inner[:-1] if inner[-1:] == ["mod"] else []
    module = inner[:-1] if inner and inner[-1] in ("mod", "lib", "main") else inner
    return f"rust-analyzer cargo {package['name']} {package['version']}", "".join(f"{part}/" for part in module)
