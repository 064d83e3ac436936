"""Kotlin."""

import re

from cam.code.languages.kotlin.definitions import KotlinWalker
from cam.code.languages.kotlin.rules import KotlinRules
from cam.code.languages.language import Language

_LATE_CONSTRUCTOR = re.compile(
    r"(\bclass \w+(?:<[^\n]{1,200}>)?)"
    r"((?:\s|//[^\n]*\n|@\w+\b(?:\([^()\n]*\))?|(?:internal|private|protected|public|actual)\b)++)constructor\("
)


def _prepare(source: str) -> str:
    """The grammar takes a primary constructor only on its class's line, so its parenthesis is moved there."""

    def moved(match: re.Match[str]) -> str:
        return match[1] + "(" + "\n" * match[2].count("\n") if "\n" in match[2] else match[0]

    # It also takes the `actual` of a constructor's property for the property's name.
    return re.sub(r"\bactual (?=va[lr] )", "", _LATE_CONSTRUCTOR.sub(moved, source))


LANGUAGES = {"kotlin": Language("kotlin", KotlinWalker, KotlinRules(), _prepare)}
