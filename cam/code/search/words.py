"""Which files hold an identifier, or a word inside one. An identifier's term is its lower case."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Collection, Iterable
from functools import lru_cache

from cam.base.search import terms
from cam.code.search.index import File, Part, SearchIndex

_IDENTIFIER = re.compile(r"[^\W\d]\w{2,63}")
_TERM = re.compile(r"[\w=+#]+")
_TABLE = """CREATE VIRTUAL TABLE words USING fts5(
    terms, tokenize="ascii tokenchars '_=+#'", detail=none, columnsize=0
)"""


def identifiers(text: str) -> set[str]:
    return set(_IDENTIFIER.findall(text))


@lru_cache(maxsize=1 << 16)
def stems_of(identifier: str) -> tuple[str, ...]:
    return tuple(stem for stem in terms.subject_stems(identifier) if len(stem) > 1 and not stem.isdigit())


def stems(text: str) -> set[str]:
    return {stem for identifier in identifiers(text) for stem in stems_of(identifier)}


def stem_term(stem: str) -> str:
    return "=" + stem


def _add(db: sqlite3.Connection, graph: sqlite3.Connection, files: Iterable[File]) -> None:
    for file, _, text in files:
        names = identifiers(text)
        found = {*map(str.lower, names), *map(stem_term, {stem for name in names for stem in stems_of(name)})}
        db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (file, " ".join(found)))


def _remove(db: sqlite3.Connection, file: int) -> None:
    db.execute("DELETE FROM words WHERE rowid = ?", (file,))


WORDS = Part("words", (_TABLE,), _add, _remove)


def holders(index: SearchIndex, graph: sqlite3.Connection, wanted: Collection[str], most: int) -> dict[str, list[str]]:
    """The files that hold each term. A term that none holds, or more than `most`, is left out."""

    def look_up(db: sqlite3.Connection) -> dict[str, list[str]]:
        listed = db.execute("SELECT json_group_array(id), json_group_array(path) FROM words_files").fetchone()
        paths = dict(zip(*map(json.loads, listed), strict=True))
        found = {}
        # The name of a route or an operator is several terms, and the table has no phrases.
        for term in (term for term in wanted if len(_TERM.findall(term)) == 1):
            sql = "SELECT json_group_array(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)"
            rows = json.loads(db.execute(sql, (terms.quote(term), most + 1)).fetchone()[0])
            if 0 < len(rows) <= most:
                found[term] = [paths[file] for file in rows]
        return found

    return index.ask(WORDS, graph, look_up)
