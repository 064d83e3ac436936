"""The expressions in a component's markup, read as chains of names, members and calls.

Vue, Svelte and Angular each extend JavaScript with syntax of their own, and agree on that much.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from cam.code.extract.builder import Builder
from cam.code.model import expressions as ops
from cam.code.model.facts import NOTHING, Expr

_TOKEN = re.compile(
    r"""(?P<text>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?(?:\*/|\Z)|(?<![\w$])\d[\w.]*)
    | (?P<member>(?<!\.\.)[?!]?\.\s*)?(?P<name>[a-zA-Z_$][\w$]*)(?P<call>\s*\()?
    | (?P<pipe>(?<!\|)\|(?!\|)) | (?P<mark>[^\s])""",
    re.VERBOSE | re.DOTALL,
)
_TEMPLATE_TEXT = re.compile(r"`((?:\\.|[^`\\])*)`", re.DOTALL)
_PARAMETERS = re.compile(r"(?:\(([^()]*)\)|(?<![\w$])([\w$]++))\s*=>")
_COLON = re.compile(r"\s*:")
_KEYWORDS = frozenset(
    """true false null undefined typeof instanceof new in of as let const if else return await async void delete
    track then this""".split()
)
_HIDDEN = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])(?![^<>]*/>).*?(?:</\1\s*>|\Z)")
_TAG = re.compile(r"<([a-zA-Z][\w.:-]*)")
_ATTRIBUTE = re.compile(r"""(?<=\s)([^\s=<>"'/]+)=(?:"([^"]*)"|'([^']*)')""")
_MAX_DEPTH = 40


class Markup:
    """`lookup` says what a name means that the markup does not bind itself."""

    def __init__(self, builder: Builder, text: str, lookup: Callable[[str], Expr], first_line: int = 1) -> None:
        self.text = _HIDDEN.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
        self._builder, self._lookup, self._first_line = builder, lookup, first_line
        self._breaks = [found.start() for found in re.finditer("\n", text)]
        self._bound: dict[str, Expr] = {}

    def line(self, position: int) -> int:
        return self._first_line + bisect_right(self._breaks, position)

    def use(self, value: Expr, position: int, kind: int = ops.REFERENCES) -> Expr:
        self._builder.uses.append((kind, value, self.line(position), self._builder.owner))
        return value

    def tags(self) -> Iterator[tuple[str, int]]:
        return ((found[1], found.start()) for found in _TAG.finditer(self.text))

    def attributes(self) -> Iterator[tuple[str, str, int]]:
        """Each with its value, and where that starts."""
        for found in _ATTRIBUTE.finditer(self.text):
            group = 2 if found[2] is not None else 3
            yield found[1], found[group], found.start(group)

    def interpolations(self) -> Iterator[tuple[str, int]]:
        return ((found[1], found.start(1)) for found in re.finditer(r"\{\{((?:(?!\{\{|\}\}).)*)\}\}", self.text, re.S))

    def bind(self, pattern: str, value: Expr = NOTHING) -> None:
        """Names hold from here to the end. The first of a plain list of them gets the value."""
        for position, name in enumerate(re.findall(r"[a-zA-Z_$][\w$]*", pattern)):
            plain = not position and not re.search(r"[{\[]", pattern)
            self._bound[name] = self._builder.value_of(value) if plain and value else NOTHING

    def loop(self, pattern: str, source: str, start: int) -> None:
        self.bind(pattern, self._builder.argument(self.read(source, start), ""))

    def read(self, source: str, start: int, *, pipes: str = "") -> Expr:
        """Record the uses in an expression, and return its first chain. A name after `|` is offered under `pipes`."""
        builder = self._builder
        source = _TEMPLATE_TEXT.sub(_without_text, source)
        own = {name for found in _PARAMETERS.finditer(source) for name in re.findall(r"[\w$]+", found[0])}
        value = first = NOTHING
        opened: list[Expr] = []
        before = ""
        for token in _TOKEN.finditer(source):
            name = token["name"]
            if name is None:
                if token[0] in "([" and len(opened) < _MAX_DEPTH:
                    opened.append(builder.argument(value, "") if token[0] == "[" else NOTHING)
                value = opened.pop() if token[0] in ")]" and opened else value if token[0] == "!" else NOTHING
            else:
                is_key = before in ("{", ",") and _COLON.match(source, token.end())
                want = ops.CALLABLE if token["call"] else ops.VALUE
                if token["member"]:
                    value = builder.member(value, name, want) if before != "this" else self._lookup(name)
                elif before == "|" and pipes:
                    value = builder.offered(pipes + name)
                elif is_key or name in _KEYWORDS or name in own:
                    value = NOTHING
                else:
                    value = self._bound[name] if name in self._bound else self._lookup(name)
                if builder.is_reference(value):
                    result = builder.result_of(value, builder.keyword("*")) if token["call"] else value
                    value = self.use(
                        result, start + token.start("name"), ops.CALLS if token["call"] else ops.REFERENCES
                    )
                if token["call"] and len(opened) < _MAX_DEPTH:
                    opened.append(value)
                    value = NOTHING
            first = value if value and not opened and (not first or token["member"]) else first
            before = token[0]
        return first


def _without_text(template: re.Match[str]) -> str:
    """A template literal with all but its interpolations blanked."""
    kept = re.sub(
        r"\$\{((?:(?!\$\{)[^}])*)\}|[^\n]", lambda found: " " if found[1] is None else f" ({found[1]})", template[1]
    )
    return f" {kept} "


def pascal_case(tag: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in tag.split("-"))
