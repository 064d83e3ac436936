"""How Kotlin finds names: through implicit receivers, companions and extensions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cam.code.languages.jvm import JvmRules, gathered, is_extension
from cam.code.model import expressions as ops
from cam.code.resolve.memo import memoized
from cam.code.resolve.symbols import Symbol, wanted
from cam.code.resolve.values import CLASS, FUNCTION, UNKNOWN, Bound, Found, Type, guessed, make, substitute, symbols_of
from cam.code.resolve.world import World

LAMBDA = ops.OWN
"""Flags the scope of a lambda, whose `type` is the function type that is expected of it."""
COMPANION = ops.OWN << 1
TWIN = ops.OWN
"""Added to the want of an `actual` type's name, to find the `expect` type that it then inherits from."""
RECEIVER = "Receiver"
"""Wraps the receiver of a function type, which comes after its parameters."""

_SOURCE_SET = re.compile(r"(?:^|/)src/(\w+?)(?:Main|Test)/")


def _platform(symbol: Symbol) -> str:
    match = _SOURCE_SET.search(symbol.unit.path)
    return match[1] if match else ""


class KotlinRules(JvmRules):
    language = "kotlin"
    java_names = {
        **JvmRules.java_names,
        **{f"Mutable{name}": name for name in ("List", "Set", "Map", "Collection", "Iterable", "Iterator")},
    }

    roles = {
        **JvmRules.roles,
        **dict.fromkeys(("field", "constant"), ops.VALUE),
        "method": ops.CALLABLE,
        "function": ops.CALLABLE,
    }

    def narrow(self, world: World, scope: Symbol, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """Of `expect` and `actual` twins: the file's platform's, else the common one. Overloads all stay."""
        order = {_platform(scope): 0, "common": 1, "": 1}
        overloads = tuple(each for each in symbols if each.is_function or is_extension(each))
        others = tuple(each for each in symbols if each not in overloads)
        if others:
            best = min(order.get(_platform(each), 2) for each in others)
            others = super().narrow(world, scope, tuple(s for s in others if order.get(_platform(s), 2) == best))
        near = super().narrow(world, scope, symbols)
        return (*others, *sorted(overloads, key=lambda each: (order.get(_platform(each), 2), each not in near)))

    def lookup(self, world: World, scope: Symbol, name: str, want: int) -> Found:
        if name in ("this", "it"):
            values = (_implicit(world, each, name) for each in _outwards(scope))
            return next((value for value in values if value is not None), UNKNOWN)
        if want & TWIN:
            package = world.package(self, scope.unit.root.d.space or "")
            twins = symbols_of(world.names.in_package(package, name, ops.TYPE, subpackages=False))
            expected = tuple(each for each in twins if each.d.secondary)
            return Bound(expected) if expected else world.library(self, self.root_type)
        if not want & (ops.VALUE | ops.CALLABLE):
            return world.names.lookup(scope, name, want)
        world.note(scope.unit, name)
        found = _constructed(world, gathered(self._candidates(world, scope, name, _or_class(name, want))), want)
        if want == ops.CALLABLE and (found is None or found.symbols[0].index < 0):
            found = gathered(self._candidates(world, scope, name, ops.VALUE))  # A property may hold a function.
        return found or UNKNOWN

    def _candidates(self, world: World, scope: Symbol, name: str, want: int) -> Iterator[Bound | None]:
        visible = _in_sight(world, scope, name)
        for current in _outwards(scope):
            if not current.is_type and (own := wanted(current.members.get(name, ()), want)):
                yield None if is_extension(own[0]) else Bound(own)
            for receiver in _receivers(world, current):
                found = world.members.member(receiver, name, want, scope)
                yield _plain(found)
                yield self.extensions(world, receiver, wanted(visible, want))
            if current.is_type:
                yield _of_companions(world, current, name, want)
        yield _plain(world.names.lookup(scope.unit.root, name, want))

    def member(self, world: World, receiver: Type, name: str, want: int, file: Symbol) -> Found:
        want = _or_class(name, want)
        found = world.members.member(receiver, name, want, file)
        if receiver is UNKNOWN or want in (ops.TYPE, ops.ANY) or receiver.symbol.is_module:
            return _constructed(world, found, want) or found if isinstance(found, Bound) else found
        bounds = [_plain(found)]
        if receiver.symbol is CLASS:
            owner = receiver.args[0].symbol
            bounds.insert(0, _of_companions(world, owner, name, want))
            receiver = next(map(make, _companions(world, owner)), receiver)
        bounds.append(self.extensions(world, receiver, wanted(_in_sight(world, file, name), want)))
        if best := _constructed(world, gathered(bounds), want):
            return best
        if name == "copy" and found is UNKNOWN and receiver.symbol.d.kind == "class":
            return make(FUNCTION, [receiver])  # A data class's.
        if want == ops.CALLABLE and found is UNKNOWN:
            return self.member(world, receiver, name, ops.VALUE, file)
        return (_getter(world, receiver, name) if want == ops.VALUE else None) or found


def _or_class(name: str, want: int) -> int:
    """Java's classes can be called too."""
    return want | ops.TYPE if want == ops.CALLABLE and name[:1].isupper() else want


def _plain(found: Found) -> Bound | None:
    """What was found, without the extensions, which need a receiver of their own."""
    symbols = tuple(each for each in symbols_of(found) if not is_extension(each))
    if not symbols or not isinstance(found, Bound):
        return None
    return Bound(symbols, found.receiver, found.guess, (), found.others)


def _constructed(world: World, found: Bound | None, want: int) -> Bound | None:
    """A class and the functions that bear its name are overloads of one another."""
    if found is None or want & ops.VALUE or not want & ops.CALLABLE:
        return found
    functions = tuple(each for each in found.symbols if each.is_function)
    owner = next((each for each in found.symbols if each.is_type), None)
    if not functions or owner is None:
        return found
    return Bound(world.members.find(owner, ops.NEW_MEMBER, ops.ANY) + functions, None, found.guess)


def _outwards(scope: Symbol) -> Iterator[Symbol]:
    while scope.parent is not None:
        yield scope
        scope = scope.parent


def _implicit(world: World, scope: Symbol, name: str) -> Type | None:
    """What a scope makes `this` or `it` mean; None if it leaves that to the scope around."""
    if scope.d.flags & LAMBDA:
        function = world.calls.as_function(world.declarations.result(scope), scope.unit.rules)
        if function is None:
            return UNKNOWN if name == "it" else None
        receivers = [each.args[0] for each in function.args[1:] if each.symbol.d.name == RECEIVER]
        values = receivers if name == "this" else function.args[1 : len(function.args) - len(receivers)]
        return (guessed(values[0]) if function.guess else values[0]) if values else None
    if name == "it":
        return None
    if scope.is_type:
        return world.declarations.this(scope)
    return (*world.declarations.bases(scope), UNKNOWN)[0] if is_extension(scope) else None


def _receivers(world: World, scope: Symbol) -> list[Type]:
    value = _implicit(world, scope, "this")
    return [] if value is None or value is UNKNOWN else [value]


@memoized(())
def _companions(world: World, owner: Symbol) -> tuple[Symbol, ...]:
    owners = (owner, *(each.symbol for each in world.members.ancestors(owner)))
    return tuple(each for holder in owners for each in world.all_members(holder) if each.d.flags & COMPANION)


def _of_companions(world: World, owner: Symbol, name: str, want: int) -> Bound | None:
    companions = (make(each) for each in _companions(world, owner))
    return gathered(_plain(Bound(s, each)) for each in companions if (s := world.members.find(each.symbol, name, want)))


@memoized(())
def _in_sight(world: World, scope: Symbol, name: str) -> tuple[Symbol, ...]:
    """The extensions called `name` that can be used in a scope, the innermost first."""
    want, rules = ops.VALUE | ops.CALLABLE, scope.unit.rules
    if scope.parent is not None:
        world.note(scope.unit, name)
        holders = (scope, *_companions(world, scope)) if scope.is_type else ()
        own = [each for holder in holders for each in world.members.find(holder, name, want)]
        return (*filter(is_extension, own or scope.members.get(name, [])), *_in_sight(world, scope.parent, name))
    assert isinstance(rules, KotlinRules)
    shared = world.names.in_package(world.package(rules, scope.d.space or ""), name, want, subpackages=False)
    found = [
        *symbols_of(world.names.lookup(scope, name, want)),
        *symbols_of(shared and world.names.narrowed(scope, shared)),
        *rules.prelude(world, name),
    ]
    return tuple(filter(is_extension, dict.fromkeys(found)))


def _getter(world: World, receiver: Type, name: str) -> Type | None:
    """The value of a Java getter that is read as a property."""
    for getter in world.members.find(receiver.symbol, f"get{name[:1].upper()}{name[1:]}", ops.CALLABLE):
        if not getter.d.params:
            value = substitute(world.declarations.result(getter), world.members.env(getter, receiver))
            return guessed(value) if receiver.guess else value
    return None
