"""A shared memory's file: Markdown under front matter of `name: JSON value` lines, which is also valid YAML."""

from __future__ import annotations

import json
import re
from typing import Any

from cam.base.decoding import decode
from cam.base.errors import CamError
from cam.memory.model import times
from cam.memory.model.fields import Cleaner, parse_json
from cam.memory.model.memory import Memory
from cam.memory.model.records import from_record, to_record

_FIELDS = ("format", "id", "summary", "type", "topic", "author", "agent", "created_at", "parent_id", "supersedes")
_READ = (*_FIELDS, "links", "anchors")
_FENCE = re.compile(r"^---[ \t]*$\n?", re.MULTILINE)


def render(memory: Memory) -> str:
    record = to_record(memory) | {"created_at": times.rfc3339(memory.created_at)}
    lines = [f"{name}: {_json(record[name])}" for name in (*_FIELDS, "links") if name in record]
    if memory.anchors:
        lines += ["anchors:", *(f"  - {_json(anchor)}" for anchor in record["anchors"])]
    return "---\n{}\n---\n\n{}\n".format("\n".join(lines), memory.body)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def parse(data: bytes, now: float) -> Memory:
    """A team memory. The file cannot choose its status, its retention or its origin."""
    text = decode(data)
    if text is None:
        raise CamError("usage", "it is not text")
    parts = _FENCE.split(text.lstrip(), maxsplit=2)
    if len(parts) < 3 or parts[0]:
        raise CamError("usage", "it does not start with front matter between two `---` lines")
    record = {name: value for name, value in _front_matter(parts[1]).items() if name in _READ}
    record["body"] = parts[2].removeprefix("\n").removesuffix("\n")
    if "id" not in record:
        raise CamError("usage", "its front matter has no id")
    return from_record(record, Cleaner(), now)._replace(team=True)


def _front_matter(text: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    items: list[Any] | None = None
    for number, raw in enumerate(text.split("\n"), 2):
        line = raw.strip()
        if not line or line.startswith("#"):
            continue
        name, colon, value = line.partition(":")
        if line.startswith("- ") and items is not None:
            items.append(_value(line[2:].strip(), number))
        elif not colon or not name.isidentifier() or name in fields:
            raise CamError("usage", f"line {number} is not a new `name: value`")
        elif value.strip():
            fields[name], items = (
                value.strip() if name == "id" and '"' not in value else _value(value.strip(), number),
                None,
            )
        else:
            fields[name] = items = []
    return fields


def _value(text: str, number: int) -> Any:
    """JSON, or a word that a formatter has unquoted."""
    if text[:1] in '"[{' or text == "null" or (text.isdigit() and len(text) < 12):
        return parse_json(text, f"line {number}")
    return text[1:-1].replace("''", "'") if text[0] == text[-1] == "'" else text
