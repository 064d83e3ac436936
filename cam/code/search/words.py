"""Which files hold an identifier, or a word inside one."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable
from functools import lru_cache

from cam.base.search import terms
from cam.code.search.derived import DerivedIndex

_IDENTIFIER = re.compile(r"[^\W\d]\w{2,63}")


def identifiers(text: str) -> set[str]:
    return set(_IDENTIFIER.findall(text))


@lru_cache(maxsize=1 << 16)
def stems_of(identifier: str) -> tuple[str, ...]:
    return tuple(stem for stem in terms.subject_stems(identifier) if len(stem) > 1 and not stem.isdigit())


def stems(text: str) -> set[str]:
    return {stem for identifier in identifiers(text) for stem in stems_of(identifier)}


def name_term(identifier: str) -> str:
    return identifier.lower()


def stem_term(stem: str) -> str:
    return "=" + stem


class WordIndex(DerivedIndex):
    name = "words.db"
    version = 1
    tables = (
        """CREATE VIRTUAL TABLE words USING fts5(
            terms, tokenize="ascii tokenchars '_=+#'", detail=none, columnsize=0
        )""",
    )

    def _add(self, db: sqlite3.Connection, graph: sqlite3.Connection, file: int, path: str, text: str) -> None:
        names = identifiers(text)
        found = {*map(name_term, names), *map(stem_term, {stem for name in names for stem in stems_of(name)})}
        db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (file, " ".join(found)))

    def _remove(self, db: sqlite3.Connection, file: int) -> None:
        db.execute("DELETE FROM words WHERE rowid = ?", (file,))

    def holders(self, graph: sqlite3.Connection, wanted: Iterable[str], most: int) -> dict[str, list[str]]:
        """The files that hold each term. A term that none holds, or more than `most`, is left out."""
        wanted = list(wanted)

        def look_up(db: sqlite3.Connection) -> dict[str, list[str]]:
            paths = dict(db.execute("SELECT id, path FROM files"))
            found = {}
            for term in wanted:
                sql = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
                rows = db.execute(sql, (terms.quote(term), most + 1)).fetchall()
                if 0 < len(rows) <= most:
                    found[term] = [paths[file] for (file,) in rows]
            return found

        return self.ask(graph, look_up)
