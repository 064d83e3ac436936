"""A file's tokens, by which anchors tell a change of code from one of comments or layout."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

from tree_sitter import Node

from cam.code.extract.walker import Walker

_TOKEN = re.compile(r"\w+|\S")


def tokens_of(text: str, source: bytes, root: Node, walker: type[Walker]) -> Iterator[tuple[int, str]]:
    """Each token with its line, leaving out comments and layout. Blocks that only layout shows get braces.

    Stored anchors hold digests of these, so a change here can make untouched code read as changed.
    """
    return heapq.merge(_parsed_tokens(source, root, walker), _hidden_tokens(text, source), key=itemgetter(0))


def _hidden_tokens(text: str, source: bytes) -> Iterator[tuple[int, str]]:
    """What `Language.prepare` kept from the parser, such as an `#if` or a component's template."""
    prepared = source.decode()
    pairs = zip(text.split("\n"), prepared.split("\n"), strict=False) if prepared != text else ()
    for number, (original, parsed) in enumerate(pairs, 1):
        if original != parsed:
            hidden = Counter(_TOKEN.findall(original)) - Counter(_TOKEN.findall(parsed))
            yield from ((number, token) for token in hidden.elements())


def _parsed_tokens(source: bytes, root: Node, walker: type[Walker]) -> Iterator[tuple[int, str]]:
    comments, layout_blocks = walker.comments, walker.layout_blocks
    stack: list[Node | tuple[int, str]] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, tuple):
            yield node
        elif node.type in comments or node.type == "line_continuation":
            continue
        elif not node.child_count or node.type.endswith("_content"):
            token = source[node.start_byte : node.end_byte].decode(errors="replace")
            if token.strip() or (token and node.is_named):
                yield node.start_point[0] + 1, token
        else:
            inner: list[Node | tuple[int, str]] = []
            position = node.start_byte
            for each in node.children:
                # Some grammars give no node to a literal's text between its quotes.
                if gap := source[position : each.start_byte].strip(b" \t\n\\"):
                    inner.append((each.start_point[0] + 1, gap.decode(errors="replace")))
                inner.append(each)
                position = each.end_byte
            if node.type in layout_blocks:
                code = [each for each in node.children if not each.is_extra] or [node]
                inner = [(code[0].start_point[0] + 1, "{"), *inner, (_last_line(code[-1]), "}")]
            stack.extend(reversed(inner))


def _last_line(node: Node) -> int:
    """The line of a node's last token that is no comment."""
    while inner := [each for each in node.children if not each.is_extra]:
        node = inner[-1]
    return node.end_point[0] + 1
