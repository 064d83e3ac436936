"""The files that a query names, by a path or as a module, and the functions in its stack traces."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from cam.code.model.paths import shared_depth
from cam.code.query import nodes
from cam.code.search import vocabulary
from cam.code.search.corpus import Corpus
from cam.code.search.documents import module_of

_PATH = re.compile(r"(?<![\w-])\.?[\w-]++(?:(?:[./\\]|::)++[\w-]++)+")
_SEPARATOR = re.compile(r"[/\\:]+|(?<=[\w-])\.+")
_LINE_NUMBER = re.compile(r"""(?:["']?,? (?:on )?line |:line |[:(]|\#L)(\d{1,7})""")
_MAX_FRAMES = 40
_MAX_NAMESAKES = 8


class Mentions(NamedTuple):
    files: dict[int, float]
    """1 for a file that is named, shared among all that the name fits."""
    frames: list[int]
    """Units, the innermost call first."""


def mentions(graph: sqlite3.Connection, corpus: Corpus, text: str) -> Mentions:
    files: dict[int, float] = {}
    places: list[tuple[str, int, str]] = []
    for line in dict.fromkeys(text.split("\n")):
        for written in _PATH.finditer(line):
            for meant in _files(corpus, _SEPARATOR.split(written[0].lower())):
                files |= {file: max(files.get(file, 0), 1 / len(meant)) for file in meant}
                if len(meant) == 1 and (number := _LINE_NUMBER.match(line, written.end())):
                    places.append((corpus.paths[meant[0]], int(number[1]), line))
    if "most recent call last" in text or 'File "' in text:
        places.reverse()
    frames = (_frame(graph, corpus, *place) for place in places[:_MAX_FRAMES])
    return Mentions(files, list(dict.fromkeys(unit for unit in frames if unit is not None)))


def _files(corpus: Corpus, parts: list[str]) -> Iterator[list[int]]:
    """The files that agree with most of a dotted name or a path: in the extension, or in at least one folder."""
    depths: dict[int, int] = {}
    for at, part in enumerate(parts[:50]):
        for file in corpus.modules.get(part, ()):
            path = corpus.paths[file].lower()
            rest = parts[at + 1 : at + 3]
            is_exact = any(path.endswith((f"{part}.{'.'.join(rest[:n])}", f"{part}/{'.'.join(rest)}")) for n in (1, 2))
            depths[file] = shared_depth(parts[at::-1], module_of(path)[::-1]) + is_exact
    best = max(depths.values(), default=0)
    if best > 1 and len(meant := [file for file, depth in depths.items() if depth == best]) <= _MAX_NAMESAKES:
        yield meant


def _frame(graph: sqlite3.Connection, corpus: Corpus, path: str, number: int, line: str) -> int | None:
    """The function that the line names, since the trace may be of another version; or else the one at the number."""
    top = nodes.file_node(graph, path)
    if top is None:
        return None
    words = set(vocabulary.split(line))
    sql = "SELECT name, start_line, end_line FROM nodes WHERE id > ? AND id <= ? AND kind IN ('function', 'method')"
    rated = [
        (name not in words, max(first - number, number - last, 0), -first)
        for name, first, last in graph.execute(sql, top.file_rows)
        if name in words or first <= number <= last
    ]
    return corpus.last_units([(path, -min(rated)[2] if rated else 0)])[0]
