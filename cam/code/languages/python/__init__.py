"""Python."""

from cam.code.languages.language import Language
from cam.code.languages.python.modules import PythonRules
from cam.code.languages.python.statements import PythonWalker

LANGUAGES = {"python": Language("python", PythonWalker, PythonRules())}
