"""C#'s rules."""

from __future__ import annotations

from collections.abc import Iterable

from cam.code.languages.csharp import extensions, marks, scopes
from cam.code.model import expressions as ops
from cam.code.resolve.rules import ONE_NAMESPACE, Rules
from cam.code.resolve.symbols import Symbol
from cam.code.resolve.values import (
    CLASS,
    FORMS,
    FUNCTION,
    LIBRARY_MEMBER,
    OPAQUE,
    SUPER,
    TUPLE,
    UNKNOWN,
    Bound,
    Found,
    Type,
    make,
    symbols_of,
)
from cam.code.resolve.world import World

_ITEMS = tuple(f"Item{number}" for number in range(1, 9))
_CONSTANTS = frozenset({"MinValue", "MaxValue", "Empty", "Epsilon", "NaN", "NegativeInfinity", "PositiveInfinity"})
_REAL = ("float", "double", "decimal", "IComparable", "IFormattable")


class CSharpRules(Rules):
    family = marks.FAMILY
    stub = "csharp/system.stub"
    roles = {
        **ONE_NAMESPACE,
        **dict.fromkeys(("class", "struct", "enum", "trait", "type_alias"), ops.TYPE | ops.VALUE),
        "enum_variant": ops.VALUE,
    }
    overloads = True
    calls_constructors = True
    exact_generics = True
    overrides_by_name = False
    root_type = "Object"
    sequence_type = "Array"
    conversions = {
        "byte": ("short", "ushort", "int", "uint", "long", "ulong", *_REAL),
        "short": ("int", "long", *_REAL),
        "char": ("ushort", "int", "uint", "long", "ulong", *_REAL),
        "int": ("long", "uint", "ulong", "short", "ushort", "byte", *_REAL),
        "uint": ("long", "ulong", *_REAL),
        "long": _REAL,
        "float": ("double", "IComparable", "IFormattable"),
        "double": ("IComparable", "IFormattable"),
        "decimal": ("IComparable", "IFormattable"),
        "bool": ("IComparable",),
        "String": ("ReadOnlySpan", "IComparable", "FormattableString"),
        "Array": ("ReadOnlySpan", "Span", "ReadOnlyMemory", "Memory"),
        "Type": ("MemberInfo",),
        "sbyte": ("short", "int", "long", *_REAL),
        "ushort": ("int", "uint", "long", "ulong", *_REAL),
        "ulong": _REAL,
        "DateTime": ("DateTimeOffset", "IComparable", "IFormattable"),
        **dict.fromkeys(("DateTimeOffset", "TimeSpan", "Guid", "Nullable"), ("IComparable", "IFormattable")),
        **dict.fromkeys(("CancellationToken", "Uri"), ()),
    }
    value_types = frozenset(conversions) - {"String", "Array", "Type", "Uri", "Nullable"}
    widening = ("int", "uint", "long", "ulong", "float", "double", "decimal", "String")

    def lookup(self, world: World, scope: Symbol, name: str, want: int) -> Found:
        return scopes.lookup(world, scope, name, want)

    def member(self, world: World, receiver: Type, name: str, want: int, file: Symbol) -> Found:
        symbol = receiver.symbol
        if symbol.is_module:
            return scopes.in_space(world, file.unit, symbol.d.name, name, want) or world.library(self, name)
        nullable = world.std(self, "Nullable")
        if name == marks.NULLABLE:
            is_value = symbol.d.kind in ("struct", "enum") or symbol.d.name in self.value_types
            return make(nullable, [receiver]) if is_value and symbol is not nullable else receiver
        if symbol is nullable and receiver.args and name not in ("Value", "HasValue", "GetValueOrDefault"):
            return self.member(world, receiver.args[0], name, want, file)
        if name == marks.NOT_NULL:
            return receiver
        if name in _CONSTANTS and symbol is CLASS and receiver.args[0].symbol.d.name in self.value_types:
            return receiver.args[0]
        if name == ops.NEW_MEMBER:
            return self._constructors(world, receiver)
        if symbol is TUPLE and name in ("+", "-", "*", "/", "%"):
            return self._arithmetic(world, name, *receiver.args)
        if name in _ITEMS[: len(receiver.args)] and symbol.unit.library:
            return receiver.args[_ITEMS.index(name)]
        if symbol is FUNCTION and name == "Invoke":
            return receiver
        found = UNKNOWN if symbol is TUPLE else world.members.member(receiver, name, want & ops.ANY, file)
        if found is UNKNOWN and symbol is SUPER:
            found = (
                Bound((LIBRARY_MEMBER,)) if world.members.own(world.std(self, self.root_type), name, ops.ANY) else found
            )
        elif isinstance(found, Bound):
            found = self._fitting(world, found, want)
        if want & ops.CALLABLE and symbol is not CLASS:
            return self._with_extensions(world, found, receiver, name, want, file)
        return found

    def _fitting(self, world: World, found: Bound, want: int) -> Found:
        symbols = scopes.fitting(found.symbols, want)
        if symbols and not symbols[0].is_function:
            symbols = symbols[:1]
            if want & ops.CALLABLE and not symbols[0].unit.library:
                # Only a delegate is called: `list.Count()` is not the property.
                held = world.declarations.result(symbols[0]).symbol
                if held.d.name in self.conversions:
                    return UNKNOWN
        return Bound(symbols, found.receiver, found.guess, (), found.others) if symbols else UNKNOWN

    def _with_extensions(self, world: World, found: Found, receiver: Type, name: str, want: int, file: Symbol) -> Found:
        if receiver is UNKNOWN:
            return UNKNOWN
        added, guess = extensions.applicable(world, receiver, name, want, file)
        own = symbols_of(found)
        if not added or (own and (guess or not own[0].is_function)):
            return found
        return Bound(own + added, receiver, guess or receiver.guess or receiver is OPAQUE)

    def _constructors(self, world: World, receiver: Type) -> Found:
        if receiver.symbol is SUPER:
            bases = world.members.ancestors(receiver.args[0].symbol)
            base = next((each for each in bases if each.symbol.d.kind != "trait"), None)
            return (base and world.calls.constructors(base)) or UNKNOWN
        if receiver.symbol.unit is FORMS or receiver.symbol.d.flags & ops.TYPE_VARIABLE:
            return UNKNOWN
        found = world.calls.constructors(receiver)
        return Bound(found.symbols if found else (receiver.symbol,), receiver, receiver.guess)

    def _arithmetic(self, world: World, operator: str, *operands: Type) -> Type:
        """`operands` ends with the widest of the two, which is the result if both are built in."""
        if len(operands) < 3:
            return UNKNOWN
        names = [each.symbol.d.name for each in operands[:2]]
        if "String" in names or all(name in self.conversions for name in names):
            return operands[2]
        declared = world.members.find(operands[0].symbol, "operator" + operator, ops.CALLABLE)
        return world.declarations.result(declared[0]) if len(declared) == 1 else UNKNOWN

    def converts(self, world: World, value: Type, param: Type) -> bool:
        if param.symbol is world.std(self, "Nullable") and param.args:
            return value.symbol is param.args[0].symbol
        for symbol in (value.symbol, param.symbol):
            for each in world.members.own(symbol, "implicit operator", ops.CALLABLE):
                taken = world.declarations.params(each)[:1]
                gives = taken and world.declarations.result(each).symbol is param.symbol
                if gives and (taken[0].open or world.members.view(value, taken[0].symbol, self)):
                    return True
        return False

    def fulfils(self, world: World, symbol: Symbol) -> Iterable[Symbol]:
        """A member overrides a class's only with `override`, and implements an interface's if it is public."""
        d, owner = symbol.d, symbol.parent
        if owner is None or not owner.is_type or d.secondary or d.flags & (ops.CONSTRUCTOR | ops.PRIVATE | ops.STATIC):
            return ()
        this = world.declarations.this(owner).symbol
        if d.flags & marks.EXPLICIT:
            bases = list(world.declarations.bases(symbol))
        elif this.d.kind == "trait":
            return ()
        else:
            blocks = [this, *world.members.extensions(this, "")]
            bases = [base for block in blocks for base in world.declarations.bases(block)]
        found: list[Symbol] = []
        for base in bases:
            interface = base.symbol.d.kind == "trait"
            for ancestor in world.members.lineage(base) if interface or d.flags & marks.OVERRIDE else ():
                namesakes = world.members.own(ancestor.symbol, d.name, ops.ANY)
                matching = [each for each in namesakes if self._matches(world, symbol, each, ancestor)]
                found += matching[:1]
                if matching and (not interface or d.flags & marks.EXPLICIT):
                    break
        return dict.fromkeys(found)

    @staticmethod
    def _matches(world: World, member: Symbol, other: Symbol, owner: Type) -> bool:
        alike = member.d.kind == other.d.kind and len(member.d.type_params) == len(other.d.type_params)
        return alike and not other.d.flags & ops.PRIVATE and world.calls.same_params(member, other, owner)
