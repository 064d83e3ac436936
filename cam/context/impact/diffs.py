"""Unified diffs, whether or not they have been applied."""

from __future__ import annotations

import codecs
import re
from bisect import bisect
from dataclasses import dataclass, field
from functools import cached_property

from cam.base.errors import CamError

MAX_DIFF_CHARS = 20_000_000
_TRIES = 32
"""How many places on either side of its stated line a hunk that has moved is tried in."""
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Lines:
    """A file's lines, in which a hunk is found without a scan. Editors and chats change the blanks at their ends."""

    def __init__(self, text: list[str]) -> None:
        self.text = [line.rstrip() for line in text]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, line in enumerate(self.text, 1):
            places.setdefault(line, []).append(at)
        return places

    def find(self, lines: list[str], near: int) -> int | None:
        """The line nearest to `near` at which `lines` stand, looked for by the rarest of them."""
        if not lines:
            return None
        offset = min(range(len(lines)), key=lambda at: len(self._places.get(lines[at], ())))
        places = self._places.get(lines[offset], [])
        middle = bisect(places, near + offset)
        starts = [at - offset for at in places[max(middle - _TRIES, 0) : middle + _TRIES] if at > offset]
        starts.sort(key=lambda at: abs(at - near))
        return next((at for at in starts if self.text[at - 1 : at - 1 + len(lines)] == lines), None)


@dataclass
class Hunk:
    old_start: int
    new_start: int
    lines: list[str] = field(default_factory=list)
    """Each starts with a space, `+` or `-`."""

    def side(self, mark: str) -> list[str]:
        """The lines before the change (`-`) or after it (`+`)."""
        return [line[1:] for line in self.lines if line[0] in (" ", mark)]

    def only(self, mark: str) -> str:
        return "\n".join(line[1:] for line in self.lines if line[0] == mark)

    def touched(self, file: Lines) -> list[tuple[int, int]]:
        """Where it changes a file with these lines: `(n, n)` for a line, and `(n, n + 1)` for the gap between two."""
        text = file.text
        mark, line = self._place(file)
        found: list[tuple[int, int]] = []
        gap = None
        for each in self.lines:
            if each[0] == " ":
                found += [gap] if gap else []
                gap = None
                line += 1
            elif each[0] == mark:
                found += [(line, line)] if each[1:].strip() else []
                gap = None
                line += 1
            elif each[1:].strip() and found[-1:] != [(line - 1, line - 1)]:
                # More deeply indented lines at the end of a block still belong to it.
                before = text[line - 2] if 2 <= line <= len(text) + 1 else ""
                extends = bool(before.strip()) and 0 < _indent(before) <= _indent(each[1:])
                gap = gap or ((line - 1, line - 1) if extends else (line - 1, line))
        return found + ([gap] if gap else [])

    def _place(self, file: Lines) -> tuple[str, int]:
        """Which side the file shows, and where that starts. The longer side goes first, as it may hold the other."""
        starts = {"+": self.new_start, "-": self.old_start}
        sides = [(mark, start, [line.rstrip() for line in self.side(mark)]) for mark, start in starts.items()]
        sides.sort(key=lambda side: -len(side[2]))
        for mark, start, lines in sides:
            if file.text[max(start - 1, 0) : max(start - 1, 0) + len(lines)] == lines:
                return mark, start + (not lines)
        for mark, start, lines in sides:
            if found := file.find(lines, start):
                return mark, found
        return "-", self.old_start


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


@dataclass
class FileDiff:
    paths: list[str]
    """As the diff spells them: the new one first, and none that is `/dev/null`."""
    hunks: list[Hunk] = field(default_factory=list)


def parse(text: str) -> list[FileDiff]:
    """The files of a diff. A hunk may be cut short; hunks before any header belong to a file without `paths`."""
    if len(text) > MAX_DIFF_CHARS:
        raise CamError("limit", f"the diff has over {MAX_DIFF_CHARS:,} characters; name the files that matter instead")
    lines = _COLOUR.sub("", text).replace("\r\n", "\n").removesuffix("\n").split("\n")
    files: list[FileDiff] = []
    old = new = 0
    announced = False
    for number, line in enumerate(lines, 1):
        following = lines[number : number + 2]
        header = line.startswith("--- ") and len(following) > 0 and following[0].startswith("+++ ")
        if (old > 0 or new > 0) and line[:1] in " +-" and not (header and following[-1].startswith("@@")):
            files[-1].hunks[-1].lines.append(line or " ")
            old, new = old - (line[:1] != "+"), new - (line[:1] != "-")
        elif line.startswith("diff --git "):
            files.append(FileDiff(_git_header_paths(line.removeprefix("diff --git "))))
            old, new, announced = 0, 0, True
        elif header:
            paths = [path for path in (_path(following[0][4:]), _path(line[4:])) if path != "/dev/null"]
            files[len(files) - announced :] = [FileDiff(paths)]
            if not following[-1].startswith("@@"):
                raise _malformed(f"no hunk follows the header on line {number}")
            old, new, announced = 0, 0, False
        elif line.startswith("@@"):
            match = _HUNK.match(line)
            if match is None:
                raise _malformed(f"line {number} is not a hunk header such as `@@ -1,2 +1,3 @@`")
            files = files or [FileDiff([])]
            files[-1].hunks.append(Hunk(int(match[1]), int(match[3])))
            old, new = int(match[2] or 1), int(match[4] or 1)
    if text.strip() and not files:
        raise _malformed("it has no file header and no hunk")
    if any(not hunk.lines for file in files for hunk in file.hunks[:1]):
        raise _malformed("a hunk has no lines")
    return files


def _malformed(why: str) -> CamError:
    return CamError("usage", f"the diff is malformed: {why}; pass what `git diff` or `diff -u` prints")


def _git_header_paths(both: str) -> list[str]:
    if both.endswith('"'):
        cut = both.rfind(' "')
    elif both[2 : len(both) // 2] == both[len(both) // 2 + 3 :]:
        cut = len(both) // 2
    else:
        cut = both.rfind(" b/") if " b/" in both else both.rfind(" ")
    return [_path(both[cut + 1 :]), _path(both[:cut])]


def _path(written: str) -> str:
    """Without a timestamp, and without git's quoting."""
    written = written.partition("\t")[0]
    if len(written) > 1 and written[0] == written[-1] == '"':
        try:
            raw = codecs.decode(written[1:-1].encode(errors="replace"), "unicode_escape")
            return raw.encode("latin-1").decode(errors="replace")
        except UnicodeError as error:
            raise _malformed(f"the path {written} is badly quoted") from error
    return written
