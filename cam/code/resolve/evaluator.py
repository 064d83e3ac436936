"""Evaluates the expressions of one file."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from cam.code.model import expressions as ops
from cam.code.model.facts import Expr
from cam.code.resolve.overloads import Arguments
from cam.code.resolve.symbols import Unit, wanted
from cam.code.resolve.values import (
    ALL_OF,
    CLASS,
    FORMS,
    FUNCTION,
    NULL,
    OPAQUE,
    SUPER,
    TUPLE,
    UNION,
    UNKNOWN,
    Bound,
    Found,
    Type,
    alternatives,
    guessed,
    is_vague,
    make,
    refine,
    substitute,
    union,
)

if TYPE_CHECKING:
    from cam.code.resolve.world import World

MAX_DEPTH = 40


class Evaluator:
    __slots__ = ("_depth", "_references", "_values", "exprs", "unit", "world")

    def __init__(self, world: World, unit: Unit) -> None:
        self.world = world
        self.unit = unit
        self.exprs = unit.facts.exprs
        self._values: dict[int, Type] = {0: UNKNOWN}
        self._references: dict[int, Found] = {}
        self._depth = 0

    def value(self, index: int) -> Type:
        value = self._values.get(index)
        if value is None:
            if self._depth >= MAX_DEPTH:
                return UNKNOWN
            self._values[index] = UNKNOWN  # What an expression that needs itself gets.
            operation = self.exprs[index]
            self._depth += 1
            try:
                if operation[0] in ops.REFERENCE_OPS:
                    found = self.reference(index)
                    value = self.world.declarations.value_of(found) if isinstance(found, Bound) else found
                else:
                    value = _VALUES[operation[0]](self, operation)
            finally:
                self._depth -= 1
            self._values[index] = value
        return value

    def reference(self, index: int) -> Found:
        """The definitions that an expression names, else its value."""
        found = self._references.get(index)
        if found is None:
            operation = self.exprs[index]
            if operation[0] not in ops.REFERENCE_OPS:
                return self.value(index)
            self._references[index] = UNKNOWN
            found = self._references[index] = self._reference(operation)
        return found

    def imported(self, index: int, want: int) -> Found | None:
        """The same for an import, which brings whichever namesake is wanted; None if none can be."""
        operation = self.exprs[index]
        if operation[0] in (ops.NAME, ops.MEMBER) and operation[3] == ops.ANY:
            found = self._reference((*operation[:3], want))
            if found is not UNKNOWN:
                return found
        found = self.reference(index)
        if isinstance(found, Bound) and not found.symbols[0].unit.library:
            symbols = wanted(found.symbols, want)
            return msgspec.structs.replace(found, symbols=symbols) if symbols else None
        return found

    def _reference(self, operation: Expr) -> Found:
        world, symbols, kind = self.world, self.unit.symbols, operation[0]
        if kind == ops.MEMBER:
            scope = symbols[operation[4]] if len(operation) > 4 else self.unit.root
            return self.unit.rules.member(world, self.value(operation[1]), operation[2], operation[3], scope)
        if kind == ops.NAME:
            return self.unit.rules.lookup(world, symbols[operation[2]], operation[1], operation[3])
        if kind == ops.DEF:
            return Bound((symbols[operation[1]],))
        if kind == ops.MODULE:
            return world.names.module(symbols[operation[2]], operation[1])
        if kind == ops.PACKAGE:
            return Bound((world.package(self.unit.rules, operation[1]),))
        if self._depth >= MAX_DEPTH:
            return UNKNOWN
        self._depth += 1
        try:
            found = self.reference(operation[1])
        finally:
            self._depth -= 1
        if kind == ops.GENERIC and isinstance(found, Bound):
            return msgspec.structs.replace(found, type_args=tuple(self._all(operation, 2)))
        return found

    def _all(self, operation: Expr, start: int = 1) -> list[Type]:
        return [self.value(index) for index in operation[start:]]

    def _instance(self, operation: Expr) -> Type:
        return self.world.declarations.instance(self.reference(operation[1]), self._all(operation, 2))

    def _std(self, operation: Expr) -> Type:
        return make(self.world.std(self.unit.rules, operation[1]), self._all(operation, 2))

    def _this(self, operation: Expr) -> Type:
        return self.world.declarations.this(self.unit.symbols[operation[1]])

    def _super(self, operation: Expr) -> Type:
        this = self._this(operation)
        return UNKNOWN if this is UNKNOWN else make(SUPER, [this])

    def _class_of(self, operation: Expr) -> Type:
        value = self.value(operation[1])
        return UNKNOWN if is_vague(value) else make(CLASS, [value])

    def _call(self, operation: Expr) -> Type:
        return self.world.calls.result(self.reference(operation[1]), Arguments(self, operation[2:]))

    def _first(self, operation: Expr) -> Type:
        vague = UNKNOWN
        for index in operation[1:]:
            value = self.value(index)
            if not is_vague(value):
                return value
            vague = value if vague is UNKNOWN else vague
        return vague

    def _argument(self, operation: Expr) -> Type:
        _, index, name, position = operation
        members, rules = self.world.members, self.unit.rules
        results = []
        for value in alternatives(self.value(index)):
            view: Type | None = value
            if name and not is_vague(value):
                view = members.delegated_view(value, self.world.std(rules, name), rules)
            if view is not None and position < len(view.args):
                results.append(guessed(view.args[position]) if value.guess else view.args[position])
            elif value is OPAQUE:
                results.append(OPAQUE)
        return union(results)

    def _position(self, operation: Expr) -> Type:
        position, results = operation[2], []
        for value in alternatives(self.value(operation[1])):
            members = (self.world.members.view(value, TUPLE, self.unit.rules) or UNKNOWN).args
            if -len(members) <= position < len(members):
                results.append(guessed(members[position]) if value.guess else members[position])
            elif value is OPAQUE:
                results.append(OPAQUE)
        return union(results)

    def _expected(self, operation: Expr) -> Type:
        return self.world.calls.expected(self.reference(operation[1]), operation[2], Arguments(self, operation[3:]))

    def _parameter(self, operation: Expr) -> Type:
        function = self.world.calls.as_function(self.value(operation[1]), self.unit.rules)
        if function is None or operation[2] + 1 >= len(function.args):
            return UNKNOWN
        value: Type = function.args[operation[2] + 1]
        return guessed(value) if function.guess else value

    def _payload(self, operation: Expr) -> Type:
        _, pattern, subject, which = operation
        world, rules, found = self.world, self.unit.rules, self.reference(pattern)
        if not isinstance(found, Bound):
            return UNKNOWN
        symbol, value = found.symbols[0], self.value(subject)
        if symbol.is_type:
            record = refine(world.declarations.instance(found, ()), value)
            field = world.members.member(record, str(which), ops.VALUE, self.unit.root)
            return world.declarations.value_of(field) if isinstance(field, Bound) else field
        for position, param in enumerate(symbol.d.params):
            if which in (position, param.name):
                part = world.declarations.params(symbol)[position]
                env = world.members.env(symbol, value)
                world.calls.unify(world.declarations.result(symbol), value, env, rules)
                part = substitute(part, env)
                unbound = part.symbol.d.flags & ops.TYPE_VARIABLE and part.symbol.unit.library
                return (OPAQUE if value is OPAQUE else UNKNOWN) if unbound else guessed(part) if value.guess else part
        return UNKNOWN

    def _widest(self, operation: Expr) -> Type:
        order, values = self.unit.rules.widening, self._all(operation)
        ranks = [order.index(each.symbol.d.name) if each.symbol.d.name in order else -1 for each in values]
        if not order or (any(map(is_vague, values)) and max(ranks) < len(order) - 1):
            return UNKNOWN
        return make(self.world.std(self.unit.rules, order[max(0, *ranks)]))

    def _all_of(self, operation: Expr) -> Type:
        known = [value for value in self._all(operation) if not is_vague(value)]
        flat = [part for value in known for part in (value.args if value.symbol is ALL_OF else (value,))]
        return make(ALL_OF, flat) if len(flat) > 1 else flat[0] if flat else UNKNOWN

    def _without(self, operation: Expr) -> Type:
        value = self.value(operation[1])
        if value.symbol is not UNION:
            return value
        tested = alternatives(self.value(operation[2]))
        kept = [each for each in alternatives(value) if not any(self._is_a(each, other) for other in tested)]
        return union(kept) if kept else value

    def _narrowed(self, operation: Expr) -> Type:
        """A test never widens: what was known to be of a subtype stays so."""
        value, tested = self.value(operation[1]), self.value(operation[2])
        known, types = () if value.guess else alternatives(value), alternatives(tested)
        kept = [each for each in known if any(self._is_a(each, other) for other in types)]
        if not kept:
            return refine(tested, value)
        wider = [each for each in known if each not in kept]
        return union([*kept, *(each for each in types if any(self._is_a(each, other) for other in wider))])

    def _is_a(self, value: Type, other: Type) -> bool:
        named = other.symbol.unit is not FORMS
        return named and self.world.members.view(value, other.symbol, self.unit.rules) is not None


_VALUES: dict[int, Callable[[Evaluator, Expr], Type]] = {
    ops.UNKNOWN: lambda self, operation: UNKNOWN,
    ops.NULL: lambda self, operation: NULL,
    ops.INSTANCE: Evaluator._instance,
    ops.STD: Evaluator._std,
    ops.CLASS_OF: Evaluator._class_of,
    ops.THIS: Evaluator._this,
    ops.SUPER: Evaluator._super,
    ops.CALL: Evaluator._call,
    ops.KEYWORD: lambda self, operation: UNKNOWN if operation[1] == "*" else self.value(operation[2]),
    ops.FUNCTION: lambda self, operation: make(FUNCTION, self._all(operation)),
    ops.TUPLE: lambda self, operation: make(TUPLE, self._all(operation)),
    ops.UNION: lambda self, operation: union(self._all(operation)),
    ops.FIRST: Evaluator._first,
    ops.REFINE: lambda self, operation: refine(self.value(operation[1]), self.value(operation[2])),
    ops.GUESS: lambda self, operation: guessed(self.value(operation[1])),
    ops.ARGUMENT: Evaluator._argument,
    ops.POSITION: Evaluator._position,
    ops.EXPECTED: Evaluator._expected,
    ops.PARAMETER: Evaluator._parameter,
    ops.PAYLOAD: Evaluator._payload,
    ops.WIDEST: Evaluator._widest,
    ops.ALL_OF: Evaluator._all_of,
    ops.WITHOUT: Evaluator._without,
    ops.NARROWED: Evaluator._narrowed,
}
