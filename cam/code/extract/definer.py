"""From a syntax node to a definition: its lines, its signature, and the comments above it."""

from __future__ import annotations

import re
from collections.abc import Set
from itertools import takewhile
from typing import ClassVar

from tree_sitter import Node

from cam.code.extract.builder import Builder, Publishing
from cam.code.extract.syntax import text
from cam.code.model import expressions as ops
from cam.code.model.facts import Def

MAX_SIGNATURE = 240
MAX_DOC = 1200

_COMMENT_START = re.compile(rb"#|//|/\*|--")
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|\*+/|\*(?= |$)|//+!?|#+|--+) ?|[ \t]*\*+/$", re.MULTILINE)


class Definer(Builder):
    comments: ClassVar[Set[str]] = {"comment"}

    def __init__(self, path: str, language: str, rules: Publishing, source: bytes) -> None:
        super().__init__(path, language, rules, max(1, source.count(b"\n") + (not source.endswith(b"\n"))))
        self.source = source
        self._led: dict[int, int] = {}
        self._leading: dict[int, tuple[int, str]] = {}

    def define(
        self,
        kind: str,
        name: Node | str | None,
        node: Node,
        *,
        body: Node | None = None,
        head: Node | None = None,
        flags: int = 0,
    ) -> int:
        """Add the definition that `node` spans. Its signature runs from `head`, or its start, up to `body`."""
        first = node.start_point[0] + 1
        row, column = node.end_point
        last = max(first, row + (column > 0))
        start = name.start_point[0] + 1 if isinstance(name, Node) else first
        index = self.add(kind, name if isinstance(name, str) else text(name), start, max(start, last), flags)
        definition = self.defs[index]
        begin = (head or node).start_byte
        end = min((body.start_byte if body is not None else node.end_byte), begin + 4 * MAX_SIGNATURE)
        signature = " ".join(self._without_comments(node, begin, end).decode(errors="replace").split())
        signature = signature.replace("( ", "(").replace(", )", ")").replace(" )", ")").rstrip(" {:;=,")
        definition.signature = signature if len(signature) <= MAX_SIGNATURE else signature[: MAX_SIGNATURE - 1] + "…"
        self.attach_comments(definition, first, node.start_byte)
        self.defined_by(index, node)
        return index

    def defined_by(self, index: int, node: Node) -> None:
        """For frameworks: a definition was added for `node`, whose annotations may say more of it."""

    def attach_comments(self, definition: Def, first: int, start_byte: int) -> None:
        """Give a definition that starts on the line `first` the comments and attributes above it."""
        comments: list[str] = []
        # Of several definitions that start on a line, the first has what stands above it.
        leads = first - 1 in self._leading and self._led.setdefault(first, start_byte) == start_byte
        while leads and first - 1 in self._leading:
            first, comment = self._leading[first - 1]
            if comment:
                comments.append(comment)
        definition.slice_line = min(first, definition.start_line)
        if comments:
            definition.doc = _COMMENT_MARKS.sub("", "\n".join(reversed(comments))[: 8 * MAX_DOC]).strip()[:MAX_DOC]

    def _without_comments(self, node: Node, begin: int, end: int) -> bytes:
        code = self.source[begin:end]
        queue = [node] if _COMMENT_START.search(code) else []
        for each in queue:
            if each.type in self.comments:
                start, stop = max(each.start_byte - begin, 0), min(each.end_byte, end) - begin
                code = code[:start] + b" " * (stop - start) + code[stop:]
            else:
                inner = (part for part in each.named_children if part.end_byte > begin)
                queue += takewhile(lambda part: part.start_byte < end, inner)
        return code

    def anonymous_scope(self, node: Node, flags: int = 0) -> int:
        """Add a definition without a name or a node, so that what is defined in it is known only there."""
        return self.add("", "", node.start_point[0] + 1, node.end_point[0] + 1, ops.LOCAL | flags)

    def anonymous_type(self, node: Node) -> int:
        """Add a type without a name or a node. A `Defined` expression of it is its instance."""
        return self.anonymous_scope(node, ops.OBJECT)

    def leads(self, node: Node, comment: str = "") -> None:
        """Note a comment or an attribute, which belongs to a definition that starts on the next line."""
        row, column = node.start_point
        if not self.source[node.start_byte - column : node.start_byte].strip():
            last, end_column = node.end_point
            self._leading[max(last + (end_column > 0), row + 1)] = (row + 1, comment)

    def _comment(self, node: Node) -> None:
        comment = text(node).rstrip()
        if not comment.startswith(("#!", "//!", "/*!")):
            self.leads(node, comment)
