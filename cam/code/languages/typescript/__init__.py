"""TypeScript and JavaScript, with JSX."""

from cam.code.language import Language
from cam.code.languages.typescript.imports import ScriptWalker
from cam.code.languages.typescript.modules import ScriptRules

__all__ = ["LANGUAGES", "RULES", "ScriptWalker"]

RULES = ScriptRules()
LANGUAGES = {name: Language(name, ScriptWalker, RULES) for name in ("typescript", "tsx", "javascript")}
