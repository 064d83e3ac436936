"""Files as they are on the disk now. One is parsed only when something asks what is in it."""

from __future__ import annotations

import os
import re
import threading
from bisect import bisect_left, bisect_right
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING, Any, TypeVar

from cam.base import config
from cam.base.errors import CamError
from cam.code import languages
from cam.code.languages.documents.views import view_of
from cam.code.query.nodes import CALLABLE_KINDS
from cam.code.query.sources import read_text, split_lines
from cam.context.anchors import thresholds
from cam.context.anchors.canonical import CLOSERS, OPENERS, Token, canonical

if TYPE_CHECKING:
    from cam.code.model.facts import Def, Facts

T = TypeVar("T")

PART_KINDS = ("key", "lines", "route")
MAX_PARSED = 1_000_000
"""Characters. A longer file is compared as plain text, unless a symbol in it is asked for."""
PARSE_SECONDS = 5.0
"""Source that takes longer has no symbols, and is compared as plain text."""
_CACHED = 1_500_000
_PRIVATE = re.compile(
    r"(?:^|/)(?:\.env[^/]*|\.(?:npm|net|pypi)rc|\.pgpass|id_[a-z0-9]+|[^/]*(?:secret|credential)[^/]*)$"
    r"|\.(?:env|pem|key)$",
    re.IGNORECASE,
)
_LISTED_KINDS = ("field", "constant", "enum_variant")
_BOILERPLATE = frozenset(
    """def fn func fun function class struct enum interface trait type const let var val pub public private protected
    static final override virtual async void self this cls end return raise throw new panic todo unimplemented
    notimplemented notimplementederror unsupportedoperationexception notimplementedexception error exception none null
    nil undefined true false ok 0 export default""".split()
)


def short_hash(parts: Iterable[str], size: int = 8) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=size).hexdigest()


class Code:
    """A definition, or a whole file, without its comments and formatting."""

    def __init__(self, source: Source, definition: Def | None) -> None:
        self.source = source
        self.definition = definition
        self.kind = definition.kind if definition else "file"
        self.name = definition.name if definition else ""
        self.qualified_name = definition.qualified_name if definition else None
        self.signature = (definition.signature or None) if definition else None
        self.start_line = definition.start_line if definition else 1
        self.end_line = definition.end_line if definition else len(source.lines)

    @property
    def place(self) -> tuple[str, str | None]:
        return self.source.path, self.qualified_name

    @cached_property
    def tokens(self) -> list[Token]:
        source = self.source
        if self.definition is None and (source.language is None or len(source.text) > MAX_PARSED or source.is_slow):
            return _line_tokens(source.lines, 1)
        if self.definition is not None and source.language is None:
            # With its title as a token of its own, a section is followed through a change of it.
            start, end = self.start_line, self.definition.end_line
            return [Token(start, self.name, start), *_line_tokens(source.lines[start:end], start + 1)]
        raw = source.tokens if self.definition is None else _own_tokens(source, self.definition)
        return canonical(raw, source.language or "")

    @cached_property
    def digest(self) -> str:
        return self._digest({self.name})

    def digests_as(self, old_name: str) -> set[str]:
        """What its digest may have been before a rename. Either name can also be that of something which it uses."""
        if old_name == self.name:
            return {self.digest}
        declared = next((at for at, token in enumerate(self.tokens) if token.text == self.name), -1)
        return {self._digest({old_name, self.name}), self._digest({old_name}, declared)}

    def _digest(self, names: set[str], declared: int = -1) -> str:
        return short_hash(
            "" if text in names or at == declared else text for at, (_, text, _) in enumerate(self.tokens)
        )

    @property
    def is_stub(self) -> bool:
        """Whether it does nothing of its own, as `pass` and `return null` do."""
        texts = [token.text for token in self.tokens]
        if self.kind in CALLABLE_KINDS and "{" in texts:
            texts = texts[texts.index("{") :]
        return not self._own_words(texts)

    @cached_property
    def is_distinctive(self) -> bool:
        """Whether the same code in another file, under another name, is more than chance."""
        texts = [token.text for token in self.tokens]
        enough = len(texts) >= thresholds.TOKENS or sum(map(len, texts)) - len(self.name) >= thresholds.CHARACTERS
        return enough and not self.is_stub and len(self._own_words(texts)) >= thresholds.WORDS

    def _own_words(self, texts: Iterable[str]) -> set[str]:
        return {text for text in texts if any(map(str.isalnum, text)) and text.lower() not in _BOILERPLATE} - {
            self.name
        }

    @cached_property
    def text(self) -> str:
        return "\n".join(line for _, line in self.numbered)

    @cached_property
    def numbered(self) -> list[tuple[int, str]]:
        """Its lines that hold code, without the comments at their ends, each after its number in the file."""
        lines, language = self.source.lines, self.source.language
        if self.source.is_private:
            return []
        ends: dict[int, int] = {}
        for line, text, last_line in self.tokens:
            if line > len(lines):
                continue
            if last_line > line or (found := lines[line - 1].find(text, ends.get(line, 0))) < 0:
                if language != "python" or text not in "{}":
                    ends.update((at, len(lines[at - 1])) for at in range(line, min(last_line, len(lines)) + 1))
            elif language != "python" or text not in "{}" or "#" not in lines[line - 1][ends.get(line, 0) : found]:
                ends[line] = found + len(text)
        kept = [_before_comment(lines[at - 1], end) for at, end in sorted(ends.items())]
        indent = min((len(line) - len(line.lstrip()) for line in kept if line), default=0)
        return [(at, line[indent:]) for at, line in zip(sorted(ends), kept, strict=True)]


