"""Commands for conversations, working state and handoffs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from cam.cli import memory_text as text
from cam.cli.kit import answer, counted, flags, open_cam, read_text
from cam.cli.params import Argument, Option
from cam.memory.model.fields import parse_json
from cam.memory.model.results import Committed, Handoff, Receipt, Validation, WorkingState

Whose = Annotated[str | None, Option(help="Whose state it is, where several agents work at once.")]
Content = Annotated[str | None, Option(help="The message; else it is read from stdin.")]
MessageId = Annotated[str | None, Option(help="The host's id for the message.")]
Folder = Annotated[str, Argument(help="The task's folder, or its id.")]


def state_set(
    task: Annotated[str | None, Option(help="What you are doing. Another task starts afresh.")] = None,
    next: Annotated[str | None, Option(help="The next action.")] = None,
    blocked: Annotated[str | None, Option(help='What is in the way; "" clears it.')] = None,
    ttl: Annotated[int, Option(metavar="SECONDS", help="How long it holds.")] = 86_400,
    agent: Whose = None,
) -> None:
    """Record the work in hand. It comes first in every context pack until it expires.

    Examples:
        cam state set --task "Move sessions to Redis" --next "Port the logout test"
        cam state set --blocked "Waiting for the staging key"
    """
    with open_cam() as cam:
        answer(cam.state_set(task=task, next=next, blocked=blocked, ttl=ttl, agent=agent), _state)


def state_get(agent: Whose = None) -> None:
    """Show the work in hand.

    Examples:
        cam state get
    """
    with open_cam() as cam:
        answer(cam.state_get(agent=agent), _state)


def state_clear(agent: Whose = None) -> None:
    """Drop the work in hand.

    Examples:
        cam state clear
    """
    with open_cam() as cam:
        cam.state_clear(agent=agent)
    answer(None, _state)


def ingest(
    file: Annotated[str | None, Option(metavar="PATH", help="Read the conversation here, not from stdin.")] = None,
    wait: Annotated[float, Option(metavar="SECONDS", help="How long to wait for a busy database.")] = 2.0,
) -> None:
    """Store a conversation's messages, each once however often it is sent.

    The input is JSON: {session_id, scope?, idempotency_key?, messages: [{message_id, role, content, timestamp?,
    agent_id?, target_agent_id?}]}. If the database stays busy, the write is kept on disk and answers `pending`.

    Examples:
        cam ingest --file conversation.json
    """
    conversation = parse_json(
        read_text(file, missing="there is no conversation; pipe it in, or give --file"), "the input"
    )
    with open_cam() as cam:
        answer(cam.ingest(conversation, wait=wait, hash_embed=flags.hash_embed), _receipt)


def turn_prepare(
    session: Annotated[str, Option(help="The conversation.")] = "default",
    turn: Annotated[str | None, Option(help="The turn's id; one is made up if you give none.")] = None,
    message_id: MessageId = None,
    content: Content = None,
    agent: Annotated[str | None, Option(help="The agent that the message is for.")] = None,
) -> None:
    """Record the user's message, and print the context for answering it.

    Examples:
        cam turn prepare --session s1 --turn t1 --content "Why is the cache off?"
    """
    said = _content(content)
    with open_cam() as cam:
        prepared = cam.turn_prepare(
            said, session=session, turn=turn, message_id=message_id, agent=agent, hash_embed=flags.hash_embed
        )
    heading = f"prepared turn {prepared['turn_id']}"
    answer(prepared, lambda _: [heading, *_receipt(prepared["receipt"]), prepared["injectable_context"]])


def turn_commit(
    turn: Annotated[str, Option(help="A prepared turn.")],
    session: Annotated[str | None, Option(help="Its conversation, if several have such a turn.")] = None,
    message_id: MessageId = None,
    content: Content = None,
    agent: Annotated[str | None, Option(help="The agent that answered.")] = None,
) -> None:
    """Record the answer in a prepared turn. It is safe to repeat.

    Examples:
        cam turn commit --session s1 --turn t1 --content "It served stale prices."
    """
    said = _content(content)
    with open_cam() as cam:
        answer(cam.turn_commit(said, turn=turn, session=session, message_id=message_id, agent=agent), _receipt)


def job(
    id: Annotated[str, Argument(help="The job_id of a receipt.")],
    wait: Annotated[float, Option(metavar="SECONDS", help="Wait this long for a pending job.")] = 0,
    cancel: Annotated[bool, Option("--cancel", help="Drop it, unless it is stored already.")] = False,
) -> None:
    """Show what became of a conversation write.

    Examples:
        cam job 9c1d04e7b2aa --wait 10
    """
    with open_cam() as cam:
        answer(cam.job(id, wait=wait, cancel=cancel), _receipt)


def reconcile(
    wait: Annotated[float, Option(metavar="SECONDS", help="How long to wait for a busy database.")] = 2.0,
    retry: Annotated[bool, Option("--retry", help="Try the dead letters too.")] = False,
    cancel: Annotated[bool, Option("--cancel", help="Drop every job that is not stored yet.")] = False,
) -> None:
    """Store the conversation writes that are waiting.

    One that fails three times becomes a dead letter, and stays on disk.

    Examples:
        cam reconcile
    """
    with open_cam() as cam:
        counts = cam.reconcile(wait=wait, retry=retry, cancel=cancel)
    answer(counts, lambda _: ", ".join(f"{n} {status}" for status, n in counts.items() if n) or "nothing is waiting")


def remember(
    fact: Annotated[str, Argument(help="The fact, as it was said.")],
    user: Annotated[bool, Option("--user", help="It is about you, and holds in every project.")] = False,
) -> None:
    """Journal a fact, and write a task in which the agent decides what it changes.

    Examples:
        cam remember "We deploy on Tuesdays now"
    """
    with open_cam() as cam:
        answer(cam.remember(fact, user=user, hash_embed=flags.hash_embed), _handoff)


def consolidate(
    session: Annotated[str | None, Option(help="The conversation.", show_default="the last one")] = None,
    drifted: Annotated[bool, Option("--drifted", help="Review the memories whose code changed instead.")] = False,
    user: Annotated[bool, Option("--user", help="A conversation that was stored with the user's scope.")] = False,
) -> None:
    """Write a task in which the agent digests a conversation, or reviews what drifted.

    Examples:
        cam consolidate --session s1
        cam consolidate --drifted
    """
    with open_cam() as cam:
        answer(cam.consolidate(session=session, drifted=drifted, user=user, hash_embed=flags.hash_embed), _handoff)


def mem_validate(dir: Folder) -> None:
    """Check the output.json that an agent wrote for a task.

    Examples:
        cam mem validate .cam/tasks/5be0c1d2a377
    """
    with open_cam() as cam:
        answer(cam.mem_validate(dir), _findings)


def mem_commit(dir: Folder) -> None:
    """Apply a validated task, wholly and once.

    Examples:
        cam mem commit .cam/tasks/5be0c1d2a377
    """
    with open_cam() as cam:
        answer(cam.mem_commit(dir), _committed)


def _content(content: str | None) -> str:
    return read_text(None, missing="there is no message; give --content, or pipe it in") if content is None else content


def _state(state: WorkingState | None) -> Iterator[str]:
    if state is None:
        yield "no working state"
        return
    parts = {"task": state["current_task"], "next": state["next_action"], "blocked": state["blocked_reason"]}
    lines = [f"{name}: {value}" for name, value in parts.items() if value]
    yield text.bounded([*lines, f"expires: {text.local_time(state['expires_at'])}"], "")
    yield from text.redactions(state)


def _receipt(receipt: Receipt) -> Iterator[str]:
    outcomes = {
        "succeeded": f"{receipt['stored']:,} stored, {counted(receipt['duplicates'], 'duplicate')}",
        "pending": "kept on disk; `cam reconcile` or the next write stores it",
        "failed": "`cam reconcile` tries again",
        "dead_letter": "kept on disk; `cam reconcile --retry` tries again",
        "cancelled": "nothing was stored",
    }
    yield f"job {receipt['job_id']} {receipt['status']}: {outcomes[receipt['status']]}"
    if "error" in receipt:
        yield receipt["error"]
    yield from text.redactions(receipt)


def _handoff(handoff: Handoff) -> Iterator[str]:
    yield f"task {handoff['task_id']}: follow prompt.md in {handoff['local']['task_dir']}"
    yield f"then: cam mem validate {handoff['task_id']} && cam mem commit {handoff['task_id']}"
    if "remaining" in handoff:
        yield f"{handoff['remaining']:,} more wait for another `cam consolidate`"
    yield from text.redactions(handoff)


def _findings(validation: Validation) -> Iterator[str]:
    yield f"valid; `cam mem commit {validation['task_id']}` applies it" if validation["valid"] else "not valid:"
    yield from (f"  {finding['path']}: {finding['message']}" for finding in validation["findings"])


def _committed(result: Committed) -> Iterator[str]:
    done = "was committed before" if result.get("already_committed") else "is committed"
    yield f"task {result['task_id']} {done}: {counted(len(result['memories']), 'operation')}"
    yield from (f"  {memory['op']} {memory['id']}" for memory in result["memories"])
