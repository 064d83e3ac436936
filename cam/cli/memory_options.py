"""The options that several memory commands share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal, cast

from cam.cli.params import Argument, Option
from cam.memory.model.results import MemoryFilters, MemoryType
from cam.memory.model.results import Origin as OriginName

Id = Annotated[str, Argument(help="A memory's id, or a unique start of it.")]
User = Annotated[bool, Option("--user", help="Your own memories, which hold in every project.")]
IncludeSuperseded = Annotated[bool, Option("--include-superseded", help="Older revisions too.")]

Type = Annotated[MemoryType | None, Option(help="Only this type.")]
Topic = Annotated[str | None, Option(help="Only this topic.")]
Session = Annotated[str | None, Option(help="Only what came from this conversation.")]
Agent = Annotated[str | None, Option(help="Only what this agent wrote or was told.")]
Origin = Annotated[OriginName | None, Option(help="Only the project's own, yours or the team's.")]
NoMessages = Annotated[bool, Option("--no-messages", help="Leave out the messages of conversations.")]

Since = Annotated[str | None, Option(metavar="TIME", help="From this time: RFC 3339, a date, yesterday, or 7d.")]
Until = Annotated[str | None, Option(metavar="TIME", help="Up to, but not including, this time.")]
Order = Annotated[Literal["asc", "desc"] | None, Option(help="Sort by time.")]
Axis = Annotated[Literal["created", "updated"], Option(help="Which time to filter and sort by.")]
Timezone = Annotated[str | None, Option(metavar="ZONE", help="For times without an offset.", show_default="local")]
Now = Annotated[str | None, Option(metavar="TIME", help="What yesterday and 7d count from.")]


def filters_among(arguments: Mapping[str, Any]) -> MemoryFilters:
    """The filters among a command's arguments."""
    chosen = {name: value for name, value in arguments.items() if name in MemoryFilters.__annotations__}
    return cast("MemoryFilters", {**chosen, "messages": not arguments["no_messages"]})
