"""Qualified names: `Type.method`, `pkg.module.name`, `crate::module::name`."""

from __future__ import annotations

import re
import sqlite3
from pathlib import Path

from cam.code.languages.declarations import DECLARATIONS
from cam.code.model.kinds import IMPORTS
from cam.code.model.schema import SLOT_BITS
from cam.code.query import nodes
from cam.code.query.nodes import Node

_SEPARATOR = re.compile(r"::|->|[./\\#]")
_SILENT_FOLDERS = frozenset({"src"})
# Those of every language, since a user's text does not say which one it is in.
_FOLDER_MODULES = {stem for each in DECLARATIONS.values() for stem in each.folder_modules}
_ROOT_FILES = {name for each in DECLARATIONS.values() for name in each.root_files}
_RELATIVE = {word for each in DECLARATIONS.values() for word in each.relative_modules}
_MAX_NAME_PARTS = 6
_MAX_REEXPORT_HOPS = 4
_MAX_REEXPORT_CHECKS = 200

Parts = tuple[str, ...]


def parts(text: str) -> Parts:
    return tuple(part for part in _SEPARATOR.split(text) if part)


def within(db: sqlite3.Connection, file: Node, text: str) -> list[Node]:
    """The symbols of a file whose qualified name is `text`, or else ends with it."""
    wanted = parts(text)
    found = [node for node in _named(db, text, file.file_rows) if _ends(parts(node.qualified_name), wanted)]
    found = [node for node in found if node.kind != "file"]
    exact = [node for node in found if parts(node.qualified_name) == wanted]
    return exact or found


def anywhere(db: sqlite3.Connection, root: Path, text: str) -> list[Node]:
    """The symbols that `text` names, where parts that a qualified name lacks must come from its file's path."""
    if found := _qualified(db, root, text):
        return found
    # As they are written in code and in stack traces: `run()`, `vec!`, `(*Engine).Run`, `Vec<T>::len`.
    plain = re.sub(r"<[^<>]*>|\(\)$|!$|[(*)]", "", text)
    return _qualified(db, root, plain) if plain and plain != text else []


def _qualified(db: sqlite3.Connection, root: Path, text: str) -> list[Node]:
    wanted = parts(text)
    named = _named(db, text)
    if len(wanted) <= 1:
        return [node for node in named if node.name == text or parts(node.name) == wanted != ()]
    direct: list[Node] = []
    elsewhere: list[tuple[Node, Parts]] = []
    for node in named:
        own = parts(node.qualified_name)
        if _ends(own, wanted):
            direct.append(node)
        elif node.kind != "file" and _ends(wanted, own):
            leading = tuple(part.replace("-", "_") for part in wanted[: -len(own)])
            leading = tuple(part for part in leading if part not in node.declaration.relative_modules)
            if _is_module(root, node.path, leading) or _is_package(root, node, leading):
                direct.append(node)
            else:
                elsewhere.append((node, leading))
    return (
        direct
        or [node for node, leading in elsewhere[:_MAX_REEXPORT_CHECKS] if _is_reexported(db, root, node, leading)]
        or _modules(db, root, wanted)
        or [node for node, leading in elsewhere if _is_below(root, node, leading)]
    )


def _named(db: sqlite3.Connection, text: str, rows: tuple[int, int] | None = None) -> list[Node]:
    """The nodes whose name is an ending of `text`. A name can hold separators itself, as `app.js` and `#secret` do."""
    starts = {0} | {edge for cut in list(_SEPARATOR.finditer(text))[-_MAX_NAME_PARTS:] for edge in cut.span()}
    found: list[Node] = []
    for name in {text[start:] for start in starts} - {""}:
        owner = parts(text.removesuffix(name))[-1:]
        if rows:
            found += nodes.named(db, name, "AND n.id BETWEEN ?2 AND ?3", rows)
        elif owner:
            # Thousands of methods can share a name: leave those of other types in the database.
            found += nodes.named(db, name, "AND (n.qualified_name = ?1 OR instr(n.qualified_name, ?2))", owner)
        else:
            found += nodes.named(db, name)
    return [node for node in found if node.kind != "section"]


