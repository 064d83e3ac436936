"""Rust."""

from cam.code.languages.rust.crates import RustRules
from cam.code.languages.rust.macros import RustWalker
from cam.code.resolve.rules import Language

LANGUAGES = {"rust": Language("rust", RustWalker, RustRules())}
