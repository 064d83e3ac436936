"""Arithmetic on project paths, for the languages' module rules."""

from __future__ import annotations

import posixpath


def folders_above(folder: str) -> list[str]:
    """`folder` and each one around it, ending with the root, which is ""."""
    folders = [folder]
    while folder:
        folder = folder.rpartition("/")[0]
        folders.append(folder)
    return folders


def joined(folder: str, *relative: str) -> str:
    """A path without `.` and `..` parts, unless it leaves the root; the root is ""."""
    path = posixpath.normpath(posixpath.join(folder, *relative))
    return "" if path == "." else path
