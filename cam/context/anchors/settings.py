"""The keys of a config file, each with its place in the text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

if TYPE_CHECKING:
    from tree_sitter import Node

_FORMATS = {
    "json": r".*\.(?:jsonc?|webmanifest)|\.(?:babel|eslint|prettier|swc)rc",
    "yaml": r".*\.ya?ml",
    "toml": r".*\.toml|pipfile",
    "ini": r".*\.(?:ini|cfg|conf|cnf|service)|\.(?:editorconfig|flake8|coveragerc|gitmodules|npmrc)|\.?pylintrc",
    "properties": r".*\.properties",
    "env": r"\.env(?:[._-].*)?|.*\.env(?:\.\w+)?|env|\.dev\.vars",
}
_NO_INLINE_COMMENTS = re.compile(
    r".*\.(?:cfg|service)|(?:tox|pytest|mypy|alembic)\.ini|\.(?:editorconfig|flake8|coveragerc)"
)
"""The INI files of Python's tools, systemd and EditorConfig, where `a ; b` is all value."""
_INLINE_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|(?<=[ \t])(?:;|#(?!\S)).*""")
"""Or a quoted text, which holds none. `#fff` is a value."""
_SAMPLE = re.compile(r"\.(?:example|sample|template|tmpl|dist|defaults?)$")
_MAX_DEPTH = 40
_MAX_COLUMNS = 120
"""Each can open two levels, and YAML's grammar overruns its buffer at about 250, which ends the process."""
_MAX_ALIASED = 200
"""Characters of a value that each of its aliases repeats. A checksum stands for the rest."""

_PAIRS = frozenset({"pair", "block_mapping_pair", "flow_pair"})
_LISTS = frozenset({"array", "block_sequence", "flow_sequence"})
_TABLES = frozenset({"table", "table_array_element"})
_WRAPPERS = frozenset(
    """stream document object inline_table block_mapping flow_mapping block_node flow_node block_sequence_item
    ERROR""".split()
)
_ASIDES = frozenset({"comment", "anchor", "yaml_directive"})
_TOML_NAME = re.compile(r"""\"[^"]*"|'[^']*'|[^\s.]+""")
_TYPED = re.compile(r"[-+]?[\d.]+|true|false|null")

_SECTION = r"^[ \t]*\[(?P<section>[^\n]+?)\][ \t]*(?:[#;].*)?$"
_LINES = {
    # A value goes on in lines that are indented further; after a backslash; or until its quote is closed.
    "ini": rf"{_SECTION}|^(?P<indent>[ \t]*)(?P<name>[^\s#;=:][^\n=:]*)[=:]?(?P<value>.*(?:\n(?P=indent)[ \t]+\S.*)*)",
    "properties": r"^[ \t]*(?P<name>(?![#!])(?:\\.|[^\s=:])+)[ \t]*[=:]?(?P<value>(?:.*\\\n)*.*)",
    "env": r"""^[ \t]*(?:export[ \t]+)?(?P<name>[A-Za-z_][\w.-]*)[ \t]*="""
    r"""(?P<value>[ \t]*(?:"(?:\\.|[^"\\])*"|'[^']*')|.*?(?=[ \t]#|$))""",
}

Path = tuple[str, ...]


class Index(str):
    """In a path: the number of an item of a list, from 0, as against a key that is a number."""

    __slots__ = ()


class Setting(NamedTuple):
    path: Path
    """The names from the top down."""
    start: int
    end: int
    value: str | None
    """Without its quotes and layout. None if it only holds other settings."""


def format_of(path: str) -> str | None:
    name = _name(path)
    return next((found for found, pattern in _FORMATS.items() if re.fullmatch(pattern, name)), None)


def _name(path: str) -> str:
    return _SAMPLE.sub("", path.rpartition("/")[2].lower())


def read(path: str, text: str) -> list[Setting]:
    """In the file's order, a key before those in it. A broken file yields what can be understood."""
    if (found := format_of(path)) is None:
        return []
    if found in _LINES:
        return list(_by_lines(text, found, commented=found == "ini" and not _NO_INLINE_COMMENTS.fullmatch(_name(path))))
    if found == "yaml" and _columns(text) > _MAX_COLUMNS:
        return []
    from cam.code.extract.parsing import parse

    # With a byte for each character, the parser's offsets are the text's.
    _, root = parse(re.sub(r"[^\0-\x7f]", "x", text), found)
    return list(_Tree(text, toml=found == "toml").below(root, ()))


def _columns(text: str) -> int:
    """At how many different columns a block of YAML can start."""
    margins = set(re.findall(r"(?m)^[ \t]*(?:[-?:][ \t]+)*", text))
    return len({gap.end() for margin in margins for gap in re.finditer(r"[ \t]+", margin)})


def _by_lines(text: str, found: str, *, commented: bool) -> Iterator[Setting]:
    section: Path = ()
    for match in re.finditer(_LINES[found], text, re.MULTILINE):
        if match.lastgroup == "section":
            section = (match["section"].strip(),)
            yield Setting(section, match.start("section") - 1, match.end("section") + 1, None)
        else:
            name = match["name"].strip()
            path = tuple(name.split(".", _MAX_DEPTH)) if found == "properties" else (*section, name)
            lines = match["value"].split("\n")
            kept = [line for at, line in enumerate(lines) if not (at and found == "ini" and line.lstrip()[0] in "#;")]
            written = "\n".join(kept)
            value = _plain(_INLINE_COMMENT.sub(r"\1", written) if commented else written)
            yield Setting(path, match.start("name"), match.end(), value.strip('"') if found == "env" else value)


def _plain(written: str) -> str:
    """Quotes stay only where they keep a string from being a number or a boolean."""
    text = "\n".join(line.strip() for line in written.strip().split("\n"))
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "'\"":
        return text
    return f'"{text[1:-1]}"' if _TYPED.fullmatch(text[1:-1]) else text[1:-1]


class _Tree:
    """The grammars of JSON, YAML and TOML differ in little but their names for nodes."""

    def __init__(self, text: str, *, toml: bool) -> None:
        self._text = text
        self._toml = toml
        self._items: dict[Path, int] = {}
        """How many of each of TOML's `[[tables]]` there have been."""
        self._anchored: dict[str, str] = {}
        """What YAML's aliases stand for."""

    def below(self, node: Node, path: Path) -> Iterator[Setting]:
        inner = [each for each in node.named_children if each.type not in _ASIDES]
        for mark in (each for each in node.named_children if each.type == "anchor"):
            value = _plain(self._text[mark.end_byte : node.end_byte])
            checksum = f"{crc32(value.encode(errors='replace')):x}" if len(value) > _MAX_ALIASED else ""
            self._anchored[self._of(mark)[1:]] = value[:_MAX_ALIASED] + checksum
        if len(path) > _MAX_DEPTH or node.type not in _PAIRS | _LISTS | _TABLES | _WRAPPERS or not inner:
            value = _plain(self._respelled(node))
            if path:
                yield self._setting(path, node, self._anchored.get(value[1:], value) if node.type == "alias" else value)
        elif node.type in _LISTS:
            for number, item in enumerate(inner):
                yield from self.below(item, (*path, Index(number)))
        elif node.type in _WRAPPERS:
            for each in inner:
                yield from self.below(each, path)
        else:
            name, *values = inner
            path = self._table(node, name) if node.type in _TABLES else (*path, *self._names(name))
            yield self._setting(path, node, None if values or node.type in _TABLES else "")
            for each in values:
                yield from self.below(each, path)

    def _respelled(self, node: Node) -> str:
        """A value as another program may have saved it: `"\\u00e9"` is `"é"`, and YAML's `True` is `true`."""
        text = self._of(node)
        if text.startswith('"') and "\\" in text:
            with suppress(ValueError):
                return json.dumps(json.loads(text), ensure_ascii=False)
        return text.lower() if text in ("True", "TRUE", "False", "FALSE", "Null", "NULL") else text

    def _table(self, node: Node, name: Node) -> Path:
        path: Path = ()
        for part in self._names(name):
            path = (*path, Index(self._items[path] - 1), part) if path in self._items else (*path, part)
        if node.type == "table":
            return path
        self._items[path] = self._items.get(path, 0) + 1
        return (*path, Index(self._items[path] - 1))

    def _names(self, node: Node) -> list[str]:
        names = [name.strip("'\"") for name in (_TOML_NAME.findall(self._of(node)) if self._toml else [self._of(node)])]
        return [*names[:_MAX_DEPTH], ".".join(names[_MAX_DEPTH:])] if len(names) > _MAX_DEPTH else names

    def _setting(self, path: Path, node: Node, value: str | None) -> Setting:
        return Setting(path, node.start_byte, node.start_byte + len(self._of(node).rstrip()), value)

    def _of(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]
