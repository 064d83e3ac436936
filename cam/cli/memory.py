"""Commands that write, recall and look after memories."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from cam.base.errors import CamError
from cam.base.wire import compact
from cam.cli import memory_options as shared
from cam.cli import memory_text as text
from cam.cli.kit import answer, flags, open_cam, read_text, write_lines
from cam.cli.params import Argument, Option, UsageError
from cam.memory.model import limits
from cam.memory.model.results import Forgotten, MemoryType


def add(
    summary: Annotated[str | None, Option(help="One line that says what the memory is about. Required.")] = None,
    body: Annotated[str | None, Option(help="The memory's text; else it is read from --file or stdin.")] = None,
    file: Annotated[str | None, Option(metavar="PATH", help="Read the body from this file.")] = None,
    parent: Annotated[str | None, Option(metavar="ID", help="Hang it below this memory.")] = None,
    supersedes: Annotated[list[str] | None, Option(metavar="ID", help="The revision it replaces. Repeats.")] = None,
    about: Annotated[list[str] | None, Option(metavar="SYMBOL|FILE", help="Pin it to this code. Repeats.")] = None,
    link: Annotated[list[str] | None, Option(metavar="ID", help="A related memory. Repeats.")] = None,
    type: Annotated[
        MemoryType | None, Option(help="A fact (the default), an event, a how-to, or who someone is.")
    ] = None,
    topic: Annotated[str | None, Option(help="A heading to file it under.")] = None,
    session: Annotated[str | None, Option(help="The conversation it came from.")] = None,
    agent: Annotated[str | None, Option(help="The agent that wrote it.")] = None,
    user: Annotated[bool, Option("--user", help="Keep it for you, in every project.")] = False,
    at: Annotated[str | None, Option(metavar="TIME", help="When it was learnt, if not now.")] = None,
    idempotency_key: Annotated[str | None, Option(help="A retry with this key returns the first result.")] = None,
    batch: Annotated[
        str | None, Option(metavar="FILE|-", help="JSON Lines of {summary, body, ...}: all are stored, or none.")
    ] = None,
) -> None:
    """Store a memory: one fact, with its reason.

    Secrets are redacted first. To correct a memory, supersede it: nothing is overwritten.

    Examples:
        cam add --summary "Retries are capped at 3" --body "The gateway bans a fourth." --about retry
        cam add --summary "Release steps" --type procedural < notes.md
        cam add --summary "Retries are capped at 5" --body "The ban was lifted." --supersedes 3f2a
    """
    given: dict[str, Any] = {"parent": parent, "supersedes": supersedes, "about": about, "link": link, "type": type}
    given |= {"topic": topic, "session": session, "agent": agent, "user": user, "at": at}
    if batch is not None:
        if (summary, body, file, idempotency_key) != (None, None, None, None):
            raise UsageError("With --batch, each line has its own summary, body and idempotency_key")
        lines = read_text(batch, missing="--batch - reads JSON Lines from stdin; pipe them in")
        with open_cam() as cam:
            stored = cam.add_batch(lines, defaults=given, hash_embed=flags.hash_embed)
        answer(stored, lambda result: (line for memory in result["memories"] for line in text.added(memory)))
        return
    if summary is None:
        raise UsageError("Missing option '--summary'")
    if body is not None and file is not None:
        raise UsageError("Give the body with --body or with --file, not both")
    if body is None:
        body = read_text(file, missing="there is no body; give --body, --file, or text on stdin", limit=4 * limits.BODY)
    with open_cam() as cam:
        answer(
            cam.add(summary, body, idempotency_key=idempotency_key, hash_embed=flags.hash_embed, **given), text.added
        )


def recall(
    query: Annotated[str, Argument(help="A question, or some keywords.")],
    limit: Annotated[int, Option(help="The most memories to show.")] = 3,
    no_expand: Annotated[bool, Option("--no-expand", help="Do not pull in a match's newest revision.")] = False,
    include_superseded: shared.IncludeSuperseded = False,
    snippets: Annotated[bool, Option("--snippets", help="Below the top hit, cut long bodies to the match.")] = False,
    no_refresh: Annotated[bool, Option("--no-refresh", help="Leave the hits' retention as it is.")] = False,
    explain: Annotated[bool, Option("--explain", help="Say why each hit ranks where it does.")] = False,
    type: shared.Type = None,
    topic: shared.Topic = None,
    session: shared.Session = None,
    agent: shared.Agent = None,
    origin: shared.Origin = None,
    no_messages: shared.NoMessages = False,
    since: shared.Since = None,
    until: shared.Until = None,
    order: shared.Order = None,
    axis: shared.Axis = "created",
    timezone: shared.Timezone = None,
    now: shared.Now = None,
) -> None:
    """Find the memories that answer a question.

    Check a hit marked drifted, stale or "needs update" against the code, then confirm or supersede it.

    Examples:
        cam recall "why are retries capped"
        cam recall "deploy" --since 7d --type episodic --limit 10
    """
    filters = shared.filters_among(locals())
    with open_cam() as cam:
        hits = cam.recall(
            query,
            limit=limit,
            expand=not no_expand,
            include_superseded=include_superseded,
            snippets=snippets,
            refresh=not no_refresh,
            explain=explain,
            hash_embed=flags.hash_embed,
            **filters,
        )
    answer(hits, text.hits)


def mem_tree(include_superseded: shared.IncludeSuperseded = False, user: shared.User = False) -> None:
    """Show the written memories by parent.

    Examples:
        cam mem tree
    """
    with open_cam() as cam:
        answer(cam.mem_tree(include_superseded=include_superseded, user=user), text.tree)


def mem_show(id: shared.Id) -> None:
    """Show one memory in full, without refreshing it.

    Examples:
        cam mem show 3f2a
    """
    with open_cam() as cam:
        answer(cam.mem_show(id), text.detail)


def mem_list(
    limit: Annotated[int, Option(help="Memories in a page.")] = 20,
    offset: Annotated[int, Option(help="Memories to skip.")] = 0,
    drifted: Annotated[bool, Option("--drifted", help="Only those whose code has changed or gone.")] = False,
    needs_update: Annotated[bool, Option("--needs-update", help="Only those that have faded.")] = False,
    conflicting: Annotated[bool, Option("--conflicting", help="Only the ends of forked chains.")] = False,
    forgotten: Annotated[bool, Option("--forgotten", help="Only the forgotten.")] = False,
    include_superseded: shared.IncludeSuperseded = False,
    type: shared.Type = None,
    topic: shared.Topic = None,
    session: shared.Session = None,
    agent: shared.Agent = None,
    origin: shared.Origin = None,
    no_messages: shared.NoMessages = False,
    since: shared.Since = None,
    until: shared.Until = None,
    order: shared.Order = None,
    axis: shared.Axis = "created",
    timezone: shared.Timezone = None,
    now: shared.Now = None,
) -> None:
    """List memories as a timeline, newest first.

    Examples:
        cam mem list --since yesterday
        cam mem list --drifted
        cam mem list --session s1 --order asc
    """
    filters = shared.filters_among(locals())
    with open_cam() as cam:
        found = cam.mem_list(
            limit=limit,
            offset=offset,
            drifted=drifted,
            needs_update=needs_update,
            conflicting=conflicting,
            forgotten=forgotten,
            include_superseded=include_superseded,
            **filters,
        )
    answer(found, text.timeline)


def mem_log(id: shared.Id) -> None:
    """Show a memory's revisions, with a diff between each two.

    Examples:
        cam mem log 3f2a
    """
    with open_cam() as cam:
        answer(cam.mem_log(id), text.log)


def mem_read(topic: shared.Topic = None) -> None:
    """Print the current memories by topic, as Markdown.

    Examples:
        cam mem read > MEMORY.md
    """
    with open_cam() as cam:
        answer(cam.mem_read(topic=topic), text.by_topic)


def mem_confirm(id: shared.Id) -> None:
    """Say that a memory is still true.

    Its age and retention start again, and it is pinned to the code as it is now.

    Examples:
        cam mem confirm 3f2a
    """
    with open_cam() as cam:
        answer(cam.mem_confirm(id), lambda memory: f"confirmed {memory['id']}")


def mem_forget(
    id: shared.Id,
    reason: Annotated[str | None, Option(help="Why, for its history.")] = None,
    purge: Annotated[bool, Option("--purge", help="Erase its text from every file cam keeps, for good.")] = False,
) -> None:
    """Hide a memory, or erase it.

    A purge asks first on a terminal. It cannot reach git history.

    Examples:
        cam mem forget 3f2a --reason "The gateway is gone"
        cam mem forget 3f2a --purge
    """
    if purge and sys.stdin is not None and sys.stdin.isatty():
        print(f"Erase the memory {id} for good? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CamError("usage", "nothing was purged; answer y to purge")
    with open_cam() as cam:
        answer(cam.mem_forget(id, reason=reason, purge=purge), _forgotten)


def _forgotten(result: Forgotten) -> Iterator[str]:
    if result["status"] == "forgotten":
        yield f"forgot {result['id']}; `cam mem restore {result['id']}` brings it back"
    else:
        yield f"purged {result['id']}. {result['note']}"
    if "related" in result:
        yield f"these revisions, sources and copies keep their own text: {' '.join(result['related'])}"
    yield from text.redactions(result)


def mem_restore(id: shared.Id) -> None:
    """Bring back a forgotten memory.

    Examples:
        cam mem restore 3f2a
    """
    with open_cam() as cam:
        answer(cam.mem_restore(id), lambda result: f"restored {result['id']}")


def mem_export(
    format: Annotated[Literal["jsonl", "markdown"], Option(help="JSON Lines to import, or text to read.")] = "jsonl",
    user: shared.User = False,
) -> None:
    """Print every memory, with its history.

    With --json, Markdown comes as {"format", "text"}.

    Examples:
        cam mem export > memories.jsonl
        cam mem export --format markdown
    """
    with open_cam() as cam:
        if format == "jsonl":
            write_lines(map(compact, cam.mem_export(user=user)))
        else:
            answer({"format": format, "text": cam.mem_export(format=format, user=user)}, lambda result: result["text"])


def mem_import(
    file: Annotated[str, Argument(help="What `cam mem export` printed, or - for stdin.")], user: shared.User = False
) -> None:
    """Take in an export. Memories that are here already stay as they are.

    Examples:
        cam mem import memories.jsonl
    """
    lines = read_text(file, missing="- reads an export from stdin; pipe one in")
    with open_cam() as cam:
        report = cam.mem_import(lines, user=user)
    done = f"imported {report['imported']:,}; {report['duplicates']:,} already here"
    answer(report, lambda _: [done, *text.redactions(report)])


def mem_share(id: shared.Id) -> None:
    """Write a memory under .cam/shared, for git to carry to the team.

    Examples:
        cam mem share 3f2a
    """
    with open_cam() as cam:
        answer(cam.mem_share(id), lambda result: f"{result['path']} holds {result['id']}; commit it to share it")
