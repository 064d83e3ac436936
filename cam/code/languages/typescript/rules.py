"""What names and members mean in TypeScript and JavaScript, beyond the defaults."""

from __future__ import annotations

import posixpath

import msgspec

from cam.code.languages.typescript import modules
from cam.code.model import expressions as ops
from cam.code.model.paths import is_test
from cam.code.resolve.rules import ONE_NAMESPACE, Rules
from cam.code.resolve.symbols import Symbol
from cam.code.resolve.values import CLASS, LIBRARY_MEMBER, UNKNOWN, Bound, Found, Type, guessed
from cam.code.resolve.world import World

DOCUMENTED = ops.OWN
"""Added to the want of a name in JSDoc, which may mean a class that the file does not import."""
CLASS_KEY, GLOBAL_KEY = "script class ", "script global "
"""Start the keys under which a file offers a class to JSDoc, and a global to every script."""

PLATFORM = frozenset(
    "console process document navigator location history localStorage sessionStorage crypto performance JSON Math Date "
    "Object Reflect Promise URL Intl".split()
)
"""The objects that are only ever given a member in order to replace the platform's."""
_OBJECT_MEMBERS = frozenset({"constructor", "hasOwnProperty", "toString", "valueOf"})
_GLOBALS = PLATFORM | frozenset(
    """
    window globalThis global self require module fetch setTimeout setInterval setImmediate clearTimeout clearInterval
    queueMicrotask requestAnimationFrame structuredClone parseInt parseFloat isNaN isFinite encodeURI decodeURI
    encodeURIComponent decodeURIComponent atob btoa alert arguments undefined __dirname __filename
    describe it test expect expectTypeOf vi jest before after beforeEach afterEach beforeAll afterAll
    """.split()
)
_COMMON = frozenset(
    """
    call apply bind then catch finally push pop shift unshift slice splice concat join indexOf lastIndexOf includes map
    filter forEach reduce some every find findIndex sort reverse flat flatMap fill at keys values entries split replace
    replaceAll match matchAll trim trimStart trimEnd startsWith endsWith substring substr charAt charCodeAt padStart
    padEnd repeat toLowerCase toUpperCase toFixed addEventListener removeEventListener
    """.split()
)


class ScriptRules(Rules):
    family = "typescript"
    duck_typed = True
    inference_steps = 2
    packages = ("package.json",)
    common_members = _COMMON | _OBJECT_MEMBERS
    stub = "typescript/lib.stub"
    roles = {**ONE_NAMESPACE, "trait": ops.TYPE, "type_alias": ops.TYPE}
    strict_exports = True
    sequence_type = "Array"
    conversions = dict.fromkeys(("string", "number", "boolean"), ())

    def module(self, world: World, scope: Symbol, text: str) -> Found | None:
        text = text.partition("?")[0]
        found = modules.find(world, posixpath.dirname(scope.unit.path), text)
        if found or modules.is_relative(text) or text.startswith(("@/", "@@/", "~", "#", "$lib")):
            return found
        return Bound((world.foreign(self, text),))

    def lookup(self, world: World, scope: Symbol, name: str, want: int) -> Found:
        found = world.names.lookup(scope, name, want & ~DOCUMENTED)
        unknown = want & DOCUMENTED and isinstance(found, Bound) and found.symbols[0].index < 0
        if unknown and name not in scope.unit.root.imports:
            offered = world.conventions.offered(scope.unit, CLASS_KEY + name)
            return offered if isinstance(offered, Bound) and not offered.others else found
        return found

    def member(self, world: World, receiver: Type, name: str, want: int, file: Symbol) -> Found:
        members = world.members
        found = members.member(receiver, name, want, file)
        missing = found.symbols[0] is LIBRARY_MEMBER if isinstance(found, Bound) else receiver.guess
        if missing and name not in _OBJECT_MEMBERS:
            # Any name is a key of a record, or of a type with an index signature.
            table = members.view(receiver, world.std(self, "Indexed"), self)
            if table and table.args and not members.view(receiver, world.std(self, "Array"), self):
                return (
                    found if table.args[0] is UNKNOWN else guessed(table.args[0]) if receiver.guess else table.args[0]
                )
        if not isinstance(found, Bound):
            return found
        first = found.symbols[0]
        if len(found.symbols) > 1 and found.receiver is not None:
            # A static member and an instance's can share a name.
            static = found.receiver.symbol is CLASS
            symbols = tuple(each for each in found.symbols if bool(each.d.flags & ops.STATIC) == static)
            if symbols:
                return msgspec.structs.replace(found, symbols=symbols)
        if first.parent and first.parent.d.flags & ops.EXTENSION and not found.guess:
            # The library may have the member too, and the file that adds it may not be loaded.
            elsewhere = first.unit is not file.unit and world.declarations.extended(first.parent).symbol.unit.library
            return msgspec.structs.replace(found, guess=elsewhere)
        return found

    def extends(self, block: Symbol, symbol: Symbol, member: str) -> bool:
        """A stand-in that a test sets up, and a replacement for what the platform has, leave the original its uses."""
        if not symbol.unit.library:
            return block.unit is symbol.unit or not is_test(block.unit.path) or is_test(symbol.unit.path)
        replaces = symbol.d.name in PLATFORM or member in _GLOBALS or member in _COMMON or member in symbol.members
        return not member or not (replaces or is_test(block.unit.path))

    def missing_member(self, world: World, module: Symbol, name: str, want: int) -> Found | None:
        # The default import of a CommonJS module, or of a component, is the module itself.
        return Bound((module,)) if name == "default" else None

    def unbound(self, world: World, scope: Symbol, name: str, want: int) -> Found | None:
        if name == "exports":
            return Bound((scope,))
        if name in _GLOBALS or name in world.standard_names(self):
            return world.library(self, name) if name[:1].isupper() or name in _GLOBALS else None
        if name in scope.unit.extensions:
            return world.library(self, name)
        # Any other name may be a global that one of the project's scripts defines.
        offered = None if scope.unit.library else world.conventions.offered(scope.unit, GLOBAL_KEY + name)
        if isinstance(offered, Bound) and not offered.others and (symbol := offered.symbols[0]).role & want:
            # A module seldom relies on a plain script, which may only share a name with the platform.
            is_module = bool(scope.unit.facts.bindings)
            if not (is_module and symbol.unit.facts.language == "javascript"):
                return offered
        return world.library(self, name) if name[:1].isupper() else None
