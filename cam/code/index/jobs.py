"""What the indexer asks of a worker, and what comes back. Plain data, so that asking loads no parser."""

from __future__ import annotations

from typing import NamedTuple

from cam.code.index.postings import Words


class Extract(NamedTuple):
    root: str
    path: str
    language: str
    """The language or the format that its path promises."""
    file: int
    stored: tuple[bytes, bytes] | None
    """The file's slots and facts before this change."""
    compare: bool
    """Whether other files may have looked at it."""
    give_up: str = ""
    """Skip the file for this reason, without parsing it."""


class Extracted(NamedTuple):
    language: str
    size: int
    mtime_ns: int
    digest: bytes | None
    encoding: str | None
    problem: str | None
    stored: tuple[bytes, bytes] | None
    """None if the file was skipped."""
    nodes: list[tuple[object, ...]]
    provides: list[str]
    changed_keys: set[int]
    words: Words


class Link(NamedTuple):
    root: str
    database: str
    now_ns: int
    path: str


class Linked(NamedTuple):
    edges: list[tuple[int, int, int, int, int, int]]
    unresolved: list[tuple[int, int, int, int, str, int]]
    lookups: bytes
    inputs: list[tuple[str, int, bytes | None]]
    """The path, stamp and digest of each file that was read for the first time."""
    declared: bytes | None = None
    """Its routes and routers, as an encoded `Web`."""
    requests: bytes | None = None


class Failed(NamedTuple):
    """The job raised, or took its worker down."""

    reason: str
