"""Python."""

from cam.code.languages.python.modules import PythonRules
from cam.code.languages.python.statements import PythonWalker
from cam.code.resolve.rules import Language

LANGUAGES = {"python": Language("python", PythonWalker, PythonRules())}
