"""Building the code graph, and keeping it current."""

from __future__ import annotations

import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from cam.cli.kit import answer, counted, open_cam
from cam.cli.params import Option

if TYPE_CHECKING:
    from cam.code.index.results import IndexReport, SyncReport


def index() -> None:
    """Build the code graph afresh. Memories stay.

    Queries build the graph and keep it current by themselves, so this is never required.

    Examples:
        cam index
        cam index --project ../api --json
    """
    with open_cam() as cam:
        answer(cam.index(), _size)


def sync() -> None:
    """Bring the code graph up to date, parsing only what changed.

    Examples:
        cam sync
    """
    with open_cam() as cam:
        answer(cam.sync(), _changes)


def watch(
    debounce_ms: Annotated[
        int, Option(min=100, max=60_000, metavar="MS", help="How long the files must rest before a sync.")
    ] = 2000,
) -> None:
    """Sync whenever files change, until Ctrl-C.

    Prints a report at the start, then a line for each sync that changed something.

    Examples:
        cam watch
        cam watch --debounce-ms 500 --json
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), open_cam() as cam:
        for report in cam.watch(debounce_ms=debounce_ms):
            answer(report, _changes)


def _size(report: IndexReport) -> str:
    counts = {"file": report["files"], "node": report["nodes"], "edge": report["edges"]}
    size = ", ".join(counted(count, noun) for noun, count in counts.items())
    return f"{size}; {report['skipped']:,} skipped (`cam status` says why)" if report["skipped"] else size


def _changes(report: SyncReport) -> str:
    counts = {"added": report["files_added"], "modified": report["files_modified"], "removed": report["files_removed"]}
    changes = ", ".join(f"{count:,} {verb}" for verb, count in counts.items() if count) or "no changes"
    return f"{changes} in {report['duration_ms']:,} ms: {_size(report)}"
