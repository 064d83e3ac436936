"""Keeping an answer small enough for a host, without dropping a hit or changing its shape."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cam.base.errors import CamError
from cam.base.wire import compact

ANSWER_BYTES = 24_000
"""Bodies and source are shortened until the answer fits this."""
UNPAGED_ROWS_BYTES = 256_000
"""A list longer than this must be asked for in pages."""
SHORTEST_TEXT = 200

ROW_PAGED = ("cam_ls", "cam_mem_tree")
"""Tools that answer with a list of any length, and so take `offset` and `limit`."""
TEXT_PAGED = ("cam_read", "cam_mem_show")
"""Tools that answer with one text of any length, and so take `offset`, in characters."""

_TEXTS = ("body", "source")


def paging_arguments(tool: str) -> dict[str, dict[str, Any]]:
    if tool in ROW_PAGED:
        return {"offset": {"type": "integer"}, "limit": {"type": "integer"}}
    if tool in TEXT_PAGED:
        return {"offset": {"type": "integer", "description": "next_offset of a cut answer"}}
    return {}


def render(tool: str, result: Any, *, offset: int = 0, limit: int | None = None) -> str:
    """The page of `result` that was asked for, as JSON. `result` may be changed."""
    if offset < 0 or (limit is not None and limit < 1):
        raise CamError("usage", "`offset` must be 0 or more, and `limit` 1 or more")
    if tool in ROW_PAGED:
        text = compact(result[offset:][:limit])
        if limit is None and _size(text) > UNPAGED_ROWS_BYTES:
            raise CamError("limit", f"the answer has {len(result):,} rows; page through them with `limit` and `offset`")
        return text
    if offset:
        for holder, key in _texts(result):
            holder[key] = holder[key][offset:]
    text = compact(result)
    if _size(text) <= ANSWER_BYTES:
        return text
    for holder, key in _shorten(result, _size(text)):
        if tool in TEXT_PAGED:
            holder["next_offset"] = offset + len(holder[key])
    return compact(result)


def _shorten(result: Any, size: int) -> Iterator[tuple[dict[str, Any], str]]:
    """Share the room among the texts: short ones stay whole, and long ones get equal parts of the rest."""
    texts = sorted(((_size(compact(holder[key])), holder, key) for holder, key in _texts(result)), key=lambda t: t[0])
    marks = len(',"source_truncated":true,"next_offset":1000000000')
    room = ANSWER_BYTES - size + sum(length - marks for length, _, _ in texts)
    for position, (length, holder, key) in enumerate(texts):
        share = max(room // (len(texts) - position), SHORTEST_TEXT)
        if length > share:
            holder[key] = _head(holder[key], share)
            holder[f"{key}_truncated"] = True
            yield holder, key
        room -= min(length, share)


def _head(text: str, size: int) -> str:
    """As much of the start of `text` as takes `size` bytes of JSON, ending at a line's end if one is near."""
    text = text[:size]
    while (found := _size(compact(text))) > size:
        text = text[: len(text) * size // found]
    line_end = text.rfind("\n") + 1
    return text[:line_end] if line_end > 0.8 * len(text) else text


def _texts(result: Any) -> Iterator[tuple[dict[str, Any], str]]:
    pending = [result]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += value.values()
            yield from ((value, key) for key in _TEXTS if isinstance(value.get(key), str))


def _size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))
