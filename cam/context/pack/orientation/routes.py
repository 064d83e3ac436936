"""The project's routes: each with its handler where they are few, and else by file and by prefix."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import commonpath

from cam.code.model import schema, urls
from cam.code.model.schema import Entry
from cam.code.model.web import ANY_METHOD, EVENT
from cam.code.query import nodes, routes
from cam.context.pack.orientation.tree import Row, Tree, counted, is_aside
from cam.context.pack.sheet import listing

_FEW, _FILES, _MANY_EVENTS = 12, 12, 10
_ROOM, _LEAST_ROOM, _MOST_ROOM = 1200, 90, 400


def rows(tree: Tree) -> Iterator[Row]:
    own = [entry for entry in schema.routes(tree.db) if not entry.test and not is_aside(entry.file)]
    entries = [entry for entry in own if entry.method != EVENT]
    if all(urls.shown(entry.path).startswith("/{") for entry in entries):
        entries = []  # A framework's own calls, with paths that its users give.
    if len(entries) <= _FEW:
        found = nodes.by_rows(tree.db, (entry.node for entry in entries))
        for route in (found[entry.node] for entry in entries):
            handler = next(iter(routes.handlers(tree.db, route)), route)
            name = f" {handler.qualified_name}" * (handler is not route)
            yield Row(f"{route.name} -> {handler.path}:{handler.start_line}{name}", route)
    else:
        yield from _by_file(tree, entries)
    events = Counter(entry.file for entry in own if entry.method == EVENT).most_common()
    if events and events[0][1] >= _MANY_EVENTS and "static/" not in events[0][0]:
        yield Row(listing("event handlers", [f"{path} ({count})" for path, count in events], 150))


def _by_file(tree: Tree, entries: list[Entry]) -> Iterator[Row]:
    files: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        files[entry.file].append(entry)
    yield Row(f"{len(entries):,} in {counted(len(files), 'file')}; `cam find / --kind route` lists them")
    largest = sorted(files, key=lambda path: -len(files[path]))
    for path in largest[:_FILES]:
        width = min(max(_ROOM * len(files[path]) // len(entries), _LEAST_ROOM), _MOST_ROOM)
        yield Row(listing(f"{path} ({len(files[path])})", _names(files[path], width), width), tree.node(path))
    if rest := [entry for path in largest[_FILES:] for entry in files[path]]:
        yield Row(listing("in other files", _names(rest, _MOST_ROOM // 2), _MOST_ROOM // 2))


def _names(entries: list[Entry], width: int) -> list[str]:
    """Each path with its methods if there is room, and else the prefixes with the most routes."""
    methods: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        methods[urls.shown(entry.path)][entry.method] = None
    names = {path: f"{'|'.join(verbs)} {path}".removeprefix(f"{ANY_METHOD} ") for path, verbs in methods.items()}
    if len(", ".join(names.values())) <= width:
        return list(names.values())
    shared = commonpath([path.lstrip("/") for path in names])
    if shared and not shared.endswith("}") and width < 2 * _LEAST_ROOM:
        return [f"/{shared}/*"]
    groups: dict[str, list[str]] = defaultdict(list)
    for path in names:
        groups["/".join(path.split("/")[: 2 + (shared.count("/") + 1 if shared else 0)])].append(path)
    ordered = sorted(groups.items(), key=lambda pair: -len(pair[1]))
    return [f"{prefix.rstrip('/')}/*" if len(paths) > 1 else names[paths[0]] for prefix, paths in ordered]
