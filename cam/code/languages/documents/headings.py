"""The headings of Markdown and of reStructuredText."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_MAX_TITLE = 200
_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})")
_RAW_HTML = re.compile(r" {0,3}<(?:!--|(pre|script|style)\b)", re.IGNORECASE)
_HASHES = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*))?$")
_HTML_HEADING = re.compile(r" {0,3}<h([1-6])\b[^>]*>(.*)</h\1>", re.IGNORECASE)
_UNDERLINE = re.compile(r" {0,3}(=+|-+)[ \t]*$")
_NOT_A_PARAGRAPH = re.compile(r" {4}|\t| {0,3}(?:[<>|]|(?:[-*+]|\d+[.)])[ \t]|([-*_])(?: *\1){2,} *$)")
_MARKDOWN_MARKUP = re.compile(
    r"`+([^`]*)`+|!\[[^\]]*\]\([^)]*\)|\[([^\[\]]*)\](?:\([^)]*\)|\[[^\]]*\])"
    r"|\\(\W)|</?\w[^<>]*>|\{ *[#:][^{}]*\}|\*+|\s#+$"
)
_ADORNMENTS = frozenset(mark * 2 for mark in "=-`:'\"~^_*+#<>.")
_RST_MARKUP = re.compile(r"(?::[\w:-]{1,40}:)?`+~?([^`<]*)(?:<[^`]*)?`+_{0,2}|\\(\W)|\*+")


class Heading(NamedTuple):
    level: int
    title: str
    line: int
    first_line: int
    """That of its overline, if it has one."""


def markdown(lines: Sequence[str]) -> Iterator[Heading]:
    closed_by: re.Pattern[str] | None = None
    paragraph = 0
    """The line on which the current paragraph began; -1 in a block of another kind."""
    start = _after_front_matter(lines)
    for number, line in enumerate(lines[start:], start + 1):
        began, paragraph = paragraph, 0
        if closed_by is not None:
            closed_by = None if closed_by.search(line) else closed_by
        elif fence := _FENCE.match(line):
            closed_by = re.compile(rf"^[ \t>]*{fence[1]}+[ \t]*$")
        elif raw := _RAW_HTML.match(line):
            end = re.compile(f"</{raw[1]}>" if raw[1] else "-->", re.IGNORECASE)
            closed_by = None if end.search(line) else end
        elif hashes := _HASHES.match(line):
            yield Heading(len(hashes[1]), _plain(hashes[2] or "", _MARKDOWN_MARKUP), number, number)
        elif html := _HTML_HEADING.match(line):
            yield Heading(int(html[1]), _plain(html[2], _MARKDOWN_MARKUP), number, number)
        elif began > 0 and (underline := _UNDERLINE.match(line)):
            title = _plain(" ".join(lines[began - 1 : number - 1]), _MARKDOWN_MARKUP)
            yield Heading(1 if underline[1][0] == "=" else 2, title, began, began)
        elif line.strip():
            paragraph = -1 if _NOT_A_PARAGRAPH.match(line) else began or number


def _after_front_matter(lines: Sequence[str]) -> int:
    mark = lines[0].rstrip()
    ends = (number for number, line in enumerate(lines[1:], 2) if line.rstrip() == mark)
    return next(ends, 0) if mark in ("---", "+++") else 0


def rst(lines: Sequence[str]) -> Iterator[Heading]:
    """A heading's level is the order in which its style first appears."""
    styles: dict[tuple[str, bool], int] = {}
    free = 0
    """The index of the first line that no heading has taken."""
    for at in [at for at, line in enumerate(lines) if line[:2] in _ADORNMENTS]:
        rule = lines[at].rstrip()
        if at <= free or rule.strip(rule[0]):
            continue
        title, above = lines[at - 1].rstrip(), lines[at - 2].rstrip() if at - 2 >= free else ""
        overlined = above == rule
        if title and (overlined or not (above or title[0].isspace())) and len(rule) >= min(len(title), 4):
            level = styles.setdefault((rule[0], overlined), len(styles) + 1)
            yield Heading(level, _plain(title, _RST_MARKUP), at, at - overlined)
            free = at + 1


def _plain(title: str, markup: re.Pattern[str]) -> str:
    """A title as it is shown, without its inline markup."""
    text = markup.sub(lambda found: "".join(found.groups("")), title[: 5 * _MAX_TITLE].rstrip())
    return " ".join(text.split())[:_MAX_TITLE]


BY_FORMAT: dict[str, Callable[[Sequence[str]], Iterator[Heading]]] = {"markdown": markdown, "mdx": markdown, "rst": rst}