class Part(Code):
    """What is no definition: one of `PART_KINDS`. Each has its own `tokens`."""

    def __init__(self, source: Source, kind: str, name: str, start_line: int, end_line: int) -> None:
        super().__init__(source, None)
        self.kind, self.qualified_name = kind, name
        self.start_line, self.end_line = start_line, end_line


def dedented(lines: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    """Numbered lines without the blank ones, and without the indentation that all have."""
    kept = [pair for pair in lines if pair[1].strip()]
    return list(zip((at for at, _ in kept), dedent("\n".join(line for _, line in kept)).split("\n"), strict=False))


def _line_tokens(lines: Sequence[str], first: int) -> list[Token]:
    return [Token(at, line.rstrip(), at) for at, line in enumerate(lines, first) if line.strip()]


def _before_comment(line: str, end: int) -> str:
    marks = [found for mark in ("#", "//", "/*", "--") if (found := line.find(mark, end)) >= 0]
    return line[: min(marks, default=len(line))].rstrip()


class Source:
    def __init__(self, path: str, text: str, language: str | None) -> None:
        """`language` is what the extension says. Without one it may yet be a script or a notebook."""
        found, code = (language, text) if language else view_of(path, text)
        self.path = path
        self.language = found if found in languages.NAMES else None
        self.text = code if self.language else text
        self.digest = short_hash([text])
        self.is_private = self.language is None and (found == "secret" or _PRIVATE.search(path) is not None)
        """It may hold secrets, so none of its text is kept or quoted."""
        self.is_sample = found == "variables"
        """It is private, but as `.env.example` is: its names count."""
        self.is_prose = found in ("markdown", "mdx", "rst", "text")
        self._language_or_format = found
        self._derived: dict[object, Any] = {}

    def derived(self, make: Callable[[Source], T]) -> T:
        """`make(self)`, made once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        made: T = self._derived[make]
        return made

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    @cached_property
    def is_slow(self) -> bool:
        from cam.code.index.frontend import is_quick

        return self.language is not None and not is_quick(self.text, self.language, PARSE_SECONDS)

    @cached_property
    def facts(self) -> Facts:
        from cam.code.index.frontend import extract

        return extract(self.path, "" if self.is_slow else self.text, self._language_or_format)

    @cached_property
    def tokens(self) -> list[tuple[int, str]]:
        from cam.code.index.frontend import tokens

        return list(tokens(self.text, self.language)) if self.language and not self.is_slow else []

    def tokens_in(self, first: int, last: int) -> list[tuple[int, str]]:
        """Those of these lines."""
        start = bisect_left(self.tokens, first, key=lambda token: token[0])
        return self.tokens[start : bisect_right(self.tokens, last, key=lambda token: token[0])]

    @cached_property
    def whole(self) -> Code:
        return Code(self, None)

    @cached_property
    def symbols(self) -> dict[str, list[Code]]:
        """By qualified name, in the file's order."""
        found: dict[str, list[Code]] = {}
        for definition in sorted(self.facts.defs[1:], key=lambda each: each.start_line):
            if definition.kind:
                found.setdefault(definition.qualified_name, []).append(Code(self, definition))
        return found

    @cached_property
    def by_line(self) -> dict[int, list[Def]]:
        """The symbols that start or end on each line."""
        found: dict[int, list[Def]] = {}
        for definition in self.facts.defs[1:]:
            for line in {definition.start_line, definition.end_line} if definition.kind else ():
                found.setdefault(line, []).append(definition)
        return found

    def named(self, qualified_name: str | None) -> list[Code]:
        """The namesakes, such as overloads; or the whole file, for no name."""
        return [self.whole] if qualified_name is None else self.symbols.get(qualified_name, [])

    def like(self, kind: str) -> list[Code]:
        """What a symbol or file of this kind can have become."""
        if kind == "file":
            return [self.whole]
        kinds = kinds_like(kind)
        return [code for group in self.symbols.values() for code in group if code.kind in kinds]

    def may_be(self, kind: str, old_name: str, digests: Iterable[str]) -> list[Code]:
        """Those of `like` that may have had one of these digests under that name, without trying each."""
        if kind == "file":
            return [self.whole]
        kinds = kinds_like(kind)
        if kinds not in self._derived:
            # The old name changes only the digest of code that has it as a token.
            index = defaultdict(list)
            for at, code in enumerate(self.like(kind)):
                for key in {*code.digests_as("\0"), code.name, *(token.text for token in code.tokens)}:
                    index[key].append((at, code))
            self._derived[kinds] = index
        found = {pair for key in (old_name, *digests) for pair in self._derived[kinds].get(key, ())}
        return [code for _, code in sorted(found)]


def kinds_like(kind: str) -> frozenset[str]:
    groups = (CALLABLE_KINDS, frozenset({"constant", "field"}))
    return next((group for group in groups if kind in group), frozenset({kind}))


def _own_tokens(source: Source, definition: Def) -> Sequence[tuple[int, str]]:
    """The tokens of its lines, without those of a neighbour or an owner that shares the first or the last."""
    raw = source.tokens_in(definition.slice_line, definition.end_line)
    declared = (at for at, (line, text) in enumerate(raw) if text == definition.name and line >= definition.start_line)
    name = next(declared, None)
    if name is None or raw[name][0] > definition.start_line:
        name = next((at for at, (_, text) in enumerate(raw) if text != "{"), 0)

    def separators(line: int) -> tuple[str, ...]:
        if not any(each is not definition and each.container == definition.container for each in source.by_line[line]):
            return ()
        return (";", ",") if definition.kind in _LISTED_KINDS else (";", "}")

    start, depth, stops = name, 0, separators(definition.start_line)
    while start and not (depth == 0 and raw[start - 1][1] in ("{", *stops)):
        start -= 1
        depth += (raw[start][1] in CLOSERS) - (raw[start][1] in OPENERS)
    # In `a, b = pair()` the comma ends nothing.
    depth, stops, valued = 0, separators(definition.end_line), definition.kind == "enum_variant"
    for at in range(start, len(raw)):
        line, text = raw[at]
        depth += (text in OPENERS) - (text in CLOSERS)
        valued = valued or text in ("=", ":")
        if line == definition.end_line and at >= name:
            if depth < 0 and [later for _, later in raw[at + 1 : at + 2]] != ["="]:
                return raw[start:at]
            depth = max(depth, 0)  # It was a pattern, as in `const { a, b } = pair`.
            if depth == 0 and text in stops and (valued or text != ","):
                return raw[start : at + 1]
    return raw[start:]


class Sources:
    """Reads a file each time that it is asked for, and parses it again only if its text is new."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._recent: OrderedDict[str, Source] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, path: str) -> Source | None:
        """None if it is no text file inside the project."""
        try:
            return self.read(path)
        except (CamError, ValueError):
            return None

    def plain_digest(self, path: str) -> str | None:
        """A `Source.digest`, if the file is UTF-8. It tells an untouched file without the cost of a `Source`."""
        try:
            return short_hash([read_text(self.root, path, "utf-8")])
        except (CamError, ValueError):
            return None

    @staticmethod
    def of_text(path: str, text: str) -> Source:
        language = languages.language_of(path) or languages.language_of(path, config.load().extensions)
        return Source(path, text, language if language in languages.NAMES else None)

    def read(self, path: str) -> Source:
        text = read_text(self.root, path)
        with self._lock:
            source = self._recent.pop(path, None)
            if source is None or source.digest != short_hash([text]):
                source = self.of_text(path, text)
                if self._links_to_private(path, text):
                    source.is_private, source.is_sample = True, False
                while sum(len(each.text) for each in self._recent.values()) > _CACHED:
                    self._recent.popitem(last=False)
            self._recent[path] = source
        return source

    def _links_to_private(self, path: str, text: str) -> bool:
        real = Path(os.path.relpath(os.path.realpath(self.root / path), self.root)).as_posix()
        if real == path:
            return False
        from cam.code.index.ignore import is_ignored

        return self.of_text(real, text).is_private or is_ignored(str(self.root), real)
