"""Every text on its way into a store passes through here: checked, made valid Unicode, and redacted."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from cam.base.decoding import decode
from cam.base.errors import CamError
from cam.base.wire import valid_unicode
from cam.memory.model import excerpts, limits
from cam.memory.model.language import require_english
from cam.memory.model.memory import Anchor
from cam.memory.model.redaction import MARK, redact

Records = str | Iterable[Mapping[str, Any]]
"""JSON Lines, or the objects themselves."""

_ID = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.ASCII)


class Cleaner:
    """Counts what it redacts."""

    def __init__(self) -> None:
        self.redacted = 0

    def text(self, value: object, what: str, most: int, *, blank: bool = False, heading: str = "") -> str:
        text = plain(value, what, most, blank=blank)
        text, count = redact(text, heading)
        self.redacted += count
        return text

    def message(self, value: object, what: str) -> str:
        """What was said in a conversation. Nobody can send it again without the NUL that a tool printed."""
        return self.text(value.replace("\0", "\ufffd") if isinstance(value, str) else value, what, limits.BODY)

    def label(self, value: object, what: str) -> str | None:
        """A `Label` as text."""
        if value is None:
            return None
        named = str(value) if type(value) is int else value
        return self.text(named, what, limits.LABEL, blank=True).strip() or None

    def cues(self, value: object) -> tuple[str, ...]:
        """Each as one line, and once. Blank ones are dropped."""
        lines = (" ".join(self.text(cue, "a cue", limits.LABEL, blank=True).split()) for cue in several(value, "cues"))
        cues = tuple(dict.fromkeys(filter(None, lines)))
        limits.check("the number of cues", len(cues), limits.CUES, "give fewer")
        return cues

    def anchors(self, anchors: Iterable[Anchor]) -> tuple[Anchor, ...]:
        """One for each place. Secrets in the code do not count as the caller's."""
        places: dict[tuple[str, str | None], Anchor] = {}
        for anchor in anchors:
            places.setdefault(anchor.place, anchor)
        limits.check("the number of anchors", len(places), limits.RELATIONS, "name fewer")
        return tuple(map(excerpts.cleaned, places.values()))


def plain(value: object, what: str, most: int, *, blank: bool = False) -> str:
    if value is None:
        raise CamError("usage", f"{what} is missing; give one")
    if not isinstance(value, str):
        raise CamError("usage", f"{what} must be text, not {type(value).__name__}")
    # A mark can be longer than the secret that it replaced, and what was stored once must be accepted again.
    length = len(value) - value.count(MARK) * (len(MARK) - 1)
    limits.check(f"the length of {what}", length, most, "shorten or split it")
    text = value if value.isascii() else _repaired(value).lstrip("\ufeff")
    if "\0" in text:
        raise CamError("usage", f"{what} holds a NUL character; give text, not binary data")
    if not blank and not text.strip():
        raise CamError("usage", f"{what} is blank; give some text")
    return unix_lines(text)


def query(value: object, what: str, *, blank: bool = False) -> str:
    """Text that memories are searched by."""
    text = plain(value, what, limits.QUERY, blank=blank)
    require_english(text, what)
    return text


def unix_lines(text: str) -> str:
    """Applied twice it changes nothing more, or an export would differ from its store on import."""
    return re.sub(r"(?<!\r)\r++\n", "\n", text) if "\r" in text else text


def _repaired(text: str) -> str:
    """Arguments in another encoding arrive with escaped bytes, and a text that was cut can hold half an emoji."""
    try:
        text.encode()
    except UnicodeEncodeError:
        try:
            return decode(text.encode(errors="surrogateescape")) or "\0"
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def choice(value: object, what: str, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise CamError("usage", f"{what} must be one of {', '.join(choices)}, not {str(value)[:80]!r}")
    return value


def switch(value: object, what: str) -> bool:
    if value not in (None, True, False):
        raise CamError("usage", f"{what} must be true or false")
    return bool(value)


def identifier(value: object, what: str) -> str:
    """An id from a file. It may name a file in turn, so it holds nothing that a path could."""
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise CamError("usage", f"{what} must be a memory's id, not {str(value)[:80]!r}")
    return value


def several(value: object, what: str) -> list[Any]:
    """None, one value or a list of them."""
    values = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
    limits.check(f"the number of values of {what}", len(values), limits.RELATIONS, "name fewer")
    return values


def mapping(value: object, what: str, known: Iterable[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise CamError("usage", f"{what} must be a JSON object")
    if known is not None and (unknown := value.keys() - set(known)):
        name = str(min(unknown, key=str))[:80]
        raise CamError("usage", f"{what} has the unknown field {name!r}; its fields are {', '.join(known)}")
    return value


@contextmanager
def located(place: str | None) -> Iterator[None]:
    """Name the record that a failure is about."""
    try:
        yield
    except CamError as error:
        if place is None:
            raise
        raise CamError(error.code, f"{place}: {error.message} (nothing was stored)") from error


def parse_json(text: str, what: str) -> Any:
    try:
        return json.loads(valid_unicode(text))
    except (ValueError, RecursionError) as error:
        raise CamError("usage", f"{what} is not valid JSON: {error}") from error


def numbered(records: Records) -> list[tuple[str, Any]]:
    """Each record with its place. Text is JSON Lines, or one JSON array."""
    if isinstance(records, str):
        limits.check("the input's length", len(records), limits.INPUT_BYTES, "split it")
        text = records.lstrip("\ufeff")
        if not text.lstrip().startswith("["):
            return [(place, parse_json(line, place)) for place, line in _few_enough(_lines(text))]
        records = parse_json(text, "the input, read as one array from line 1,")
    return _few_enough((f"record {number}", record) for number, record in enumerate(records, 1))


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Those that are not blank. Only `\\n` ends one, since a JSON string may hold U+2028."""
    number, position = 1, 0
    for found in re.finditer(r"\S.*", text):
        number, position = number + text.count("\n", position, found.start()), found.end()
        yield f"line {number}", found[0]


def _few_enough(records: Iterator[tuple[str, Any]]) -> list[tuple[str, Any]]:
    found = list(islice(records, limits.RECORDS + 1))
    if len(found) > limits.RECORDS:
        raise CamError("limit", f"the number of records is over the limit of {limits.RECORDS:,}; split them")
    return found
