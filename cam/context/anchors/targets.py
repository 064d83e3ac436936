"""From what `--about` says to the code that it means."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Sequence
from difflib import get_close_matches

from cam.base.errors import CamError
from cam.code.index.ignore import is_ignored
from cam.code.model.kinds import DATA
from cam.code.query import nodes, symbols
from cam.code.query.arguments import relative
from cam.code.query.lines import Span
from cam.code.query.nodes import Node
from cam.code.query.routes import handlers
from cam.context.anchors import keys, ranges, routes, settings
from cam.context.anchors.fingerprint import MAX_MARKED_LINES, spell
from cam.context.anchors.sources import MAX_PARSED, Code, Source, Sources

_MAX_CONFIG_FILES = 500
"""Looked through for a key whose file is not named."""


def meant(db: sqlite3.Connection, sources: Sources, text: str) -> list[list[Code]]:
    """A group for each anchor. What is unknown or ambiguous is an error."""
    found = symbols.matching(db, sources.root, text)
    if (not found or found[0].kind == "file") and (source := _file(db, sources, text.removeprefix("file:"))):
        return [[source.whole]]
    span, is_symbol = Span.parse(text), bool(found) and found[0].kind != "file"
    if span and (span.is_range or not is_symbol) and (source := _file(db, sources, span.file)):
        return [[_lines(source, span)]]
    if not found:
        if (path := relative(sources.root, text)) is not None and os.path.isdir(sources.root / path):
            raise CamError("usage", f"--about {text} is a folder; name a file or a symbol, or use --topic")
        if key := key_named(db, sources, text) or _key_anywhere(db, sources, text):
            return [[key]]
        symbols.resolve(db, sources.root, text)  # Raises `not_found`, with suggestions.
    if len({(node.path, node.qualified_name) for node in found}) > 1:
        ids = ", ".join(each["id"] for each in symbols.ambiguous(db, text, found)["candidates"][:5])
        raise CamError("usage", f"--about {text} is ambiguous: {len(found):,} symbols match; name one, such as {ids}")
    if found[0].kind != "file" and (source := sources.get(found[0].path)) and source.is_slow:
        raise CamError("limit", f"{source.path} takes too long to parse; name its lines, or the whole file")
    if routes.is_one(db, found[0]):
        return [[routes.Route.of(sources.read(found[0].path), found[0])], *handling(db, sources, found[0])]
    if codes := on_disk(sources, found):
        return [codes]
    raise CamError("conflict", f"{found[0].path} changed while {text} was being pinned; try again")


def handling(db: sqlite3.Connection, sources: Sources, route: Node) -> list[list[Code]]:
    """The handlers that a route names."""
    return [codes for node in handlers(db, route) if (codes := on_disk(sources, [node]))]


def on_disk(sources: Sources, found: Sequence[Node]) -> list[Code]:
    """The code of nodes that are one symbol, with its overloads. The graph may be behind the file."""
    if len({(node.path, node.qualified_name) for node in found}) != 1 or not (source := sources.get(found[0].path)):
        return []
    group = source.named(None if found[0].kind == "file" else found[0].qualified_name)
    lines = {node.start_line for node in found}
    return [code for code in group if code.start_line in lines] or group


def key_named(db: sqlite3.Connection, sources: Sources, text: str) -> keys.Key | None:
    """The key in `FILE/a.b`, `FILE:a.b` or `FILE#a.b`; None if the text names no config file."""
    for cut in re.finditer(r"(?<=\w)(?:/|::?|#)", text):
        path, name = text[: cut.start()], text[cut.end() :]
        if settings.format_of(path.replace("\\", "/")) and (source := _file(db, sources, path)):
            if len(source.text) > MAX_PARSED:
                raise CamError("limit", f"{source.path} has over {MAX_PARSED:,} characters; name its lines, not a key")
            if key := _only(keys.named(source, name), text):
                return key
            similar = ", ".join(get_close_matches(name, keys.all_names(source)))
            advice = f"did you mean {similar}?" if similar else f"name its lines, as in {source.path}:1-3"
            lack = (
                f"has no key {name}" if keys.all_names(source) else "is empty, or has a syntax error or endless nesting"
            )
            raise CamError("not_found", f"{source.path} {lack}; {advice}")
    return None


def _key_anywhere(db: sqlite3.Connection, sources: Sources, name: str) -> keys.Key | None:
    paths = [path for (path,) in db.execute("SELECT path FROM files WHERE content = ? ORDER BY length(path)", (DATA,))]
    files = map(sources.get, [path for path in paths if settings.format_of(path)][:_MAX_CONFIG_FILES])
    word = max(re.findall(r"\w+", name), key=len, default="\0")
    return _only([key for source in files if source and word in source.text for key in keys.named(source, name)], name)


def _only(found: list[keys.Key], text: str) -> keys.Key | None:
    if len(found) > 1:
        listed = ", ".join(spell(key.place, key.kind) for key in found[:5])
        raise CamError("usage", f"{text} is ambiguous: {len(found):,} keys match; name one, such as {listed}")
    return found[0] if found else None


def _file(db: sqlite3.Connection, sources: Sources, text: str) -> Source | None:
    path = relative(sources.root, text)
    if not path or not os.path.isfile(sources.root / path):
        return None
    if not nodes.file_node(db, path) and is_ignored(str(sources.root), path):
        raise CamError("not_found", f"{path} is ignored; to pin a memory to it, add `!{path}` to .camignore")
    return sources.read(path)


def _lines(source: Source, span: Span) -> Code:
    shown = span.of(source.path, source.text)  # Refuses lines that the file lacks.
    first, last = (shown["start_line"], shown["end_line"]) if span.is_range else (span.first, span.first)
    if not span.is_range and (key := keys.at_line(source, first)):
        return key
    if last - first >= MAX_MARKED_LINES:
        raise CamError("limit", f"a range can have {MAX_MARKED_LINES:,} lines; name fewer, or the whole file")
    if lines := ranges.between(source, first, last):
        return lines
    raise CamError("usage", f"{source.path}:{first}-{last} is blank; name lines that hold text")
