"""Syntax tokens with what a formatter may change taken out, so that equal code gives an equal list."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

OPENERS = frozenset({"(", "[", "{", "${", "#{", "#[", "\\("})
CLOSERS = frozenset(")]}")

_SCRIPTS = frozenset({"javascript", "typescript", "tsx", "vue", "svelte"})
_EITHER_QUOTE = _SCRIPTS | {"python", "ruby", "php", "lua", "dart"}
_OPTIONAL_SEMICOLON = _SCRIPTS | {"python", "go", "ruby", "lua", "kotlin", "swift", "scala", "bash"}
_QUOTE = re.compile(r"([A-Za-z]{0,2})('''|\"\"\"|'|\")")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_NUMBER = re.compile(r"(\d*)\.((?:\d*[^\D0])?)0*(e[-+]?\d+)?")
_LONGEST_LITERAL = 2000
_WORD_OPERATORS = frozenset(
    {"and", "or", "not", "in", "is", "if", "else", "for", "lambda", "as", "await", "yield", "new", "typeof"}
    | {"instanceof", "function", "satisfies"}
)
_KEYWORDS = _WORD_OPERATORS | {"return", "elif", "while", "assert", "with", "import", "del", "raise", "except", "throw"}
_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "|=", "&=", "%=", "//=", "^=", "??=", "||=", "&&="})
_BEFORE_BARE_TUPLE = _ASSIGNMENTS | {"return", "import", "with", "for", "del"}
_BEFORE_EXPRESSION = _BEFORE_BARE_TUPLE | {"if", "elif", "while", "assert", "raise", "throw", "=>", "->", "?", *"([{,:"}
_AFTER_EXPRESSION = CLOSERS | {":", ";", ",", ""}


class Token(NamedTuple):
    line: int
    text: str
    last_line: int


def canonical(raw: Sequence[tuple[int, str]], language: str) -> list[Token]:
    """The tokens of a file or of one definition, as `cam.code.index.frontend.tokens` gives them, in one spelling."""
    tokens = _literals(raw, language)
    if language == "python":
        tokens = _without_docstrings(tokens)
    tokens = _without_trailing_commas(tokens, language)
    if language == "python" or language in _SCRIPTS:
        tokens = _without_idle_parentheses(tokens, python=language == "python")
    if language in _SCRIPTS:
        tokens = _script_spelling(tokens)
    if language == "rust":
        tokens = _without_arm_braces(tokens)
    if language in _OPTIONAL_SEMICOLON:
        tokens = _without_statement_ends(tokens)
    while tokens and tokens[-1].text in (",", ";") and language != "python":
        tokens.pop()
    return tokens


def is_string(text: str) -> bool:
    return len(text) > 1 and text[-1] == '"' and _QUOTE.match(text) is not None


def _literals(raw: Sequence[tuple[int, str]], language: str) -> list[Token]:
    """A string is one token in double quotes, and a number has one spelling."""
    tokens: list[Token] = []
    at = 0
    while at < len(raw):
        line, text = raw[at]
        quote = _QUOTE.fullmatch(text) if text[-1] in "'\"" else None
        if quote and (literal := _string(raw, at, quote, language)):
            text, at = literal
            if language == "python" and tokens and _continues(tokens[-1], text, line, quote[2]):
                before = tokens.pop()
                line, text = before.line, before.text[:-1] + text.partition('"')[2]
        elif text.removeprefix(".")[:1].isdigit():
            text = text.lower().replace("e+", "e")
            if number := _NUMBER.fullmatch(text):
                text = f"{number[1] or 0}.{number[2] or 0}{number[3] or ''}"
        tokens.append(Token(line, text, raw[at][0] + raw[at][1].count("\n")))
        at += 1
    return tokens


def _string(raw: Sequence[tuple[int, str]], start: int, quote: re.Match[str], language: str) -> tuple[str, int] | None:
    """The literal that opens at `start`, and where it closes."""
    prefix, mark = quote[1].lower().replace("u", "") if language == "python" else quote[1], quote[2]
    parts: list[str] = []
    depth = 0
    for at in range(start + 1, min(len(raw), start + _LONGEST_LITERAL)):
        line, text = raw[at]
        if language != "python" and len(mark) == 1 and line != raw[start][0]:
            return None
        # Python's grammar gives a raw string's last backslashes to its closing quote.
        if not depth and (text == mark or ("r" in prefix and text.lstrip("\\") == mark)):
            content = "".join(parts) + text.removesuffix(mark)
            # In Ruby and PHP only double quotes interpolate, and elsewhere single ones make a character.
            if language not in _EITHER_QUOTE or (language in ("ruby", "php") and re.search(r"[\\$]|#\{", content)):
                return f'{prefix}"{mark}{content}"', at
            if "r" not in prefix:
                content = _ESCAPED.sub(lambda found: found[1] if found[1] in "'\"" else found[0], content)
            return f'{"".join(sorted(prefix))}"{content}"', at
        if "f" in prefix:
            depth += (text == "{") - (text == "}")
        parts.append('"' if depth and text == "'" else text)
    return None


def _continues(before: Token, text: str, line: int, mark: str) -> bool:
    """Whether Python joins this string to the one before. A docstring starts a line, in three quotes."""
    same_prefix = is_string(before.text) and before.text.partition('"')[0] == text.partition('"')[0]
    return same_prefix and (len(mark) == 1 or line == before.last_line)


def _without_docstrings(tokens: list[Token]) -> list[Token]:
    """Drops each string that is a statement by itself, and `pass`, which a docstring can stand in for."""
    kept: list[Token] = []
    blocks = [True]
    lambda_line = 0
    for at, token in enumerate(tokens):
        before = tokens[at - 1] if at else Token(0, "{", 0)
        if token.text in OPENERS:
            blocks.append(token.text == "{" and before.text == ":" and blocks[-1] and before.line != lambda_line)
        elif token.text in CLOSERS and len(blocks) > 1:
            blocks.pop()
        elif token.text == "lambda":
            lambda_line = token.line
        elif token.text == "pass":
            continue
        elif blocks[-1] and is_string(token.text) and "f" not in token.text.partition('"')[0]:
            starts = before.text == "{" or (before.last_line < token.line and _ends_operand(before.text))
            if starts and (
                at + 1 == len(tokens) or tokens[at + 1].text == "}" or tokens[at + 1].line > token.last_line
            ):
                continue
        kept.append(token)
    return kept


def _ends_operand(text: str) -> bool:
    return text not in _KEYWORDS and (text[-1].isalnum() or text[-1] in "_$)]}\"'`" or text == "...")


def _without_trailing_commas(tokens: list[Token], language: str) -> list[Token]:
    """The comma that makes a tuple of one stays."""
    kept: list[Token] = []
    groups: list[list[int]] = []
    for token in tokens:
        if token.text in OPENERS:
            groups.append([len(kept), 0])
        elif token.text == "," and groups:
            groups[-1][1] += 1
        elif token.text in CLOSERS and groups:
            start, commas = groups.pop()
            if kept[-1].text == "," and not (commas == 1 and _makes_tuple(kept, start, language)):
                kept.pop()
        elif token.text == ">" and kept and kept[-1].text == ",":
            kept.pop()
        if token.text == "{" and language == "rust" and kept and kept[-1].text == ",":
            kept.pop()  # The end of a `where` clause.
        kept.append(token)
    return kept


def _makes_tuple(tokens: list[Token], start: int, language: str) -> bool:
    before, opener = tokens[start - 1].text if start else "=", tokens[start].text
    applied = _ends_operand(before) or before in (">", "!", "import")
    if opener == "(":
        return language in ("python", "rust") and not applied
    return opener == "[" and language == "python" and applied


def _without_idle_parentheses(tokens: list[Token], *, python: bool) -> list[Token]:
    """Drops those around a single operand or around a whole expression, which formatters add to wrap a line."""
    idle: set[int] = set()
    groups: list[tuple[int, set[str]]] = []
    for at, token in enumerate(tokens):
        if token.text in OPENERS:
            groups.append((at, set()))
        elif token.text in CLOSERS and groups:
            start, inside = groups.pop()
            if token.text == ")" and start:
                outer = tokens[groups[-1][0]].text if groups else "{"
                if _is_idle(tokens, start, at, inside, outer, python=python):
                    idle |= {start, at}
        elif groups and token.text not in (".", "?.") and not _ends_operand(token.text):
            groups[-1][1].add(token.text)
    return [token for at, token in enumerate(tokens) if at not in idle]


def _is_idle(tokens: list[Token], start: int, end: int, operators: set[str], outer: str, *, python: bool) -> bool:
    before = tokens[start - 1].text
    following = tokens[end + 1] if end + 1 < len(tokens) else Token(0, "", 0)
    after = following.text
    if end == start + 1:
        return python and start > 1 and tokens[start - 2].text == "class"
    if not python and after == "=>":
        return end == start + 2
    if python and outer == "{" and after == "=":
        # An annotation, or the targets of an assignment.
        starts = before == "{" or (_ends_operand(before) and tokens[start - 1].last_line < tokens[start].line)
        if starts or before == ":":
            return True
    if python and before == "in" and after == ":":
        line = takewhile(lambda token: token.line == tokens[start].line, reversed(tokens[max(0, start - 30) : start]))
        if any(token.text == "for" for token in line):
            return "for" not in operators
    if _ends_operand(before) or (not python and before in (">", "?.", "!", "if", "while", "for", "function")):
        return False
    if not operators:
        return True
    ends_line = following.line > tokens[end].line and (after[0].isalpha() or after[0] in '_@"') and outer == "{"
    if "," in operators:
        whole = after in ("}", ":", ";", "") or ends_line or (before == "for" and after == "in")
        return python and outer == "{" and before in _BEFORE_BARE_TUPLE and whole
    if "for" in operators:
        return before == "(" and after == ")"
    return before in _BEFORE_EXPRESSION and (after in _AFTER_EXPRESSION or ends_line)


def _script_spelling(tokens: list[Token]) -> list[Token]:
    """Evens out quoted keys, a union's leading bar, and the wrapping of text in JSX."""
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        text, before = token.text, kept[-1].text if kept else ""
        if text == "|" and before in ("=", ":", "(", "<", ",", "=>", "?", "as", "extends"):
            continue
        if is_string(text):
            keyed = before in ("{", ",", ";") and at + 1 < len(tokens) and tokens[at + 1].text == ":"
            kept.append(token._replace(text=text[1:-1]) if keyed and text[1:-1].isidentifier() else token)
        elif before in (">", "/>", "}") and at + 1 < len(tokens) and tokens[at + 1].text in ("<", "</", "{"):
            kept += [token._replace(text=word) for word in text.split()]
        else:
            kept.append(token)
    return kept


