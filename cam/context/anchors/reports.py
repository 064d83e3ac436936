"""A verdict as a result: what changed, and what of the memory's words that touches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby, takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

from cam.context.anchors import changes
from cam.context.anchors.changes import UNKNOWN, Hunk
from cam.context.anchors.quoting import is_quotable
from cam.context.anchors.sources import Source, short_hash
from cam.context.anchors.statements import ChangedTerms, Statement, terms
from cam.context.anchors.verdict import Verdict
from cam.memory.model import excerpts
from cam.memory.model.memory import Anchor, Memory
from cam.memory.model.results import AnchorState

_WIDTH = 140


class _Compared(NamedTuple):
    hunks: list[Hunk]
    terms: ChangedTerms
    unseen: str
    added: list[int]
    """The lines of `Code.text` that came, from 0."""


def _comparisons(_: Source) -> dict[object, _Compared]:
    return {}


class Reporter:
    """For one answer. `most` is the most lines of each change to show, or None for all of them."""

    def __init__(self, root: Path, most: int | None) -> None:
        self._is_quotable = cache(partial(is_quotable, root))
        self._most = most

    def explained(self, state: AnchorState, memory: Memory, anchor: Anchor, verdict: Verdict) -> AnchorState:
        """Adds to the state of an anchor that has drifted."""
        lines = [state["detail"]] if "detail" in state else []
        statement = Statement.of(f"{memory.summary}\n{memory.body}", [anchor.file_path])
        if change := self._change(anchor, verdict):
            touches = statement.touched(change.terms, _name(anchor))
            shown, cut = self._listing(change.hunks, touches)
            lines += shown or ["the change is in a part that the anchor does not keep, such as a secret"]
            if cut:
                state["detail_truncated"] = True
                lines.append(f"… {cut}; `cam mem show {memory.id}` has the whole change")
            lines += filter(None, [change.unseen])
            if self._most is None:
                numbers = [at for code in verdict.codes for at, _ in code.numbered]
                state["changed_lines"] = sorted({numbers[at] for at in change.added if at < len(numbers)})
        else:
            lines.append(verdict.note or "its code is not what it was")
            touches = _lost(statement, anchor) if verdict.state == "gone" or anchor.kind == "key" else []
        state["detail"] = "\n".join(lines)
        if touches:
            state["touches"] = touches
        state["change"] = short_hash([verdict.place[0], *(code.digest for code in verdict.codes)], 4)
        return state

    def _change(self, anchor: Anchor, verdict: Verdict) -> _Compared | None:
        if verdict.note or not (anchor.source and verdict.codes and self._is_quotable(verdict.place[0])):
            return None
        source, text = verdict.codes[0].source, "\n".join(code.text for code in verdict.codes)
        if source.is_private and not text:
            return None
        # Many memories can be about one long file, and a server looks at them again and again.
        known, key = source.derived(_comparisons), (anchor.source, anchor.rest or anchor.fingerprint, text)
        if key not in known:
            change = changes.between(anchor, text, indented=source.language in (None, "python"))
            # Where a secret has joined lines, their places are no longer known.
            aligned = change.unseen or change.new.count("\n") == text.count("\n")
            added = [at for hunk in change.hunks for at in hunk.places] if aligned else []
            known[key] = _Compared(change.hunks, ChangedTerms.of(change), change.unseen, added)
        return known[key]

    def _listing(self, hunks: Sequence[Hunk], touches: list[str]) -> tuple[list[str], str]:
        """The lines to show, and what was cut. Those that touch what the memory states come first."""
        if self._most == 0:
            return [], ""
        wanted = Statement.of(" ".join(touches)).everything.keys()

        def touching(line: str) -> bool:
            return bool(wanted) and not wanted.isdisjoint(terms(line))

        listed = [list(_signed(hunk)) for hunk in hunks]
        listed.sort(key=lambda lines: not any(touching(line) for line, _ in lines))
        rows = [row for lines in listed for row in lines]
        if self._most is None:
            return [line for line, _ in rows], ""
        # Each side of each hunk gets its first lines before any gets more.
        ranks = [
            (not (touching(line) or touching(other)), depth // 2, number)
            for number, lines in enumerate(listed)
            for _, side in groupby(lines, lambda row: row[0][0])
            for depth, (line, other) in enumerate(side)
        ]
        kept = [rows[at] for at in sorted(sorted(range(len(rows)), key=ranks.__getitem__)[: self._most])]
        shown, more = [_narrowed(*row) for row in kept], len(rows) - len(kept)
        narrowed = "long lines are cut" if shown != [line for line, _ in kept] else ""
        return shown, f"and {more:,} more line{'s' * (more > 1)}" if more else narrowed


def _name(anchor: Anchor) -> str:
    return "" if anchor.kind == "lines" else anchor.qualified_name or ""


def _lost(statement: Statement, anchor: Anchor) -> list[str]:
    """What a memory states of code that is no longer there to compare."""
    name, had = terms(_name(anchor)), terms(excerpts.text_of(anchor))
    return statement.spelled([*name, *(term for term in statement.values | statement.names if term in had)])


def _signed(hunk: Hunk) -> Iterator[tuple[str, str]]:
    """Each line after its sign, with the line that faces it. Indentation is shown only where it is the change."""
    went, came = ([line.strip() for line in side] for side in hunk[:2])
    if went == came:
        went, came = hunk[:2]
    for sign, lines, others in (("-", went, came), ("+", came, went)):
        for unknown, run in groupby(enumerate(lines), lambda pair: pair[1] == UNKNOWN):
            found = list(run)
            if unknown:
                yield f"- ({len(found)} line{'s' * (len(found) > 1)})", ""
            else:
                yield from ((f"{sign} {line}", others[at] if len(others) == len(lines) else "") for at, line in found)


def _narrowed(line: str, other: str) -> str:
    """Of a long line, the part where it starts to differ from the one that faces it."""
    sign, text = line[:2], line[2:]
    same = sum(takewhile(bool, map(eq, text, other)))
    start = max(min(same - _WIDTH // 2, len(text) - _WIDTH), 0)
    return f"{sign}{'…' * bool(start)}{text[start : start + _WIDTH]}{'…' * (start + _WIDTH < len(text))}"
