"""`find`: symbols by a part of their name."""

from __future__ import annotations

import json
import sqlite3
import threading
from pathlib import Path

from cam.code.query import nodes, qualifiers, symbols
from cam.code.query.arguments import Filters
from cam.code.results import Found
from cam.code.schema import SLOT_BITS, generation

_MAX_LOOKUPS = 4000
"""Beyond this many names, one scan of the index beats looking each up."""


class Names:
    """Every distinct name in one string, where a substring is found far sooner than SQLite can scan for it.

    It may hold names that have gone, since what it finds is then looked up. Building it costs several scans, so it
    waits for a process's second question.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._asked = False
        self._generation: object = None
        self._files: set[tuple[str, bytes]] = set()
        self._names: set[str] = set()
        self._text = "\n"
        """For each name, a line of its folded form, a NUL and itself."""

    def holding(self, db: sqlite3.Connection, folded: str) -> list[str] | None:
        """The names that hold `folded` when case is ignored, or None if SQLite should look for them."""
        with self._lock:
            first, self._asked = not self._asked, True
            if first and folded.isascii():
                return None
            self._catch_up(db)
            text = self._text
        found: list[str] = []
        at = text.find(folded)
        while at >= 0:
            end = text.index("\n", at)
            key, _, name = text[text.rindex("\n", 0, at) + 1 : end].partition("\0")
            if folded in key:
                found.append(name or key)
            if len(found) > _MAX_LOOKUPS and folded.isascii():
                return None
            at = text.find(folded, end)
        return found

    def _catch_up(self, db: sqlite3.Connection) -> None:
        current = generation(db)
        if current == self._generation:
            return
        files = set(db.execute("SELECT path, hash FROM files WHERE indexed"))
        changed = files - self._files
        if 2 * len(changed) > len(files):
            self._names, self._text = set(), "\n"
            rows = db.execute("SELECT DISTINCT name FROM nodes")
        else:
            rows = db.execute(
                f"""SELECT n.name FROM json_each(?) j CROSS JOIN files f ON f.path = j.value
                CROSS JOIN nodes n ON n.id BETWEEN f.id << {SLOT_BITS} AND (f.id << {SLOT_BITS}) + {nodes.LAST_SLOT}""",
                (json.dumps([path for path, _ in changed]),),
            )
        fresh = {name for (name,) in rows if "\n" not in name} - self._names
        self._names |= fresh
        self._text += "".join(f"{name}\n" if (key := name.casefold()) == name else f"{key}\0{name}\n" for name in fresh)
        self._files, self._generation = files, current


def find(db: sqlite3.Connection, root: Path, names: Names, query: str, filters: Filters, limit: int) -> Found:
    folded = query.casefold()
    holding = [] if "\n" in query else names.holding(db, folded)
    if holding is None:
        escaped = folded.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
        condition, value = r"n.name LIKE ?1 ESCAPE '\'", f"%{escaped}%"
    else:
        condition, value = "n.name COLLATE NOCASE IN (SELECT value FROM json_each(?1))", json.dumps(holding)
    total, rows = _rank(db, condition, (value, query, folded, filters.kind), _allowed(db, filters), limit)
    known = nodes.by_rows(db, rows)
    best = [known[row] for row in rows]
    if not total and len(qualifiers.parts(query)) > 1:
        best = [node for node in symbols.matching(db, root, query) if filters.allows(node)]
        total, best = len(best), sorted(best, key=lambda node: (node.test, node.path, node.start_line))[:limit]
    return {"query": query, "total_matches": total, "hits": [nodes.as_hit(db, node) for node in best]}


def _allowed(db: sqlite3.Connection, filters: Filters) -> str:
    """The filters as a condition on the nodes `n`, where `?4` is the kind."""
    where = "n.kind = ?4" if filters.kind else "?4 = ''"
    if filters.file or filters.scope:
        scope, bounds = filters.scope_sql()
        files = db.execute(f"SELECT id, path FROM files f WHERE {scope}", bounds)
        where += f" AND n.id >> {SLOT_BITS} IN {nodes.numbers(id for id, path in files if filters.allows_path(path))}"
    return where


def _rank(
    db: sqlite3.Connection, condition: str, parameters: tuple[str, str, str, str], allowed: str, limit: int
) -> tuple[int, list[int]]:
    """How many nodes match, and the rows of the best. The parameters: the condition's, the query, it folded, a kind."""
    source = "nodes n INDEXED BY nodes_by_name"
    total: int = db.execute(f"SELECT count(*) FROM {source} WHERE {condition} AND {allowed}", parameters).fetchone()[0]
    attempts = [condition]
    if not parameters[1].isascii():
        db.create_function("casefold", 1, str.casefold, deterministic=True)
    elif total > 3 * limit:
        # The closest matches often fill the page, and then the rest need no sorting.
        prefixed = "n.name >= ?2 COLLATE NOCASE AND n.name < ?2 || char(1114111) COLLATE NOCASE"
        attempts[:0] = "n.name = ?2 COLLATE NOCASE", prefixed
    name = "lower(n.name)" if parameters[1].isascii() else "casefold(n.name)"
    order = f"""n.name != ?2, {name} != ?3, instr({name}, ?3) != 1, n.secondary, n.test, length(n.name),
        n.kind IN ('field', 'enum_variant'), f.path, n.start_line, n.qualified_name"""
    for attempt in attempts:
        sql = f"""SELECT n.id FROM {source} CROSS JOIN files f ON f.id = n.file WHERE {attempt} AND {allowed}
            ORDER BY {order} LIMIT {limit:d}"""
        rows = [row for (row,) in db.execute(sql, parameters)]
        if len(rows) == limit:
            break
    return total, rows
