"""What may be kept of a part of a file. Secrets are found in the whole file, since a part can lack what tells them."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from cam.context.anchors.sources import Source
from cam.memory.model import redaction

Span = tuple[int, int]

_SAMPLE_LINE = re.compile(
    r"""^[ \t#-]*(?:(?:export[ \t]+)?["']?[A-Za-z_][\w.-]*["']?[ \t]*[=:])?[ \t]*(?P<rest>.*)""", re.MULTILINE
)
_HARMLESS = re.compile(r"""["']?(?:[A-Za-z][a-z]{0,11}|[\d.]{1,8}[a-z]{0,2})?["']?,?\s*""")


def is_quotable(root: Path, path: str) -> bool:
    """Whether the file, and what it links to, belongs to the project. A teammate's anchor can name any file."""
    from cam.code.index.ignore import is_ignored

    real = (root / path).resolve()
    names = {path, real.relative_to(root).as_posix()} if real.is_relative_to(root) else set()
    return bool(names) and not any(is_ignored(str(root), name) for name in names)


def quoted(source: Source, span: Span, hidden: Iterable[Span] = ()) -> str:
    """This span of the text, without its secrets or the `hidden` spans."""
    if source.is_private and not source.is_sample:
        return ""
    at, end = span
    parts: list[str] = []
    secrets, reach = source.derived(_secrets)
    near = secrets[bisect_right(reach, at) : bisect_left(secrets, (end,))]
    for start, stop in sorted(each for each in (*near, *hidden) if each[0] < end and each[1] > at):
        if start >= at or not parts:
            parts += [source.text[at:start], redaction.MARK]
        parts.append("\n" * source.text.count("\n", max(start, at), min(stop, end)))
        at = max(at, stop)
    return "".join([*parts, source.text[at:end]])


def _secrets(source: Source) -> tuple[list[Span], list[int]]:
    """In order; and for each, the furthest end so far."""
    spans = sorted((*redaction.find(source.text), *(_sample_values(source.text) if source.is_sample else ())))
    return spans, list(accumulate((end for _, end in spans), max))


def _sample_values(text: str) -> Iterator[Span]:
    """A file like `.env.example` can hold a real secret under any name, so only a short word or number is shown."""
    return (line.span("rest") for line in _SAMPLE_LINE.finditer(text) if not _HARMLESS.fullmatch(line["rest"]))
