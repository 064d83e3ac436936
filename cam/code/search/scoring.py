"""From evidence to scores: files first, then the units within each, and the holders of literal text before the rest."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cam.code.search import literals, weights
from cam.code.search.corpus import Flags, Floats, Ints
from cam.code.search.counts import highest, scaled, shares
from cam.code.search.neighbours import RELATIONS, Links
from cam.code.search.query import Query
from cam.code.search.signals import Evidence, Signals

_DOCUMENT_SHARE = 0.3
_SECONDARY = 1.0
"""What a declaration loses to its definition."""
_MINOR_ROLES = ("test", "prose", "changelog", "translation")
_NEVER = -30.0
_RELATIVE_UNITS = (
    "name_phrases",
    "owner",
    "local",
    "local_title",
    "local_prose",
    "code_local",
    "phrases",
    "identifiers",
)
_RELATIVE_FILES = ("text", "text_prose", "passage", "path", "folder")
_POOLED = (
    "frame",
    "copied",
    "used",
    "using",
    "namesake",
    "qualified",
    "named_title",
    "relative_phrases",
    "relative_identifiers",
)
_FLOOD = 8
"""Hits from one file, beyond which each further one is much less likely. For a question, half of the hits at most."""
_RARE, _LIFT_IN_TASK = 10, 0.5
"""A word like code, among other words, lifts its holders if they are so few files; and in a task only by so much."""


class Findings(NamedTuple):
    query: Query
    evidence: Evidence
    links: Links
    held: list[tuple[literals.Literal, Ints]]
    """Each literal, and the units that hold it."""


def scores(findings: Findings, limit: int, spread: float = 1) -> Floats:
    """The log of each unit's likelihood, for an answer of so many hits."""
    return arranged(findings, *weighed(findings), limit, spread)


def arranged(findings: Findings, of_files: Floats, own: Floats, limit: int, spread: float = 1) -> Floats:
    """`scores`, from what `weighed` gives."""
    query, evidence, _, held = findings
    # A change is as likely to be in a template or in config as in source.
    rationed = evidence.of_files["prose"] + evidence.of_files["data"] * (not query.is_change)
    found = _rationed(_merged(findings, of_files, own, limit, spread), rationed[evidence.homes] > 0, limit)
    # What `Owner.name` or a path names need not hold that text, and stays ahead of what does.
    best = np.argmax(found)
    is_named = evidence.of_units["named_title"][best] + evidence.of_files["mentioned"][evidence.homes[best]] > 0
    for literal, units in sorted(held, key=lambda each: each[0].is_demanded):
        holds = np.isin(evidence.units, units)
        if literal.is_demanded or 0 < len(np.unique(evidence.homes[holds])) <= _RARE:
            holds[best] |= is_named
            most = _LIFT_IN_TASK if query.is_task and not literal.is_demanded else np.inf
            found = _lifted(found, findings, holds, most)
    return found


def unit_signals(evidence: Evidence) -> Signals:
    """What `weights.UNITS` weighs, but for relations. A `relative` signal is a share of the best unit's."""
    found = evidence.of_units
    return found | {f"relative_{name}": scaled(found[name]) for name in _RELATIVE_UNITS}


def file_signals(evidence: Evidence, of_units: Signals, own: Floats) -> Signals:
    """What `weights.FILES` weighs, given each unit's score. A file has the `best` of some signals of its units."""
    starts = np.searchsorted(evidence.homes, np.arange(len(evidence.files)))
    pooled = {name: of_units[name] for name in _POOLED if name in of_units} | {"unit": own / 5}
    found = evidence.of_files | {f"best_{name}": np.maximum.reduceat(values, starts) for name, values in pooled.items()}
    found |= {f"relative_{name}": scaled(found[name]) for name in _RELATIVE_FILES}
    found["all_units"] = np.log(np.add.reduceat(np.exp(own), starts)) / 5
    return found | {"log_text": np.log(found["relative_text"] + 0.05) / 2}


def unit_scores(of_units: Signals, query: Query) -> Floats:
    own = _sum(of_units, weights.UNITS, query)
    # A test among source, as in Rust, loses within its file what a file of tests does among files.
    own += weights.FILES["test"][query.form] * of_units["test"]
    return own - _SECONDARY * of_units["secondary"]


