"""The command that answers from both the code and the memories."""

from __future__ import annotations

from typing import Annotated

from cam.cli import memory_options as shared
from cam.cli.kit import answer, flags, open_cam
from cam.cli.params import Argument, Option


def context(
    task: Annotated[list[str] | None, Argument(help="What you are about to do.", show_default=False)] = None,
    budget: Annotated[int, Option(help="The most tokens to answer with, of four characters each.")] = 2000,
    max_items: Annotated[int | None, Option(help="The most memories and symbols to show.")] = None,
    agent: Annotated[str | None, Option(help="Whose working state comes first.")] = None,
    since: shared.Since = None,
    until: shared.Until = None,
    order: shared.Order = None,
    axis: shared.Axis = "created",
    timezone: shared.Timezone = None,
    now: shared.Now = None,
) -> None:
    """Get the working state, the memories and the code for a task, within a budget.

    Symbols come with their source, callers and tests. With no task it gives an orientation: the most used memories,
    and the modules and symbols that the project depends on most. The time filters apply to the memories.

    Examples:
        cam context "retry failed uploads"
        cam context "why does parse_config reject tabs" --budget 800
        cam context --since 7d
    """
    with open_cam() as cam:
        pack = cam.context(
            " ".join(task or ()),
            budget=budget,
            max_items=max_items,
            agent=agent,
            hash_embed=flags.hash_embed,
            since=since,
            until=until,
            order=order,
            axis=axis,
            timezone=timezone,
            now=now,
        )
        answer(pack, lambda found: found["context"])
