"""Text that no grammar explains, sorted into words that may name code and words that are prose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

from cam.code.model import words
from cam.code.model.facts import Facts
from cam.code.model.words import MENTION, Layers, only_words

_RUN = re.compile(
    rb"([A-Za-z](?<![\w.$@#%:|/\\<-].)[a-z]*+(?:(?:[,.:;!?]? |'(?=[a-z]))[A-Za-z][a-z]*+)+)(?![\w(\[=|/]|[.-]\w)"
)
"""Plain words in a row. An identifier such as `send_mail` ends it, so a sentence never hides one."""
_ENGLISH = frozenset(
    b"the an your you that be was were are has have must can cannot could should will please been we our".split()
)
"""Words that no template language and no command line has."""
_COMMENT = re.compile(
    rb"(<!--(?s:(?!<!--).){0,5000}?-->|\{# (?:(?!\{# ).)*?#\}|\{\{(?:!|--)(?:(?!\{\{[!-]).)*?\}\}|<%#(?:(?!<%#).)*?%>"
    rb"|\n[ \t]*+(?:(?:#+|//+|--|;+) .*|/\*(?s:(?!\n[ \t]*+/\*).){0,5000}?\*/))"
)
_MARKUP = re.compile(
    rb"""(>[^<>{}%$@\#=()|\[]*+(?=<) | <style\b(?s:(?!v-bind|\{[{%]|<style).){0,20000}?</style>)""", re.VERBOSE
)
"""The text between tags, and styles."""
_HTML = re.compile(
    rb"""</?(?:a|b|i|p|body|button|code|div|footer|form|h\d|head|header|html|img|input|label|li|link|main|meta|nav|option
    |script|section|select|small|span|style|table|td|template|textarea|th|title|tr|ul)(?=[\s>/])
    | [ \t](?:action|alt|class|content|for|height|href|id|method|name|placeholder|role|src|style|target|title|type|value
    |width)=(?=["'])""",
    re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\[nrt]")
_CONFIG = re.compile(
    r"(?i)\.(?:ya?ml|json[c5]?|toml|ini|cfg|conf|config|properties|xml|plist|env|\w*proj)$|(?:^|/)\.[^/]+$"
)
_NO_CODE = re.compile(r"(?i)\.(?:css|s[ac]ss|less)$|(?:^|/)(?:locales?|langs?|i18n|l10n|translations?|messages)/")
"""Styles and translations."""


class Sorter:
    """Collects the text of one file's layers."""

    def __init__(self) -> None:
        self._pieces: defaultdict[int, list[tuple[int, bytes]]] = defaultdict(list)
        self._sheets: defaultdict[int, list[bytes]] = defaultdict(list)

    def add(self, layer: int, line: int, text: bytes) -> None:
        """A piece that starts on this line. Pieces come in any order, and do not overlap."""
        self._pieces[layer].append((line, text))

    def add_sheet(self, layer: int, text: bytes) -> None:
        """Text whose lines are the file's."""
        self._sheets[layer].append(text)

    def add_document(self, layer: int, text: bytes) -> None:
        """A whole template, config file or program of which cam knows no grammar."""
        text = self._without(_COMMENT, b"\n" + text, lead=1)[1:]
        if layer == words.TEMPLATE:
            text = _HTML.sub(b" ", self._without(_MARKUP, text))
        self.add_sheet(layer, text)

    def layers(self) -> Layers:
        found: Layers = {}
        for layer in range(MENTION + 1):
            if text := merged([*self._sheets.get(layer, ()), _aligned(self._pieces.get(layer, []))]):
                if layer in (words.STRING, words.TEMPLATE, words.CONFIG, words.UNPARSED):
                    text = self._without(_RUN, _ESCAPE.sub(b" ", text), quoted=layer == words.STRING)
                found[layer] = only_words(text)
        return found

    def _without(self, prose: re.Pattern[bytes], text: bytes, *, lead: int = 0, quoted: bool = False) -> bytes:
        """Move what matches to the mentions. The text starts with `lead` lines that are not the file's."""
        parts = prose.split(text)
        moved = [b"\n" * part.count(b"\n") for part in parts] if len(parts) > 1 else []
        for at in range(1, len(parts), 2):
            if prose is not _RUN or _is_sentence(parts[at], quoted and not parts[at - 1].endswith((b"% ", b"{ "))):
                parts[at], moved[at] = moved[at] + b";", parts[at] + b";"
        self.add_sheet(MENTION, b"".join(moved)[lead:])
        return b"".join(parts)


def _is_sentence(run: bytes, quoted: bool) -> bool:
    """When in doubt it is not, since a language that cam never heard of may put words in a row."""
    found = run.split()
    if len(found) + quoted + run[:1].isupper() > 3:
        return quoted or run[:1].isupper() or not _ENGLISH.isdisjoint(found)
    return not _ENGLISH.isdisjoint(found)


def _aligned(pieces: list[tuple[int, bytes]]) -> bytes:
    """The pieces as one text, each on its own lines."""
    joined: list[bytes] = []
    line = 1
    for start, text in sorted(pieces, key=lambda piece: (piece[0], b"\n" in piece[1])):
        joined += (b"\n" * (start - line) if start > line else b";", text)
        line = max(line, start) + text.count(b"\n")
    return b"".join(joined)


def merged(sheets: Iterable[bytes]) -> bytes:
    """Texts whose lines are the file's, as one."""
    texts = [text for sheet in sheets if (text := sheet.rstrip())]
    if len(texts) < 2:
        return b"".join(texts)
    return b"\n".join(map(b" ".join, zip_longest(*(text.split(b"\n") for text in texts), fillvalue=b"")))


def layer_of(path: str, *, template: bool) -> int:
    """Where the words of a document that is not prose go."""
    if template:
        return words.TEMPLATE
    return MENTION if _NO_CODE.search(path) else words.CONFIG if _CONFIG.search(path) else words.UNPARSED


def of_document(text: str, layer: int, facts: Facts) -> Layers:
    sorter, data = Sorter(), text.encode(errors="replace")
    if layer == MENTION:
        return {MENTION: only_words(data)}
    sorter.add_document(layer, data)
    return without_names(sorter.layers(), facts.named_lines())


def without_names(layers: Layers, named: Iterable[tuple[int, str]]) -> Layers:
    """Less the names, in any spelling, that are accounted for on their lines. Mentions stay."""
    by_line: defaultdict[int, set[bytes]] = defaultdict(set)
    for line, name in named:
        by_line[line].add(_folded(name.encode(errors="replace")))
    for layer in layers.keys() - {MENTION, words.IMPORT} if by_line else ():
        lines = layers[layer].split(b"\n")
        for line, names in by_line.items():
            if 0 < line <= len(lines) and lines[line - 1]:
                lines[line - 1] = b" ".join(word for word in lines[line - 1].split() if _folded(word) not in names)
        layers[layer] = b"\n".join(lines)
    return layers


def _folded(word: bytes) -> bytes:
    return word.translate(None, b"_-$#?!=").lower()


def skimmed(data: bytes) -> Layers:
    """Of a file that is too large or too dense to index: each word once, on the first line that has it."""
    seen: set[bytes] = set()
    lines = []
    for line in only_words(data).split(b"\n"):
        new = set(line.split()) - seen
        seen |= new
        lines.append(b" ".join(sorted(new)))
    return {words.UNINDEXED: b"\n".join(lines)}
