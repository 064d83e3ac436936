"""The rule that memories and queries are English, unless the config lifts it."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from cam.base import config
from cam.base.errors import CamError

_CODE = re.compile(r"```.*?```|``[^\n]{1,2000}?``|`[^`]*`", re.DOTALL)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]{2,}")


def english_only() -> bool:
    return config.load().language == "english"


def require_english(text: str, what: str) -> None:
    if (word := foreign_word(text)) and english_only():
        raise CamError(
            "usage",
            f"{what} has prose in a non-Latin script ({word[:40]}); write it in English, put the word in backticks,"
            " or run `cam config set language any`",
        )


def foreign_word(text: str) -> str | None:
    """The first run of two or more non-Latin letters outside backticks."""
    if text.isascii():
        return None
    for run in _BEYOND_ASCII.findall(_CODE.sub(" ", text)):
        word, letters = "", 0
        for character in run + " ":
            foreign = _is_foreign(character)
            if foreign or (word and unicodedata.category(character)[0] == "M"):
                word += character
                letters += foreign
            elif letters > 1:
                return word
            else:
                word, letters = "", 0
    return None


@lru_cache(maxsize=4096)
def _is_foreign(character: str) -> bool:
    if unicodedata.category(character) not in ("Lu", "Ll", "Lt", "Lo"):
        return False
    # Normalising turns ª, ℕ and full-width letters into the Latin ones that they stand for.
    plain = unicodedata.normalize("NFKC", character)[0]
    return "LATIN" not in unicodedata.name(plain, "") and "MATHEMATICAL" not in unicodedata.name(character, "")
