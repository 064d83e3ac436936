"""The user's settings, in `config.toml`. A project has none."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from cam.base.decoding import decode
from cam.base.errors import CamError
from cam.base.project import user_folder

_decode = lru_cache(maxsize=1)(decode)
"""A server reads the file for every answer."""


class Config(NamedTuple):
    stale_days: int
    embedding_model: str | None
    """None for the implicit default."""
    language: str
    extensions: dict[str, str]
    """Extra file extensions, with their dot, and the language of each."""
    aliases: dict[str, list[str]]
    """Extra words that mean the same in a query."""


def config_path() -> Path:
    return user_folder() / "config.toml"


def read_text() -> str:
    path = config_path()
    try:
        text = _decode(path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise CamError("config", f"cannot read {path}: {error.strerror}; fix or remove it") from error
    if text is None:
        raise CamError("config", f"{path} is not text; fix or remove it")
    return text


def load() -> Config:
    return parse(read_text())


def parse(text: str) -> Config:
    table: dict[str, Any] = {}
    if text:
        import tomllib

        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise CamError("config", f"{config_path()} is not valid TOML: {error}; fix or remove it") from error

    def check(key: str, valid: bool, wanted: str) -> None:
        if not valid:
            raise CamError("config", f"`{key}` in {config_path()} must be {wanted}, not {table[key]!r}")

    days = table.get("stale_days", 30)
    check("stale_days", type(days) is int and days > 0, "a whole number above 0")
    model = table.get("embedding_model", "")
    check("embedding_model", isinstance(model, str), '"hash", "minilm", a Hugging Face repository or a folder')
    language = table.get("language", "english")
    check("language", language in ("english", "any"), '"english" or "any"')
    extensions = table.get("extensions", {})
    check("extensions", isinstance(extensions, dict) and _strings([*extensions.values()]), 'a table like ".inc" = "c"')
    aliases = table.get("aliases", {})
    check("aliases", isinstance(aliases, dict) and all(map(_strings, aliases.values())), 'a table like db = ["store"]')
    return Config(
        days,
        None if model in ("", "default") else model,
        language,
        {"." + suffix.lstrip("*.").lower(): name for suffix, name in extensions.items()},
        aliases,
    )


def _strings(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)
