"""The sections of the project's own docs that bear on a task. Search favours what gets edited, which is code."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from cam.base.search import terms
from cam.code.model.kinds import PROSE
from cam.code.model.paths import is_test
from cam.code.query.nodes import Node
from cam.code.query.uses import Uses
from cam.context.pack.instructions import is_instructions
from cam.context.pack.subject import Subject, addition, asks_how

SHORTLIST = 16
SHOWN, NAMED = 0.62, 0.5
"""The fit from which the best section is shown, and from which one is named. Set by hand, by reading packs."""
HOW_TO = 1.0
"""A greater fit than this is that of a section which says how to do the task."""
_TITLE, _SIGN = 0.45, 0.1
_BLOCK, _MAX_LINES = 4, 60
_MAKING = frozenset(terms.stems("add new create develop write implement build custom extend make contribute"))
_NEW = re.compile(r"(?i)\b(?:new|add(?:ing)?)(?=((?: \w+){1,3}))")
_FOR_DEVELOPERS = re.compile(r"(?i)contribut|develop|hacking|architect|(?:^|/)(?:dev|adrs?|internals?)/")
_README = re.compile(r"(?i)(?:^|/)readme[^/]*$")
_DATED = re.compile(r"(?i)(?:^|/)\.?(?:change(?:s|logs?|sets?)|history|news|release(?:s|[-_]?notes)|blog)(?:$|[./_-])")


class Guide(NamedTuple):
    section: Node
    fit: float


def is_dated(node: Node) -> bool:
    """Whether it is in a changelog or the like, which speaks of everything, and of how it was."""
    return node.declaration.content == PROSE and _DATED.search(node.path) is not None


def choose(uses: Uses, subject: Subject, sections: Iterable[Node]) -> list[Guide]:
    """The best first, by how much of the task their heading and their best few lines hold."""
    added = addition(subject.title)
    found = []
    for place, node in enumerate(sections):
        if is_instructions(node.path) or is_test(node.path) or is_dated(node):
            continue
        body = uses.lines(node.path)[node.start_line : node.end_line]
        lines = body[:_MAX_LINES]
        if not any(map(str.strip, lines)):
            continue
        titled = subject.found_in([node.name, node.path.rpartition("/")[2]])
        fit = 0.0
        if titled:
            blocks = [subject.found_in(lines[at : at + _BLOCK]) for at in range(0, len(lines), _BLOCK)]
            best = max(subject.share(titled | one | other) for one, other in pairwise([set(), *blocks]))
            fit = (1 - _TITLE) * best + _TITLE * subject.share(titled)
        is_manual = _FOR_DEVELOPERS.search(node.path) or _README.search(node.path)
        if fit >= SHOWN and is_manual and asks_how(subject.title):
            fit = HOW_TO + _SIGN * fit
        heading = set(terms.stems(node.name))
        if added in heading:  # How to add one more of a kind holds, whatever the new one is called.
            signs = bool(_MAKING & heading) + bool(_FOR_DEVELOPERS.search(node.path))
            fit = max(fit, HOW_TO + _SIGN * signs) if signs else fit
        elif added and _FOR_DEVELOPERS.search(node.path):
            is_how_to = any(added in terms.stems(words) for words in _NEW.findall("\n".join(body)))
            fit = max(fit, HOW_TO + _SIGN / 2) if is_how_to else fit
        found.append(Guide(node, fit - place / 1000))
    return sorted((each for each in found if each.fit >= NAMED), key=lambda each: -each.fit)
