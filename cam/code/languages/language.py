"""What a language supplies: a walker that turns syntax into facts, and the rules that the resolver asks about."""

from collections.abc import Callable
from typing import NamedTuple

from cam.code.extract.walker import Walker
from cam.code.resolve.rules import Rules


class Language(NamedTuple):
    grammar: str
    """Its name in tree-sitter-language-pack."""
    walker: type[Walker]
    rules: Rules
    prepare: Callable[[str], str] = str
    """Rewrites the text before parsing, keeping every line where it is."""
