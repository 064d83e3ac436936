"""Swift. A project's files share one space, as a module's do; of namesakes, the nearest is meant."""

from __future__ import annotations

import re

import msgspec

from cam.code.languages.language import Language
from cam.code.languages.swift.definitions import SwiftWalker
from cam.code.model import expressions as ops
from cam.code.resolve.rules import ONE_NAMESPACE, Rules
from cam.code.resolve.symbols import Symbol
from cam.code.resolve.values import CLASS, LIBRARY_MEMBER, UNKNOWN, Bound, Found, Type
from cam.code.resolve.world import World

_TESTS = re.compile(r"(?:^|/)[^/]*Tests/")
_UNPARSED = re.compile(
    r"^[ \t]*#(?:if|elseif|else|endif)\b.*|(?<=: )sending |(?<== )#(?=_\w)|(?<=\bthrows)\([\w. ]+\)", re.MULTILINE
)
"""What the grammar cannot place. All branches of conditional compilation stay."""


class SwiftRules(Rules):
    family = "swift"
    stub = "swift/standard.stub"
    roles = ONE_NAMESPACE
    class_scope = "members"
    overloads = True
    labelled_parameters = True
    calls_constructors = True
    call_member = "callAsFunction"
    conversions = {
        "Bool": (),
        "Int": ("Double", "Float", "CGFloat", "TimeInterval", "UInt", "Int32", "Int64", "UInt64"),
    }

    def lookup(self, world: World, scope: Symbol, name: str, want: int) -> Found:
        around: Symbol | None = scope
        while around is not None and not around.d.flags & ops.STATIC:
            around = around.parent
        found = _usable(world.names.lookup(scope, name, want), scope, want, static=around is not None)
        return found or world.library(self, name)

    def member(self, world: World, receiver: Type, name: str, want: int, file: Symbol) -> Found:
        found = world.members.member(receiver, name, want, file)
        if name == ops.NEW_MEMBER and found is UNKNOWN and receiver is not UNKNOWN:
            owner = receiver.args[0] if receiver.symbol is CLASS else receiver
            return Bound((owner.symbol,), guess=receiver.guess) if owner.symbol.d.kind == "struct" else found
        return _usable(found, file, want, static=receiver.symbol is CLASS) or Bound((LIBRARY_MEMBER,), receiver)


def _usable(found: Found, scope: Symbol, want: int, *, static: bool) -> Found | None:
    """Of namesakes, those that suit the use. None if the project's are all out of the scope's sight."""
    if not isinstance(found, Bound) or found.symbols[0].index < 0:
        return found
    in_tests = _TESTS.search(scope.unit.path)
    symbols = [
        each
        for each in found.symbols
        if each.unit is scope.unit
        or not (each.d.flags & ops.PRIVATE or (not in_tests and _TESTS.search(each.unit.path)))
    ]
    symbols = [each for each in symbols if bool(each.d.flags & ops.STATIC) == static] or symbols
    symbols = [each for each in symbols if each.is_function == (want == ops.CALLABLE)] or symbols
    return msgspec.structs.replace(found, symbols=tuple(symbols)) if symbols else None


def _prepare(source: str) -> str:
    return _UNPARSED.sub("", source)


LANGUAGES = {"swift": Language("swift", SwiftWalker, SwiftRules(), _prepare)}
