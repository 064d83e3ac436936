"""TypeScript and JavaScript, with JSX."""

import re

from cam.code.languages.language import Language
from cam.code.languages.typescript.imports import ScriptWalker
from cam.code.languages.typescript.modules import ScriptRules

__all__ = ["LANGUAGES", "RULES", "ScriptWalker"]

_GENERIC_SIGNATURE = re.compile(r"^[ \t]+(?=<(?:$|(?:const )?[A-Z]\w*(?: extends | = |,|>\()))", re.MULTILINE)
_COMMENT_LINE = ("//", "/*", "*")


def _mend(text: str) -> str:
    """Spell out what the grammar cannot read: a generic call signature after one without a semicolon."""

    def separated(indent: re.Match[str]) -> str:
        before = reversed(text[max(0, indent.start() - 4000) : indent.start()].split("\n"))
        last = next((line for line in map(str.strip, before) if line and not line.startswith(_COMMENT_LINE)), "")
        ends_type = re.search(r"""(?:[\w\])}'"]|(?<!=)>)$""", last) is not None
        return indent[0][:-1] + ";" if ends_type else indent[0]

    return _GENERIC_SIGNATURE.sub(separated, text).replace("export type *", "export *")


RULES = ScriptRules()
LANGUAGES = {
    "typescript": Language("typescript", ScriptWalker, RULES, _mend),
    "tsx": Language("tsx", ScriptWalker, RULES, _mend),
    "javascript": Language("javascript", ScriptWalker, RULES),
}
