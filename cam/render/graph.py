"""The code graph's answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from cam.context.anchors.marks import drift_mark
from cam.render.phrases import bounded, counted, line

if TYPE_CHECKING:
    from cam.results import (
        Ambiguous,
        Entry,
        Found,
        Impact,
        IndexReport,
        MemoryNote,
        Ref,
        Refs,
        Searched,
        Source,
        SyncReport,
        Unused,
    )

_CHANGES_SHOWN = 8
_UNTRACED_SHOWN = 3


def index(report: IndexReport) -> str:
    counts = {"file": report["files"], "node": report["nodes"], "edge": report["edges"]}
    size = ", ".join(counted(count, noun) for noun, count in counts.items())
    return f"{size}; {report['skipped']:,} skipped (`cam status` says why)" if report["skipped"] else size


def sync(report: SyncReport) -> str:
    counts = {"added": report["files_added"], "modified": report["files_modified"], "removed": report["files_removed"]}
    parts = [f"{count:,} {verb}" for verb, count in counts.items() if count]
    if "documents_changed" in report:
        parts.append(f"{counted(report['documents_changed'], 'document')} changed")
    changes = ", ".join(parts) or "no changes"
    return f"{changes} in {report['duration_ms']:,} ms: {index(report)}"


watch = sync


def _span(start: int, end: int) -> str:
    return f"{start}-{end}" if end > start else str(start)


def ls(entries: list[Entry]) -> Iterator[str]:
    owners: dict[str, int] = {}
    section_ends: list[int] = []
    for entry in entries:
        name, kind, path = entry["name"], entry["kind"], entry["path"]
        if kind == "section":
            section_ends = [*(end for end in section_ends if end >= entry["start_line"]), entry["end_line"]]
            yield f"{'  ' * (len(section_ends) - 1)}section {name}  [{_span(entry['start_line'], entry['end_line'])}]"
        elif "start_line" in entry:
            depth = owners[path] = owners.get(path.removesuffix("/" + name), -1) + 1
            yield f"{'  ' * depth}{kind} {name}  [{_span(entry['start_line'], entry['end_line'])}]"
        else:
            yield path + {"dir": "/", "project": "/  (project)"}.get(kind, "")


def read(result: Source | Ambiguous) -> Iterator[str]:
    if result["status"] == "ambiguous":
        yield from _candidates(result)
        return
    lines = f":{_span(result['start_line'], result['end_line'])}" if "start_line" in result else ""
    yield f"{result['file_path']}{lines}  {result['kind']}"
    yield from _memories(result.get("memories", ()))
    yield result["source"] or ("(no symbols; --full shows the text)" if result["kind"] == "outline" else "")
    for handler in result.get("handlers", ()):
        yield from read(handler)


def _candidates(result: Ambiguous) -> Iterator[str]:
    yield result["message"]
    for candidate in result["candidates"]:
        qualified = candidate["qualified_name"]
        yield f"  {candidate['id']}" + (f"  {qualified}" if qualified not in candidate["id"] else "")
    if more := result["total_candidates"] - len(result["candidates"]):
        yield f"  and {more:,} more"


def _memories(memories: Sequence[MemoryNote]) -> Iterator[str]:
    """A line for each, inside the boundary that marks recalled text."""
    if memories:
        yield bounded(
            f"memory {each['id']}: {line(each['summary'])}{f' [{drift_mark(each)}]' * each.get('drifted', False)}"
            for each in memories
        )


def shown(result: Refs) -> str:
    total, listed = result["total"], len(result.get("paths", result["refs"]))
    uses = counted(total, "path" if "paths" in result else "use")
    return uses if listed == total else f"{listed:,} of {uses}"


def ref(result: Refs | Ambiguous) -> Iterator[str]:
    if result["status"] == "ambiguous":
        yield from _candidates(result)
        return
    symbol, inward = result["resolved"], result["direction"] == "in"
    title = f"{symbol['qualified_name']} ({symbol['kind']}, {symbol['file_path']}:{symbol['start_line']})"
    title = symbol["file_path"] if symbol["kind"] == "file" else title
    if "to" in result:
        yield f"{title} has {shown(result)} to {result['to']['qualified_name']}"
    else:
        sure, possible = result.get("tests_left_out", 0), result.get("possible_left_out", 0)
        left_out = f", and {sure:,} in tests left out" if sure or possible else ""
        left_out += f" ({possible:,} more possible)" if possible else ""
        yield f"{title} {'has' if inward else 'makes'} {shown(result)}{left_out}"
    yield from _memories(result.get("memories", ()))
    yield from _users(result["refs"]) if inward else _used(result["refs"], symbol["file_path"])
    for number, path in enumerate(result.get("paths", ()), result.get("offset", 0) + 1):
        yield f"{number}. {symbol['qualified_name']}"
        for file, row in zip([symbol["file_path"], *(row["file_path"] for row in path)], path, strict=False):
            yield f"  -> {row['qualified_name']}{_marks(row)}  {file}:{row['line']}: {row['text']}"
    yield from _possible(result)
    if (mentioned := result.get("mention_refs")) is not None:
        yield _heading(counted(result["mentions"], "mention"), result["mentions"], mentioned)
        yield from _users(mentioned)
    elif result["mentions"] and not result["total"]:
        yield f"{counted(result['mentions'], 'mention')} in comments and prose (--mentions lists them)"


def _possible(result: Refs) -> Iterator[str]:
    count, listed = result["possible"], result.get("possible_refs", result.get("first_possible"))
    more = f"{count:,} possible" if "first_possible" in result else f"{count:,} more possible"
    if "to" in result:
        more = f"{counted(count, 'possible use')} of {result['to']['qualified_name']} may be the missing step"
    if count and listed is None:
        yield f"{more} (unresolved; --possible lists them)"
    elif count and listed is not None:
        cut = "first_possible" in result and len(listed) < count
        yield _heading(more + " (--possible lists them)" * cut, count, listed)
        yield from _users(listed)


def _heading(title: str, count: int, listed: list[Ref]) -> str:
    return title + (f", of which {len(listed):,}:" if len(listed) < count else ":" * bool(count))


def unused(result: Unused) -> Iterator[str]:
    for path, group in groupby(result["symbols"], lambda row: row["file_path"]):
        yield path
        for row in group:
            span = _span(row["start_line"], row["end_line"])
            yield f"  {span} {row['kind']} {row['qualified_name']}{' [exported]' * row['exported']}"
    if not result["total"]:
        yield "no unused symbols found"
    elif len(result["symbols"]) < result["total"]:
        yield f"{len(result['symbols']):,} of {result['total']:,} symbols"


def _users(rows: list[Ref]) -> Iterator[str]:
    for (path, depth), group in groupby(rows, lambda row: (row["file_path"], row.get("depth"))):
        yield path + (f"  (depth {depth})" if depth else "")
        for row in group:
            owner = "" if row["kind"] == "file" else f" {row['qualified_name']}"
            yield f"  {row['line']}{owner}{_marks(row)}: {row['text']}"


def _used(rows: list[Ref], path: str) -> Iterator[str]:
    for heading, group in groupby(rows, lambda row: row.get("reached_from", path)):
        yield heading
        for (number, text), uses in groupby(group, lambda row: (row["line"], row["text"])):
            yield f"  {number}: {text}"
            for row in uses:
                place = "" if row["kind"] == "file" else f"  {row['file_path']}:{row['start_line']}"
                yield f"    -> {row['qualified_name']}{_marks(row)}{place}"


def _marks(row: Ref) -> str:
    """What sets a use apart from a certain, direct call."""
    marks = [row["edge"]] * (row["edge"] != "calls") + ["likely"] * (row["confidence"] == "likely")
    if row.get("why", "unresolved") != "unresolved":
        marks = [row["why"]] * (row["why"] != "mention")
    if "via" in row:
        marks.append(f"via {row['via']}")
    return f" [{', '.join(marks)}]" if marks else ""


def find(result: Found) -> Iterator[str]:
    for hit in result["hits"]:
        name = "" if hit["kind"] == "file" else f" {hit['qualified_name']}"
        yield f"{hit['file_path']}:{_span(hit['start_line'], hit['end_line'])}  {hit['kind']}{name}"
    if not result["hits"]:
        yield f"no name holds {result['query']}; `cam search` finds code from a description"
    elif len(result["hits"]) < result["total_matches"]:
        yield f"{len(result['hits']):,} of {result['total_matches']:,} matches"


def search(result: Searched) -> Iterator[str]:
    for hit in result["hits"]:
        owner = hit["qualified_name"].removesuffix(hit["name"]).rstrip(".")
        owner = "" if hit["kind"] == "section" else owner
        what = "file" if hit["kind"] == "file" else f"{owner}: {hit['signature']}" if owner else hit["signature"]
        yield f"{hit['file_path']}:{_span(hit['start_line'], hit['end_line'])}  {what}"
        if hit["text"] and (hit["line"] != hit["start_line"] or hit["text"].strip("#{:; ") not in what):
            yield f"  {hit['line']}: {hit['text']}"
    if not result["hits"]:
        yield "nothing holds any of these words; try others"


def impact(result: Impact) -> Iterator[str]:
    if not result["changed"]:
        yield "nothing has changed; name a symbol or a file to see what a change to it would touch"
        return
    listed = result["changed"][:_CHANGES_SHOWN]
    more = result.get("total_changed", len(result["changed"])) - len(listed)
    names = (each["file_path"] + ("" if each["kind"] == "file" else f"/{each['qualified_name']}") for each in listed)
    yield f"changed: {', '.join(names)}" + (f" and {more:,} more" if more else "")
    yield "files:" if result["files"] else "files: none found"
    for file in result["files"]:
        yield f"  {file['score']:.2f} {file['path']}: {'; '.join(file['reasons'])}"
    yield "tests:" if result["tests"] else "tests: cannot tell" if "untraced" in result else "tests: none found"
    for test in result["tests"]:
        yield f"  {test['id'].removeprefix('file:')}: {test['reason']}"
    if more := result.get("total_tests", len(result["tests"])) - len(result["tests"]):
        yield f"  and {more:,} more"
    for each in result.get("untraced", [])[:_UNTRACED_SHOWN]:
        yield f"  not followed: {counted(each['possible'], 'possible use')} of {each['symbol']} ({each['why']})"
    if "test_command" in result:
        yield f"run: {result['test_command']}"
    if result["memories"]:
        yield "memories in doubt:"
        yield from _memories(result["memories"])
