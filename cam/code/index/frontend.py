"""A language by its name, with its frameworks: what turns a text into facts or tokens, and the rules to resolve by."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tree_sitter import Node

from cam.code import frameworks, languages
from cam.code.extract import layers
from cam.code.extract.leftovers import Leftovers
from cam.code.extract.parsing import facts_of, parse, parse_leniently, parses_within
from cam.code.extract.tokens import tokens_of
from cam.code.extract.walker import Walker
from cam.code.languages.declarations import FORMATS
from cam.code.languages.documents.reader import DocumentRules, Reader
from cam.code.languages.language import Language
from cam.code.model.facts import Facts
from cam.code.model.kinds import PROSE
from cam.code.model.words import MENTION, Layers
from cam.code.resolve.rules import Rules


@cache
def load(language: str) -> Language:
    plain = languages.load(language)
    return plain._replace(rules=_extended(plain.rules))


@cache
def _extended(plain: Rules) -> Rules:
    """Cached, so that languages which share their rules still do."""
    return frameworks.extended(type(plain), frameworks.of(plain.family))()


@cache
def _document_rules() -> Rules:
    return _extended(DocumentRules())


def extract(path: str, text: str, language: str) -> Facts:
    """The facts of a source file, or of a document if `language` is a format."""
    if language in FORMATS:
        extended = frameworks.extended(Reader, frameworks.applying(DocumentRules.family, path, text))
        reader = extended(path, language, rules(language), text.removesuffix("\n").count("\n") + 1)
        reader.read(text)
        return reader.finish(reader.problem)
    return facts_of(*_parsed(path, text, language))


def _parsed(path: str, text: str, language: str) -> tuple[Node, Walker, str]:
    spec = load(language)
    prepared = spec.prepare(text)
    source, root, problem = parse_leniently(prepared, spec.grammar, spec.respell, misread=spec.misreads(prepared))
    extended = frameworks.extended(spec.walker, frameworks.applying(spec.rules.family, path, text))
    walker = extended(path, language, spec.rules, source)
    walker.original = text
    return root, walker, problem


def extract_with_words(path: str, text: str, language: str) -> tuple[Facts, Layers]:
    """The same, with the words that the facts do not account for."""
    if language in FORMATS:
        facts, template = extract(path, text, language), language in ("template", "mdx")
        layer = MENTION if FORMATS[language].content == PROSE else layers.layer_of(path, template=template)
        return facts, layers.of_document(text, layer, facts)
    root, walker, problem = _parsed(path, text, language)
    facts = facts_of(root, walker, problem)
    return facts, Leftovers(root, walker, facts).layers(text)


def is_quick(text: str, language: str, seconds: float) -> bool:
    """For a caller that parses in its own process. Python's grammar takes time by the square of a run of comments."""
    spec = load(language)
    return parses_within(seconds, spec.prepare(text), spec.grammar)


def tokens(text: str, language: str) -> Iterator[tuple[int, str]]:
    spec = load(language)
    return tokens_of(text, *parse(spec.prepare(text), spec.grammar), spec.walker)


def rules(language: str) -> Rules:
    return _document_rules() if language in FORMATS else load(language).rules


@cache
def stub(language: str, name: str) -> Facts:
    return extract("", (Path(languages.__file__).parent / name).read_text("utf-8"), language)