def _without_arm_braces(tokens: list[Token]) -> list[Token]:
    """rustfmt puts braces around the lone expression of a closure or a match arm when it is too long for a line."""
    idle: set[int] = set()
    groups: list[list[int]] = []
    for at, token in enumerate(tokens):
        if token.text in OPENERS:
            groups.append([at, 0])
        elif token.text == ";" and groups:
            groups[-1][1] += 1
        elif token.text == "=>" and groups:
            groups[-1].append(at)
        elif token.text == "," and groups and len(groups[-1]) > 2 and tokens[groups[-1][0]].text == "{":
            idle.add(at)  # An arm in braces has none.
        elif token.text in CLOSERS and groups:
            start, statements, *_ = groups.pop()
            if token.text == "}" and start and not statements and tokens[start - 1].text in ("=>", "|", "||"):
                idle |= {start, at}
    return [token for at, token in enumerate(tokens) if at not in idle]


def _without_statement_ends(tokens: list[Token]) -> list[Token]:
    """Drops semicolons, apart from those of a `for` loop's head."""
    kept: list[Token] = []
    openers = ["{"]
    for token in tokens:
        if token.text in OPENERS:
            openers.append(token.text)
        elif token.text in CLOSERS and len(openers) > 1:
            openers.pop()
        if token.text != ";" or openers[-1] == "(":
            kept.append(token)
    return kept
