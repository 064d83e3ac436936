"""A key of a config file, with all that is in it. Layout, comments, quotes and the order of keys do not count."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property

from cam.context.anchors import settings
from cam.context.anchors.canonical import Token
from cam.context.anchors.fingerprint import Fingerprint, mark
from cam.context.anchors.settings import Index, Path, Setting
from cam.context.anchors.sources import MAX_PARSED, Part, Source, dedented

_SEPARATORS = re.compile(r"""[./:\[\]"'\s]+""")


class Key(Part):
    def __init__(self, source: Source, path: Path) -> None:
        found = source.derived(_by_path)[path]
        # In a properties file `a.b` can have a value of its own beside `a.b.c`.
        own = [each for each in found if each.path == path]
        self._settings = own if all(each.value is not None for each in own) and own else found
        first, last = self._settings[0].start, max(each.end for each in self._settings)
        super().__init__(source, "key", ".".join(path), source.line_at(first), source.line_at(last))
        self.path = path

    @cached_property
    def tokens(self) -> list[Token]:
        depth = len(self.path)
        values = sorted((each.path[depth:], each.value) for each in self._settings if each.value is not None)
        words = [_shape(self.path)[-1], *(word for path, value in values for word in (".".join(path), value))]
        return [Token(self.start_line, word, self.start_line) for word in words]

    @cached_property
    def numbered(self) -> list[tuple[int, str]]:
        from cam.context.anchors.quoting import quoted
        from cam.memory.model.redaction import find

        # `password: {prod: …}` is a secret by the names above it.
        valued = (each for each in self._settings if each.value)
        hidden = sorted(
            (max(self.source.text.rfind(each.value or "", each.start, each.end), each.start), each.end)
            for each in valued
            if any(find(f'{"_".join(filter(None, _shape(each.path)))} = "{each.value}"'))
        )
        lines: list[tuple[int, str]] = []
        end = -1
        for each in self._settings:
            if each.start >= end:
                lead = self.source.text[self.source.text.rfind("\n", 0, each.start) + 1 : each.start]
                start, end = each.start - len(lead) * lead.isspace(), each.end
                own = hidden[bisect_left(hidden, (start,)) : bisect_left(hidden, (end,))]
                lines += enumerate(quoted(self.source, (start, end), own).split("\n"), self.source.line_at(start))
        return dedented(lines)


def named(source: Source, spelling: str) -> list[Key]:
    """The keys that a user can mean: by the whole path, with any separators, or else by its end."""
    paths, wanted = source.derived(_by_path), _names(spelling)
    if exact := [path for path in paths if ".".join(path) == spelling]:
        return [Key(source, exact[0])]
    ending = [(path, names) for path in paths if (names := _names(".".join(path)))[-len(wanted) :] == wanted]
    return [Key(source, path) for path in [path for path, names in ending if names == wanted] or dict(ending)]


def all_names(source: Source) -> list[str]:
    return [".".join(path) for path in source.derived(_by_path)]


def at_line(source: Source, line: int) -> Key | None:
    """The innermost key that holds all the values on this line. An item of a list stands for the list."""
    paths = [
        each.path
        for each in source.derived(_settings)
        if source.line_at(each.start) == line
        or (each.value and source.line_at(each.start) < line <= source.line_at(each.end))
    ]
    path = min(paths, key=len, default=())
    while path and isinstance(path[-1], Index):
        path = path[:-1]
    return Key(source, path) if path else None


def locate(source: Source, name: str, pinned: Fingerprint) -> Key | None:
    """The key of that name, unless its value has gone to another place in a list, or with enough in it, anywhere."""
    paths = source.derived(_by_name)
    here = Key(source, paths[name]) if name in paths else None
    if here and here.digest in pinned.code:
        return here
    last = here.path[-1] if here else name.rpartition(".")[2]
    namesakes = source.derived(_by_last_name)
    copies = [
        key
        for path in (*namesakes.get(last, ()), *(namesakes.get("", ()) if last.isdecimal() else ()))
        if (key := Key(source, path)).digest in pinned.code
        and mark(key.place) not in pinned.twins
        and (_is_renumbered(path, name) or (key.is_distinctive and not here))
    ]
    return copies[0] if len(copies) == 1 else here


def twins(key: Key) -> list[Key]:
    """Those in its file that have the same name and value."""
    namesakes = key.source.derived(_by_last_name)[_shape(key.path)[-1]]
    return [other for path in namesakes if (other := Key(key.source, path)).digest == key.digest]


def _is_renumbered(path: Path, name: str) -> bool:
    return bool(re.fullmatch(r"\.".join(r"\d+" if isinstance(part, Index) else re.escape(part) for part in path), name))


def _settings(source: Source) -> list[Setting]:
    return settings.read(source.path, source.text) if len(source.text) <= MAX_PARSED else []


def _by_path(source: Source) -> dict[Path, list[Setting]]:
    """What is at or below each path, even one that only the start of other keys spells."""
    found: dict[Path, list[Setting]] = {}
    for setting in source.derived(_settings):
        for depth in range(len(setting.path)):
            found.setdefault(setting.path[: depth + 1], []).append(setting)
    return found


def _by_name(source: Source) -> dict[str, Path]:
    return {".".join(path): path for path in reversed(source.derived(_by_path))}


def _by_last_name(source: Source) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in source.derived(_by_path):
        found.setdefault(_shape(path)[-1], []).append(path)
    return found


def _shape(path: Path) -> Path:
    """Without the numbers of items, which change when one is put before them."""
    return tuple("" if isinstance(name, Index) else name for name in path)


def _names(spelling: str) -> list[str]:
    return list(filter(None, _SEPARATORS.split(spelling)))
