"""How anchors stand against the code now."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import islice
from typing import Literal

from cam.code.model import schema
from cam.context.anchors import thresholds
from cam.context.anchors.fingerprint import Fingerprint, spell
from cam.context.anchors.sources import PART_KINDS, Code, Source, Sources
from cam.context.anchors.verdict import Verdict
from cam.memory.model.memory import Anchor

Reading = Callable[[], AbstractContextManager[sqlite3.Connection | None]]

_REMEMBERED = 2000


class Tracker:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._gone: dict[Anchor, tuple[object, Verdict]] = {}

    def check(self, anchors: Sequence[Anchor], reading: Reading, if_built: Reading) -> list[Verdict]:
        """Looks at the anchors' own files. It opens the graph for code that has left one, and if built, for routes."""
        source_at, digest_at = cache(self.sources.get), cache(self.sources.plain_digest)
        verdicts: dict[Anchor, Verdict | None] = {}
        if routes := {anchor for anchor in anchors if anchor.kind == "route"}:
            from cam.context.anchors import parts

            with if_built() as db:
                verdicts.update((anchor, parts.served(db, self.sources, anchor)) for anchor in routes if db)
        # File by file, so that each is parsed once.
        for each in sorted(set(anchors) - verdicts.keys(), key=lambda each: each.file_path):
            verdicts[each] = _untouched(each, digest_at) or _nearby(each, source_at)
        if lost := [anchor for anchor, verdict in verdicts.items() if verdict is None]:
            with reading() as db:
                verdicts.update((anchor, self._elsewhere(db, anchor)) for anchor in lost if db)
        return [verdicts[anchor] or _gone(anchor, source_at(anchor.file_path)) for anchor in anchors]

    def _elsewhere(self, db: sqlite3.Connection, anchor: Anchor) -> Verdict:
        from cam.context.anchors import parts

        generation, known = schema.generation(db), self._gone.get(anchor)
        if known and known[0] == generation:
            return known[1]
        search = parts.served if anchor.kind == "route" else parts.elsewhere if anchor.kind in PART_KINDS else _search
        if verdict := search(db, self.sources, anchor):
            return verdict
        verdict = _gone(anchor, self.sources.get(anchor.file_path))
        if len(self._gone) >= _REMEMBERED:
            self._gone.clear()
        self._gone[anchor] = generation, verdict
        return verdict


def _search(db: sqlite3.Connection, sources: Sources, anchor: Anchor) -> Verdict | None:
    """For a symbol or a file, in the other files."""
    from cam.context.anchors import changes, moves

    pinned = Fingerprint.decode(anchor.fingerprint)
    named = moves.files_with_its_name(db, sources, anchor, pinned)
    found = [code for source in named for code in moves.copies(anchor, pinned, source)]
    if not found:
        worded = moves.files_with_its_words(db, sources, anchor, pinned)
        found = [code for source in worded for code in moves.copies(anchor, pinned, source)]
    if found:
        return _moved(anchor, moves.closest(anchor, found))
    edited = [
        codes
        for source in named
        if (codes := _successors(anchor, pinned, source.named(anchor.qualified_name)))
        and any(code.is_distinctive for code in codes)
        and changes.likeness(anchor.source or "", "\n".join(code.text for code in codes)) >= thresholds.SAME_SYMBOL
    ]
    return Verdict("changed", edited[0][0].place, edited[0]) if len(edited) == 1 else None


def followed(anchor: Anchor, verdict: Verdict) -> Anchor:
    """The anchor at the place where its code was found, remembering where it was pinned."""
    if verdict.drifted or not verdict.codes or verdict.is_at(anchor.place, anchor.kind):
        return anchor
    from cam.context.anchors.pinning import anchor_on
    from cam.memory.model.excerpts import cleaned

    pinned = Fingerprint.decode(anchor.fingerprint)
    origin = pinned.origin or anchor.place
    history = pinned._replace(origin=None if verdict.is_at(origin, anchor.kind) else origin)
    return cleaned(anchor_on(verdict.codes, history, explicit=anchor.explicit))


def standing(anchor: Anchor, source: Source, name: str | None) -> list[Code]:
    """What is in the anchor's place in this version of its file."""
    if anchor.kind not in PART_KINDS:
        return source.named(name)
    from cam.context.anchors import parts

    return list(filter(None, [parts.locate(anchor, source, name)]))


def pinned_code(anchor: Anchor, source: Source, qualified_name: str | None) -> list[Code]:
    """The definitions of that name which are as the anchor's were."""
    digests, name = Fingerprint.decode(anchor.fingerprint).code, (anchor.qualified_name or "").rpartition(".")[2]
    renamed = qualified_name != anchor.qualified_name
    group = source.named(qualified_name)
    return [code for code in group if not (code.digests_as(name) if renamed else {code.digest}).isdisjoint(digests)]


