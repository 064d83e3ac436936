"""A shared memory's file: Markdown under YAML front matter, which is written as `name: JSON value` lines."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from cam.base.decoding import decode
from cam.base.errors import CamError
from cam.memory.model import times
from cam.memory.model.fields import Cleaner, mapping
from cam.memory.model.memory import Memory
from cam.memory.model.records import from_record, to_record

_FIELDS = (
    *("format", "id", "summary", "type", "topic", "author", "agent", "created_at", "parent_id", "supersedes"),
    *("links", "always", "cues"),
)
_MAX_VALUES = 20_000
"""Several times what a memory with the most anchors and links has."""
_FENCE = re.compile(r"^---[ \t]*$\n?", re.MULTILINE)
_LITERAL = re.compile(r"|null|true|false|[1-9][0-9]{0,10}")
_NOT_RAW = re.compile(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
"""What a JSON string holds as it is, and YAML takes only escaped."""


def render(memory: Memory) -> str:
    record = to_record(memory) | {"created_at": times.rfc3339(memory.created_at)}
    lines = [f"{name}: {_json(record[name])}" for name in _FIELDS if name in record]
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
    record = {name: value for name, value in _front_matter(parts[1]).items() if name in (*_FIELDS, "anchors")}
    record["body"] = parts[2].removeprefix("\n").removesuffix("\n")
    if record.get("id") is None:
        raise CamError("usage", "its front matter has no id")
    if type(record["id"]) is int:
        record["id"] = str(record["id"])
    memory = from_record(record, Cleaner(), now)
    # Under a slow clock it would arrive faded.
    return memory._replace(team=True, recalled_at=max(memory.recalled_at, memory.created_at))


def _front_matter(text: str) -> Mapping[str, Any]:
    import yaml

    class Loader(yaml.BaseLoader):
        values = 0

        def compose_node(self, parent: Any, index: Any) -> Any:
            self.values += 1
            if self.values > _MAX_VALUES:
                raise CamError("limit", f"its front matter has over {_MAX_VALUES:,} names and values")
            return super().compose_node(parent, index)

    try:
        node = yaml.compose(_NOT_RAW.sub(lambda found: f"\\u{ord(found[0]):04x}", "\n" + text), Loader)
        return mapping(_value(node, set()) if node else {}, "its front matter")
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise CamError("usage", f"{f'line {mark.line + 1}' if mark else 'its front matter'} is not YAML") from error


def _value(node: Any, seen: set[object]) -> Any:
    """Only JSON's literals have a type: to YAML's own rules an unquoted `no`, date or id of digits is not text."""
    if node in seen:
        raise CamError("usage", "its front matter has an alias, which could make it endless")
    seen.add(node)
    if node.id == "scalar":
        return json.loads(node.value or "null") if not node.style and _LITERAL.fullmatch(node.value) else node.value
    if node.id == "sequence":
        return [_value(item, seen) for item in node.value]
    fields = {str(_value(name, seen)): _value(value, seen) for name, value in node.value}
    if len(fields) < len(node.value):
        raise CamError("usage", "its front matter has a name twice")
    return fields
