"""The hosts' events in one form, and an answer in each host's."""

from __future__ import annotations

import re
from typing import Any, Literal, NamedTuple

from cam.base.project import env

Kind = Literal["start", "compacting", "prompt", "tool", "stop"]

_KINDS: dict[str, Kind] = {
    "sessionstart": "start",
    "precompact": "compacting",
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "posttooluse": "tool",
    "stop": "stop",
    "afteragentresponse": "stop",
}
_EDITING_TOOL = re.compile("edit|write|replace|patch|delete", re.IGNORECASE)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)


class Event(NamedTuple):
    host: str
    name: str
    kind: Kind | None
    session: str
    turn: str
    folder: str
    source: str
    """Why a conversation starts: `startup`, `resume`, `clear` or `compact`."""
    text: str
    """The user's prompt, or the agent's last message."""
    edited: list[str]
    transcript: str

    @classmethod
    def parse(cls, host: str, payload: Any) -> Event:
        fields = payload if isinstance(payload, dict) else {}
        roots = fields.get("workspace_roots")
        # Cursor also runs the hooks that were installed for Claude Code.
        host = "cursor" if "cursor_version" in fields else host
        name = _first(fields, "hook_event_name")
        folder = roots[0] if isinstance(roots, list) and roots else _first(fields, "cwd")
        return cls(
            host=host,
            name=name,
            kind=_KINDS.get(name.lower()),
            session=_first(fields, "conversation_id", "session_id", "transcript_path"),
            turn=_first(fields, "turn_id", "generation_id", "prompt_id"),
            folder=_native(str(folder or env("CURSOR_PROJECT_DIR") or env("CLAUDE_PROJECT_DIR") or ".")),
            source=_first(fields, "source"),
            text=_first(fields, "prompt", "last_assistant_message", "text"),
            edited=_edited(_first(fields, "tool_name"), fields.get("tool_input")),
            transcript=_first(fields, "transcript_path"),
        )

    @property
    def takes_context(self) -> bool:
        return self.kind in ("start", "tool") or (self.kind == "prompt" and self.host != "cursor")

    def reply(self, context: str | None) -> dict[str, Any]:
        if self.host != "cursor":
            return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}} if context else {}
        if self.kind == "prompt":
            return {"continue": True}
        return {"additional_context": context} if context else {}


def _first(fields: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def _native(folder: str) -> str:
    """Cursor on Windows names a root as `/c:/work`."""
    return re.sub(r"^/(?=[A-Za-z]:[/\\])", "", folder)


def _edited(tool: str, arguments: object) -> list[str]:
    if not (_EDITING_TOOL.search(tool) and isinstance(arguments, dict)):
        return []
    if path := _first(arguments, "file_path", "path"):
        return [path]
    return _PATCHED_FILE.findall(_first(arguments, "command", "input", "patch"))
