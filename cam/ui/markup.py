"""Markdown and source code as plain data, from which the page builds elements. It is never sent any HTML."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

Element = dict[str, Any]
"""`{tag, children}`, with `href` for a link and `lines` for code. A child is an element or a text."""
Line = list[tuple[str, str]]
"""Pieces of text, each with its colour's class or ""."""

MAX_HIGHLIGHTED = 60_000
"""Characters. A longer text is shown without colour."""

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
_COLOURS = (
    (Token.Comment, "comment"),
    (Token.String.Doc, "comment"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
    (Token.Name.Decorator, "number"),
    (Token.Generic.Inserted, "inserted"),
    (Token.Generic.Deleted, "deleted"),
    (Token.Generic.Subheading, "comment"),
)


def markdown(text: str) -> list[Element | str]:
    root: Element = {"children": []}
    open_elements = [root]
    for block in _MARKDOWN.parse(text):
        for token in block.children or () if block.type == "inline" else (block,):
            children = open_elements[-1]["children"]
            if token.hidden:
                continue
            if token.nesting < 0:
                open_elements.pop()
            elif token.nesting > 0:
                element: Element = {"tag": token.tag, "children": []}
                if str(token.attrs.get("href")).startswith(("https://", "http://")):
                    element["href"] = token.attrs["href"]
                children.append(element)
                open_elements.append(element)
            elif token.type in ("fence", "code_block"):
                children.append({"tag": "pre", "lines": highlighted(token.content, language=token.info.strip())})
            elif token.type in ("softbreak", "hardbreak", "hr", "code_inline"):
                children.append({"tag": token.tag, "children": [token.content]})
            else:
                children.append(token.content)
    result: list[Element | str] = root["children"]
    return result


def highlighted(text: str, *, file: str = "", language: str = "") -> list[Line]:
    lexer = _lexer(file.rpartition(".")[2], language[:40]) if len(text) <= MAX_HIGHLIGHTED else _lexer("", "")
    lines: list[Line] = [[]]
    for kind, piece in lexer.get_tokens(text.removesuffix("\n") + "\n"):
        colour = _colour(kind)
        for position, part in enumerate(piece.split("\n")):
            if position:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == colour:
                lines[-1][-1] = (colour, lines[-1][-1][1] + part)
            elif part:
                lines[-1].append((colour, part))
    return lines[:-1]


@lru_cache(256)
def _colour(kind: Any) -> str:
    return next((colour for family, colour in _COLOURS if kind in family), "")


@lru_cache(64)
def _lexer(extension: str, language: str) -> Lexer:
    lexer: Lexer = TextLexer(stripnl=False)
    with suppress(ClassNotFound):
        lexer = get_lexer_by_name(language) if language else get_lexer_for_filename(f"file.{extension}")
        lexer.stripnl = False
    return lexer
