"""The derived tables. They hold nothing that the memories cannot give again, so a new version just rebuilds them."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Collection

from cam.base.search.terms import TOKENIZE
from cam.memory.storage.rows import AMONG, among

VERSION = 2
"""Raise it with any change to these tables, to term splitting or to passages."""

_TABLES = {
    # `epoch` changes whenever passages go, which tells other processes to drop what they have cached.
    "search_state": "TABLE search_state (version INTEGER NOT NULL, epoch INTEGER NOT NULL)",
    # A memory's passages have consecutive ids. The first starts with the summary: `head` of its `length` stems.
    "search_passages": """TABLE search_passages (
        id INTEGER PRIMARY KEY, memory INTEGER NOT NULL, created_at INTEGER NOT NULL,
        start INTEGER NOT NULL, stop INTEGER NOT NULL, length INTEGER NOT NULL, head INTEGER NOT NULL,
        reply INTEGER NOT NULL)""",
    "search_vectors": """TABLE search_vectors (
        model TEXT NOT NULL, passage INTEGER NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (model, passage)
    ) WITHOUT ROWID""",
    # A row for each passage: its stems in order, then its extra terms.
    "search_terms": f"""VIRTUAL TABLE search_terms USING fts5(
        terms, content='', columnsize=0, tokenize="{TOKENIZE}")""",
    "search_postings": "VIRTUAL TABLE search_postings USING fts5vocab(search_terms, instance)",
}


def epoch(db: sqlite3.Connection) -> int | None:
    """None if the tables are missing or of another version."""
    if db.execute(f"SELECT count(*) FROM sqlite_master WHERE name {AMONG}", (among(_TABLES),)).fetchone()[0] < len(
        _TABLES
    ):
        return None
    row = db.execute("SELECT epoch FROM search_state WHERE version = ?", (VERSION,)).fetchone()
    return None if row is None else int(row[0])


def ensure(db: sqlite3.Connection) -> None:
    if epoch(db) is not None:
        return
    for name in reversed(_TABLES):
        db.execute(f"DROP TABLE IF EXISTS {name}")
    for definition in _TABLES.values():
        db.execute(f"CREATE {definition}")
    db.execute("CREATE INDEX search_passages_by_memory ON search_passages (memory)")
    db.execute("INSERT INTO search_state VALUES (?, ?)", (VERSION, _new_epoch()))


def erase(db: sqlite3.Connection, memories: Collection[int]) -> None:
    chosen = f"SELECT id FROM search_passages WHERE memory {AMONG}"
    arguments = (among(memories),)
    # FTS5 deletes a row by being told its terms. The index itself says which, whatever became of the text.
    terms: dict[int, list[str]] = {row[0]: [] for row in db.execute(chosen, arguments)}
    if not terms:
        return
    held = f"SELECT doc, term FROM search_postings WHERE doc IN ({chosen}) ORDER BY doc, offset"
    for passage, term in db.execute(held, arguments).fetchall():
        terms[passage].append(term)
    db.execute("PRAGMA secure_delete = ON").fetchall()
    db.executemany(
        "INSERT INTO search_terms (search_terms, rowid, terms) VALUES ('delete', ?, ?)",
        [(passage, " ".join(found)) for passage, found in terms.items()],
    )
    # A delete only adds a marker, which spells the term once more; merging drops both.
    db.execute("INSERT INTO search_terms (search_terms) VALUES ('optimize')")
    db.execute(f"DELETE FROM search_vectors WHERE passage IN ({chosen})", arguments)
    db.execute(f"DELETE FROM search_passages WHERE id IN ({chosen})", arguments)
    db.execute("UPDATE search_state SET epoch = ?", (_new_epoch(),))


def _new_epoch() -> int:
    return int.from_bytes(os.urandom(7))
