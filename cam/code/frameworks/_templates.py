"""What server-side templates have in common, whether they are documents or, as Blade's are, source."""

import re
from collections.abc import Iterator

from cam.code.extract.builder import Builder
from cam.code.extract.requests import owners_of
from cam.code.model import expressions as ops
from cam.code.model import urls
from cam.code.model.facts import FILE
from cam.code.model.web import BY_NAME, Request

FUNCTION = "template function "
"""Starts the key under which code offers a filter, a tag or a helper to templates."""


def _enclosed(*marks: tuple[str, str]) -> str:
    """A pattern for what stands between these pairs. It gives up where one opens again, so no text is read twice."""
    return "|".join(f"{opening}(?:(?!{opening}).){{0,2000}}?{closing}" for opening, closing in marks)


CODE = _enclosed((r"\{\{", r"\}\}"), (r"\{%", r"%\}"), ("<%", "%>"))
_COMMENT = re.compile(
    _enclosed((r"\{#", r"#\}"), (r"\{\{--", r"--\}\}"), ("<%#", "%>"), (r"\{% *comment", r"endcomment *%\}")), re.DOTALL
)
_HOLE = re.compile(CODE + "|__|" + _enclosed((r"[$*]\{", r"\}")))
_LINK = re.compile(r"""\b(href|action|src|hx-(?:get|post|put|patch|delete))=(?:"([^"]*)"|'([^']*)')""")
_NAMED = re.compile(
    r"""(?:\{% *(?:\w+_)?url +|\b(?:url_for|url|path|route)\( *)["']([\w.:-]+)["']"""
    r"|(?<![\w.:@$\"'-])(\w+)_(?:path|url)\b(?![\"':=])"
)
_INCLUDED = re.compile(r"(?:~\{|th:(?:replace|insert|include)=\")\s*([\w/.-]+)|<x-([\w.-]+)")
_STATED = re.compile(r"""method\W+(?i:(get|post|put|patch|delete))\b""")


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def lines_of(text: str, found: Iterator[re.Match[str]]) -> Iterator[tuple[int, re.Match[str]]]:
    line, position = 1, 0
    for each in found:
        line, position = line + text.count("\n", position, each.start()), each.start()
        yield line, each


def read_links(builder: Builder, text: str) -> None:
    """The routes that a template names, by URL or by name."""
    owners = owners_of(builder.defs)
    for line, link in lines_of(text, _LINK.finditer(text)):
        written = re.sub(r"^@\{([^(]*)(?:\(.*)?\}$", r"\1", link[2] or link[3] or "")  # Thymeleaf's `@{/a/{id}(id=1)}`
        if url := urls.requested(_HOLE.sub(urls.HOLE, written)):
            method = link[1][3:].upper() if link[1].startswith("hx-") else _method_at(text, link.start())
            builder.web.requests.append(Request(owners.get(line, FILE), line, method, url, link[1] != "src"))
    for line, named in lines_of(text, _NAMED.finditer(text)):
        if named[1] or builder.path.endswith((".erb", ".haml", ".slim", ".jbuilder")):
            target, method = BY_NAME + (named[1] or named[2]), _method_at(text, named.start())
            builder.web.requests.append(Request(owners.get(line, FILE), line, method, target, True))
    for line, included in lines_of(text, _INCLUDED.finditer(text)):
        builder.uses.append((ops.REFERENCES, builder.template(included[1] or f"components.{included[2]}"), line, FILE))


def _method_at(text: str, position: int) -> str:
    """That which the tag around a position states."""
    start = text.rfind("<", max(0, position - 400), position)
    stated = _STATED.search(re.split(r"(?<![-=])>", text[max(start, 0) : position + 400])[0]) if start >= 0 else None
    return stated[1].upper() if stated else ""
