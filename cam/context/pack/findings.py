"""What the project's files have for a task, and which of it a pack shows, names or leaves out."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence

from cam.code.model.kinds import PROSE
from cam.code.query.uses import Uses
from cam.code.search.documents import SYMBOLS
from cam.context.pack import chores, further, guides, leads, routing, selection, siblings, weights
from cam.context.pack.code import Source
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
        found = leads.look_up(index, db, self._uses, task, weights.SPREAD) if is_searched else leads.NONE
        self.picks, strays = selection.choose(db, workspace.root, task, self._scorer, found.hits, anchored)
        self._files = [each for each in found.files if each[0] not in strays]
        self._has_strays = bool(strays)
        self._guides, self._sibling = found.guides, found.sibling
        self._is_question, self._is_report = is_question(task), "\n" in task
        self._commands = chores.commands(db, self._uses, task)
        self._subject = found.subject
        self._fits = True
        # A report says more than its title, and a project without files has nothing to miss.
        if (subject := found.subject) and subject.is_searchable and not self._is_report:
            self._fits = any(self._is_fitting(subject, pick) for pick in self.picks[:_JUDGED])

    def _is_fitting(self, subject: Subject, pick: Pick) -> bool:
        node = pick.node
        lines = self._uses.lines(node.path)[node.slice_line - 1 : min(node.end_line, node.slice_line + MAX_LINES)]
        return pick.named or subject.is_met_by([node.path, node.qualified_name, *lines])

    def add_to(self, sheet: Sheet) -> None:
        if self._commands and sheet.add("Commands", self._commands):
            return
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
        if not self._sibling:
            self._say_what_is_missing(sheet, nothing_fits=not (self._fits or docs or code))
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

    def _say_what_is_missing(self, sheet: Sheet, *, nothing_fits: bool) -> None:
        """A name that the project lacks is worth a note even so, since what is shown only resembles the task."""
        notes = ["No code or document clearly fits this task."] * nothing_fits
        subject = None if self._is_report else self._subject
        if subject and (unknown := subject.unknown if nothing_fits else subject.unknown_names):
            notes.append(f"{listing('No searched file has', unknown, 100)}.")
        if notes:
            sheet.add("Code" if nothing_fits else "Not in the project", [" ".join(notes)])

    def _add_further(self, sheet: Sheet, source: Source, rest: list[Pick], is_open: bool) -> None:
        named = {node.path for node in source.shown}
        named |= {*self._sibling.own, *self._sibling.registries} if self._sibling else set()
        files = [] if self._sibling and self._sibling.registries else self._files[:_NEAREST] if is_open else self._files
        most = 0 if is_open else weights.LINES_IN_REPORT if self._is_report else weights.LINES
        chosen = further.choose(self._db, rest, files, named, most)
        listed = {*source.shown, *(pick.node for pick in chosen)}
        near = [node for node, fit in self._guides[:_NAMED_GUIDES] if fit >= guides.SHOWN or not self._has_strays]
        chosen += [Pick(node, 0) for node in near if node not in listed]
        section = "Also relevant" if self._fits or source.shown or self._sibling else "Nearest"
        further.add(sheet, section, self._db, self._uses, self._scorer, source, chosen)
