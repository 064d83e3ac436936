"""Collects one file's facts, and keeps track of its local variables meanwhile. It knows no syntax."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar, Protocol

from cam.code.model import expressions as ops
from cam.code.model.facts import FILE, NOTHING, Binding, Def, Expr, Facts
from cam.code.model.kinds import TYPE_KINDS


class Publishing(Protocol):
    """As much of a language's rules as says under which keys a file's definitions are found."""

    family: ClassVar[str]
    local_extensions: ClassVar[bool]


class Builder:
    def __init__(self, path: str, language: str, rules: Publishing, lines: int) -> None:
        self.path = path
        self.language = language
        self.rules = rules
        self.defs = [Def("file", path.rpartition("/")[2], path, FILE, 1, lines, 1)]
        self.exprs: list[Expr] = [(ops.UNKNOWN,)]
        self.bindings: list[Binding] = []
        self.uses: list[tuple[int, int, int, int]] = []
        self.provides: set[str] = set()
        self.tags: list[str] = []
        self.scope = FILE
        """The definition in which names are looked up, and new ones defined."""
        self.owner = FILE
        """The definition that uses belong to."""
        self.locals: dict[str, int] = {}
        """The value of each local variable in sight."""
        self.results: list[int] | None = None
        """What the function being walked returns; None outside any."""
        self._interned: dict[Expr, int] = {(ops.UNKNOWN,): NOTHING}
        self._shadowed: list[tuple[str, int | None]] = []
        self._names: dict[Expr, int] = {}
        self._inner_names: list[int] = []

    # Expressions

    def expr(self, *parts: object) -> int:
        """The index of the expression with this operation and these operands."""
        index = self._interned.get(parts)
        if index is None:
            index = self._interned[parts] = len(self.exprs)
            self.exprs.append(parts)
        return index

    def placeholder(self) -> int:
        """An unknown expression, for `fill` to settle."""
        self.exprs.append((ops.SAME, NOTHING))
        return len(self.exprs) - 1

    def fill(self, placeholder: int, value: int) -> None:
        self.exprs[placeholder] = (ops.SAME, value)

    def name(self, name: str, want: int = ops.VALUE) -> int:
        """A name that is not a local variable, as seen from the current scope."""
        parts = (ops.NAME, name, self.scope, want)
        index = self._names.get(parts)
        if index is None:
            index = self._names[parts] = len(self.exprs)
            self.exprs.append(parts)
        return index

    def member(self, receiver: int, name: str, want: int = ops.VALUE) -> int:
        return self.expr(ops.MEMBER, receiver, name, want)

    def send(self, receiver: int, name: str, *arguments: int) -> int:
        """The result of a method that the language calls implicitly, which makes no edge."""
        return receiver and self.expr(ops.CALL, self.member(receiver, name, ops.CALLABLE), *arguments)

    def std(self, name: str, *arguments: int) -> int:
        return self.expr(ops.STD, name, *arguments)

    def argument(self, value: int, std: str, position: int = 0) -> int:
        """A type argument of `value` seen as the stub's type `std`, such as what an `Iterable` yields."""
        return value and self.expr(ops.ARGUMENT, value, std, position)

    def this(self) -> int:
        return self.expr(ops.THIS, self.scope)

    def union(self, values: Iterable[int]) -> int:
        distinct = list(dict.fromkeys(values))[:8]
        return self.expr(ops.UNION, *distinct) if len(distinct) > 1 else distinct[0] if distinct else NOTHING

    def first(self, *values: int) -> int:
        known = [value for value in values if value]
        return self.expr(ops.FIRST, *known) if len(known) > 1 else known[0] if known else NOTHING

    def is_reference(self, value: int) -> bool:
        return self.exprs[value][0] in ops.REFERENCE_OPS

    # Local variables

    def bind(self, name: str, value: int) -> None:
        """Declare a local variable. Its uses are not uses of whatever it was set to."""
        self.alias(name, self.expr(ops.FIRST, value) if self.exprs[value][0] in ops.REFERENCE_OPS else value)

    def alias(self, name: str, value: int) -> None:
        """Declare a local name for a definition, as an import or a nested function does."""
        self._shadowed.append((name, self.locals.get(name)))
        self.locals[name] = value

    def assign(self, name: str, value: int) -> None:
        """Set a local variable of any enclosing block, if nothing was known of it."""
        if value and self.locals.get(name) in (NOTHING, self.expr(ops.NULL)):
            self.locals[name] = self.expr(ops.FIRST, value)

    def mark(self) -> int:
        return len(self._shadowed)

    def release(self, mark: int) -> dict[str, int]:
        """End the local variables declared since `mark`, and return their last values."""
        ended: dict[str, int] = {}
        shadowed, variables = self._shadowed, self.locals
        while len(shadowed) > mark:
            name, outer = shadowed.pop()
            ended.setdefault(name, variables.get(name, NOTHING))
            if outer is None:
                variables.pop(name, None)
            else:
                variables[name] = outer
        return ended

    def merge(self, outcomes: list[dict[str, int]]) -> None:
        """Continue after branches, given what each that can end left bound. For variables that outlive blocks."""
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            before = self.locals.get(name)
            values = (outcome.get(name, before) for outcome in outcomes)
            self.alias(name, self.union(value for value in values if value is not None))

    @contextmanager
    def inside(self, index: int) -> Iterator[Def]:
        """Within a definition: names are looked up in it, and uses belong to it."""
        outer = self.scope, self.owner
        self.scope = self.owner = index
        mark = self.mark()
        try:
            yield self.defs[index]
        finally:
            self.release(mark)
            self.scope, self.owner = outer

    @contextmanager
    def owned_by(self, index: int) -> Iterator[Def]:
        """Within an initialiser: uses belong to the definition, and the scope stays."""
        outer, self.owner = self.owner, index
        try:
            yield self.defs[index]
        finally:
            self.owner = outer

    @contextmanager
    def function_body(self, *, hoisting: bool = False) -> Iterator[list[int]]:
        """Within a function or a lambda; yields the list that collects what it returns.

        With `hoisting`, a variable is in scope in the whole body, even above its declaration.
        """
        outer = self.results, self._names, self._inner_names
        results: list[int] = []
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
                    value = bound.get(self.exprs[index][1])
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

    def type_variable(self, name: str, bounds: Iterable[int] = ()) -> int:
        """Add a type parameter to the current scope's definition."""
        owner = self.defs[self.scope]
        index = self.add("", name, owner.start_line, owner.start_line, ops.TYPE_VARIABLE)
        self.defs[index].bases = tuple(bounds)
        owner.type_params += (index,)
        return index

    def import_name(self, name: str, value: int, *, exported: bool = True) -> None:
        """Make `name` in the current scope mean `value`; the name `*` brings all of the value's members."""
        self.bindings.append(Binding(self.scope, name, value, exported))

    def in_type(self) -> bool:
        """Whether the current scope is a type's body, where a function is a method."""
        scope = self.defs[self.scope]
        return scope.kind in TYPE_KINDS or bool(scope.flags & (ops.EXTENSION | ops.OBJECT))

    def finish(self, problem: str) -> Facts:
        self._merge_signatures()
        holders = self._holders()
        for definition in self.defs[1:]:
            definition.container = holders[definition.scope]
        self._publish()
        uses = [(kind, value, line, holders[owner]) for kind, value, line, owner in self.uses]
        return Facts(
            self.language, self.defs, self.exprs, self.bindings, uses, sorted(self.provides), self.tags, problem
        )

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
