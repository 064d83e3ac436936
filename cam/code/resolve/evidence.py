"""Types that untyped code does not state, and that its use shows: callers' arguments, and what subclasses define.

All of it is a guess, and none of it is sought until a call has failed without it. Each answer takes one of the memo's
`steps`, so that callers who pass on their own parameters are followed only so far, and never in a circle.
"""

from __future__ import annotations

import posixpath
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import islice

from cam.code.model import expressions as ops
from cam.code.model import usage
from cam.code.model.facts import Expr
from cam.code.model.paths import is_test, shared_depth
from cam.code.model.schema import below
from cam.code.resolve import changes
from cam.code.resolve.calls import is_routine
from cam.code.resolve.evaluator import Evaluator
from cam.code.resolve.folders import folders_above
from cam.code.resolve.memo import memoized
from cam.code.resolve.overloads import Arguments, pair_up
from cam.code.resolve.part import Part
from cam.code.resolve.symbols import Symbol, Unit
from cam.code.resolve.values import (
    CLASS,
    FUNCTION,
    MAX_ALTERNATIVES,
    UNION,
    UNKNOWN,
    Bound,
    Found,
    Type,
    alternatives,
    guessed,
    is_foreign,
    is_vague,
    make,
    symbols_of,
    union,
)

MAX_CALLS = 8
"""Of one name in one file, and of one function in all."""
MAX_SUBCLASSES = 16
MAX_PARTS = 64
"""Of the expression that a function returns."""