def chances(evidence: Evidence, query: Query) -> Floats:
    """Each unit's chance of being the one, by its own evidence and its file's alone."""
    of_units = unit_signals(evidence)
    own = np.where(evidence.matched, unit_scores(of_units, query), _NEVER)
    odds = np.exp(own)
    of_files = _sum(file_signals(evidence, of_units, own), weights.FILES, query)
    return shares(odds * (np.exp(of_files) / np.bincount(evidence.homes, odds))[evidence.homes] * evidence.matched)


def related_signals(findings: Findings) -> Signals:
    """`unit_signals`, and for each relation the chances of the seeds to which a unit stands in it."""
    query, evidence, links, _ = findings
    size = len(evidence.units)
    passed = chances(evidence, query)[links.seed] * links.share
    sums = np.bincount(links.relation * size + links.other, passed, len(RELATIONS) * size).reshape(-1, size)
    return unit_signals(evidence) | dict(zip(RELATIONS, np.sqrt(sums), strict=True))


def weighed(findings: Findings) -> tuple[Floats, Floats]:
    """The score of each file, and of each unit within its file."""
    of_units = related_signals(findings)
    own = unit_scores(of_units, findings.query)
    return _sum(file_signals(findings.evidence, of_units, own), weights.FILES, findings.query), own


def _merged(findings: Findings, of_files: Floats, own: Floats, limit: int, spread: float) -> Floats:
    """A file's best unit has the file's score, and the others trail it. A question wants more files than a task."""
    homes, form = findings.evidence.homes, findings.query.form
    order = np.lexsort((-own, homes))
    firsts = np.searchsorted(homes, homes)
    places = np.empty(len(order))
    places[order] = np.arange(len(order)) - firsts
    crowding = weights.ORDER["crowding"][form] * np.log1p(places)
    most = min(max(_FLOOD, limit / 5), np.inf if findings.query.is_task else limit / 2)
    flooding = np.maximum(places + 1 - most, 0)
    trailing = weights.ORDER["trailing"][form] * (own[order[firsts]] - own)
    found: Floats = of_files[homes] - trailing - spread * (crowding + flooding)
    return found


def _sum(values: Mapping[str, Floats], fitted: Mapping[str, Sequence[float]], query: Query) -> Floats:
    """A signal that is not among the values adds nothing."""
    names = [name for name in fitted if name in values]
    found: Floats = np.array([fitted[name][query.form] for name in names]) @ np.array([values[name] for name in names])
    return found


def _rationed(scores: Floats, is_document: Flags, limit: int) -> Floats:
    """Documents are worded like a query, and code is not. They get only a share of the hits that the rest can fill."""
    share = math.ceil(limit * _DOCUMENT_SHARE)
    others = np.sort(scores[~is_document])[::-1][: limit - share]
    spare = np.flatnonzero(is_document)[np.argsort(-scores[is_document], kind="stable")][share:]
    rationed = scores.copy()
    if len(others) and len(spare):
        rationed[spare] -= max(scores[spare[0]] - others[-1] + 1e-6, 0)
    return rationed


def _lifted(scores: Floats, findings: Findings, holds: Flags, most: float) -> Floats:
    """The best holder in each file goes before the hits that are not one, or gains the `most` that it may."""
    evidence = findings.evidence
    order = np.flatnonzero(holds)[np.argsort(-scores[holds], kind="stable")]
    best = order[np.unique(evidence.homes[order], return_index=True)[1]]
    rival = np.delete(scores, best).max(initial=scores.min())
    lifted = scores.copy()
    # Holders match equally, so what a file is for counts double among them.
    roles = _sum({role: evidence.of_files[role] for role in _MINOR_ROLES}, weights.FILES, findings.query)
    standing = highest(evidence.homes, scores - scores.min(), len(evidence.files)) + scores.min() + roles
    above = np.logaddexp(standing[evidence.homes[best]], rival) + 1e-6
    lifted[best] = np.minimum(above, scores[best] + most)
    return lifted
