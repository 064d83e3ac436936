"""Text to search terms, and a term's weight, for every scorer of words.

Identifiers are split, accents folded, words stemmed, and unspaced scripts cut into pairs.
"""

from __future__ import annotations

import math
import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer

TOKENIZE = "ascii tokenchars '=+#'"
"""The FTS5 `tokenize` option that leaves these terms, joined by spaces, as they are."""

MAX_TERM_CHARS = 64

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: written without spaces, or with particles attached.
_RANGES = ["\u0e00\u0eff", "\u1000\u109f", "\u1780\u17ff", "\u3005\u3005", "\u3041\u30fa", "\u30fc\u30ff"]
_RANGES += ["\u3400\u9fff", "\uac00\ud7af", "\U00020000\U000323af"]
_UNSPACED = "".join(map("-".join, _RANGES))
_INDIC_MARKS = "\u0900-\u0963\u0970-\u0dff"
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:(?:_+|[-'])[A-Za-z0-9]+)*(?:\+\+|#(?!\w))?")
_PIECE = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC_MARKS}])+"
_WORD = rf"[{_UNSPACED}]+|{_PIECE}(?:(?:_+|[-']){_PIECE})*(?:\+\+|#(?!\w))?"
_CAMEL = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_CLITIC = re.compile(r"(?:n't|'(?:s|d|m|ll|re|ve))$", re.IGNORECASE)
_ORDINAL = re.compile(r"[0-9]+(?:st|nd|rd|th)")

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by can could
    did do does doing done during each either else ever for from had has have having he her here hers him his how i if
    in into is it its itself just many may me might more most much must my myself no nor not of on once only onto or
    other our ours own per please s shall she should so some such t than that the their theirs them then there these
    they this those though through to too until upon us very via was we were what when where whether which while who
    whom whose why will with within would yet you your yours
    и в во на не что как это по из за для от до мы вы он она они ли же бы или но а с со у к о об где когда какой
    почему""".split()
)
"""Words that say nothing of a text's subject. They are indexed, and a query drops them unless it has no others."""


class Word(NamedTuple):
    """One written word, identifier or run of an unspaced script."""

    forms: tuple[str, ...]
    """Its parts in lower case: `("parse", "urls")` for `parseURLs`."""
    stems: tuple[str, ...]
    """The stem of each part."""
    whole: str | None
    """The stem of the parts run together, if there are several, so that `GitHub` meets `github`."""
    extras: tuple[str, ...]
    """What to index besides the stems: the whole, each `surface` form, and single characters of unspaced scripts."""
    subject: tuple[str, ...]
    """The stems that are not of stop words."""


def words(text: str) -> list[Word]:
    if text.isascii():
        return list(map(_word, _ASCII_WORD.findall(text)))
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    # Compiling the full pattern takes 15 ms, which looking up a built-in Chinese word should not cost.
    return [_word(text)] if all(map(_is_unspaced, text)) else list(map(_word, re.findall(_WORD, text)))


def stems(text: str) -> list[str]:
    """The stem of each part of each word, in order."""
    return [stem for word in words(text) for stem in word.stems]


def subject_stems(text: str) -> list[str]:
    """Like `stems`, without the stop words."""
    return [stem for word in words(text) for stem in word.subject]


def index_terms(text: str) -> tuple[list[str], list[str]]:
    """The stems in order, and the extra terms."""
    found = words(text)
    return [stem for word in found for stem in word.stems], [extra for word in found for extra in word.extras]


def spaced(text: str) -> str:
    """In lower case with camelCase broken up, and otherwise as it stands: for finding a stem by its place."""
    return _CAMEL_BOUNDARY.sub(" ", text).lower()


def rarity(holders: float, total: float, *, smoothing: tuple[float, float] = (0.5, 1), base: int = 0) -> float:
    """The inverse document frequency of a term that `holders` of `total` texts have. The defaults give BM25's.

    `smoothing` is added to the two counts. A `base` of 1 leaves a real weight to a term that every text has.
    """
    return math.log(base + (total + smoothing[1]) / (holders + smoothing[0]))


def surface(form: str) -> str:
    """The term for a word as it was written, marked so that it never counts as another word's stem."""
    return "=" + form


def quote(term: str) -> str:
    """`term` as an FTS5 string, in which nothing is an operator."""
    return '"' + term.replace('"', '""').replace("\0", " ") + '"'


def match_any(terms: Iterable[str]) -> str:
    """An FTS5 query for rows with any of `terms`. With no terms it matches nothing."""
    return " OR ".join(map(quote, dict.fromkeys(terms))) or '""'


def _is_unspaced(letter: str) -> bool:
    return not letter.isascii() and any(span[0] <= letter <= span[1] for span in _RANGES)


@lru_cache(maxsize=1 << 16)
def _word(written: str) -> Word:
    if _is_unspaced(written[0]):
        pairs = tuple(written[at : at + 2] for at in range(max(1, len(written) - 1)))
        return Word(pairs, pairs, None, tuple(written) if len(written) > 1 else (), pairs)
    forms = tuple(part[:MAX_TERM_CHARS] for part in _parts(written))
    stemmed = tuple(map(stem, forms))
    extras = [surface(form) for form, root in zip(forms, stemmed, strict=True) if form != root]
    whole = stem("".join(forms)[:MAX_TERM_CHARS]) if len(forms) > 1 else None
    subject = tuple(root for form, root in zip(forms, stemmed, strict=True) if form not in STOP_WORDS)
    return Word(forms, stemmed, whole, (*extras, whole) if whole else tuple(extras), subject)


def _parts(written: str) -> list[str]:
    if written.endswith(("+", "#")):
        if len(written.rstrip("+#")) == 1:  # C++ and F# are not C and F.
            return [written.lower()]
        written = written.rstrip("+#")
    if "'" in written:
        if written.lower() in ("can't", "won't", "shan't"):
            return ["not"]
        written = _CLITIC.sub("", written) or written
    if written.isascii() and written.isalpha() and (written.islower() or written.istitle()):
        return [written.lower()]
    parts: list[str] = []
    for piece in re.findall(r"[^-_']+", _without_accents(written)):
        if not piece.isascii():
            parts.append(piece.casefold())
        elif _ORDINAL.fullmatch(piece):
            parts.append(piece[:-2])
        elif len(_CAMEL.findall(piece)) > 2 and sum(map(str.isdigit, piece)) > 2 and len(piece) >= 7:
            parts.append(piece.lower())  # A hash or a key, whose pieces are no words.
        elif len(piece) <= 3 and not piece.isalpha():
            parts.append(piece.lower())  # s3, k8s, v2
        else:
            parts += [part.lower() for part in _CAMEL.findall(piece)]
    return parts


def _without_accents(written: str) -> str:
    if written.isascii():
        return written
    bare = (unicodedata.normalize("NFD", letter)[0] for letter in written)
    plain = "".join(base if base.isascii() else letter for base, letter in zip(bare, written, strict=True))
    return plain.replace("ё", "е").replace("Ё", "Е")


_STEMMERS = {language: snowballstemmer.stemmer(language) for language in ("english", "russian")}
_STEMMING = threading.Lock()


def stem(form: str) -> str:
    """Of one word in lower case."""
    with _STEMMING:
        root: str = _STEMMERS["russian" if "\u0400" <= form[0] <= "\u04ff" else "english"].stemWord(form)
    return root or form
