"""What the search index has for a task, before a pack weighs it."""

from __future__ import annotations

import sqlite3
from functools import partial
from typing import NamedTuple

from cam.code.query.arguments import Filters
from cam.code.query.nodes import Node
from cam.code.query.uses import Uses
from cam.code.search import occurrences, ranking, sections
from cam.code.search.index import SearchIndex
from cam.context.pack import guides, siblings
from cam.context.pack.instructions import is_instructions
from cam.context.pack.subject import Subject

_SHORTLIST = 50


class Leads(NamedTuple):
    hits: list[tuple[Node, float]]
    files: list[tuple[str, float]]
    guides: list[guides.Guide]
    subject: Subject | None = None
    sibling: siblings.Sibling | None = None


NONE = Leads([], [], [])


def look_up(index: SearchIndex, db: sqlite3.Connection, uses: Uses, task: str, spread: float) -> Leads:
    found = ranking.ranked(index, db, task, Filters(), _SHORTLIST, "all", spread)
    subject = Subject(task, partial(occurrences.counts, index, db))
    return Leads(
        [hit for place, hit in enumerate(found.hits) if not (place and guides.is_dated(hit[0]))],
        [(path, probability) for path, probability in found.files if not is_instructions(path)],
        guides.choose(uses, subject, sections.holding(index, db, subject.title, guides.SHORTLIST)),
        subject,
        siblings.find(db, subject.title, dict(found.files), partial(occurrences.holders, index, db)),
    )
