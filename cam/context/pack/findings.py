"""What the project's files have for a task, and which of it a pack shows, names or leaves out."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from functools import partial

from cam.code.model.kinds import PROSE
from cam.code.query.arguments import Filters
from cam.code.query.uses import Uses
from cam.code.search import occurrences, ranking, sections
from cam.code.search.documents import SYMBOLS
from cam.context.pack import further, guides, routing, selection, siblings, weights
from cam.context.pack.code import Source
from cam.context.pack.instructions import is_instructions
from cam.context.pack.line_scores import MAX_LINES, LineScorer
from cam.context.pack.selection import Pick
from cam.context.pack.sheet import Sheet, listing
from cam.context.pack.subject import Subject, is_question, without_verb
from cam.context.workspace import Workspace

_JUDGED = 10
"""Nothing fits unless one of so many best picks does."""
_NEAREST = 5
_DOCS_SHARE, _MAIN_DOCS_SHARE = 0.12, 0.45
"""Of the room: for a section beside the code, and for one that is asked for or says how to do the task."""
_NAMED_GUIDES = 2


class Findings:
    def __init__(self, workspace: Workspace, db: sqlite3.Connection, task: str, anchored: Sequence[str]) -> None:
        """`anchored` are the paths that the pack's memories are about."""
        index = workspace.search_index
        self._db, self._uses = db, Uses(db, workspace.texts)
        self._scorer = LineScorer(without_verb(task), self._uses)
        is_searched = workspace.may_build or index.has(SYMBOLS)
        found = ranking.Ranking([], [], {})
        if is_searched:
            found = ranking.ranked(index, db, task, Filters(), selection.SHORTLIST, "all", weights.SPREAD)
        hits, files = found.hits, found.files
        hits = [hit for place, hit in enumerate(hits) if not (place and guides.is_dated(hit[0]))]
        self.picks = selection.choose(db, workspace.root, task, self._scorer, hits, anchored)
        self._files = [(path, probability) for path, probability in files if not is_instructions(path)]
        self._is_question = is_question(task)
        self._guides: list[guides.Guide] = []
        self._sibling: siblings.Sibling | None = None
        self._unknown: list[str] = []
        self._fits, self._is_report = True, "\n" in task
        if is_searched:
            subject = Subject(task, partial(occurrences.counts, index, db))
            shortlist = sections.holding(index, db, subject.title, guides.SHORTLIST)
            self._guides = guides.choose(self._uses, subject, shortlist)
            self._sibling = siblings.find(db, subject.title, dict(files), partial(occurrences.holders, index, db))
            self._unknown = subject.unknown
            # A report says more than its title, and a project without files has nothing to miss.
            if subject.is_searchable and not self._is_report:
                self._fits = any(self._is_fitting(subject, pick) for pick in self.picks[:_JUDGED])

    def _is_fitting(self, subject: Subject, pick: Pick) -> bool:
        node = pick.node
        lines = self._uses.lines(node.path)[node.slice_line - 1 : min(node.end_line, node.slice_line + MAX_LINES)]
        return pick.named or subject.is_met_by([node.path, node.qualified_name, *lines])

    def add_to(self, sheet: Sheet) -> None:
        db, source = self._db, Source(sheet, self._db, self._uses, self._scorer)
        routed = [pick for pick in self.picks if routing.has_handler(db, pick.node)]
        picks = source.distinct([pick for pick in self.picks if pick not in routed])
        # One more of a kind is best made from the guide and an example, and the others of its kind are noise.
        is_open = not self._fits or self._sibling is not None
        least = weights.SOURCE_IN_QUESTION if self._is_question else weights.SOURCE
        leading = [pick for pick in picks if pick.weight >= least or pick is picks[0] or pick.remembered]
        leading = [pick for pick in leading if pick.named or pick.remembered or not is_open]
        code = [pick for pick in leading if pick.node.declaration.content != PROSE]
        guide = [Pick(node, 1) for node, fit in self._guides[:1] if fit >= guides.SHOWN]
        is_how_to = bool(guide) and self._guides[0].fit > guides.HOW_TO
        prose = [pick for pick in leading if pick not in code and (pick.named or pick is picks[0])]
        docs = source.distinct([*guide, *prose] if is_how_to else prose or guide)
        if not (self._fits or docs or code or self._sibling):
            self._say_that_nothing_fits(sheet)
        is_much = is_how_to or not code or any(pick.named for pick in prose)
        for_docs = int(sheet.room * (_MAIN_DOCS_SHARE if is_much else _DOCS_SHARE)) if docs else 0
        kept = int(sheet.room * weights.ALSO_SHARE * (2 if self._is_report else 1)) if len(picks) > 1 else 0
        if docs_lead := is_how_to or bool(prose):
            source.add("Docs", docs, for_docs, whole=True)
        if self._sibling:
            siblings.add(sheet, self._sibling)
        # A question wants the answer itself, where a change needs only the place.
        source.add("Code", code, sheet.room - kept - (0 if docs_lead else for_docs), whole=self._is_question)
        likely = [pick.node for pick in routed if pick.named or (pick.weight >= weights.SOURCE and not is_open)]
        routing.add_routes(sheet, db, likely, source.shown)
        if not docs_lead:
            source.add("Docs", docs, for_docs, whole=True)
        self._add_further(sheet, source, [pick for pick in picks if pick.node not in source.shown], is_open)

    def _say_that_nothing_fits(self, sheet: Sheet) -> None:
        note = "No code or document clearly fits this task."
        if self._unknown:
            note += f" {listing('No searched file has', self._unknown, 100)}."
        sheet.add("Code", [note])

    def _add_further(self, sheet: Sheet, source: Source, rest: list[Pick], is_open: bool) -> None:
        named = {node.path for node in source.shown}
        named |= {*self._sibling.own, *self._sibling.registries} if self._sibling else set()
        files = [] if self._sibling else self._files[:_NEAREST] if is_open else self._files
        most = 0 if is_open else weights.LINES_IN_REPORT if self._is_report else weights.LINES
        chosen = further.choose(self._db, rest, files, named, most)
        listed = {*source.shown, *(pick.node for pick in chosen)}
        chosen += [Pick(node, 0) for node, _ in self._guides[:_NAMED_GUIDES] if node not in listed]
        section = "Also relevant" if self._fits or source.shown or self._sibling else "Nearest"
        further.add(sheet, section, self._db, self._uses, self._scorer, source, chosen)
