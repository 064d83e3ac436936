"""Status and settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated

from cam.base.wire import compact
from cam.cli.kit import answer, flags, open_cam
from cam.cli.params import Argument

if TYPE_CHECKING:
    from cam.api.admin_results import Status

_MOST_FILES = 20


def status() -> None:
    """Show what is indexed and remembered, and which files were skipped and why.

    Examples:
        cam status
        cam status --json
    """
    with open_cam() as cam:
        answer(cam.status(hash_embed=flags.hash_embed), _status)


def config_get() -> None:
    """Show your settings.

    Examples:
        cam config get
    """
    with open_cam() as cam:
        answer(cam.config_get(), _fields)


def config_set(
    key: Annotated[str, Argument(help="stale_days, embedding_model, language, extensions.EXT or aliases.WORD.")],
    value: Annotated[str, Argument(help="The new value; `default` clears it.")],
) -> None:
    """Change one setting. The rest of the file, comments included, stays as it is.

    Examples:
        cam config set stale_days 60
        cam config set embedding_model minishlab/potion-base-8M
        cam config set extensions.inc c
        cam config set aliases.db database,store
    """
    with open_cam() as cam:
        answer(cam.config_set(key, value), _fields)


def _status(status: Status) -> Iterator[str]:
    yield f"root: {status['root']}"
    if status["db_exists"]:
        yield f"graph: {status['files']:,} files, {status['nodes']:,} nodes, {status['edges']:,} edges"
    else:
        yield "graph: none yet; the first query builds it"
    others = {
        "from the team": status["team_memories"],
        "of the user": status["user_memories"],
        "messages": status["messages"],
        "pending writes": status["pending_writes"],
        "dead letters": status["dead_letters"],
    }
    counts = "".join(f", {count:,} {label}" for label, count in others.items() if count)
    yield f"memories: {status['solutions']:,}{counts}; stale after {status['stale_days']} days"
    yield f"embedder: {status['embedder']} ({status['embedder_state'].replace('_', ' ')})"
    if "embedder_warning" in status:
        yield f"warning: {status['embedder_warning']}"
    yield from (f"warning: {problem}" for problem in status["memory_problems"])
    for label, files in (
        ("skipped", status["skipped_files"]),
        ("partly indexed", status["partial_files"]),
        ("shared memories skipped", status["shared_skipped"]),
    ):
        if files:
            yield f"{label}: {len(files):,}"
            yield from (f"  {file['path']}: {file['reason']}" for file in files[:_MOST_FILES])
            if len(files) > _MOST_FILES:
                yield "  ... --json lists them all"


def _fields(result: Mapping[str, object]) -> Iterator[str]:
    for key, value in result.items():
        if value != {}:
            yield f"{key}: {value if isinstance(value, str) else 'default' if value is None else compact(value)}"
