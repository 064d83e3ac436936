"""Flattens `#if` groups, as C, C++ and C# have them, into text that parses. Every line stays where it is."""

from __future__ import annotations

import re
from collections.abc import Callable

LITERAL = (
    r"//[^\n]*|/\*.*?(?:\*/|\Z)"
    r"""|R"(?P<fence>[^\s()"\\]{0,16})\(.*?(?:\)(?P=fence)"|\Z)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.){1,10}'"""
)
"""A comment, a string or a character."""
DIRECTIVE = r"^[ \t]*#[ \t]*(?P<directive>\w*)(?P<rest>(?:[^\n\\/]|\\.|//[^\n]*|/\*.*?(?:\*/|\Z)|/)*)"

_RARE_START, _RARE_END = "\f\v", "\v\f"
"""The layout that is left around a branch that an ordinary build leaves out."""

_PIECES = re.compile(f"{DIRECTIVE}|{LITERAL}", re.MULTILINE | re.DOTALL)
_NEVER = re.compile(r"\s*(?:0|false)\s*(?:$|/)")
_UNFINISHED = re.compile(r"\b(?:if|while|for)\b.*\)$|\([^(){};]*,$")
_IDLE = frozenset({"pragma", "region", "endregion", "nullable", "error", "warning", "undef", "line"})
_MAX_NESTING = 40


class _Branch:
    def __init__(self, condition: str = "", rare: bool = False) -> None:
        self.dead = bool(_NEVER.match(condition))
        self.rare = rare
        self.text: list[str] = []
        self.code: list[str] = []
        """The text without comments, strings and directives."""

    def stands_alone(self) -> bool:
        """Whether it is whole statements or items, so that another branch can follow it."""
        code = "".join(self.code).strip()
        balanced = code.count("{") == code.count("}") and code.count("(") == code.count(")")
        return balanced and code[-1:] in ";}," and not code.startswith(("else", ":", ",", ";", "{", "="))

    def is_between_statements(self) -> bool:
        last = next((piece.rstrip() for piece in reversed(self.code) if piece.strip()), "")
        return not last.endswith(("do", "else", "=", "=>", "return", "(")) and not _UNFINISHED.search(last[-200:])


def blank(text: str) -> str:
    return "\n" * text.count("\n")


def flatten(text: str, is_rare: Callable[[str], bool] = lambda condition: False) -> str:
    """Keep all branches of a group if each stands alone, else the first that is likely to be built."""
    groups = [[_Branch()]]
    position = ignored = 0
    for match in _PIECES.finditer(text):
        branch, word = groups[-1][-1], match["directive"] or ""
        branch.text.append(text[position : match.start()])
        branch.code.append(branch.text[-1])
        position = match.end()
        opens, turns = word in ("if", "ifdef", "ifndef"), word.startswith("el")
        if not (opens or turns or word == "endif"):
            branch.text.append(blank(match[0]) if word in _IDLE else match[0])
            branch.code.append('""' if match[0][0] in "R\"'" else "")
            continue
        branch.text.append(blank(match[0]))
        condition = "!" * word.endswith("ndef") + match["rest"]
        if ignored or (opens and len(groups) > _MAX_NESTING):
            ignored += opens - (word == "endif")
        elif opens:
            groups.append([_Branch(condition, is_rare(condition))])
        elif len(groups) > 1 and turns:
            groups[-1].append(_Branch(condition, word != "else" and is_rare(condition)))
        elif len(groups) > 1:
            _close(groups)
    groups[-1][-1].text.append(text[position:])
    while len(groups) > 1:
        _close(groups)
    return "".join(groups[0][0].text)


def rare_lines(flattened: str) -> set[int]:
    """The lines in branches that an ordinary build leaves out."""
    lines, depth = set(), 0
    for number, line in enumerate(flattened.split("\n") if _RARE_START in flattened else (), 1):
        if "\f" in line:
            depth += sum(1 if mark == _RARE_START else -1 for mark in re.findall(f"{_RARE_START}|{_RARE_END}", line))
        if depth > 0:
            lines.add(number)
    return lines


def _close(groups: list[list[_Branch]]) -> None:
    branches, outer = groups.pop(), groups[-1][-1]
    kept = [branch for branch in branches if not branch.dead]
    usual = next((branch for branch in kept if not branch.rare), None)
    if len(kept) > 1 and not (all(branch.stands_alone() for branch in kept) and outer.is_between_statements()):
        kept = [usual or kept[0]]
    for branch in branches:
        text = "".join(branch.text)
        if branch is not usual:
            text = _RARE_START + text + _RARE_END
        outer.text.append(text if branch in kept else blank(text))
        outer.code += branch.code if branch in kept else ()