class Evidence(Part):
    # Parameters

    def passed(self, function: Symbol, position: int) -> Type:
        """What a parameter without a declared type holds."""
        return self._passed(function, position) if self.memo.may_infer() else UNKNOWN

    @memoized(UNKNOWN)
    def _passed(self, function: Symbol, position: int) -> Type:
        self.world.note(function.unit, function.d.name)
        if position >= len(function.d.params):
            return UNKNOWN
        with self.memo.stepping(self.memo.steps - 1):
            overridden = self._overridden(function)
            for base in overridden:
                declared = self.world.declarations.params(base)[position : position + 1]
                if declared and declared[0] is not UNKNOWN and not base.d.params[position].rest:
                    return guessed(_closed(declared[0]))
            default = Evaluator(self.world, function.unit).value(function.d.params[position].default)
            given = [value for each in (function, *overridden) for value in self._arguments(each, position)]
            if function.d.flags & ops.CONSTRUCTOR and function.parent and all(map(is_vague, given)):
                for subclass in self.subclasses(self.world.declarations.this(function).symbol):
                    given += self._arguments(function, position, subclass)
            return _any_of([default, *given])

    def passed_to(self, subclass: Symbol, constructor: Symbol, position: int) -> Type:
        """The same for a constructor's parameter, where one subclass that inherits it is made."""
        return self._passed_to(subclass, constructor, position) if self.memo.may_infer() else UNKNOWN

    @memoized(UNKNOWN)
    def _passed_to(self, subclass: Symbol, constructor: Symbol, position: int) -> Type:
        self.world.note(constructor.unit, constructor.d.name)
        with self.memo.stepping(self.memo.steps - 1):
            return _any_of(self._arguments(constructor, position, subclass))

    @memoized(())
    def _overridden(self, method: Symbol) -> tuple[Symbol, ...]:
        """The methods whose callers may reach this one, nearest first."""
        owner, members = method.parent, self.world.members
        if owner is None or not owner.is_type or method.d.flags & ops.CONSTRUCTOR:
            return ()
        ancestors = members.ancestors(self.world.declarations.this(owner).symbol)
        found = (each for base in ancestors for each in members.own(base.symbol, method.d.name, ops.CALLABLE))
        alike = (each for each in found if not (each.d.flags ^ method.d.flags) & ops.STATIC)
        return tuple(each for each in alike if each.is_function and not each.unit.library)

    def _arguments(self, function: Symbol, position: int, called_as: Symbol | None = None) -> Iterator[Type]:
        named = called_as or function
        if named.d.flags & ops.CONSTRUCTOR and named.parent is not None:
            named = named.parent
        key = usage.calls_key(named.unit.rules.family, named.d.name)
        units = [named.unit] if named.d.flags & ops.LOCAL else self._near(named.unit, key)
        calls = ((unit, *each) for unit in units for each in self._calls(unit, named.d.name) if each[1] is function)
        for unit, callee, _, call in islice(calls, MAX_CALLS):
            arguments = Arguments(Evaluator(self.world, unit), call.arguments).for_callee(callee)
            yield from (arguments.value(at) for at, to in pair_up(function.d.params, arguments) if to == position)

    @memoized(())
    def _calls(self, unit: Unit, name: str) -> list[tuple[Bound, Symbol, ops.Call]]:
        """A file's calls of a name that lead somewhere: what each names, and the function that takes its arguments."""
        world, evaluator, found = self.world, Evaluator(self.world, unit), []
        for call in islice(self._written(unit, name), MAX_CALLS):
            with self.memo.stepping(max(self.memo.steps - 1, 0)):
                callee = evaluator.reference(call.callee)
            if isinstance(callee, Bound) and not is_routine(callee.symbols[0]):
                callee = world.declarations.held(callee.symbols[0]) or callee
            if isinstance(callee, Bound) and callee.symbols[0].is_module:
                callee = world.names.in_module(callee.symbols[0], ops.CALL_MEMBER, ops.CALLABLE) or UNKNOWN
            if isinstance(callee, Bound) and not is_routine(callee.symbols[0]):
                callee = world.declarations.value_of(callee)
            if isinstance(callee, Type) and callee.symbol is CLASS:
                callee = world.calls.constructors(callee.args[0]) or Bound((callee.args[0].symbol,))
            if isinstance(callee, Bound):
                found += [(each, target, call) for each in (callee, *callee.others) for target in each.symbols]
        return found

    def _written(self, unit: Unit, name: str) -> Iterator[ops.Call]:
        self.memo.keys.add(changes.usage_key(unit.path, name))
        return (call for index in unit.calls.get(name, ()) if type(call := unit.facts.exprs[index]) is ops.Call)

    @memoized(())
    def _near(self, home: Unit, key: str) -> list[Unit]:
        """The file itself, and the nearest of those that provide the key. Source takes nothing from tests.

        Where the file's own package uses the name, other packages of a monorepo more likely mean a namesake.
        """
        here, paths = home.path.split("/"), self.world.provider_paths(key)
        packages = self._packages(home.rules.packages)
        first, last = below(next((folder for folder in folders_above(home.path) if folder in packages), ""))
        paths = paths[bisect(paths, first) : bisect(paths, last)] or paths
        paths = sorted(paths, key=lambda path: -shared_depth(here, path.split("/")))
        kept = (path for path in paths if path != home.path and (not is_test(path) or is_test(home.path)))
        return [home, *filter(None, map(self.world.unit, islice(kept, home.rules.inference_files)))]

    @memoized(frozenset())
    def _packages(self, manifests: tuple[str, ...]) -> frozenset[str]:
        return frozenset(posixpath.dirname(path) for name in manifests for path in self.world.manifests(name))

    def callback(self, function: Symbol, position: int) -> Type:
        """The function type of a parameter without a declared type, from how its function calls it."""
        return self._callback(function, position) if self.memo.may_infer() else UNKNOWN

    @memoized(UNKNOWN)
    def _callback(self, function: Symbol, position: int) -> Type:
        unit, parameter = function.unit, ops.Passed(function.index, position)
        calls = [call for call in self._written(unit, ops.CALL_MEMBER) if unit.facts.exprs[call.callee] == parameter]
        with self.memo.stepping(self.memo.steps - 1):
            evaluator = Evaluator(self.world, unit)
            given = [[evaluator.value(each) for each in call.arguments] for call in calls[:MAX_CALLS]]
        columns = ([row[at] for row in given if at < len(row)] for at in range(max(map(len, given), default=0)))
        return make(FUNCTION, [UNKNOWN, *map(_any_of, columns)]) if given else UNKNOWN

    def result(self, function: Symbol, arguments: Arguments) -> Type:
        """What one call returns. Where that is made from parameters, its own arguments beat other callers'."""
        declarations, asked, self.memo.asked = self.world.declarations, self.memo.asked, False
        with self.memo.stepping(0):
            stated = declarations.result(function)
        if not self.memo.asked:
            self.memo.asked = asked
            return stated
        if not (parameters := self._returned(function)):
            return declarations.result(function)
        given = {to: arguments.value(at) for at, to in pair_up(function.d.params, arguments)}
        with self.memo.stepping(self.memo.steps - 1):
            evaluator = Evaluator(self.world, function.unit)
            for position, index in parameters:
                value = given.get(position) or evaluator.value(function.d.params[position].default)
                evaluator.suppose(index, _closed(value))
            return guessed(evaluator.value(function.d.type or function.d.value))

    @memoized(())
    def _returned(self, function: Symbol) -> list[tuple[int, Expr]]:
        """The position and the expression of each parameter that its result is made from."""
        self.world.note(function.unit, function.d.name)
        exprs, queue = function.unit.facts.exprs, [function.d.type or function.d.value]
        for index in islice(queue, MAX_PARTS):
            operands: list[Expr] = []
            ops.operands(exprs[index], operands.append, int)
            queue += [each for each in dict.fromkeys(operands) if each not in queue]
        parts = ((exprs[index], index) for index in queue)
        return [
            (op.position, index)
            for op, index in parts
            if type(op) is ops.Passed and op.function == function.index and op.position < len(function.d.params)
        ]

    # Subclasses

    @memoized(())
    def subclasses(self, symbol: Symbol) -> list[Symbol]:
        """Some of the types that inherit from it, the nearest first."""
        declarations, found = self.world.declarations, [symbol]
        for base in islice(found, MAX_SUBCLASSES):
            key = usage.subclasses_key(base.unit.rules.family, base.d.name)
            for unit in [base.unit] if base.d.flags & ops.LOCAL else self._near(base.unit, key):
                self.memo.keys.add(changes.usage_key(unit.path, base.d.name))
                for each in (unit.symbols[index] for index in unit.subclasses.get(base.d.name, ())):
                    if any(value.symbol is base for value in declarations.bases(each)):
                        each = declarations.this(each).symbol
                        found += [] if each in found or each.unit.library else [each]
                if len(found) > MAX_SUBCLASSES:
                    return found[1 : MAX_SUBCLASSES + 1]
        return found[1:]

    def in_subclasses(self, symbol: Symbol, name: str, want: int) -> Found:
        """A member that a type uses and leaves to its subclasses, or to their other bases, as a mixin does."""
        return self._in_subclasses(symbol, name, want) if self.memo.may_infer() else UNKNOWN

    @memoized(UNKNOWN)
    def _in_subclasses(self, symbol: Symbol, name: str, want: int) -> Found:
        found: dict[tuple[Symbol, ...], Bound] = {}
        for subclass in self.subclasses(symbol):
            members = self.world.members.find(subclass, name, want)
            if members and members[0].parent is not symbol and not members[0].unit.library:
                found.setdefault(members, Bound(members, make(subclass), guess=True))
        if not found:
            return UNKNOWN
        first, *others = islice(found.values(), MAX_ALTERNATIVES)
        return Bound(first.symbols, first.receiver, True, (), tuple(others))

    def stored(self, field: Symbol) -> Type:
        """What subclasses keep in a field that its own class leaves empty."""
        if field.parent is None or not self.memo.may_infer():
            return UNKNOWN
        found = self._in_subclasses(field.parent, field.d.name, ops.VALUE)
        with self.memo.stepping(self.memo.steps - 1):
            bounds = (found, *found.others) if isinstance(found, Bound) else ()
            return _any_of(self.world.declarations.value_of(Bound(symbols_of(each))) for each in bounds)


def _any_of(values: Iterable[Type]) -> Type:
    """The project's types come first, since a union keeps only so many."""
    known = [each for value in values if not is_vague(value) for each in alternatives(_closed(value))]
    return guessed(union(sorted(known, key=is_foreign)))


def _closed(value: Type) -> Type:
    """Without `Self` and type variables, which mean something else where the value goes, and as one guess."""
    if is_vague(value) or not (value.open or value.guess):
        return value
    if value.symbol.d.flags & ops.TYPE_VARIABLE:
        return UNKNOWN
    arguments = [_closed(each) for each in value.args]
    return union(arguments) if value.symbol is UNION else make(value.symbol, arguments)
