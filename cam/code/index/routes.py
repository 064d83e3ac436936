"""The last step of an update: routes get their nodes and full names, and requests their edges."""

from __future__ import annotations

import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

import msgspec

from cam.code.index.composition import MAX_MOUNTINGS, Composed, Composition
from cam.code.model import schema, urls
from cam.code.model.kinds import CALLS, REFERENCES
from cam.code.model.paths import is_test, shared_depth
from cam.code.model.schema import FIRST_HANDLER, FIRST_REQUEST, Entry
from cam.code.model.web import ANY_METHOD, BY_NAME, EVENT, Request, Web

_decode = msgspec.msgpack.Decoder(Web).decode
_ADD_NODE = "INSERT INTO nodes SELECT ?, file, id, 'route', ?, ?, ?, ?, ?, ?, '', 0, test, 0 FROM nodes WHERE id = ?"
_LEFT_OUT = "some routes are left out: "
_MAX_TARGETS = 4
"""A request that fits more routes equally well gets no edge."""


class Routes:
    """Writes what depends on every file's `wiring`. It is redone only as far as the linked files bear on it."""

    def __init__(self, db: sqlite3.Connection, counts: Counter[str]) -> None:
        self._db = db
        self._counts = counts

    def record(self, file: int, declared: bytes | None, requests: bytes | None) -> None:
        """Replace what a file says, which `update` then acts on."""
        old = self._db.execute("DELETE FROM wiring WHERE file = ? RETURNING declared IS NOT NULL", (file,)).fetchall()
        if declared or requests:
            self._db.execute("INSERT INTO wiring VALUES (?, ?, ?, NULL)", (file, declared, requests))
        if declared or (old and old[0][0]):
            self._db.execute("INSERT OR IGNORE INTO stale_routes VALUES (1)")

    def update(self, linked: set[int]) -> None:
        db = self._db
        changed = bool(db.execute("DELETE FROM stale_routes").rowcount) and self._compose()
        where = "1" if changed else f"file IN ({','.join(map(str, linked))})"
        sql = f"SELECT file, path, requests FROM wiring JOIN files ON id = file WHERE requests IS NOT NULL AND {where}"
        asking = db.execute(sql).fetchall()
        entries = schema.routes(db) if asking else []
        targets = Targets(entries)
        for file, path, requests in asking:
            edges = [
                (request.owner, request.line, REFERENCES, entry.node, False)
                for request in (_decode(requests).requests if entries else ())
                for entry in targets.of(request, path)
                if entry.node != request.owner
            ]
            self._replace_edges(file, FIRST_REQUEST, edges)

    def _compose(self) -> bool:
        """Whether any route is now another."""
        db = self._db
        rows = db.execute("SELECT file, path, declared FROM wiring JOIN files ON id = file WHERE declared IS NOT NULL")
        files = {path: (file, _decode(declared)) for file, path, declared in rows}
        composition = Composition({path: web for path, (_, web) in files.items()})
        before = set(db.execute("DELETE FROM routes RETURNING *"))
        for file in {row[0] >> schema.SLOT_BITS for row in before} - {file for file, _ in files.values()}:
            self._store(file, [])
        reasons = {}
        for path, (file, _) in sorted(files.items()):
            routes = list(islice(composition.routes_in(path), schema.ROUTE_SLOTS + 1))
            self._store(file, routes[: schema.ROUTE_SLOTS])
            if len(routes) > schema.ROUTE_SLOTS:
                reasons[path] = f"it has over {schema.ROUTE_SLOTS:,}"
        reasons |= dict.fromkeys(composition.overmounted, f"a router is mounted in over {MAX_MOUNTINGS} places")
        db.execute("UPDATE files SET problem = NULL WHERE problem GLOB ?", (_LEFT_OUT + "*",))
        for path, reason in reasons.items():
            db.execute("UPDATE files SET problem = coalesce(problem, ?) WHERE path = ?", (_LEFT_OUT + reason, path))
        return set(db.execute("SELECT * FROM routes")) != before

    def _store(self, file: int, routes: list[Composed]) -> None:
        """A handler that is written in place has a node already, which its first route takes."""
        db, last = self._db, schema.node_range(file)[1]
        gone = db.execute("DELETE FROM nodes WHERE id > ? AND id <= ?", (last - schema.ROUTE_SLOTS, last))
        self._counts["nodes"] -= gone.rowcount
        edges: list[tuple[int, int, int, int, bool]] = []
        names, taken = [], set()
        for position, (route, method, full, name) in enumerate(routes):
            names.append(shown := full if method == EVENT else f"{method} {urls.shown(full)}")
            node = last - position
            if route.body and route.body not in taken:
                taken.add(node := route.body)
                db.execute("UPDATE nodes SET name = ?1, qualified_name = ?1 WHERE id = ?2", (shown, node))
            else:
                self._counts["nodes"] += 1
                lines = route.start_line, route.end_line, route.start_line
                db.execute(_ADD_NODE, (node, shown, shown, *lines, route.signature, route.scope))
                if route.body:
                    edges.append((node, route.start_line, CALLS, route.body, True))
            edges += [(node, line, CALLS, target, certain) for line, target, certain in route.edges]
            db.execute("INSERT INTO routes VALUES (?, ?, ?, ?)", (node, method, full, name))
        self._replace_edges(file, FIRST_HANDLER, edges)
        digest = zlib.crc32("\n".join(names).encode())
        db.execute("UPDATE wiring SET names = ? WHERE file = ?", (digest, file))

    def _replace_edges(self, file: int, first: int, edges: list[tuple[int, int, int, int, bool]]) -> None:
        sql = "DELETE FROM edges WHERE source BETWEEN ? AND ? AND seq >= ? AND seq < ?"
        gone = self._db.execute(sql, (*schema.node_range(file), first, first + FIRST_HANDLER))
        self._counts["edges"] += len(edges) - gone.rowcount
        rows = [(source, seq, *rest) for seq, (source, *rest) in enumerate(edges, first)]
        self._db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?)", rows)