def _ends(whole: Parts, ending: Parts) -> bool:
    return whole[len(whole) - len(ending) :] == ending if len(ending) <= len(whole) else False


def _path_parts(root: Path, path: str) -> Parts:
    return parts(f"{root.name}/{path}".replace("-", "_"))


def _module_parts(root: Path, path: str) -> Parts:
    """What an import would call the file."""
    found = _path_parts(root, path)[:-1]
    found = found[:-1] if found and found[-1] in _FOLDER_MODULES else found
    return tuple(part for part in found if part not in _SILENT_FOLDERS)


def _is_module(root: Path, path: str, leading: Parts) -> bool:
    if not leading:
        return path.rpartition("/")[2] in _ROOT_FILES
    whole = _path_parts(root, path)
    return _ends(_module_parts(root, path), leading) or _ends(whole, leading) or _ends(whole[:-1], leading)


def _is_package(root: Path, node: Node, leading: Parts) -> bool:
    """Whether `leading` is the folder, in a language where a folder's files share their names."""
    return node.declaration.folder_packages and _ends(_path_parts(root, node.path.rpartition("/")[0]), leading)


def _is_reexported(db: sqlite3.Connection, root: Path, node: Node, leading: Parts) -> bool:
    """Whether the module `leading` imports the symbol, or takes all that its file has through modules of folders."""
    top = node
    while top.parent is not None and (outer := nodes.by_rows(db, [top.parent])[top.parent]).kind != "file":
        top = outer
    targets = {top.row, top.file_rows[0]}
    seen = set(targets)
    for _ in range(_MAX_REEXPORT_HOPS):
        importers = db.execute(
            f"""SELECT f.id << {SLOT_BITS}, f.path, max(e.target = {top.row:d}) FROM edges e
            CROSS JOIN files f ON f.id = e.source >> {SLOT_BITS} WHERE e.target IN {nodes.numbers(targets)}
            AND e.source & {nodes.LAST_SLOT} = 0 AND e.kind = {IMPORTS} GROUP BY f.id"""
        )
        targets = set()
        for row, path, by_name in importers.fetchall():
            gathers = path.rpartition("/")[2].partition(".")[0] in _FOLDER_MODULES
            hopeful = gathers or (by_name and bool(leading) and leading[-1] in path.replace("-", "_"))
            if hopeful and _is_module(root, path, leading):
                return True
            if gathers and row not in seen:
                targets.add(row)
        seen |= targets
    return False


def _modules(db: sqlite3.Connection, root: Path, wanted: Parts) -> list[Node]:
    """The files that are the module `wanted`."""
    wanted = tuple(part.replace("-", "_") for part in wanted if part not in _RELATIVE)
    if not wanted:
        return []
    where = "n.name > ?1 || '.' COLLATE NOCASE AND n.name < ?1 || '/' COLLATE NOCASE AND instr(f.path, ?1)"
    files = nodes.select(db, where, wanted[-1:])
    below = db.execute("SELECT path FROM files WHERE instr(path, ?)", (f"{wanted[-1]}/",))
    packages = [path for (path,) in below if path.rpartition("/")[2].partition(".")[0].lower() in _FOLDER_MODULES]
    packages = [path for path in packages if _ends(_module_parts(root, path), wanted)]
    files += [node for path in packages if (node := nodes.file_node(db, path)) and node not in files]
    return [node for node in files if _is_source(node) and _ends(_module_parts(root, node.path), wanted)]


def _is_source(node: Node) -> bool:
    return node.kind == "file" and not node.is_document


def _is_below(root: Path, node: Node, leading: Parts) -> bool:
    """Whether `leading` is a package around the file, or starts with a name that only a manifest gives it."""
    own = _module_parts(root, node.path)
    if any(_ends(own[:end], leading) for end in range(len(own) + 1)):
        return True
    declared = node.declaration
    if declared.manifest_prefix == "module path":
        folder = _path_parts(root, node.path.rpartition("/")[0])[1:]
        return bool(folder) and _ends(leading, folder)
    may_be_ours = len(leading) > 1 and leading[0] != declared.standard_library
    return declared.manifest_prefix == "package name" and may_be_ours and _ends(own, leading[1:])