def changed_since(anchor: Anchor, verdict: Verdict, earlier: Source, now: Source | None) -> bool:
    """Whether a drifted anchor's code differs between two versions of its file. A namesake's edit does not count."""
    was = [code.digest for code in standing(anchor, earlier, anchor.qualified_name)]
    stands = [code.digest for code in standing(anchor, now, anchor.qualified_name)] if now else []
    if anchor.kind == "route" and verdict.state == "gone":
        from cam.context.anchors.routes import prefixes

        return was != stands or prefixes(earlier) != prefixes(now)
    if anchor.kind in PART_KINDS:
        return was != stands
    return len(stands) < len(was) or any(code.digest in stands and code.digest not in was for code in verdict.codes)


def _untouched(anchor: Anchor, digest_at: Callable[[str], str | None]) -> Verdict | None:
    pinned = Fingerprint.decode(anchor.fingerprint)
    untouched = not pinned.origin and pinned.file and pinned.file == digest_at(anchor.file_path)
    return Verdict("current", anchor.place) if untouched else None


def _nearby(anchor: Anchor, source_at: Callable[[str], Source | None]) -> Verdict | None:
    """The verdict, unless the code has left both the file where it was pinned and the one where it was last seen."""
    pinned, here = Fingerprint.decode(anchor.fingerprint), anchor.place
    origin = pinned.origin or here
    files = [(place, source) for place in dict.fromkeys((origin, here)) if (source := source_at(place[0]))]
    if anchor.kind in PART_KINDS:
        from cam.context.anchors import parts

        judged = [parts.judged(anchor, code) for place, source in files for code in standing(anchor, source, place[1])]
        return next((each for each in judged if not each.drifted), judged[-1] if judged else None)
    for place, source in files:
        state: Literal["current", "moved"] = "current" if place == origin else "moved"
        if place == here and source.digest == pinned.file:
            return Verdict(state, place)
        if place[1] and source.is_slow:
            return Verdict("gone", place, note=f"{source.path} takes too long to parse, so its code cannot be compared")
        same = pinned_code(anchor, source, place[1])
        if same and len({code.digest for code in same}) >= len(set(pinned.code)):
            return Verdict(state, place, same)
    from cam.context.anchors import moves

    for place, source in reversed(files):
        if codes := _successors(anchor, pinned, source.named(place[1])):
            note = "" if pinned.code else "it was pinned in a form that this cam cannot compare; confirm it"
            return Verdict("changed", place, codes, note)
    found = moves.copies(anchor, pinned, files[-1][1]) if files else []
    return _moved(anchor, moves.closest(anchor, found)) if found else None


def _successors(anchor: Anchor, pinned: Fingerprint, group: list[Code]) -> list[Code]:
    """Of the namesakes in its place, those that the pinned code has turned into."""
    from cam.context.anchors.changes import likeness

    new = [code for code in group if code.digest not in pinned.others]
    if len(new) <= 1 or (len(pinned.code) > 1 and not pinned.others):
        return new
    new.sort(key=lambda code: (code.signature != anchor.signature, -likeness(anchor.source or "", code.text)))
    return sorted(new[: len(pinned.code) or 1], key=lambda code: code.start_line)


def _moved(anchor: Anchor, found: list[Code]) -> Verdict:
    places = list(dict.fromkeys(code.place for code in found))
    if len(places) > 1:
        listed = ", ".join(spell(place, anchor.kind) for place in places[:3])
        return Verdict("gone", anchor.place, note=f"the same code is now in {listed}")
    return Verdict("moved", places[0], found)


def _gone(anchor: Anchor, source: Source | None) -> Verdict:
    if source is None:
        note = f"{anchor.file_path} is deleted, or cannot be read"
    elif anchor.kind == "lines":
        note = f"these lines are no longer in {anchor.file_path}"
    else:
        what = " ".join((anchor.signature or anchor.qualified_name or "").split())[:140]
        problem = source.facts.problem
        note = f"`{what}` is no longer in {anchor.file_path}" + (f" ({problem})" if problem else "")
        if similar := _most_similar(anchor, source):
            note += f"; {similar} resembles it"
    return Verdict("gone", anchor.place, note=note)


def _most_similar(anchor: Anchor, source: Source) -> str | None:
    """What may be the code, renamed and edited at once. That is too unsure to follow, and worth a hint."""
    from cam.context.anchors import changes, moves

    words = moves.probes(anchor)
    near = (code for code in source.like(anchor.kind) if code.is_distinctive and moves.has_words(code.text, words))
    scored = [
        (changes.likeness(anchor.source or "", code.text), code.qualified_name or "") for code in islice(near, 20)
    ]
    score, name = max(scored, default=(0, ""))
    return name if score >= thresholds.SIMILAR and name != anchor.qualified_name else None
