"""Go."""

from cam.code.language import Language
from cam.code.languages.go.definitions import GoWalker
from cam.code.languages.go.packages import GoRules

LANGUAGES = {"go": Language("go", GoWalker, GoRules())}
