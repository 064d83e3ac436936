"""Bytes of a user's file to text, whatever saved it."""

from __future__ import annotations

# No encoding here reads ASCII as something else, as UTF-7, HZ, ISO-2022 and EBCDIC do. Each further code page would
# claim some short Latin-1 texts: with cp1253, "café au lait" is Greek.
_CANDIDATES = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
iso8859-1 iso8859-15 cp1250 cp1251 cp1252 koi8-r cp932 shift_jis euc-jp cp949 euc-kr gb18030 big5""".split()


def encoding_of(data: bytes) -> str | None:
    """A process's first call takes a tenth of a second, so the graph stores the answer for each source file."""
    import chardet

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_CANDIDATES)["encoding"]


def decode(data: bytes, encoding: str | None = None) -> str | None:
    """The text, without a byte order mark and with every line ending as `\\n`; None for binary data."""
    encoding = encoding or encoding_of(data)
    try:
        # chardet names none for binary data, but also for a text that starts like it, as "BM25" does like a bitmap.
        text = data.decode(encoding or "utf-8", "replace" if encoding else "strict")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