class Targets:
    """Which routes a request means."""

    def __init__(self, entries: list[Entry]) -> None:
        self._table = urls.Table(entry for entry in entries if entry.method != EVENT)
        self._by_name: defaultdict[tuple[bool, str], list[Entry]] = defaultdict(list)
        self._fitting: dict[tuple[str, bool], list[tuple[urls.Fit, Entry]]] = {}
        self._meant: dict[tuple[str, str, bool, str], list[Entry]] = {}
        for entry in entries:
            if entry.method == EVENT:
                self._by_name[True, entry.path].append(entry)
            elif entry.name:
                # Flask writes `.index` for a route of the blueprint at hand.
                for name in {entry.name, "." + entry.name.rpartition(".")[2]}:
                    self._by_name[False, BY_NAME + name].append(entry)

    def of(self, request: Request, file: str) -> list[Entry]:
        if (key := (request.method, request.target, request.sure, file)) not in self._meant:
            self._meant[key] = self._best(request, file)
        return self._meant[key]

    def _best(self, request: Request, file: str) -> list[Entry]:
        folders, test = file.split("/"), is_test(file)
        ranked: defaultdict[tuple[object, ...], list[Entry]] = defaultdict(list)
        for fit, entry in self._candidates(request):
            near = shared_depth(folders, entry.file.split("/"))
            # What tests declare serves the tests beside it alone.
            visible = not entry.test or (test and near >= min(len(folders) - 1, entry.file.count("/"), 2))
            if visible and (not request.method or entry.method in (request.method, ANY_METHOD)):
                ranked[fit, entry.method == (request.method or "GET"), near].append(entry)
        best = ranked[max(ranked)] if ranked else []
        return best if len(best) <= _MAX_TARGETS else []

    def _candidates(self, request: Request) -> Iterable[tuple[urls.Fit, Entry]]:
        if request.method == EVENT or request.target.startswith(BY_NAME):
            return [((), entry) for entry in self._by_name.get((request.method == EVENT, request.target), ())]
        if (key := (request.target, request.sure)) not in self._fitting:
            self._fitting[key] = list(self._table.fitting(request.target, sure=request.sure))
        return self._fitting[key]
