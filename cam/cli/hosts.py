"""Wiring cam into agent hosts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from cam.cli.kit import answer, flags, open_cam
from cam.cli.params import Argument, Option, UsageError
from cam.hosts.table import HOSTS

if TYPE_CHECKING:
    from cam.hosts.doctor import Checkup
    from cam.hosts.installer import Report

_AGENTS = ("auto", *HOSTS)


def _agents(values: list[str] | None) -> list[str]:
    names = [name.strip().lower() for value in values or () for name in value.split(",")]
    for name in names:
        if name not in _AGENTS:
            raise UsageError(f"Invalid value for --agent: {name!r} is not one of {', '.join(_AGENTS)}")
    return names


Agents = Annotated[
    list[str] | None,
    Option(
        metavar="HOST", help=f"{', '.join(_AGENTS)}. May repeat; the default is auto.", autocompletion=lambda: _AGENTS
    ),
]
User = Annotated[bool, Option("--user", help="Your own settings, for every project, rather than this project's.")]
SkillDir = Annotated[str | None, Option(metavar="DIR", help="The skills folder, in place of the host's own.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show the changes as a diff, and make none.")]


def mcp(
    tools: Annotated[
        Literal["default", "all"], Option(help="`all` adds the tools for conversations, handoffs and status.")
    ] = "default",
) -> None:
    """Serve the same answers over MCP, on stdin and stdout.

    Examples:
        cam mcp
        cam mcp --tools all --project ~/code/shop
    """
    from cam.mcp.server import serve

    serve(flags.project, everything=tools == "all", hash_embed=flags.hash_embed)


def install(
    agent: Agents = None,
    user: User = False,
    hooks: Annotated[bool, Option("--hooks", help="Bring in memories unasked (Claude Code, Codex, Cursor).")] = False,
    capture: Annotated[
        bool, Option("--capture", help="Also store each finished turn, redacted. Implies --hooks.")
    ] = False,
    skill_dir: SkillDir = None,
    dry_run: DryRun = False,
) -> None:
    """Wire cam into your agents: the MCP server, the skill and a note for subagents.

    Every other byte of a settings file stays as it is, and `cam uninstall` gives the original back.

    Examples:
        cam install
        cam install --agent claude --hooks
        cam install --agent cursor --user --dry-run
    """
    from cam.hosts import installer

    hosts = _agents(agent)
    scope = installer.open_scope(flags.project, user=user)
    report = installer.install(scope, hosts, hooks=hooks, capture=capture, skill_dir=skill_dir, dry_run=dry_run)
    answer(report, _report)


def uninstall(
    agent: Agents = None,
    user: User = False,
    # Accepted so that an install's command line works with only its verb changed.
    hooks: Annotated[bool, Option("--hooks", "--capture", hidden=True)] = False,
    skill_dir: SkillDir = None,
    dry_run: DryRun = False,
) -> None:
    """Take out all that `cam install` added, hooks included. Memories stay.

    Examples:
        cam uninstall
        cam uninstall --agent codex --user
    """
    from cam.hosts import installer

    hosts = _agents(agent)
    scope = installer.open_scope(flags.project, user=user)
    answer(installer.uninstall(scope, hosts, skill_dir=skill_dir, dry_run=dry_run), _report)


def hook(
    host: Annotated[Literal["claude", "codex", "cursor"], Argument(help="The host that sends the event.")],
    capture: Annotated[bool, Option("--capture", help="Store each finished turn.")] = False,
) -> None:
    """Answer a host's event, given as JSON on stdin. It always exits 0.

    Examples:
        cam hook claude < event.json
    """
    from cam.hosts import hooks

    hooks.main([host, *["--capture"] * capture, *(["--project", flags.project] if flags.project else [])])


def doctor(
    verbose: Annotated[bool, Option("--verbose", help="Also show paths and versions.")] = False,
    repair: Annotated[bool, Option("--repair", help="First restore memories and rebuild a damaged graph.")] = False,
) -> None:
    """Check that everything works, with a fix beside each failure.

    Examples:
        cam doctor
        cam doctor --repair
    """
    from cam.hosts.doctor import examine

    with open_cam() as cam:
        checkup = examine(cam, verbose=verbose, repair=repair, hash_embed=flags.hash_embed)
    answer(checkup, _checkup)
    raise SystemExit(0 if checkup["ok"] else 1)


def _checkup(checkup: Checkup) -> Iterator[str]:
    for check in checkup["checks"]:
        yield f"{check['status']:4}  {check['name']}: {check['detail']}"
        yield from (f"      {line}" for line in check.get("more", ()))
        if "fix" in check:
            yield f"      fix: {check['fix']}"


def _report(report: Report) -> Iterator[str]:
    if report["hosts"]:
        yield f"hosts: {', '.join(report['hosts'])}"
    for change in report["changes"]:
        yield change.get("diff") or f"{change['action']:9} {change['path']} ({change['part']})"
    for manual in report["manual"]:
        yield f"\n{manual['reason']}" + (f":\n{manual['snippet'].rstrip()}" if "snippet" in manual else "")
    yield from report["notes"]
    if report["dry_run"] or all(change["action"] == "unchanged" for change in report["changes"]):
        yield "Nothing was changed."
