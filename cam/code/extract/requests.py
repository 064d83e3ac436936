"""The URLs and the routes' names that a file holds, whatever its language and its HTTP client."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from cam.code.model import strings, urls
from cam.code.model.facts import FILE, Def
from cam.code.model.web import BY_NAME, EVENT, VERB, Request

_LEAD = re.compile(rb"""["'`](?:/|https?://(?:localhost|testserver|127\.)|(?:[$#]?\{[^{}\n]{0,80}\}|%s)/)""")
_NAMED = re.compile(rb"""\(\s*["']([\w.:-]{1,100})["']\s*[,)]""")
_NAMING = b"reverse", b"reverse_lazy", b"redirect", b"url_for", b"url_path_for", b"resolve_url", b"route"
_EMITTING = b"invoke", b"executeCommand", b"trigger", b"publish", b"dispatch"
_EMIT = re.compile(rb"emit\w*\Z")
_CALLING = re.compile(
    rf"(?i:(?:\b|_)({VERB})(?:_?json|(?:As|From)?(?:Json|String)?Async|For\w+)?)\s*(?:<.*>)?\s*\Z", re.S
)
_FETCHING = re.compile(r"(?i:fetch|request|ajax|axios|redirect\w*|visit|goto|open|navigate|inject|uri|url|link)\s*\Z")
_STATED = re.compile(rf"""(?:\b(?:method|type)["']?\s*(?:[:=]|=>)\s*["':]?|Method[.:]*|\A\(\s*["'])(?i:({VERB}))\b""")
_KEY = re.compile(r"(?i:url|uri|path|href|action|endpoint)\w*[\"']?\s*(?::?=|:|=>)\s*\{?\s*\Z")
_VARIABLE = re.compile(r"([\w$.]+)\s*(?::\s*\w+\s*)?:?=\s*\Z")
_FORMATTERS = re.compile(r"(?i:printf|format!?|string\.format)\s*\Z")
_JOINING = re.compile(r"binary|concatenat|parenthesized|additive|encapsed|string|template_(?:sub|lit)|interpolat")
_NEAR = 300
_MAX_CLIMB = 12


def requests_in(root: Node, source: bytes, defs: Sequence[Def], skipped: Sequence[tuple[int, int]]) -> list[Request]:
    """`skipped` has the byte ranges of the paths that declare routes."""
    found = [
        *_urls(root, source, {start for first, last in skipped for start in range(first, last)}),
        *_names(root, source),
    ]
    owners = owners_of(defs) if found else {}
    requests = (
        Request(owners.get(line := node.start_point[0] + 1, FILE), line, method, target, sure)
        for node, method, target, sure in found
    )
    return list(dict.fromkeys(requests))


def owners_of(defs: Sequence[Def]) -> dict[int, int]:
    """For each line, the innermost definition with a node."""
    owners: dict[int, int] = {}
    for index, each in sorted(enumerate(defs), key=lambda pair: pair[1].start_line - pair[1].end_line):
        if each.kind and index != FILE:
            owners.update(dict.fromkeys(range(each.slice_line, each.end_line + 1), index))
    return owners


def _urls(root: Node, source: bytes, skipped: set[int]) -> Iterator[tuple[Node, str, str, bool]]:
    end = 0
    for lead in _LEAD.finditer(source):
        if lead.start() >= end and lead.start() not in skipped and (node := string_at(root, lead.start())):
            end = node.end_byte
            written = _text(source, node.start_byte, min(end, node.start_byte + strings.MAX_SOURCE))
            url = urls.requested("".join(each.text if each.literal else urls.HOLE for each in strings.pieces(written)))
            if url is not None:
                method, sure = method_of(node, source)
                if sure or url.strip("/" + urls.HOLE):
                    yield node, method, url, sure


def _names(root: Node, source: bytes) -> Iterator[tuple[Node, str, str, bool]]:
    for named in _NAMED.finditer(source):
        callee = source[max(0, named.start() - 20) : named.start()]
        naming = callee.lower().endswith(_NAMING)
        known = naming or callee.endswith(_EMITTING) or _EMIT.search(callee)
        if known and (node := string_at(root, named.start(1) - 1)):
            if naming:
                holder = _arguments_around(node)
                call = holder.parent if holder is not None else None
                yield node, method_of(call or node, source)[0], BY_NAME + named[1].decode(), True
            else:
                yield node, EVENT, named[1].decode(), True


def string_at(root: Node, position: int) -> Node | None:
    """The whole expression that builds the string whose quote is at `position`."""
    node = root.descendant_for_byte_range(position, position + 1)
    if node is None or node.parent is None or position - node.start_byte > 3:
        return None
    if not re.search("string|template", node.type + node.parent.type) or "content" in node.type:
        return None
    for _ in range(_MAX_CLIMB):
        parent = node.parent
        if parent is None or not _JOINING.search(parent.type):
            break
        operator = parent.child_by_field_name("operator")
        if operator is not None and operator.type not in ("+", ".", "%"):
            break
        node = parent
    return node


def _arguments_around(node: Node) -> Node | None:
    for _ in range(5):
        if node.parent is None or node.parent.type.endswith(("statement", "block", "function", "lambda")):
            break
        node = node.parent
        if node.type.endswith(("arguments", "argument_list", "token_tree")):
            return node
    return None


def method_of(node: Node, source: bytes, *, formatted: bool = False) -> tuple[str, bool]:
    """The method with which a URL is requested, and whether it is surely a URL."""
    before = _text(source, node.start_byte - 60, node.start_byte)
    keyed = _KEY.search(before) is not None
    if (holder := _arguments_around(node)) is not None and holder.parent is not None:
        callee = _text(source, max(holder.parent.start_byte, holder.start_byte - _NEAR), holder.start_byte)
        if _FORMATTERS.search(callee) and not formatted:
            return method_of(holder.parent, source, formatted=True)
        arguments = _text(source, holder.start_byte, min(holder.end_byte, node.end_byte + _NEAR))
        first = next(iter(holder.named_children), node).start_byte == node.start_byte
        if (calling := _CALLING.search(callee)) and (first or keyed):
            return calling[1].upper(), True
        if stated := _STATED.search(arguments):
            return stated[1].upper(), True
        if _FETCHING.search(callee):
            return "", True
    if variable := _VARIABLE.search(before):
        after = _text(source, node.end_byte, node.end_byte + 2 * _NEAR)
        if use := re.search(rf"\b(?i:({VERB}))\(\s*{re.escape(variable[1])}\b", after):
            return ("" if "." in variable[1] else use[1].upper()), True
    return "", keyed and not re.search(r"(?i:path)", before[-20:])


def _text(source: bytes, start: int, end: int) -> str:
    return source[max(0, start) : end].decode(errors="replace")
