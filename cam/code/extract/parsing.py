"""One file's text to its facts."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cache

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from cam.code.extract.requests import requests_in, string_at
from cam.code.extract.templates import refer_to_templates
from cam.code.extract.walker import Walker
from cam.code.model.facts import Facts

MAX_NAMED_ERRORS = 5
_PIECE = 4096


@cache
def grammar(name: str) -> Grammar:
    if name == "lua":
        import tree_sitter_lua

        return Grammar(tree_sitter_lua.language())
    from tree_sitter_language_pack import get_language

    return get_language(name)  # type: ignore[arg-type]


def parse(text: str, name: str) -> tuple[bytes, Node]:
    source = text.encode(errors="replace")
    return source, Parser(grammar(name)).parse(source).root_node


def parses_within(seconds: float, text: str, name: str) -> bool:
    """In so much processor time. The parser is fed in pieces, and finds the text at an end once the time is up."""
    source, deadline = text.encode(errors="replace"), time.thread_time() + seconds
    Parser(grammar(name)).parse(lambda at, _: source[at : at + _PIECE] if time.thread_time() < deadline else b"")
    return time.thread_time() < deadline


def parse_leniently(text: str, name: str, respell: Callable[[str], str], *, misread: bool) -> tuple[bytes, Node, str]:
    """The same, losing little to what the grammar rejects, and with a note of what is lost.

    `respell` is tried if there is an error, or if the grammar is known to have `misread` the text without one.
    """
    parser, source = Parser(grammar(name)), (respell(text) if misread else text).encode(errors="replace")
    tree = parser.parse(source)
    if not tree.root_node.has_error:
        return source, tree.root_node, ""
    from cam.code.extract.recovery import Parsed, errors, harm, recover

    if not misread and (respelled := respell(text).encode(errors="replace")) != source:
        other = parser.parse(respelled)
        if harm(errors(other.root_node)) <= harm(errors(tree.root_node)):
            source, tree = respelled, other
    source, tree, blanked = recover(parser, Parsed(source, tree))
    rejected = [(each.start_point[0], each.end_point[0] - (not each.end_point[1])) for each in errors(tree.root_node)]
    return source, tree.root_node, _problem([*blanked, *rejected])


def _problem(lost: list[tuple[int, int]]) -> str:
    """Names the rows that were not understood, given as ranges."""
    spans: list[list[int]] = []
    for first, last in sorted(lost):
        if spans and first < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], last + 1)
        else:
            spans.append([first + 1, max(first, last) + 1])
    named = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans[:MAX_NAMED_ERRORS])
    if len(spans) > MAX_NAMED_ERRORS:
        named += f" and {len(spans) - MAX_NAMED_ERRORS} more"
    return named and f"syntax error near line{'s' * (not named.isdigit())} {named}"


def facts_of(root: Node, walker: Walker, problem: str) -> Facts:
    """A broken file yields what could be understood, and `Facts.problem` says why that is not all."""
    try:
        walker.run(root)
        walker.web.requests += requests_in(root, walker.source, walker.defs, walker.declared_paths)
        refer_to_templates(walker, walker.source, lambda position: string_at(root, position - 1) is not None)
    except Exception as error:  # One odd tree must not stop a run; what was collected so far is sound.
        problem = f"extraction stopped early ({type(error).__name__})"
    return walker.finish(problem)
