"""Go."""

from cam.code.languages.go.definitions import GoWalker
from cam.code.languages.go.packages import GoRules
from cam.code.languages.language import Language

LANGUAGES = {"go": Language("go", GoWalker, GoRules())}
