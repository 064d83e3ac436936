"""The scripts in Vue and Svelte files."""

import re

from cam.code.languages.language import Language
from cam.code.languages.typescript import RULES, ScriptWalker

_OPENING = re.compile(r"""<!--|<script\b(?:[^>"']|"[^"]*"|'[^']*'){0,500}>""", re.IGNORECASE)
_CLOSING = re.compile(r"</script\s*>", re.IGNORECASE)
_COMMENT_END = re.compile("-->")


def scripts(text: str) -> str:
    """The text with all but its scripts blanked out."""
    pieces, position = [], 0
    while opening := _OPENING.search(text, position):
        is_comment = opening[0] == "<!--"
        closing = (_COMMENT_END if is_comment else _CLOSING).search(text, opening.end())
        end = closing.start() if closing else len(text)
        start = end if is_comment else opening.end()
        pieces += ["\n" * text.count("\n", position, start), text[start:end]]
        position = end
    return "".join(pieces) + re.sub(r"[^\n]+", " ", text[position:])


LANGUAGES = dict.fromkeys(("vue", "svelte"), Language("typescript", ScriptWalker, RULES, scripts))
