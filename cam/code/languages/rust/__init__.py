"""Rust."""

from cam.code.languages.language import Language
from cam.code.languages.rust.crates import RustRules
from cam.code.languages.rust.macros import RustWalker

LANGUAGES = {"rust": Language("rust", RustWalker, RustRules())}
