"""Commands that rank code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from cam.cli.graph import Kind, Scope, memory_lines, span
from cam.cli.kit import answer, open_cam, read_text
from cam.cli.params import Argument, Option

if TYPE_CHECKING:
    from cam.code.query.results import Searched
    from cam.context.impact.results import Impact

_CHANGES_SHOWN = 8


def search(
    words: Annotated[list[str], Argument(help="What the code does, in your own words.")],
    kind: Kind = None,
    scope: Scope = None,
    limit: Annotated[int, Option(help="The most symbols to show.")] = 10,
) -> None:
    """Find code from a description.

    It looks through split names, signatures, doc comments, bodies and constants, and ranks source above tests. The
    first search of a project builds its index.

    Examples:
        cam search "where is the CSRF token rotated"
        cam search retry backoff --kind function --scope src
    """
    with open_cam() as cam:
        answer(cam.search(" ".join(words), kind=kind, scope=scope, limit=limit), _hits)


def impact(
    targets: Annotated[list[str] | None, Argument(help="Symbols or files that change.", show_default=False)] = None,
    diff: Annotated[
        str | None, Option(metavar="REV|-", help="The change since a git revision, in a range, or in a diff on stdin.")
    ] = None,
    intent: Annotated[str | None, Option(help="What the change is for, in words.")] = None,
    limit: Annotated[int, Option(help="The most files, and the most tests, to show.")] = 20,
) -> None:
    """Show which other files a change may need, and which tests to run.

    With no target and no --diff, it looks at the uncommitted change. It also names the memories that the change puts
    in doubt.

    Examples:
        cam impact
        cam impact django.utils.text.slugify
        cam impact --diff main --intent "retry failed uploads"
        git show | cam impact --diff -
    """
    if diff == "-":
        diff = read_text(None, missing="--diff - reads a diff from stdin; pipe one in").removesuffix("\n") + "\n"
    with open_cam() as cam:
        answer(cam.impact(targets or (), diff=diff, intent=intent, limit=limit), _impact)


def _impact(result: Impact) -> Iterator[str]:
    if not result["changed"]:
        yield "nothing has changed; name a symbol or a file to see what a change to it would touch"
        return
    shown = result["changed"][:_CHANGES_SHOWN]
    more = result.get("total_changed", len(result["changed"])) - len(shown)
    names = (each["file_path"] + ("" if each["kind"] == "file" else f"/{each['qualified_name']}") for each in shown)
    yield f"changed: {', '.join(names)}" + (f" and {more:,} more" if more else "")
    yield "files:" if result["files"] else "files: none found"
    for file in result["files"]:
        yield f"  {file['score']:.2f} {file['path']}: {'; '.join(file['reasons'])}"
    yield "tests:" if result["tests"] else "tests: none found"
    for test in result["tests"]:
        yield f"  {test['id'].removeprefix('file:')}: {test['reason']}"
    if "test_command" in result:
        yield f"run: {result['test_command']}"
    if result["memories"]:
        yield "memories in doubt:"
        yield from memory_lines(result["memories"])


def _hits(result: Searched) -> Iterator[str]:
    for hit in result["hits"]:
        owner = hit["qualified_name"].removesuffix(hit["name"]).rstrip(".")
        what = "file" if hit["kind"] == "file" else f"{owner}: {hit['signature']}" if owner else hit["signature"]
        yield f"{hit['file_path']}:{span(hit['start_line'], hit['end_line'])}  {what}"
    if not result["hits"]:
        yield "no code holds any of these words; try others"
