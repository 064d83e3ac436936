"""One file's uses to the rows that the store keeps of them."""

from __future__ import annotations

import os
import sqlite3
import zlib
from array import array
from collections.abc import Sequence

from cam.code.index import disk, frontend, stamps
from cam.code.index.jobs import Linked
from cam.code.model import facts as codec
from cam.code.model.facts import Facts
from cam.code.model.schema import SLOT_BITS, has_folder
from cam.code.model.web import Web
from cam.code.resolve.linker import Resolver

_CACHED_BYTES = 9 * 2**20
"""A resolver keeps all that it has read, at some 20 times this size. Past it, a new resolver takes over."""

_WARM_UP = 10
"""Files. What these need is taken for the working set, which a resolver may always hold twice."""


class StoredCorpus:
    """The graph's tables as a `cam.code.resolve.links.Corpus`."""

    def __init__(self, db: sqlite3.Connection, root: str, now_ns: int) -> None:
        self.root_name = os.path.basename(root)
        self.loaded = 0
        self.inputs: list[tuple[str, int, bytes | None]] = []
        self.nodes = _Nodes(db)
        self._db = db
        self._root = root
        self._now_ns = now_ns
        self._texts: dict[str, str | None] = {}

    def facts(self, path: str) -> Facts | None:
        row = self._db.execute("SELECT facts FROM files JOIN facts ON file = id WHERE path = ?", (path,)).fetchone()
        if row is None:
            return None
        packed = zlib.decompress(row[0])
        self.loaded += len(packed)
        return codec.decode(packed)

    def has_file(self, path: str) -> bool:
        sql = "SELECT 1 FROM files WHERE path = ? AND indexed AND content = 0"
        return self._db.execute(sql, (path,)).fetchone() is not None

    def has_folder(self, path: str) -> bool:
        return has_folder(self._db, path)

    def providers(self, key: str) -> Sequence[str]:
        rows = self._db.execute("SELECT path FROM provides JOIN files ON id = file WHERE key = ?", (key,))
        return sorted(path for (path,) in rows)

    def manifests(self, name: str) -> Sequence[str]:
        return sorted(path for (path,) in self._db.execute("SELECT path FROM manifests WHERE name = ?", (name,)))

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            if path.startswith(("/", "../")) or "\0" in path or disk.storable(path) != path:
                return None
            stamp = stamps.take(f"{self._root}/{path}", self._now_ns)
            self._texts[path], digest = disk.read_input(self._root, path)
            self.inputs.append((path, stamp, digest))
        return self._texts[path]

    def node(self, path: str, definition: int) -> int:
        return self.nodes[path][definition]


class _Nodes(dict[str, "array[int]"]):
    """For each path, the ids of its definitions' nodes."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __missing__(self, path: str) -> array[int]:
        query = "SELECT id, slots FROM files JOIN facts ON file = id WHERE path = ?"
        file, slots = self._db.execute(query, (path,)).fetchone()
        ids = self[path] = array("q", [file << SLOT_BITS | slot for slot in array("I", slots)])
        return ids


class Linker:
    """Links many files of one unchanging graph."""

    def __init__(self, db: sqlite3.Connection, root: str, now_ns: int) -> None:
        self._corpus = StoredCorpus(db, root, now_ns)
        self._resolver = Resolver(self._corpus, frontend)
        self._linked = 0
        self._working_set = 0

    @property
    def is_full(self) -> bool:
        return self._corpus.loaded > max(_CACHED_BYTES, 2 * self._working_set)

    def link(self, path: str) -> Linked:
        links = self._resolver.link(path)
        self._linked += 1
        if self._linked <= _WARM_UP:
            self._working_set = self._corpus.loaded
        nodes = self._corpus.nodes
        own = nodes[path] if links.edges or links.unresolved else ()
        edges = [
            (own[each.source], seq, each.line, each.kind, nodes[each.target_path][each.target], int(each.certain))
            for seq, each in enumerate(links.edges)
        ]
        unresolved = [
            (own[each.source], seq, each.line, each.kind, each.name, each.form)
            for seq, each in enumerate(links.unresolved)
        ]
        inputs, self._corpus.inputs = self._corpus.inputs, []
        web = links.web or Web()
        declared = codec.encode(Web(web.routes, web.groups, web.mounts)) if web.declares else None
        requests = codec.encode(Web(requests=web.requests)) if web.requests else None
        lookups = array("I", links.lookups).tobytes()
        return Linked(sorted(edges), sorted(unresolved), lookups, inputs, declared, requests)
