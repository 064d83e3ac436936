"""Tools for conversations, working state and handoffs."""

from typing import Any, Literal

from cam.api import Cam
from cam.base.errors import CamError
from cam.mcp.tool import Tool
from cam.memory.model.results import Receipt, WorkingState


def _state(
    cam: Cam,
    *,
    action: Literal["get", "set", "clear"] | None = None,
    task: str | None = None,
    next: str | None = None,
    blocked: str | None = None,
    ttl: int = 86_400,
    agent: str | None = None,
) -> WorkingState | None:
    given = (task, next, blocked) != (None, None, None)
    if action == "set" or (action is None and given):
        return cam.state_set(task=task, next=next, blocked=blocked, ttl=ttl, agent=agent)
    if given:
        raise CamError("usage", f"the action {action} takes no task, next or blocked; use set")
    if action == "clear":
        cam.state_clear(agent=agent)
        return None
    return cam.state_get(agent=agent)


def _ingest(
    cam: Cam,
    *,
    session_id: str,
    messages: list[dict[str, Any]],
    scope: Literal["project", "user"] | None = None,
    idempotency_key: str | None = None,
    wait: float = 2.0,
    hash_embed: bool = False,
) -> Receipt:
    conversation = {"session_id": session_id, "messages": messages, "scope": scope, "idempotency_key": idempotency_key}
    return cam.ingest(conversation, wait=wait, hash_embed=hash_embed)


_THEN = "Follow prompt.md in the task_dir, then call cam_mem_validate and cam_mem_commit."

TOOLS = (
    Tool(
        "cam_state",
        _state,
        "Get, set or clear the work in hand, so that a later conversation can resume it.",
        effect="repeatable",
    ),
    Tool(
        "cam_ingest",
        _ingest,
        "Store a conversation's messages, each once. `pending` means kept on disk until the database is free.",
        notes={"messages": "{message_id, role, content, timestamp?, agent_id?, target_agent_id?}"},
        effect="repeatable",
        default=False,
    ),
    Tool(
        "cam_turn_prepare",
        Cam.turn_prepare,
        "Record the user's message, and get the context for answering it.",
        effect="writes",
        default=False,
    ),
    Tool(
        "cam_turn_commit", Cam.turn_commit, "Record the answer in a prepared turn.", effect="repeatable", default=False
    ),
    Tool("cam_job", Cam.job, "Show, wait for or cancel a conversation write.", effect="repeatable", default=False),
    Tool("cam_reconcile", Cam.reconcile, "Store the conversation writes that wait.", effect="writes", default=False),
    Tool("cam_remember", Cam.remember, f"Journal a raw fact as a task. {_THEN}", effect="writes", default=False),
    Tool(
        "cam_consolidate",
        Cam.consolidate,
        f"Make a task of a conversation's undigested messages, or of the drifted memories. {_THEN}",
        effect="writes",
        default=False,
    ),
    Tool("cam_mem_validate", Cam.mem_validate, "Check a task's output.json.", effect="repeatable", default=False),
    Tool("cam_mem_commit", Cam.mem_commit, "Apply a validated task, once.", effect="repeatable", default=False),
)
