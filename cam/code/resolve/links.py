"""The contract between the resolver and the index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from cam.code.model.facts import Facts
from cam.code.model.web import Web
from cam.code.resolve.rules import Rules


class Corpus(Protocol):
    """The project as the resolver sees it. Paths are relative to the root, with `/`; sequences are sorted."""

    root_name: str
    """The root folder's own name. The store starts afresh when it changes."""

    def facts(self, path: str) -> Facts | None:
        """The facts of a source file or a document. The resolver asks once, and may change what it gets."""

    def has_file(self, path: str) -> bool:
        """Whether `path` is an indexed source file."""

    def has_folder(self, path: str) -> bool:
        """Whether an indexed source file lies anywhere below `path`."""

    def providers(self, key: str) -> Sequence[str]:
        """The files whose `Facts.provides` holds `key`."""

    def manifests(self, name: str) -> Sequence[str]:
        """The files that are not ignored and are called `name`, one of `cam.code.languages.MANIFESTS`."""

    def node(self, path: str, definition: int) -> int:
        """The id of a definition's node."""

    def read(self, path: str) -> str | None:
        """The text of any small file inside the root, such as a manifest; None if there is none.

        From then on the store tracks `path`, present or not, and reports its changes through `input_keys`.
        """


class Languages(Protocol):
    """The languages as the resolver sees them. It imports none."""

    def rules(self, language: str) -> Rules: ...

    def stub(self, language: str, name: str) -> Facts:
        """The facts of the file that `Rules.stub` names."""


class Link(Struct, gc=False):
    """One resolved use. `source` and `target` index `Facts.defs`, and both have nodes."""

    source: int
    line: int
    kind: int
    """An index into `EDGE_KINDS`."""
    target_path: str
    target: int
    certain: bool


class Unresolved(Struct, gc=False):
    """A use that may mean any symbol of its name."""

    source: int
    line: int
    kind: int
    name: str
    form: int
    """How it is written; see `cam.code.model.words.NAME`."""


class Links(Struct):
    """All that one file's uses resolve to."""

    edges: list[Link] = []
    unresolved: list[Unresolved] = []
    lookups: list[int] = []
    """Unsigned 32-bit keys of everything that was looked up, found or not. See `cam.code.resolve.changes`."""
    web: Web | None = None
