"""The files that an install may touch: a project's, or the user's."""

from __future__ import annotations

import codecs
import os
from pathlib import Path
from typing import NamedTuple

from cam.base.project import FOLDER, Project, user_folder
from cam.hosts.install.table import HOSTS, Places, user_path

MAX_SETTINGS_BYTES = 64 * 1024 * 1024

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


class Scope:
    def __init__(self, project: Project | None) -> None:
        """The scope of `project`, or the user's for None."""
        self.project = project
        self.root = project.root if project else Path.home()
        self.folder = project.root / FOLDER if project else user_folder()

    def places(self, host: str) -> Places:
        return HOSTS[host].project if self.project else HOSTS[host].user

    def path(self, place: str) -> Path:
        options = self.options(place)
        return next(filter(Path.exists, options), options[0]) if options[1:] else options[0]

    def options(self, place: str | None) -> list[Path]:
        return [self.root / each if self.project else user_path(each) for each in (place.split("|") if place else ())]

    def shows_signs_of(self, host: str) -> bool:
        return any(self.path(sign).exists() for sign in self.places(host).signs)

    def holds(self, path: Path) -> bool:
        """False for a path that a link leads out of the project's own files. A user's own links are followed.

        Git runs what its folder names, so a link into that is as bad as one that leaves the root.
        """
        if not self.project:
            return True
        target = real(path)
        inner = {part.lower() for part in target.parts[len(self.root.parts) :]}
        return target.is_relative_to(self.root) and inner.isdisjoint((".git", ".hg", ".jj"))

    def name(self, path: Path) -> str:
        return (path.relative_to(self.root) if self.project and path.is_relative_to(self.root) else path).as_posix()


class Document(NamedTuple):
    """A file's text, such that writing it back gives the same bytes."""

    text: str
    exists: bool
    mark: bytes = b""

    @classmethod
    def read(cls, path: Path) -> Document:
        try:
            if path.exists() and not path.is_file():
                raise ValueError("it is not a settings file")
            if path.exists() and path.stat().st_size > MAX_SETTINGS_BYTES:
                raise ValueError(f"it is over {MAX_SETTINGS_BYTES >> 20} MB")
            data = path.read_bytes()
        except FileNotFoundError:
            return cls("", exists=False)
        except OSError as error:
            raise ValueError(f"it cannot be read ({error.strerror})") from error
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        text = data.removeprefix(mark).decode(_MARKS.get(mark, "utf-8"), "surrogateescape")
        if "\0" in text:
            raise ValueError("it is not UTF-8 text")
        return cls(text, True, mark)

    def encode(self) -> bytes:
        return self.mark + self.text.encode(_MARKS.get(self.mark, "utf-8"), "surrogateescape")
