"""Signals from text: the identifiers and words that a file shares with the change."""

from __future__ import annotations

import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import filterfalse

from cam.base.search.terms import rarity
from cam.code.query import nodes
from cam.code.query.nodes import Node
from cam.code.search.index import SearchIndex
from cam.code.search.words import holders, identifiers, stem_term, stems, stems_of
from cam.context.impact.change import Change
from cam.context.impact.evidence import Evidence

_MAX_TERMS = 150
"""Of each sort."""
_MAX_HOLDERS = 800
_MAX_NAMESAKES = 8
_MAX_SHARERS = 200
_LONG_FILE, _LENGTH_POWER = 20_000, 0.35
"""A long file holds more of any words, so its share is discounted by a power of its size in bytes."""
_WORDED_LIKE = {
    "intent_words": "worded like the intent",
    "edited_words": "worded like the edit",
    "name_words": "worded like the changed names",
}


def gather(
    db: sqlite3.Connection,
    index: SearchIndex,
    change: Change,
    seeds: list[Node],
    intent: str,
    sizes: Mapping[str, int],
    evidence: Evidence,
) -> dict[str, set[str]]:
    """Returns the stems that the change speaks of, for `path_signals`."""
    hunks = [hunk for file in change.files.values() for hunk in file.hunks]
    removed, added, around = (identifiers("\n".join(hunk.only(mark) for hunk in hunks)) for mark in "-+ ")
    for node in change.named:
        around |= identifiers("\n".join(change.files[node.path].lines[node.start_line - 1 : node.end_line]))
    own_names = {node.name for node in seeds}
    declared = {node.name for file in change.files.values() for node in file.members}
    edited_stems = {stem for name in removed | added for stem in stems_of(name)}
    name_stems = {stem for name in own_names for stem in stems_of(name)}
    names = {
        "shares_changed_name": own_names,
        "shares_removed": removed - added,
        "shares_added": added - removed,
        "shares_edited": removed | added,
        "shares_declared": (removed | added) & declared,
        "shares_context": around - removed - added,
        "shares_intent_name": {name for name in identifiers(intent) if len(stems_of(name)) > 1},
    }
    words = {"intent_words": stems(intent), "edited_words": edited_stems, "name_words": name_stems}
    # Long names are the rare ones, so they stay where there are too many.
    wanted = {signal: _terms(found, str.lower) for signal, found in names.items()}
    wanted |= {signal: _terms(found, stem_term) for signal, found in words.items()}
    held = holders(index, db, {term for found in wanted.values() for term in found}, _MAX_HOLDERS)
    held = {term: list(filterfalse(change.files.__contains__, paths)) for term, paths in held.items()}
    for signal, found in wanted.items():
        _shared(signal, {word: held[term] for term, word in found.items() if held.get(term)}, sizes, evidence)
    _definitions(db, _terms(added - declared, str), "declares_added", evidence)
    _definitions(db, _terms(names["shares_intent_name"], str), "declares_intent", evidence)
    _definitions(db, _terms(own_names, str), "declares_namesake", evidence)
    return {"path_intent": words["intent_words"], "path_edit": edited_stems, "path_name": name_stems}


def _terms(words: Iterable[str], term: Callable[[str], str]) -> dict[str, str]:
    return {term(word): word for word in sorted(words, key=lambda word: (-len(word), word))[:_MAX_TERMS]}


def _shared(signal: str, holders: dict[str, list[str]], sizes: Mapping[str, int], evidence: Evidence) -> None:
    """Two signals: how a file's share of the words compares with the best file's, and how rare its rarest is."""
    totals: dict[str, float] = defaultdict(float)
    rarest_first = sorted(holders.items(), key=lambda pair: (len(pair[1]), pair[0]))
    for _, paths in rarest_first:
        weight = rarity(len(paths), len(sizes), smoothing=(0, 1)) ** 2
        for path in paths:
            totals[path] += weight
    totals = {path: total / (1 + sizes.get(path, 0) / _LONG_FILE) ** _LENGTH_POWER for path, total in totals.items()}
    best = max(totals.values(), default=0.0)
    leading = sorted(sorted(totals), key=totals.__getitem__, reverse=True)[:_MAX_SHARERS]
    shared: dict[str, list[str]] = {path: [] for path in leading}
    for word, paths in rarest_first:
        for path in shared.keys() & paths:
            shared[path].append(word)
    for path in leading:
        note = _WORDED_LIKE.get(signal) or f"mentions {', '.join(shared[path][:2])}"
        evidence.add(path, signal, totals[path] / best, note)
        evidence.add(path, f"{signal}_rare", 1 / len(holders[shared[path][0]]) ** 0.5, note)


def _definitions(db: sqlite3.Connection, names: Iterable[str], signal: str, evidence: Evidence) -> None:
    for name in names:
        found = nodes.named(db, name, "AND f.content = 0 LIMIT ?2", (_MAX_NAMESAKES + 1,))
        for node in sorted(found, key=nodes.position) if len(found) <= _MAX_NAMESAKES else ():
            evidence.add(node.path, signal, 1 / math.sqrt(len(found)), f"declares {node.qualified_name}")
