"""What is searched: each file as a row of word numbers, in fields for the file itself and each symbol or section."""

from __future__ import annotations

import re
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, pairwise

from cam.code.model import schema
from cam.code.model.kinds import NODE_KINDS, PROSE
from cam.code.model.words import parts_of
from cam.code.query import nodes
from cam.code.query.nodes import Node
from cam.code.query.symbols import is_constructor
from cam.code.search import vocabulary
from cam.code.search.index import File, Part
from cam.code.search.roles import roles_of

FIELDS = NAME, OWNER, BODY = range(3)
"""Each ends with `vocabulary.BREAK`. A file's owner is its folder. Every line is in the body of just one unit."""
COLUMNS = LINE, KIND, PARTS, TEST, SECONDARY, PRIVATE, CONSTRUCTOR, ABOVE, HEAD = range(9)
"""What is kept of a unit: its first line (0 for the file), its kind, how many parts its name has, four flags, how
many units before it its parent is, and how many words of its body come before the code."""

MAX_CATALOGS = 1 << 20
"""Bytes of all gettext catalogs together. Each language has its own words, and indexing takes time for each new one."""

_ORIGINAL = re.compile(r"\.pot$|(?:^|/)en(?:[_-]US)?[/.]")
_NAMED_BY_FOLDER = frozenset({"__init__", "index", "mod", "init"})
_MAKERS = frozenset({"new", "__new__"})
"""Constructors by convention."""
_DOCUMENTED = nodes.CALLABLE_KINDS | nodes.TYPE_KINDS
_DOCSTRING = re.compile(r""":[ \t\r]*\n\s*[rRuU]?(\"{3}|'{3})""")
_MAX_SIGNATURE = 1000
"""Characters."""
_KINDS: dict[str, int] = {kind: number for number, kind in enumerate(NODE_KINDS)}
_TABLES = (
    "CREATE TABLE symbols (file INTEGER PRIMARY KEY, roles INTEGER NOT NULL, units BLOB NOT NULL, words BLOB NOT NULL)",
    # It changes with every write, so that a process knows when to read the rows again.
    "CREATE TABLE symbols_stamp AS SELECT random() AS stamp",
    *vocabulary.TABLES,
)


def module_of(path: str) -> list[str]:
    """The folders and the name by which code refers to a file."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    return folders if folders and stem in _NAMED_BY_FOLDER else [*folders, stem]


def _searched(graph: sqlite3.Connection) -> dict[str, bytes]:
    """Source, documents and gettext catalogs. Of too many catalogs, only the templates and the English ones."""
    sql = "SELECT path, hash, size FROM files WHERE content > ? AND indexed AND (path GLOB '*.po' OR path GLOB '*.pot')"
    catalogs = graph.execute(sql, (PROSE,)).fetchall()
    if sum(size for _, _, size in catalogs) > MAX_CATALOGS:
        catalogs = [each for each in catalogs if _ORIGINAL.search(each[0])]
    return schema.contents(graph, PROSE) | {path: digest for path, digest, _ in catalogs}


def _add(db: sqlite3.Connection, graph: sqlite3.Connection, files: Iterable[File]) -> None:
    import numpy as np  # A hook asks whether the part exists, and should not pay for this.

    seen = defaultdict(count(1).__next__, {vocabulary.BREAK: 0})
    rows = []
    for file, path, text in files:
        if top := nodes.file_node(graph, path):
            units, fields = _units(graph, top, text)
            words = vocabulary.split(f" {vocabulary.BREAK} ".join([*fields, ""]))
            local = np.fromiter(map(seen.__getitem__, words), np.int32, len(words))
            rows.append((file, roles_of(path, top.declaration.content), units.tobytes(), local))
    numbers = np.array([0, *vocabulary.learn(db, list(seen)[1:])], np.int32)
    db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?)", ((*row[:3], numbers[row[3]].tobytes()) for row in rows))
    db.execute("UPDATE symbols_stamp SET stamp = random()")


def _remove(db: sqlite3.Connection, file: int) -> None:
    db.execute("DELETE FROM symbols WHERE file = ?", (file,))
    db.execute("UPDATE symbols_stamp SET stamp = random()")


def _units(graph: sqlite3.Connection, top: Node, text: str) -> tuple[array[int], list[str]]:
    members = [top, *nodes.in_file(graph, top)]
    places = {node.row: at for at, node in enumerate(members)}
    lines = text.replace(vocabulary.BREAK, " ").split("\n")
    *folders, module = module_of(top.path)
    # An extension says what a document is, as `sql` does, and nothing of source.
    folders.append(top.name.rpartition(".")[2] * top.is_document)
    units = array("i")
    fields: list[str] = []
    for at, (node, body) in enumerate(zip(members, _bodies(members, lines), strict=True)):
        name, owner = (node.name, node.qualified_name.removesuffix(node.name)) if at else (module, " ".join(folders))
        parts, privacy = _style(name)
        head = _head(node, body) if node.kind in _DOCUMENTED else 0
        above = at - places.get(node.parent or 0, 0)
        made = name in _MAKERS or (node.kind == "method" and is_constructor(node))
        units.extend(
            (at and node.start_line, _KINDS[node.kind], parts, node.test, node.secondary, privacy, made, above, head)
        )
        fields += name.replace(vocabulary.BREAK, " "), owner.replace(vocabulary.BREAK, " "), body
    return units, fields


@lru_cache(maxsize=4096)
def _style(name: str) -> tuple[int, bool]:
    return len(parts_of(name)), name.startswith("_") and not name.endswith("__")


def _head(node: Node, body: str) -> int:
    """How many words come before a symbol's code: its doc comment and first line, or all to its docstring's end."""
    if node.test:
        return 0
    if node.language == "python" and (opening := _DOCSTRING.search(body, 0, _MAX_SIGNATURE)):
        return len(vocabulary.split(body[: max(body.find(opening[1], opening.end()), 0)]))
    lines = node.start_line - node.slice_line + 1
    return len(vocabulary.split(" ".join(body.split("\n", lines)[:lines])))


def _bodies(members: list[Node], lines: list[str]) -> Iterator[str]:
    """For each node, the lines that are its own and no inner symbol's. A field takes none from a function."""
    owners, cuts = [0] * len(lines), {0, len(lines)}
    for at, node in enumerate(members[1:], 1):
        first, last = node.slice_line - 1, min(node.end_line, len(lines))
        if first < last and not (node.kind == "field" and members[owners[first]].kind in nodes.CALLABLE_KINDS):
            owners[first:last] = [at] * (last - first)
            cuts.update((first, last))
    own: list[list[str]] = [[] for _ in members]
    for first, last in pairwise(sorted(cuts)):
        own[owners[first]] += lines[first:last]
    return map("\n".join, own)


SYMBOLS = Part("symbols", _TABLES, _add, _remove, _searched)
