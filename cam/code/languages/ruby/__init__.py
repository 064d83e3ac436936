"""Ruby."""

from cam.code.languages.language import Language
from cam.code.languages.ruby.definitions import RubyWalker
from cam.code.languages.ruby.rules import RubyRules

LANGUAGES = {"ruby": Language("ruby", RubyWalker, RubyRules())}
