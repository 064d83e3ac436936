"""The syntax of Angular's templates, which stand in documents or in a component's source."""

import re

from cam.code.extract.builder import Builder
from cam.code.frameworks._markup import Markup
from cam.code.model.facts import Expr

TEMPLATE, SELECTOR, PIPE = "angular template ", "angular selector ", "angular pipe "
"""What starts the keys under which a component, a directive or a pipe is offered."""

_OPENING = r"@(?:if|else if|for|switch|case)\s*\("
_BLOCK = re.compile(
    rf"{_OPENING}((?:(?!{_OPENING})[^{{}}]|\{{[^{{}}@]*\}})*?)\)\s*\{{|@let\s+(\w+)\s*=((?:(?!@let)[^;])*);"
)
_LOOP = re.compile(r"\s*(?:let\s+)?(\w+)\s+of\s+(.+)", re.DOTALL)
_OWN_NAMES = re.compile(r"(?:\bas|\blet)\s+(\w+)|\s(?:#|let-)(\w+)")


def read_template(builder: Builder, text: str, component: Expr, first_line: int = 1) -> None:
    markup = Markup(builder, text, lambda name: builder.member(component, name), first_line)
    markup.bind(" ".join(["$event $any $index", *(each[1] or each[2] for each in _OWN_NAMES.finditer(markup.text))]))
    for tag, position in markup.tags():
        if "-" in tag:
            markup.use(builder.offered(SELECTOR + tag), position)
    for directive in re.finditer(r"(?<=\s)[*\[]?([a-z]+[A-Z]\w*)(?=[\]=\s>])", markup.text):
        markup.use(builder.offered(SELECTOR + directive[1]), directive.start())
    found = [(value, start) for name, value, start in markup.attributes() if name.startswith(("(", "[", "*"))]
    found += [(each[1] or each[3] or "", each.start(1 if each[1] else 3)) for each in _BLOCK.finditer(markup.text)]
    for source, start in sorted([*found, *markup.interpolations()], key=lambda each: each[1]):
        if loop := _LOOP.match(source):
            markup.bind(loop[1], builder.argument(markup.read(loop[2], start + loop.start(2), pipes=PIPE), ""))
        else:
            markup.read(source, start, pipes=PIPE)
