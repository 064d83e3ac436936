"""Ruby."""

from cam.code.languages.ruby.definitions import RubyWalker
from cam.code.languages.ruby.rules import RubyRules
from cam.code.resolve.rules import Language

LANGUAGES = {"ruby": Language("ruby", RubyWalker, RubyRules())}
