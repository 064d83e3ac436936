"""One file's text to its facts."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from operator import itemgetter

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Tree

from cam.code import languages
from cam.code.model.facts import Facts
from cam.code.resolve.rules import Language

_TOKEN = re.compile(r"\w+|\S")


@cache
def grammar(name: str) -> Grammar:
    from tree_sitter_language_pack import get_language

    return get_language(name)  # type: ignore[arg-type]


def _parse(text: str, language: Language) -> tuple[bytes, Tree]:
    source = (language.prepare(text) if language.prepare else text).encode(errors="replace")
    return source, Parser(grammar(language.grammar)).parse(source)


def extract(path: str, text: str, language: str) -> Facts:
    """A broken file yields what could be understood, and `Facts.problem` says why that is not all."""
    spec = languages.load(language)
    source, tree = _parse(text, spec)
    root = tree.root_node
    walker = spec.walker(path, language, spec.rules, source)
    problem = f"syntax error near line {_first_error(root)}" if root.has_error else ""
    try:
        walker.run(root)
    except Exception as error:  # One odd tree must not stop a run; what was collected so far is sound.
        problem = f"extraction stopped early ({type(error).__name__})"
    return walker.finish(problem)


def _first_error(node: Node) -> int:
    while not node.is_error and (inner := next((each for each in node.children if each.has_error), None)):
        node = inner
    return node.start_point[0] + 1


def tokens(text: str, language: str) -> Iterator[tuple[int, str]]:
    """Each token with its line, leaving out comments and layout. Blocks that only layout shows get braces.

    Stored anchors hold digests of these, so a change here can make untouched code read as changed.
    """
    spec = languages.load(language)
    source, tree = _parse(text, spec)
    return heapq.merge(_parsed_tokens(source, tree, spec), _hidden_tokens(text, source), key=itemgetter(0))


def _hidden_tokens(text: str, source: bytes) -> Iterator[tuple[int, str]]:
    """What `Language.prepare` kept from the parser, such as an `#if` or a component's template."""
    prepared = source.decode()
    pairs = zip(text.split("\n"), prepared.split("\n"), strict=False) if prepared != text else ()
    for number, (original, parsed) in enumerate(pairs, 1):
        if original != parsed:
            hidden = Counter(_TOKEN.findall(original)) - Counter(_TOKEN.findall(parsed))
            yield from ((number, token) for token in hidden.elements())


def _parsed_tokens(source: bytes, tree: Tree, spec: Language) -> Iterator[tuple[int, str]]:
    comments, layout_blocks = spec.walker.comments, spec.walker.layout_blocks
    stack: list[Node | tuple[int, str]] = [tree.root_node]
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
