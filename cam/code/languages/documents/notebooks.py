"""A Jupyter notebook as a script, whose lines have the numbers that they have in the file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from cam.code.languages import EXTENSIONS, NAMES

_SOURCE_KEY = re.compile(r'(?<!\\)"source"\s*:\s*')
_HASH_COMMENTS = ("python", "bash", "ruby", "data")
_TIMED = re.compile(r"(\s*)(%(?:time|timeit|prun|memit))(?: +-\w ?\d*)* +(.+)")
_MAGIC = re.compile(r"(\s*+)([\w, ]++= *+)?((?:%{1,2}[A-Za-z]|![^=]|\?).*|[\w.]+\?{1,2}$)")
_FOREIGN_CELL = re.compile(r"%%(?!time|capture|prun|memit|px)")


def script(text: str) -> tuple[str, str] | None:
    """Its language, and its code with the other cells as comments; None if the text is no notebook.

    Jupyter writes each line of a cell on a line of its own. Where a file does not, the lines move down to make room.
    """
    try:
        notebook = json.loads(text)
        language = _language(notebook.get("metadata") or {})
        mark = "#" if language in _HASH_COMMENTS else "--" if language == "lua" else "//"
        lines: list[str] = []
        for line, cell in _placed(text, notebook["cells"]):
            lines += [""] * (line - 1 - len(lines))
            own = re.split(r"\r\n?|\n", "".join(cell["source"]).removesuffix("\n"))
            if cell["cell_type"] != "code":
                lines += [f"{mark} %% [{cell['cell_type']}]", *(f"{mark} {each}" for each in own)]
            elif _FOREIGN_CELL.match(own[0]):
                lines += [f"{mark} %%", *(f"{mark} {each}" for each in own)]
            else:
                lines += [f"{mark} %%", *(map(_without_magic, own) if language == "python" else own)]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return None
    return language, ("\n".join(lines) + "\n").encode(errors="replace").decode()


def _language(metadata: dict[str, Any]) -> str:
    """That of its kernel. Code in a language that cam does not parse is a document."""
    info, kernel = metadata.get("language_info") or {}, metadata.get("kernelspec") or {}
    name = (kernel.get("language") or info.get("name") or "python").lower()
    return name if name in NAMES else EXTENSIONS.get(info.get("file_extension", ""), "data")


def _placed(text: str, cells: list[dict[str, Any]]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each cell, with the line of its `source` key. Outputs and metadata can have such a key too."""
    keys, decoder = _SOURCE_KEY.finditer(text), json.JSONDecoder()
    line, position = 1, 0
    for cell in cells:
        if "source" in cell:
            key = next((key for key in keys if decoder.raw_decode(text, key.end())[0] == cell["source"]), None)
            if key is not None:
                line, position = line + text.count("\n", position, key.start()), key.start()
            yield line, cell


def _without_magic(line: str) -> str:
    """IPython's own syntax goes into a comment, and what it merely times stays code."""
    if timed := _TIMED.fullmatch(line):
        return f"{timed[1]}{timed[3]}  # {timed[2]}"
    if magic := _MAGIC.fullmatch(line):
        indent, target, command = magic.groups("")
        return f"{indent}{target}...  # {command}" if indent or target else f"# {command}"
    return line
