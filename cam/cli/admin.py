"""Status and settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated

from typer import Argument

from cam.base.wire import compact
from cam.cli.kit import answer, flags, open_cam


def status() -> None:
    """Show what is indexed and remembered, and which files were skipped and why.

    Examples:
        cam status
        cam status --json
    """
    with open_cam() as cam:
        answer(cam.status(hash_embed=flags.hash_embed), _fields)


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


def _fields(result: Mapping[str, object]) -> Iterator[str]:
    for key, value in result.items():
        if value != {}:
            yield f"{key}: {value if isinstance(value, str) else compact(value)}"
