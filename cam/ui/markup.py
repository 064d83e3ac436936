"""Markdown and source code as plain data, from which the page builds elements. It is never sent any HTML."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token as Mark
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

Element = dict[str, Any]
"""`{tag, children}`, with `href` for a link, `value` for a numbered step and `lines` for code.
A child is an element or a text."""
Line = list[tuple[str, str]]
"""Pieces of text, each with its colour's class or ""."""

MAX_HIGHLIGHTED = 60_000
"""Characters. A longer text is shown as it is written, without colour."""
_MAX_LINE = 2_000
"""Code with a longer line has no colour either: lexers can take time by the square of a line."""

# Agents read a memory as it is written, so nothing may swallow its characters: `C:\\_x`, `&amp;`, `[a]: b`, `f[i](x)`.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.disable(["image", "escape", "entity", "reference"])
_MARKDOWN.validateLink = lambda url: url.startswith(("https://", "http://"))  # type: ignore[method-assign]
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
    if len(text) > MAX_HIGHLIGHTED:
        return [{"tag": "pre", "lines": highlighted(text)}]
    root: Element = {"children": []}
    open_elements, number = [root], ""
    for block in _MARKDOWN.parse(text):
        for token in _without_false_emphasis(block.children or []) if block.type == "inline" else (block,):
            children = open_elements[-1]["children"]
            if token.hidden:
                continue
            if token.nesting < 0:
                open_elements.pop()
            elif token.nesting > 0:
                element: Element = {"tag": token.tag, "children": []}
                if "href" in token.attrs:
                    element["href"] = token.attrs["href"]
                if token.tag == "li" and token.info:
                    # Steps keep their numbers, unless those of one list are all the same.
                    if token.info != number or not children:
                        element["value"] = int(token.info)
                    number = token.info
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


def _without_false_emphasis(tokens: list[Mark]) -> list[Mark]:
    """Asterisks around whole words are emphasis. `__init__.py`, `2*3*4` and `src/**/*.py` are text."""
    opened = []
    for end, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            opened.append(end)
        elif token.type in ("em_close", "strong_close"):
            start = opened.pop()
            before, inside, after = (
                "".join(each.content if each.type == "text" else " " * (not each.nesting) for each in part)
                for part in (tokens[max(start - 3, 0) : start], tokens[start + 1 : end], tokens[end + 1 : end + 4])
            )
            in_a_word = re.search(r"[\w/.]$", before) or re.match(r"[\w/]|\.\w", after)
            if "_" in token.markup or in_a_word or inside.startswith(("/", ".")) or inside.endswith("/"):
                tokens[start] = tokens[end] = Mark("text", "", 0, content=token.markup)
    return tokens


def highlighted(text: str, *, file: str = "", language: str = "") -> list[Line]:
    coloured = len(text) <= MAX_HIGHLIGHTED and max(map(len, text.split("\n"))) <= _MAX_LINE
    lexer = _lexer(file.rpartition(".")[2], language[:40]) if coloured else _lexer("", "")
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
