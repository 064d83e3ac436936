"""A project's graph, kept in step with the disk."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Literal, overload

from cam.base import config, progress, sandbox
from cam.base import db as base
from cam.base.errors import CamError
from cam.base.project import Project
from cam.base.reading import Unreadable
from cam.code import languages
from cam.code.index import coverage, stamps, store
from cam.code.index.results import FileProblem, GraphStatus, IndexReport, SyncReport
from cam.code.index.snapshots import Snapshots
from cam.code.model.schema import language_counts

if TYPE_CHECKING:
    from cam.code.index.follower import Follower
    from cam.code.index.sync import Changes

_MAX_LOSSES = 5

_Suspects = Callable[[sqlite3.Connection], stamps.Suspects]


class GraphDiscarded(CamError):
    """The graph turned out to be damaged in the middle of an answer. Asking again rebuilds it."""


class Graph:
    """Safe to share between threads. `set_aside` saves what a `cam.db` that is not ours may hold."""

    def __init__(self, project: Project, set_aside: Callable[[], object]) -> None:
        self._project = project
        self._root = str(project.root)
        self._own = store.GraphFile(project.graph_path)
        self._file = self._own
        """The project's own file, or what stands in for it where that is read-only."""
        self._placed = False
        self._own_is_damaged = False
        self._may_seed = True
        self._set_aside = set_aside
        self.closed = threading.Event()
        self._catching_up = threading.RLock()
        self._guard = threading.Lock()
        self._snapshots = Snapshots()
        self._follower: Follower | None = None

    @overload
    def reading(self, *, fresh: Literal[True] = True) -> AbstractContextManager[sqlite3.Connection]: ...
    @overload
    def reading(self, *, fresh: bool) -> AbstractContextManager[sqlite3.Connection | None]: ...
    def reading(self, *, fresh: bool = True) -> AbstractContextManager[sqlite3.Connection | None]:
        """One snapshot of the graph, caught up with the disk.

        Without `fresh` it is the graph as it is, or None if there is none, and this never waits or builds. Its files
        and nodes are then whole, but its edges may lag behind them while another process is indexing.
        """
        return self._reading(fresh)

    @contextmanager
    def _reading(self, fresh: bool) -> Iterator[sqlite3.Connection | None]:
        self._place()
        with self._explained():
            if fresh:
                self._catch_up()
            with self._whole() if fresh else self._snapshot() as db:
                yield db

    @contextmanager
    def _whole(self) -> Iterator[sqlite3.Connection]:
        """A snapshot with no work pending. Another process may have begun an update since we caught up."""
        losses = 0
        while losses < _MAX_LOSSES:
            with self._snapshot() as db:
                if db is not None and not store.state(db).pending:
                    yield db
                    return
            losses += db is None
            self._catch_up()
        raise CamError(
            "io", f"{self._file.path} is replaced as soon as it is built; is another version of cam running?"
        )

    def sync(self, *, afresh: bool = False) -> SyncReport:
        """Bring the project's own graph up to date with the disk, or build it `afresh`."""
        start = time.monotonic()
        with self._explained():
            added, modified, removed, documents = self._catch_up(afresh=afresh, own=True)
            with self._whole() as db:
                size = _size(db)
        report: SyncReport = {
            "files_checked": size["files"] + size["skipped"],
            "files_added": added,
            "files_modified": modified,
            "files_removed": removed,
            "files": size["files"],
            "nodes": size["nodes"],
            "edges": size["edges"],
            "skipped": size["skipped"],
            "duration_ms": round((time.monotonic() - start) * 1000),
        }
        if documents:
            report["documents_changed"] = documents
        return report

    def status(self) -> GraphStatus:
        """The graph as it is, and which files it leaves out in whole or in part."""
        skipped: list[FileProblem] = []
        partial: list[FileProblem] = []
        size, languages, others = _size(None), {}, coverage.of(None)
        with suppress(GraphDiscarded), self.reading(fresh=False) as db:
            if db is not None:
                for path, reason, indexed in db.execute(
                    f"""SELECT path, problem, indexed FROM files WHERE problem IS NOT NULL AND (content = 0 OR indexed)
                    UNION ALL SELECT path || '/', 'the folder cannot be read', 0 FROM seen
                    WHERE kind = {store.FOLDER} AND digest IS NULL ORDER BY 1"""
                ):
                    (partial if indexed else skipped).append({"path": path, "reason": reason})
                size = _size(db)
                languages = dict(language_counts(db))
                others = coverage.of(db)
        path = self._own.path
        return {
            "db": str(path),
            "db_exists": path.exists(),
            **size,
            "languages": languages,
            "skipped_files": skipped,
            "partial_files": partial,
            **others,
        }

    def is_outdated(self) -> bool:
        """Whether the project's graph was made by another version, or in another place."""
        with suppress(sqlite3.DatabaseError, Unreadable), self._own.read_only() as db:
            return not self._own.is_sealed(db)
        return False

    def is_sound(self) -> bool:
        """Whether there is a graph that this version can read, down to its last page."""
        with suppress(GraphDiscarded), self.reading(fresh=False) as db:
            return db is not None and db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
        return False

    def follow(self) -> Follower:
        """Watch the disk from now on, so that queries need not scan it. This returns at once."""
        from cam.code.index.follower import Follower

        with self._guard:
            if self._follower is None:
                self._follower = Follower(self._root)
            return self._follower

    def close(self) -> None:
        """Also stops a sync that another thread is in."""
        self.closed.set()
        with self._guard:
            follower, self._follower = self._follower, None
        self._snapshots.close()
        if follower is not None:
            follower.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with base.explained(self._file.path):
                yield
        except sqlite3.DatabaseError as error:
            if not _is_corrupt(error):
                raise
            with suppress(OSError):
                self._discard()
            raise GraphDiscarded("io", f"{self._file.path} was damaged; ask again, and cam rebuilds it") from error

    def _place(self) -> None:
        """Start from where an earlier command in a read-only project left off."""
        if not self._placed:
            self._placed = True
            if self._own.is_read_only():
                from cam.code.index import stand_ins

                self._file = stand_ins.latest(self._own, self._project.root)

    def _discard(self) -> None:
        """Have the graph rebuilt. It may have its damage from the file that it was copied from."""
        self._may_seed = False
        self._own_is_damaged = self._own.is_read_only()
        if not self._file.is_read_only():
            self._file.unseal()

    def _snapshot(self, file: store.GraphFile | None = None) -> AbstractContextManager[sqlite3.Connection | None]:
        file = file or self._file
        return nullcontext() if file is self._own and self._own_is_damaged else self._snapshots.of(file)

    def _catch_up(self, *, afresh: bool = False, own: bool = False) -> tuple[int, int, int, int]:
        """The numbers of `Changes`. With `own`, nothing may stand in for the project's file."""
        extensions = _extensions()
        with self._catching_up:
            if self._file is not self._own and not self._own.is_read_only():
                self._file, self._own_is_damaged = self._own, False
            elif own and self._file is not self._own:
                raise sandbox.failure(self._own.path, "it is read-only")
            follower = self._follower
            try:
                changes = self._compare(extensions, follower, afresh=afresh, own=own)
            except (sqlite3.DatabaseError, *store.DAMAGE) as error:
                if isinstance(error, sqlite3.DatabaseError) and not _is_damage(error):
                    raise
                import logging

                logging.getLogger("cam").warning("%s was damaged, and is being rebuilt", self._file.path)
                self._discard()
                changes = self._compare(extensions, None, afresh=afresh, own=own)
            if follower is not None:
                with self._snapshot() as db:
                    if db is not None:
                        follower.caught_up(db)
            return changes

    def _compare(
        self, extensions: dict[str, str], follower: Follower | None, *, afresh: bool, own: bool
    ) -> tuple[int, int, int, int]:
        among: Collection[str] | None = None
        found, surveys, doubted = stamps.Suspects([], []), None, set[str]()
        with self._snapshot() as db:
            if db is not None and not afresh:
                state = store.state(db)
                among = follower.changed(state) if follower else None
                found, surveys = stamps.suspects(db, self._root, among), state.surveys
                if follower and stamps.any_known(db, heard := follower.doubted):
                    doubted = heard
                if not (found or doubted or state.pending) and state.extensions == store.extensions_key(extensions):
                    self._project.keep_hidden()
                    return 0, 0, 0, 0

        def suspects(db: sqlite3.Connection) -> stamps.Suspects:
            stamps.doubt(db, doubted)
            return found if store.state(db).surveys == surveys and not doubted else stamps.suspects(db, self._root)

        try:
            self._project.folder()
            if refusal := sandbox.refusal(self._own.path.parent):
                raise refusal
        except sandbox.ReadOnly:
            if own:
                raise
            return self._write_elsewhere(extensions, suspects)
        self._file, self._own_is_damaged = self._own, False
        return self._write(extensions, None if afresh else suspects)

    def _write_elsewhere(self, extensions: dict[str, str], suspects: _Suspects) -> Changes:
        from cam.code.index import stand_ins

        if not isinstance(self._file, stand_ins.InMemory):
            self._file = stand_ins.make(self._own, self._project.root)
        try:
            with base.explained(self._file.path):
                return self._write(extensions, suspects)
        except CamError as error:
            # A sandbox's temporary folder can be small.
            if error.code != "io" or isinstance(self._file, stand_ins.InMemory):
                raise
        self._file = stand_ins.InMemory(self._own)
        return self._write(extensions, suspects)

    def _write(self, extensions: dict[str, str], suspects: _Suspects | None) -> Changes:
        from cam.code.index import stand_ins, sync, worktrees

        file = self._file
        overtaken = self._own.synced_ns() > file.synced_ns()
        try:
            with self._locked():
                with self._snapshot() as db:
                    usable = db is not None
                if not usable:
                    if file.is_foreign():
                        self._set_aside()
                    file.replace()
                if isinstance(file, stand_ins.StandIn) and (overtaken or not usable):
                    with self._snapshot(self._own) as db:
                        if db is not None:
                            file.copy(db)
                            usable = True
                if suspects and self._may_seed and not usable:
                    usable = worktrees.seed(file, self._project)
                with file.writing() as db:
                    suspects = suspects if usable else None
                    return sync.run(db, file, self._root, extensions, suspects=suspects, check=self._check)
        except OSError as error:
            where = error.filename or file.path
            raise CamError("io", f"cannot write {where}: {error.strerror}; check permissions and free space") from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """One indexer at a time. The others wait for as long as it takes, since they need its result."""
        with ExitStack() as held:
            with progress.task("Waiting for another cam to finish indexing") as advance:
                while not self._take_lock(held):
                    advance(0)
            yield

    def _take_lock(self, held: ExitStack) -> bool:
        self._check()
        try:
            held.enter_context(self._file.lock(timeout=0.25))
            return True
        except CamError as error:
            if error.code != "busy":
                raise
        return False

    def _check(self) -> None:
        if self.closed.is_set():
            raise CamError("error", "the project was closed while it was being indexed; open it and ask again")


def _is_corrupt(error: sqlite3.DatabaseError) -> bool:
    return base.is_corrupt(error) or str(error).startswith("Could not decode")


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    """Indexing writes nothing that breaks a constraint, and names no table that it has not made."""
    return _is_corrupt(error) or isinstance(error, sqlite3.IntegrityError) or str(error).startswith("no such ")


def _extensions() -> dict[str, str]:
    extensions = config.load().extensions
    for suffix, language in extensions.items():
        if language not in languages.NAMES:
            raise CamError(
                "config",
                f"`extensions` in {config.config_path()} maps {suffix} to the unknown language {language!r}; "
                f"use one of {', '.join(languages.NAMES)}",
            )
    return extensions


def _size(db: sqlite3.Connection | None) -> IndexReport:
    if db is None:
        return {"files": 0, "nodes": 0, "edges": 0, "skipped": 0}
    state = store.state(db)
    documents, theirs = coverage.linked_documents(db)
    nodes = state.nodes + theirs
    contains = nodes - state.files - documents
    return {"files": state.files, "nodes": nodes, "edges": state.edges + contains, "skipped": state.skipped}
