"""The project's distinct words, each with a number, and an FTS5 table that finds them by their terms.

A word is a run of letters, digits and underscores, as written. It is split and stemmed once, however often it occurs.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

from cam.base.search import terms
from cam.code.model.words import keeping

BREAK = "\0"
"""The word with the number 0, which no text holds."""
TABLES = (
    "CREATE TABLE vocabulary (word TEXT PRIMARY KEY, id INTEGER NOT NULL) WITHOUT ROWID",
    f"""CREATE VIRTUAL TABLE vocabulary_terms USING fts5(
        terms, content='', detail=none, columnsize=0, tokenize="{terms.TOKENIZE}"
    )""",
)
MAX_WORD = 100
_KEPT = keeping(BREAK.encode())
_PUNCTUATION = re.compile(r"[^\x00-\x7f\w\u0300-\u036f\u0900-\u0963\u0970-\u0dff]")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def split(text: str) -> list[str]:
    return (text if text.isascii() else _PUNCTUATION.sub(" ", text)).encode().translate(_KEPT).decode().split()


def forms(word: str) -> list[str]:
    """The parts of a word, in lower case."""
    if _is_plain(word):
        return " ".join(_PART.findall(word)).lower().split()
    if word.isascii() and word.isdigit():
        return [word[: terms.MAX_TERM_CHARS]]
    return [form for each in terms.words(word) for form in each.forms]


def _is_plain(word: str) -> bool:
    return word.isascii() and word.replace("_", "").isalpha()


@lru_cache(maxsize=1 << 16)
def stem(form: str) -> str:
    return terms.stem(form)


def whole_term(parts: Iterable[str]) -> str:
    """The term for several parts run together, by which `queryset` meets `QuerySet`."""
    return "+" + "".join(parts).removesuffix("s")


def _terms(word: str) -> str:
    if word.isascii():
        pieces = [*map(_piece, filter(None, word.split("_")))]
        stems = " ".join([stems for stems, _ in pieces])
        return f"{stems} {whole_term([joined for _, joined in pieces])}" if " " in stems else stems
    parts = forms(word)
    found = [*map(stem, parts), whole_term(parts)] if len(parts) > 1 else [*map(stem, parts)]
    # A single character is a word of an unspaced script.
    return " ".join(found + [extra for each in terms.words(word) for extra in each.extras if len(extra) == 1])


@lru_cache(maxsize=1 << 16)
def _piece(piece: str) -> tuple[str, str]:
    """The stems, and the parts run together, of what stands between underscores. Most words share theirs."""
    parts = forms(piece)
    return " ".join(map(stem, parts)), "".join(parts)


def numbers(db: sqlite3.Connection, words: Iterable[str]) -> dict[str, int]:
    """Of those words that the project has."""
    sql = "SELECT word, v.id FROM json_each(?) j CROSS JOIN vocabulary v ON word = j.value"
    return dict(db.execute(sql, (json.dumps(sorted(words)),)))


def learn(db: sqlite3.Connection, words: Sequence[str]) -> list[int]:
    """The number of each word, which is given one if it has none. Numbers are never taken back."""
    cut = [word[:MAX_WORD] for word in words]
    known = numbers(db, cut)
    new, first = sorted({*cut} - known.keys()), size(db)
    for table, values in (("vocabulary (id, word)", new), ("vocabulary_terms (rowid, terms)", [*map(_terms, new)])):
        db.execute(f"INSERT INTO {table} SELECT key + ?, value FROM json_each(?)", (first, json.dumps(values)))
    known.update(zip(new, count(first)))
    return [known[word] for word in cut]


def size(db: sqlite3.Connection) -> int:
    """One more than the highest number."""
    return int(db.execute("SELECT count(*) + 1 FROM vocabulary").fetchone()[0])


def matching(db: sqlite3.Connection, expression: str) -> list[int]:
    """The numbers of the words that meet an FTS5 query."""
    sql = "SELECT json_group_array(rowid) FROM vocabulary_terms WHERE vocabulary_terms MATCH ?"
    found: list[int] = json.loads(db.execute(sql, (expression,)).fetchone()[0])
    return found
