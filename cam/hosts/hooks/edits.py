"""The files that a tool call edited, and what they held before, as far as its event tells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_EDITING_TOOL = re.compile("edit|write|replace|patch|delete|create", re.IGNORECASE)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)\s*$\n?", re.MULTILINE)
_HUNK = re.compile(r"^(?:@@|\*\*\* ).*\n?", re.MULTILINE)


class EditedFile(NamedTuple):
    path: str
    replacements: tuple[tuple[str, str], ...] = ()
    """Each old text with the new one, in the order in which they were made."""
    original: str | None = None

    def before(self, text: str) -> str | None:
        """What the file held before it came to hold `text`; None if the event does not tell."""
        if self.original is not None:
            return _with_newlines(self.original).removeprefix("\ufeff")
        for old, new in reversed([tuple(map(_with_newlines, pair)) for pair in self.replacements]):
            if not new or text.count(new) != 1:
                return None
            text = text.replace(new, old)
        return text if self.replacements else None


def edited_files(tool: str, arguments: object, response: object) -> list[EditedFile]:
    if not (_EDITING_TOOL.search(tool) and isinstance(arguments, dict)):
        return []
    # Claude Code lists one file's edits, and VS Code those of several files.
    listed = arguments.get("edits") or arguments.get("replacements")
    steps = [arguments | step for step in listed if isinstance(step, dict)] if isinstance(listed, list) else [arguments]
    files: dict[str, list[tuple[str, str]]] = {}
    for step in steps:
        if path := _text(step, "file_path", "filePath", "path"):
            old, new = _text(step, "old_string", "oldString"), _text(step, "new_string", "newString")
            files.setdefault(path, []).append((old or "", new or ""))
    if not files:
        return list(_patched(_text(arguments, "command", "input", "patch", "patchText") or ""))
    original = _original(response) if len(files) == 1 else None
    return [EditedFile(path, tuple(pairs), original) for path, pairs in files.items()]


def _original(response: object) -> str | None:
    """Claude Code and Gemini CLI send the whole of the old text."""
    if not isinstance(response, dict):
        return None
    shown = response.get("returnDisplay")
    return _text(shown, "originalContent") if isinstance(shown, dict) else _text(response, "originalFile")


def _patched(patch: str) -> Iterator[EditedFile]:
    """The files of an `apply_patch`."""
    _, *parts = _PATCHED_FILE.split(_with_newlines(patch))
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        hunks = [hunk.removesuffix("\n").split("\n") for hunk in _HUNK.split(body) if hunk.strip()]
        yield EditedFile(path, tuple((_without(lines, "+"), _without(lines, "-")) for lines in hunks))


def _without(lines: list[str], sign: str) -> str:
    return "".join(f"{line[1:]}\n" for line in lines if not line.startswith(sign))


def _text(fields: dict[str, Any], *keys: str) -> str | None:
    return next((value for key in keys if isinstance(value := fields.get(key), str)), None)


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n")
