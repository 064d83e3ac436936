"""Bug reports as users paste them, made from a project's own docs, tests and calls."""

from __future__ import annotations

from collections.abc import Iterator

from cam import Cam
from cam.code.model.paths import is_test
from cam.code.query.results import SearchHit

_PROSE, _EXAMPLE = 1500, 1200
"""Characters."""
_FRAMES = 12


def report(cam: Cam, title: str) -> str:
    """A section of the docs stands for the description, and a test for the steps to reproduce it."""
    section = cam.search(title, kind="section", limit=1)["hits"]
    tests = [hit for hit in cam.search(f"{title} test")["hits"] if is_test(hit["file_path"])]
    hits = cam.search(title, content="code")["hits"]
    calls = [hit for hit in hits if hit["kind"] in ("function", "method") and not is_test(hit["file_path"])]
    frames = [frame for hit in calls for frame in _frames(cam, hit)][:_FRAMES]
    parts = [title, "Description", _source(cam, section)[:_PROSE], "Steps to reproduce"]
    parts += [f"```python\n{_source(cam, tests)[:_EXAMPLE]}\n```", "Traceback (most recent call last):"]
    return "\n".join([*parts, *reversed(frames), f"ValueError: {title}"])


def _source(cam: Cam, hits: list[SearchHit]) -> str:
    return str(cam.read(hits[0]["id"]).get("source", "")) if hits else ""


def _frames(cam: Cam, hit: SearchHit) -> Iterator[str]:
    """Its own, then those of a chain of its callers."""
    path, line, name, text, symbol = hit["file_path"], hit["line"], hit["name"], hit["text"], hit["id"]
    for _ in range(_FRAMES // 2):
        yield f'  File "/srv/venv/lib/python3.12/site-packages/{path}", line {line}, in {name}\n    {text}'
        found = cam.ref(symbol, edge="calls", tests=False)
        if found["status"] != "ok" or not found["refs"]:
            return
        use = found["refs"][0]
        path, line, name, text, symbol = use["file_path"], use["line"], use["name"], use["text"], use["id"]
