"""`impact`: gathers the signals, and weighs them into a ranking."""

from __future__ import annotations

import json
import math
import os
import sqlite3
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from operator import mul
from pathlib import Path

from cam.code.languages import family, language_of
from cam.code.model.paths import is_test
from cam.code.query.sources import Texts
from cam.code.query.uses import Uses
from cam.code.search.index import SearchIndex
from cam.code.search.words import stems
from cam.context.impact import graph_signals, history_signals, path_signals, word_signals
from cam.context.impact.change import Change, repositories
from cam.context.impact.evidence import Evidence
from cam.context.impact.results import AffectedFile
from cam.context.impact.weights import CALIBRATION, WEIGHTS

_MAX_REASONS = 2
_RESOLVED = ("uses", "implements")
_INDIRECT = ("uses_caller", "uses_indirectly")
_ABOUT_THE_SYMBOL = frozenset({*_RESOLVED, "base", "shares_changed_name"})
"""Where only symbols are named, a file needs one of these: its ties to the rest of their files do not count."""
_NEAR_ENOUGH = 0.15
_WORTH_A_LOOK, _WORTH_A_LOOK_IF_USING = 0.1, 0.03
_SHARE_OF_BEST = 0.4
_FIRM = frozenset({"depends", "dependency", "together", "same_name", "shares_removed", "shares_changed_name"})


def survey(
    db: sqlite3.Connection, root: Path, index: SearchIndex, texts: Texts, change: Change, intent: str
) -> tuple[Evidence, list[graph_signals.Reached]]:
    """Every file that anything ties to the change, with its signals; and the symbols that use the change."""
    if not change.files:
        return Evidence(), []
    seeds = graph_signals.seeds(change)
    topic = stems(" ".join([intent, *(node.name for node in seeds)]))
    sql = "SELECT json_group_object(path, size) FROM files WHERE indexed AND content = 0"
    sizes: dict[str, int] = json.loads(db.execute(sql).fetchone()[0])
    evidence = Evidence()
    with ThreadPoolExecutor(1) as pool:
        past = pool.submit(history_signals.gather, root, repositories(db), list(change.files), topic)
        reached = graph_signals.users(db, Uses(db, texts), seeds)
        graph_signals.gather(db, change, reached, evidence)
        spoken = word_signals.gather(db, index, change, seeds, intent, sizes, evidence)
        if change.only_symbols:
            for path in [path for path, signals in evidence.signals.items() if not _is_about_the_symbol(signals)]:
                del evidence.signals[path]
        path_signals.gather(change, spoken, sizes, evidence)
        for path, signals in past.result().signals.items():
            is_wanted = path in evidence.signals or not change.only_symbols
            if is_wanted and (path in sizes or ("together" in signals and os.path.isfile(root / path))):
                evidence.signals[path] |= signals
                evidence.notes[path] |= past.result().notes[path]
    for path in change.files:
        evidence.signals.pop(path, None)
    languages = {language for path in change.files for language in family(language_of(path) or "")}
    for path, signals in evidence.signals.items():
        signals["bias"] = 1.0
        signals["size"] = math.log1p(sizes.get(path, 0) / 1000) / 5
        signals["not_source"] = path not in sizes
        signals["other_language"] = path in sizes and language_of(path) not in languages
    return evidence, reached


def contributions(path: str, signals: Mapping[str, float]) -> dict[str, float]:
    """What each signal adds to the sum by which files are ranked. Tests have weights of their own."""
    column = is_test(path)
    return {name: WEIGHTS[name][column] * value for name, value in signals.items() if name in WEIGHTS}


def chances(evidence: Evidence, change: Change) -> dict[str, float]:
    """Each file's score, the best first."""
    sums = {
        path: math.fsum(contributions(path, signals).values())
        for path, signals in evidence.signals.items()
        if evidence.notes.get(path)
    }
    if change.only_symbols:
        # With no edit to go by, sums only compare files, and source that uses the symbol is what would break.
        best = max(sums.values(), default=0.0)
        found = {
            path: (math.exp((total - best) / 2) + (not is_test(path) and _uses_it(evidence.signals[path]))) / 2
            for path, total in sums.items()
        }
    else:
        weights = CALIBRATION["edit" if any(file.hunks for file in change.files.values()) else "file"]
        odds = (math.fsum(map(mul, weights, terms)) for terms in standing(list(sums.values())))
        found = {path: 1 / (1 + math.exp(-each)) for path, each in zip(sums, odds, strict=True)}
    return dict(sorted(found.items(), key=lambda pair: (-pair[1], pair[0])))


def standing(sums: list[float]) -> list[tuple[float, float, float]]:
    """What `CALIBRATION` weighs for each file: its sum, the logarithm of its share among the files, and 1."""
    whole = math.log(math.fsum(map(math.exp, sums))) if sums else 0.0
    return [(total, total - whole, 1.0) for total in sums]


def believed(evidence: Evidence, ranked: Mapping[str, float]) -> dict[str, float]:
    """Without the tail. A file that uses the changed code needs less of a score than one that only resembles it."""
    best = max(ranked.values(), default=0.0)

    def least(signals: Mapping[str, float]) -> float:
        if _uses_it(signals) or _nearly_uses_it(signals):
            return _WORTH_A_LOOK_IF_USING
        # In a small project there are few rivals, and mere likeness gets a large share.
        return max(_WORTH_A_LOOK, 0 if _FIRM.intersection(signals) else best * _SHARE_OF_BEST)

    return {path: score for path, score in ranked.items() if score >= least(evidence.signals[path])}


def _uses_it(signals: Mapping[str, float]) -> bool:
    return any(name in signals for name in _RESOLVED)


def explained(evidence: Evidence, ranked: Mapping[str, float], limit: int) -> list[AffectedFile]:
    best = islice(ranked.items(), limit)
    return [{"path": path, "score": round(chance, 3), "reasons": _reasons(path, evidence)} for path, chance in best]


def _nearly_uses_it(signals: Mapping[str, float]) -> bool:
    return max(signals.get(name, 0) for name in _INDIRECT) >= _NEAR_ENOUGH


def _is_about_the_symbol(signals: Mapping[str, float]) -> bool:
    return not _ABOUT_THE_SYMBOL.isdisjoint(signals) or _nearly_uses_it(signals)


def _reasons(path: str, evidence: Evidence) -> list[str]:
    """The notes of the signals that add most, one of each sort. A resolved use always comes first."""
    notes, added = evidence.notes[path], contributions(path, evidence.signals[path])
    close = {name for name in _INDIRECT if evidence.signals[path].get(name, 0) >= _NEAR_ENOUGH}
    reasons: dict[str, str] = {}
    for name in sorted(notes, key=lambda name: (name not in _RESOLVED, name not in close, -added.get(name, 0), name)):
        verb, _, rest = notes[name].partition(" ")
        if not any(rest in reason for reason in reasons.values()):
            reasons.setdefault("uses" if verb == "reaches" else verb, notes[name])
    return list(reasons.values())[:_MAX_REASONS]
