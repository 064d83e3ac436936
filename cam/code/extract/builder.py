"""Collects one file's facts, and keeps track of its local variables meanwhile. It knows no syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, Concatenate, ParamSpec, Protocol, TypeVar, cast

from cam.code.model import expressions as ops
from cam.code.model import usage
from cam.code.model.facts import FILE, NO_VALUE, NOTHING, Binding, Def, Expr, Facts, Use
from cam.code.model.kinds import TYPE_KINDS
from cam.code.model.paths import is_test
from cam.code.model.web import Web

_TEXT = re.compile(
    r"""(?<![=!<>])=>? ?((?:[\w:$]++ ?[+.]++ ?)*[f$]?(["'`])[^\s"'`]*\2(?>(?:(?<=[+.])| ?[+.]) ?\S+)*)(?: as const)?$"""
)
"""The end of a signature that sets a variable to a string without spaces."""


class Publishing(Protocol):
    """As much of a language's rules as says under which keys a file's definitions are found."""

    family: ClassVar[str]
    local_extensions: ClassVar[bool]
    inference_steps: ClassVar[int]


_Operands = ParamSpec("_Operands")
_Head = TypeVar("_Head")


def _constructor(operation: Callable[_Operands, ops.Operation]) -> Callable[Concatenate[Builder, _Operands], Expr]:
    """A method that takes the operands which `operation` declares, and returns its expression."""
    return lambda self, /, *operands, **named: self.intern(operation(*operands, **named))


def _applying(
    operation: Callable[[_Head, tuple[Expr, ...]], ops.Operation],
) -> Callable[[Builder, _Head, *tuple[Expr, ...]], Expr]:
    """The same for one that takes a head and any number of arguments."""
    return lambda self, head, *arguments: self.intern(operation(head, arguments))


def _variadic(operation: type[ops.Variadic]) -> Callable[[Builder, *tuple[Expr, ...]], Expr]:
    return lambda self, *values: self.intern(operation(values))


class Builder:
    def __init__(self, path: str, language: str, rules: Publishing, lines: int) -> None:
        self.path = path
        self.language = language
        self.rules = rules
        self.defs = [Def("file", path.rpartition("/")[2], path, FILE, 1, lines, 1)]
        self.exprs: list[ops.Operation] = [ops.Unknown(), ops.Null()]
        self.bindings: list[Binding] = []
        self.uses: list[Use] = []
        self.provides: set[str] = set()
        self.tags: list[str] = []
        self.web = Web()
        self.declared_paths: list[tuple[int, int]] = []
        """The byte ranges of the strings that declare routes, and so request none."""
        self.scope = FILE
        """The definition in which names are looked up, and new ones defined."""
        self.owner = FILE
        """The definition that uses belong to."""
        self.locals: dict[str, Expr] = {}
        """The value of each local variable in sight."""
        self.local_names: set[str] = set()
        """Of every local variable so far."""
        self.results: list[Expr] | None = None
        """What the function being walked returns; None outside any."""
        self._interned: dict[ops.Operation, Expr] = {ops.Unknown(): NOTHING, ops.Null(): NO_VALUE}
        self._plain: dict[str, Expr] = {}
        self._shadowed: list[tuple[str, Expr | None]] = []
        self._names: dict[tuple[str, int, int], Expr] = {}
        self._inner_names: list[Expr] = []

    # Expressions

    def intern(self, operation: ops.Operation) -> Expr:
        """The expression that is this operation. Walkers use the constructors below."""
        value = self._interned.get(operation)
        if value is None:
            value = self._interned[operation] = Expr(len(self.exprs))
            self.exprs.append(operation)
        return value

    def plain(self, name: str) -> Expr:
        """The same as `std` without arguments, which every literal asks for."""
        value = self._plain.get(name)
        if value is None:
            value = self._plain[name] = self.std(name)
        return value

    name_in = _constructor(ops.Name)
    defined = _constructor(ops.Defined)
    module = _constructor(ops.Module)
    package = _constructor(ops.Package)
    class_of = _constructor(ops.ClassOf)
    this_of = _constructor(ops.This)
    refine = _constructor(ops.Refine)
    guess = _constructor(ops.Guess)
    position = _constructor(ops.Position)
    parameter_of = _constructor(ops.Parameter)
    passed = _constructor(ops.Passed)
    payload = _constructor(ops.Payload)
    offered = _constructor(ops.Offered)
    template = _constructor(ops.Template)
    component = _constructor(ops.Component)
    keyword_field = _constructor(ops.Field)
    generic = _applying(ops.Generic)
    instance = _applying(ops.Instance)
    std = _applying(ops.Std)
    result_of = _applying(ops.Call)
    function_of = _variadic(ops.Function)
    tuple_of = _variadic(ops.Tuple)
    all_of = _variadic(ops.AllOf)
    value_of = _variadic(ops.First)
    widest = _variadic(ops.Widest)

    def placeholder(self) -> Expr:
        """An unknown expression, for `fill` to settle."""
        self.exprs.append(ops.Same(NOTHING))
        return Expr(len(self.exprs) - 1)

    def fill(self, placeholder: Expr, value: Expr) -> None:
        self.exprs[placeholder] = ops.Same(value)

    def name(self, name: str, want: int = ops.VALUE) -> Expr:
        """A name that is not a local variable, as seen from the current scope."""
        value = self._names.get(key := (name, self.scope, want))
        if value is None:
            value = self._names[key] = Expr(len(self.exprs))
            self.exprs.append(ops.Name(*key))
        return value

    def member(self, receiver: Expr, name: str, want: int = ops.VALUE) -> Expr:
        return self.intern(ops.Member(receiver, name, want))

    def send(self, receiver: Expr, name: str, *arguments: Expr) -> Expr:
        """The result of a method that the language calls implicitly, which makes no edge."""
        return receiver and self.intern(ops.Call(self.member(receiver, name, ops.CALLABLE), arguments))

    def argument(self, value: Expr, std: str, position: int = 0) -> Expr:
        """A type argument of `value` seen as the stub's type `std`, such as what an `Iterable` yields."""
        return value and self.intern(ops.Argument(value, std, position))

    def expected_by(self, callee: Expr, position: int, *arguments: Expr) -> Expr:
        return self.intern(ops.Expected(callee, position, arguments))

    def keyword(self, keyword: str, value: Expr = NOTHING) -> Expr:
        return self.intern(ops.Keyword(keyword, value)) if keyword else value

    def specialized(self, value: Expr, arguments: Sequence[Expr]) -> Expr:
        """What `value` names, with explicit type arguments if there are any."""
        return self.generic(value, *arguments) if arguments and self.is_reference(value) else value

    def scoped_member(self, receiver: Expr, name: str, want: int) -> Expr:
        """A member, for a language in which that can be an extension that is in scope."""
        return self.intern(ops.Member(receiver, name, want, self.scope))

    def this(self) -> Expr:
        return self.this_of(self.scope)

    def super(self) -> Expr:
        return self.intern(ops.Super(self.scope))

    def union(self, values: Iterable[Expr]) -> Expr:
        distinct = tuple(dict.fromkeys(values))[:8]
        return self.intern(ops.OneOf(distinct)) if len(distinct) > 1 else distinct[0] if distinct else NOTHING

    def first(self, *values: Expr) -> Expr:
        known = tuple(filter(None, values))
        return self.intern(ops.First(known)) if len(known) > 1 else known[0] if known else NOTHING

    def is_reference(self, value: Expr) -> bool:
        return self.exprs[value].refers

    def is_a(self, value: Expr, *operations: type[ops.Operation]) -> bool:
        return type(self.exprs[value]) in operations

    def name_of_type(self, instance: Expr) -> Expr:
        """What names the type of a value that was written as a named type, else nothing."""
        operation = self.exprs[instance]
        return operation.named if type(operation) is ops.Instance else NOTHING

    # Local variables

    def bind(self, name: str, value: Expr) -> None:
        """Declare a local variable. Its uses are not uses of whatever it was set to."""
        self.alias(name, self.value_of(value) if self.exprs[value].refers else value)

    def alias(self, name: str, value: Expr) -> None:
        """Declare a local name for a definition, as an import or a nested function does."""
        self._shadowed.append((name, self.locals.get(name)))
        self.local_names.add(name)
        self.locals[name] = value

    def assign(self, name: str, value: Expr) -> None:
        """Set a local variable of any enclosing block, if nothing was known of it."""
        known = self.locals.get(name)
        if value and known is not None and self.is_a(known, ops.Unknown, ops.Null, ops.Passed):
            self.locals[name] = self.value_of(value)

    def holding(self, container: Expr, items: Sequence[Expr]) -> Expr:
        """A list or a map that was written empty, with a guess at its items from what is put into it."""
        op = self.exprs[container]
        if type(op) is ops.OneOf:
            return self.intern(ops.OneOf(tuple(self.holding(each, items) for each in op.values)))
        if type(op) is not ops.Std or not op.arguments or not self.is_a(op.arguments[-1], ops.Unknown, ops.Guess):
            return container
        earlier = self.exprs[op.arguments[-1]]
        item = self.union([earlier.value, *items] if type(earlier) is ops.Guess else items)
        return self.std(op.name, *op.arguments[:-1], self.guess(item))

    def mark(self) -> int:
        return len(self._shadowed)

    def release(self, mark: int) -> dict[str, Expr]:
        """End the local variables declared since `mark`, and return their last values."""
        ended: dict[str, Expr] = {}
        shadowed, variables = self._shadowed, self.locals
        while len(shadowed) > mark:
            name, outer = shadowed.pop()
            ended.setdefault(name, variables.get(name, NOTHING))
            if outer is None:
                variables.pop(name, None)
            else:
                variables[name] = outer
        return ended

    def merge(self, outcomes: list[dict[str, Expr]]) -> None:
        """Continue after branches, given what each that can end left bound. For variables that outlive blocks."""
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            before = self.locals.get(name)
            values = (outcome.get(name, before) for outcome in outcomes)
            self.alias(name, self.union(value for value in values if value is not None))

    @contextmanager
    def scoped(self) -> Iterator[None]:
        """Ends the variables that are declared within."""
        mark = self.mark()
        yield
        self.release(mark)

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """Forgets the uses within, for syntax that is walked a second time or only for its value."""
        count = len(self.uses)
        yield
        del self.uses[count:]

    @contextmanager
    def in_scope(self, index: int) -> Iterator[None]:
        """Names are looked up and defined in the definition, and uses keep their owner."""
        outer, self.scope = self.scope, index
        yield
        self.scope = outer

    @contextmanager
    def inside(self, index: int) -> Iterator[Def]:
        """Within a definition: names are looked up in it, and uses belong to it."""
        outer, mark = (self.scope, self.owner), self.mark()
        self.scope = self.owner = index
        yield self.defs[index]
        self.release(mark)
        self.scope, self.owner = outer

    @contextmanager
    def owned_by(self, index: int) -> Iterator[Def]:
        """Within an initialiser: uses belong to the definition, and the scope stays."""
        outer, self.owner = self.owner, index
        yield self.defs[index]
        self.owner = outer

    @contextmanager
    def function_body(self, *, hoisting: bool = False) -> Iterator[list[Expr]]:
        """Within a function or a lambda; yields the list that collects what it returns.

        With `hoisting`, a variable is in scope in the whole body, even above its declaration.
        """
        outer = self.results, self._names, self._inner_names
        results: list[Expr] = []
        self.results, self._names, self._inner_names = results, {}, []
        mark = self.mark()
        try:
            yield results
        finally:
            bound = self.release(mark)
            free = [*self._names.values(), *self._inner_names]
            self.results, self._names, self._inner_names = outer
            if hoisting:
                for index in free:
                    value = bound.get(cast(ops.Name, self.exprs[index]).name)
                    if value is not None:
                        self.fill(index, value)
                    elif self.results is not None:
                        self._inner_names.append(index)

    # Definitions

    def add(self, kind: str, name: str, start: int, end: int, flags: int = 0) -> int:
        """Add a definition to the current scope, and return its index."""
        outer = self.defs[self.scope].qualified_name if self.scope else ""
        qualified = f"{outer}.{name}" if outer and name else outer or name
        test = self.defs[self.scope].test
        self.defs.append(Def(kind, name, qualified, FILE, start, end, start, test=test, scope=self.scope, flags=flags))
        return len(self.defs) - 1

    def add_type_variable(self, name: str, bounds: Iterable[Expr] = ()) -> int:
        """Add a type parameter to the current scope's definition."""
        owner = self.defs[self.scope]
        index = self.add("", name, owner.start_line, owner.start_line, ops.TYPE_VARIABLE)
        self.defs[index].bases = tuple(bounds)
        owner.type_params += (index,)
        return index

    def import_name(self, name: str, value: Expr, *, exported: bool = True) -> None:
        """Make `name` in the current scope mean `value`; the name `*` brings all of the value's members."""
        self.bindings.append(Binding(self.scope, name, value, exported))

    def offer(self, key: str, value: Expr) -> None:
        """Let any file find a value by a key that is no name, through `offered`."""
        self.provides.add(key)
        self.defs.append(Def("", key, key, FILE, 1, 1, 1, flags=ops.PRIVATE, value=value))

    def index_of(self, definition: Def) -> int:
        return next(index for index in range(len(self.defs) - 1, -1, -1) if self.defs[index] is definition)

    def in_type(self) -> bool:
        """Whether the current scope is a type's body, where a function is a method."""
        scope = self.defs[self.scope]
        return scope.kind in TYPE_KINDS or bool(scope.flags & (ops.EXTENSION | ops.OBJECT))

    def finish(self, problem: str) -> Facts:
        self._merge_signatures()
        holders = self._holders()
        for definition in self.defs[1:]:
            definition.container = holders[definition.scope]
            if definition.kind in ("constant", "field", "enum_variant") and (
                found := _TEXT.search(definition.signature)
            ):
                definition.text = found[1]
        self._publish()
        if self.rules.inference_steps:
            self._publish_usage()
        uses = [(kind, value, line, holders[owner]) for kind, value, line, owner in self.uses]
        web = self.web if self.web.declares or self.web.requests else None
        provides = sorted(self.provides)
        return Facts(self.language, self.defs, self.exprs, self.bindings, uses, provides, self.tags, problem, web)

    def _merge_signatures(self) -> None:
        """Leave one node for all the signatures of a function: its implementation's, else the first's."""
        groups: dict[tuple[int, str], list[Def]] = {
            (d.scope, d.name): [] for d in self.defs if d.flags & ops.SIGNATURE and d.kind
        }
        for d in self.defs if groups else ():
            if d.kind in ("function", "method") and (d.scope, d.name) in groups:
                groups[d.scope, d.name].append(d)
        for group in filter(None, groups.values()):
            main = next((d for d in group if not d.flags & ops.SIGNATURE), group[0])
            for d in group:
                if d is not main and d.flags & ops.SIGNATURE:
                    d.kind, main.doc = "", main.doc or d.doc
                    main.slice_line, main.end_line = min(main.slice_line, d.slice_line), max(main.end_line, d.end_line)

    def _holders(self) -> list[int]:
        """For each definition, the one whose node stands for it."""
        named: dict[tuple[int, str, bool], int] = {}
        for index, d in enumerate(self.defs):
            if d.kind and not d.flags & ops.EXTENSION:
                named.setdefault((d.scope, d.name, d.kind in TYPE_KINDS), index)
        holders: list[int] = []
        for index, d in enumerate(self.defs):
            twin = None
            if d.flags & ops.EXTENSION:
                twin = named.get((d.scope, d.name, True))
                d.kind = "" if twin else d.kind
                d.secondary = True
            elif d.flags & ops.SIGNATURE:
                twin = named.get((d.scope, d.name, False))
            holders.append(index if d.kind else twin or holders[d.scope])
        return holders

    def _publish_usage(self) -> None:
        """Tests pass stand-ins, so their calls tell only of their own file's functions."""
        family, defs, exprs = self.rules.family, self.defs, self.exprs
        self.provides.update(usage.subclasses_key(family, name) for name in usage.subclasses_by_base(defs, exprs))
        if not is_test(self.path):
            self.provides.update(usage.calls_key(family, name) for name in usage.calls_by_name(defs, exprs))

    def _publish(self) -> None:
        family = self.rules.family
        extension_space = (self.defs[FILE].space or "") if self.rules.local_extensions else ""
        for d in self.defs:
            space = d.space
            while space:
                self.provides.add(ops.package_key(family, space))
                space = space.rpartition(".")[0]
        for d in self.defs[1:]:
            scope = self.defs[d.scope]
            if d.flags & ops.EXTENSION:
                if d.bases:
                    self.provides.add(ops.extension_key(family, extension_space, d.name, ""))
            elif d.flags & (ops.LOCAL | ops.TYPE_VARIABLE) or d.space is not None:
                continue
            elif scope.flags & ops.EXTENSION:
                name = ops.NEW_MEMBER if d.flags & ops.CONSTRUCTOR else d.name
                for member in (name, ops.ANY_MEMBER) if self.rules.local_extensions else (name,):
                    self.provides.add(ops.extension_key(family, extension_space, scope.name, member))
            elif scope.space is not None and not d.flags & ops.PRIVATE:
                self.provides.add(ops.member_key(family, scope.space, d.name))
