"""Commands that ask the code graph."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Literal

from cam.base.wire import compact
from cam.cli.kit import answer, counted, flags, open_cam, write_lines
from cam.cli.params import Argument, Option

if TYPE_CHECKING:
    from cam.code.query.results import Ambiguous, Entry, Found, MemoryNote, Ref, Refs, Source

Kind = Annotated[str | None, Option(help="Only this kind of symbol: function, method, class, struct, trait, ...")]
File = Annotated[str | None, Option(help="Only symbols whose file's path holds this text.")]
Scope = Annotated[str | None, Option(metavar="FOLDER", help="Only what lies in this folder.")]

_SYMBOL = "A name, Type.method, pkg.module.name, FILE/Type/method, FILE:LINE or an id."


def ls(path: Annotated[str, Argument(help="A folder, a file or a type.", show_default="the root")] = "") -> None:
    """List a folder, a file's symbols or a type's members.

    Paths are relative to the project's root.

    Examples:
        cam ls
        cam ls src/main.rs
    """
    with open_cam() as cam:
        answer(cam.ls(path), _entries)


def read(
    path: Annotated[str, Argument(help=f"A file, or a symbol. {_SYMBOL}")],
    full: Annotated[bool, Option("--full", help="A file's whole text instead of its outline.")] = False,
) -> None:
    """Show a symbol's source, or a file's outline.

    Examples:
        cam read src/main.rs
        cam read src/main.rs/main
        cam read Parser.parse
    """
    with open_cam() as cam:
        answer(cam.read(path, full=full), _source)


def ref(
    symbol: Annotated[str, Argument(help=f"{_SYMBOL} Or a file.")],
    dir: Annotated[Literal["in", "out"] | None, Option(help="in: its uses (the default). out: what it uses.")] = None,
    callers: Annotated[bool, Option("--callers", help="The same as --dir in.")] = False,
    callees: Annotated[bool, Option("--callees", help="The same as --dir out.")] = False,
    file: File = None,
    kind: Kind = None,
    scope: Scope = None,
    edge: Annotated[
        Literal["calls", "references", "implements", "imports", "contains"] | None,
        Option(help="Only this kind of use."),
    ] = None,
    depth: Annotated[int, Option(help="Follow uses this many steps, up to 10.")] = 1,
    possible: Annotated[bool, Option("--possible", help="Also list the uses that could not be resolved.")] = False,
    limit: Annotated[int, Option(help="Rows in a page.")] = 50,
    offset: Annotated[int, Option(help="Rows to skip.")] = 0,
    all: Annotated[bool, Option("--all", help="Every row, whatever --limit says.")] = False,
) -> None:
    """Show who uses a symbol, or what it uses.

    Source comes before tests. A use marked `likely` rests on good evidence and no proof; one marked `via` names a
    base or interface method, and may reach this override.

    Examples:
        cam ref parse_config --callers
        cam ref Parser.parse --callees --depth 2
        cam ref Storage --edge implements
    """
    with open_cam() as cam:
        result = cam.ref(
            symbol,
            dir=dir,
            callers=callers,
            callees=callees,
            file=file,
            kind=kind,
            scope=scope,
            edge=edge,
            depth=depth,
            possible=possible,
            limit=limit,
            offset=offset,
            all=all,
        )
    answer(result, _refs)
    if result["status"] == "ok" and (following := offset + len(result["refs"])) < result["total"]:
        print(f"cam: {_shown(result)}; pass --offset {following} for the next, or --all", file=sys.stderr)


def find(
    query: Annotated[str, Argument(help="A name, or a part of one; case does not matter.")],
    kind: Kind = None,
    file: File = None,
    scope: Scope = None,
    limit: Annotated[int, Option(help="The most symbols to show.")] = 20,
) -> None:
    """Find symbols by name.

    Exact matches come first, then names that start with the query, then names that hold it.

    Examples:
        cam find parse
        cam find config --kind class --scope src
    """
    with open_cam() as cam:
        answer(cam.find(query, kind=kind, file=file, scope=scope, limit=limit), _found)


def export(
    format: Annotated[Literal["jsonl", "dot", "mermaid"], Option(help="JSON Lines, Graphviz or Mermaid.")] = "jsonl",
    scope: Scope = None,
) -> None:
    """Print the whole graph, in a stable order.

    With --json, a diagram comes as {"format", "text"}.

    Examples:
        cam export > graph.jsonl
        cam export --format dot --scope src/net | dot -Tsvg > net.svg
    """
    with open_cam() as cam:
        if format == "jsonl":
            write_lines(map(compact, cam.export(scope=scope)))
        elif flags.json:
            answer({"format": format, "text": "\n".join(cam.export(format=format, scope=scope))}, str)
        else:
            write_lines(cam.export(format=format, scope=scope))


def span(start: int, end: int) -> str:
    return f"{start}-{end}" if end > start else str(start)


def _entries(entries: list[Entry]) -> Iterator[str]:
    owners: dict[str, int] = {}
    for entry in entries:
        name, kind, path = entry["name"], entry["kind"], entry["path"]
        if "start_line" in entry:
            depth = owners[path] = owners.get(path.removesuffix("/" + name), -1) + 1
            yield f"{'  ' * depth}{kind} {name}  [{span(entry['start_line'], entry['end_line'])}]"
        else:
            yield path + {"dir": "/", "project": "/  (project)"}.get(kind, "")


def _source(result: Source | Ambiguous) -> Iterator[str]:
    if result["status"] == "ambiguous":
        yield from _candidates(result)
        return
    lines = f":{span(result['start_line'], result['end_line'])}" if "start_line" in result else ""
    yield f"{result['file_path']}{lines}  {result['kind']}"
    yield from memory_lines(result.get("memories", ()))
    yield result["source"] or ("(no symbols; --full shows the text)" if result["kind"] == "outline" else "")


def _candidates(result: Ambiguous) -> Iterator[str]:
    yield result["message"]
    for candidate in result["candidates"]:
        qualified = candidate["qualified_name"]
        yield f"  {candidate['id']}" + (f"  {qualified}" if qualified not in candidate["id"] else "")
    if more := result["total_candidates"] - len(result["candidates"]):
        yield f"  and {more:,} more"


def memory_lines(memories: Sequence[MemoryNote]) -> Iterator[str]:
    """A line for each, inside the boundary that marks recalled text."""
    if memories:
        from cam.base.boundary import wrap

        yield wrap(
            "\n".join(
                f"memory {each['id']}: {' '.join(each['summary'].split())}{' [drifted]' * each.get('drifted', False)}"
                for each in memories
            )
        )


def _shown(result: Refs) -> str:
    total, shown = result["total"], len(result["refs"])
    uses = counted(total, "use")
    return uses if shown == total else f"{shown:,} of {uses}"


def _refs(result: Refs | Ambiguous) -> Iterator[str]:
    if result["status"] == "ambiguous":
        yield from _candidates(result)
        return
    symbol, inward = result["resolved"], result["direction"] == "in"
    title = f"{symbol['qualified_name']} ({symbol['kind']}, {symbol['file_path']}:{symbol['start_line']})"
    title = symbol["file_path"] if symbol["kind"] == "file" else title
    yield f"{title} {'has' if inward else 'makes'} {_shown(result)}"
    yield from memory_lines(result.get("memories", ()))
    yield from _users(result["refs"]) if inward else _used(result["refs"], symbol["file_path"])
    if result["possible"]:
        listed = result.get("possible_refs")
        more = f"{result['possible']:,} more possible"
        if listed is None:
            yield f"{more} (unresolved; --possible lists them)"
        else:
            yield more + (":" if len(listed) == result["possible"] else f", of which {len(listed):,}:")
            yield from _users(listed)


def _users(rows: list[Ref]) -> Iterator[str]:
    for (path, depth), group in groupby(rows, lambda row: (row["file_path"], row.get("depth"))):
        yield path + (f"  (depth {depth})" if depth else "")
        for row in group:
            owner = "" if row["kind"] == "file" else f" {row['qualified_name']}"
            yield f"  {row['line']}{owner}{_marks(row)}: {row['text']}"


def _used(rows: list[Ref], path: str) -> Iterator[str]:
    for heading, group in groupby(rows, lambda row: row.get("reached_from", path)):
        yield heading
        for (line, text), uses in groupby(group, lambda row: (row["line"], row["text"])):
            yield f"  {line}: {text}"
            for row in uses:
                place = "" if row["kind"] == "file" else f"  {row['file_path']}:{row['start_line']}"
                yield f"    -> {row['qualified_name']}{_marks(row)}{place}"


def _marks(row: Ref) -> str:
    """What sets a use apart from a certain, direct call."""
    marks = [row["edge"]] * (row["edge"] != "calls") + ["likely"] * (row["confidence"] == "likely")
    if "via" in row:
        marks.append(f"via {row['via']}")
    return f" [{', '.join(marks)}]" if marks else ""


def _found(result: Found) -> Iterator[str]:
    for hit in result["hits"]:
        name = "" if hit["kind"] == "file" else f" {hit['qualified_name']}"
        yield f"{hit['file_path']}:{span(hit['start_line'], hit['end_line'])}  {hit['kind']}{name}"
    if not result["hits"]:
        yield f"no name holds {result['query']}; `cam search` finds code from a description"
    elif len(result["hits"]) < result["total_matches"]:
        yield f"{len(result['hits']):,} of {result['total_matches']:,} matches"
