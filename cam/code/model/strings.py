"""What an expression that builds a string says, read from its source in any language.

Languages spell literals, interpolation, concatenation and formatting so much alike that one reader serves them all.
"""

from __future__ import annotations

import re
from typing import NamedTuple

MAX_SOURCE = 400

_LITERAL = re.compile(
    r"""(?<![\w])([a-zA-Z$@]{0,2})(#*)("{3}|["'`])((?>(?:\\.|(?!\3).)*)|(?>(?:(?!\3).)*))\3\2""", re.DOTALL
)
"""With escapes, or else as a raw string, which may end in a backslash."""
_BRACES = re.compile(r"\{([^{}]*)\}")
_DOLLARS = re.compile(r"[$#]\{([^{}]*)\}|\{(\$[^{}]*)\}|\$([a-zA-Z_]\w*(?:->\w+)*)")
_JOINS = re.compile(r"\+|(?<!\w)\.|\.(?!\w)|\|\|")
_FORMATTING = re.compile(r"\s*(?:%|\.format)")
_OPENED = re.compile(r"[\w.:$]+[(\[][^)\]]*\Z")
_CLOSED = re.compile(r"[)\]]+")
_NAME = re.compile(r"[$\w]+(?:(?:\.|::|->)[$\w]+)*")


class Piece(NamedTuple):
    text: str
    literal: bool
    """If not, `text` is the source of a value that stands here."""

    @property
    def names(self) -> list[str]:
        """The parts of a value that is a plain name, such as `settings.PREFIX`."""
        return re.split(r"\.|::|->", self.text) if not self.literal and _NAME.fullmatch(self.text) else []


def pieces(source: str) -> list[Piece]:
    """`"/a/" + key` and `f"/a/{key}"` give the same two. The placeholders of a format stay as they are written."""
    found: list[Piece] = []
    position, source = 0, source[:MAX_SOURCE]
    while literal := _LITERAL.search(source, position):
        before = source[position : literal.start()]
        if opened := _OPENED.search(before):  # The literal is an argument or a key of some value.
            end = _CLOSED.search(source, literal.end())
            position = end.end() if end else len(source)
            found += [*_values(before[: opened.start()]), Piece("", False)]
            continue
        found += _values(before)
        found += _inside(literal[1].lower(), literal[3], literal[4])
        position = literal.end()
        if _FORMATTING.match(source, position):
            return found
    return found + _values(source[position:])


def literal(source: str) -> str | None:
    """The text of an expression that is made of literals alone."""
    found = pieces(source)
    return "".join(piece.text for piece in found) if found and all(piece.literal for piece in found) else None


def items(source: str) -> list[str]:
    """The sources of a list's items, however it is bracketed. Anything else is a list of itself."""
    listed = re.fullmatch(r"(?:[\[{]|arrayOf\()(.*)[\]})]", source.strip(), re.DOTALL)
    return _split(listed[1] if listed else source)


def given(arguments: str, position: int | None, *keywords: str) -> str:
    """The source of what an annotation is given at a position, or under one of these keywords."""
    for n, each in enumerate(_split(arguments)):
        named = re.match(r"(\w+)\s*[=:]\s*(.*)", each, re.DOTALL)
        if named[1] in keywords if named else n == position:
            return named[2] if named else each
    return ""


def _split(source: str) -> list[str]:
    found: list[str] = []
    depth = start = 0
    for token in re.finditer(r""" "(?:\\.|[^"\\])*" | [][(){},] """, source, re.VERBOSE):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "," and not depth:
            found.append(source[start : token.start()])
            start = token.end()
    return [each.strip() for each in (*found, source[start:]) if each.strip()]


def _values(source: str) -> list[Piece]:
    return [Piece(value, False) for each in _JOINS.split(source) if (value := each.strip("()&\\ \t\r\n"))]


def _inside(prefix: str, quote: str, body: str) -> list[Piece]:
    holes = _BRACES if "f" in prefix or "$" in prefix else None if quote == "'" or "r" in prefix else _DOLLARS
    found: list[Piece] = []
    position = 0
    for hole in holes.finditer(body) if holes else ():
        value = next(each for each in hole.groups() if each is not None)
        found += Piece(body[position : hole.start()], True), Piece(value.strip(), False)
        position = hole.end()
    return [*found, Piece(body[position:], True)]
