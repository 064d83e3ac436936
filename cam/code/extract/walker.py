"""The walk over a syntax tree that every language builds on.

A language subclasses `Walker` and writes a method for each node type that matters:

- `on_TYPE(node)` walks a statement or an expression, and returns the expression's index or None;
- `type_TYPE(node)` walks a type, and returns a value of that type;
- `bind_TYPE(node, value)` binds the variables of a pattern to the parts of `value`.

Any other node has its children walked. Recursion goes only through `walk`, `type` and `pattern`, which bound it.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any, ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from cam.code.extract.builder import Publishing
from cam.code.extract.definer import Definer
from cam.code.extract.syntax import parts, text
from cam.code.model import expressions as ops
from cam.code.model.facts import FILE, NO_VALUE, NOTHING, Expr, Use

MAX_DEPTH = 70
"""Deeper subtrees are put off and walked from a fresh stack."""

_PATH = re.compile(r"[\w$]+(?:\.[\w$#]+){1,4}")


class Walker(Definer):
    lambdas: ClassVar[Set[str]] = frozenset()
    """The node types whose parameters take their types from where they are passed."""
    literals: ClassVar[dict[str, str]] = {}
    """Node types that need no walk, and the stub's type of each; "" for a null."""
    composites: ClassVar[dict[str, str]] = {}
    """The same for those whose children are walked, such as a string with interpolations."""
    blocks: ClassVar[Set[str]] = frozenset()
    """The node types at whose end local variables end."""
    transparent: ClassVar[Set[str]] = frozenset()
    """The node types, of expressions or of types, that mean what their last part does, such as parentheses."""
    layout_blocks: ClassVar[Set[str]] = frozenset()
    """The node types whose extent only indentation shows."""
    notes_labels: ClassVar[bool] = False
    """Whether it calls `label` for every keyword argument and key. If not, they are told by their punctuation."""

    calls_through_variables: ClassVar[bool] = False
    """Whether calling a local variable is taken for a call of the functions that it was set to."""

    space: ClassVar[str | None] = None
    """The space that a file shares with others unless it names another; see `Def.space`."""

    _walkers: ClassVar[dict[str, Callable[[Any, Node], Expr | None]]]
    _typers: ClassVar[dict[str, Callable[[Any, Node], Expr]]]
    _binders: ClassVar[dict[str, Callable[[Any, Node, Expr], None]]]

    def __init_subclass__(cls) -> None:
        def methods(prefix: str) -> dict[str, Any]:
            return {name.removeprefix(prefix): getattr(cls, name) for name in dir(cls) if name.startswith(prefix)}

        cls._walkers = {
            **dict.fromkeys(cls.comments, cls._comment),
            **dict.fromkeys(cls.literals, cls._literal),
            **dict.fromkeys(cls.composites, cls._composite),
            **dict.fromkeys(cls.blocks, cls.block),
            **dict.fromkeys(cls.transparent, cls.last),
            **methods("on_"),
        }
        cls._typers = dict.fromkeys(cls.transparent, cls.last_type) | methods("type_")
        cls._binders = methods("bind_")

    def __init__(self, path: str, language: str, rules: Publishing, source: bytes) -> None:
        super().__init__(path, language, rules, source)
        self.original = ""
        """The file's text, with what its language kept from the parser, such as a component's markup."""
        self.defs[FILE].space = self.space
        self.expected = NOTHING
        """The type that the lambda about to be walked should have; see `expecting`."""
        self.type_want = ops.TYPE
        """What a type's first name is wanted as."""
        self.tested_members: set[str] = set()
        """The names of the members that a type test has been about; see `subject_key`."""
        self.labels: list[tuple[int, str]] = []
        self.explained: list[tuple[int, str]] = []
        self._depth = 0
        self._later: deque[tuple[Node, Expr, int, int, dict[str, Expr], list[Expr] | None]] = deque()

    def file(self, root: Node) -> None:
        """Walk the whole file. A language overrides this for what it does before or after."""
        self.children(root)

    def run(self, root: Node) -> None:
        self.file(root)
        batches = [self.uses]
        while self._later:
            node, placeholder, self.scope, self.owner, self.locals, self.results = self._later.popleft()
            self.uses = []
            batches.append(self.uses)
            self.fill(placeholder, self.walk(node))
        # Inner parts come first, so that the resolver meets a long chain from its start.
        self.uses = [use for batch in reversed(batches) for use in batch]

    # The three walks

    def walk(self, node: Node | None) -> Expr:
        if node is None:
            return NOTHING
        depth = self._depth
        if depth > MAX_DEPTH and node.child_count:
            placeholder = self.placeholder()
            self._later.append((node, placeholder, self.scope, self.owner, dict(self.locals), self.results))
            return placeholder
        self._depth = depth + 1
        handler = self._walkers.get(node.type)
        if handler is None:
            value = None
            for each in node.named_children:
                self.walk(each)
        else:
            value = handler(self, node)
        self._depth = depth
        return value or NOTHING

    def type(self, node: Node | None) -> Expr:
        if node is None or self._depth > 2 * MAX_DEPTH:
            return NOTHING
        self._depth += 1
        handler = self._typers.get(node.type)
        value = NOTHING
        if handler is None:
            for each in node.named_children:
                self.type(each)
        else:
            value = handler(self, node)
        self._depth -= 1
        return value

    def pattern(self, node: Node | None, value: Expr) -> None:
        if node is None or self._depth > 2 * MAX_DEPTH:
            return
        self._depth += 1
        handler = self._binders.get(node.type)
        if handler is None:
            for each in node.named_children:
                self.pattern(each, NOTHING)
        else:
            handler(self, node, value)
        self._depth -= 1

    def children(self, node: Node | None) -> None:
        if node is not None:
            for each in node.named_children:
                self.walk(each)

    def last(self, node: Node | None) -> Expr:
        """Walk the children, and return the value of the last."""
        value = NOTHING
        for each in node.named_children if node is not None else ():
            result = self.walk(each)
            value = value if each.is_extra else result
        return value

    def block(self, node: Node) -> Expr:
        """The same, ending the variables that they declare."""
        mark = self.mark()
        value = self.last(node)
        self.release(mark)
        return value

    def field(self, node: Node, name: str) -> Expr:
        return self.walk(node.child_by_field_name(name))

    def typed_field(self, node: Node, name: str = "type") -> Expr:
        return self.type(node.child_by_field_name(name))

    def walk_all(self, nodes: Iterable[Node | None]) -> list[Expr]:
        return [self.walk(each) for each in nodes]

    def part_types(self, node: Node | None) -> list[Expr]:
        return [self.type(each) for each in parts(node)]

    def last_type(self, node: Node) -> Expr:
        inner = parts(node)
        return self.type(inner[-1]) if inner else NOTHING

    def _literal(self, node: Node) -> Expr:
        name = self.literals[node.type]
        return self.plain(name) if name else NO_VALUE

    def _composite(self, node: Node) -> Expr:
        self.children(node)
        name = self.composites[node.type]
        return self.plain(name) if name else NO_VALUE

    # Handlers that several languages share

    def skip(self, node: Node) -> None:
        """Handles a node in which nothing is used."""

    def this_keyword(self, node: Node) -> Expr:
        return self.this()

    def super_keyword(self, node: Node) -> Expr:
        return self.super()

    def int_or_long(self, node: Node) -> Expr:
        return self.std("long" if text(node)[-1] in "lL" else "int")

    def labeled(self, node: Node) -> None:
        self.walk(parts(node)[-1])

    def generic_type(self, node: Node) -> Expr:
        arguments = self.part_types(node.child_by_field_name("type_arguments"))
        return self.applied(self.typed_field(node), arguments)

    def tuple_literal(self, node: Node) -> Expr:
        return self.tuple_of(*self.walk_all(parts(node)))

    def tuple_type(self, node: Node) -> Expr:
        return self.tuple_of(*self.part_types(node))

    def union_type(self, node: Node) -> Expr:
        return self.union(self.part_types(node))

    def intersection_type(self, node: Node) -> Expr:
        return self.all_of(*self.part_types(node))

    def spread(self, node: Node) -> Expr:
        return self.keyword("*", self.last(node))

    def ternary(self, node: Node) -> Expr:
        """Handles a conditional expression whose branches must have one type."""
        self.field(node, "condition")
        return self.first(self.field(node, "consequence"), self.field(node, "alternative"))

    def pass_value(self, node: Node, value: Expr) -> None:
        """Handles a pattern whose parts all match the whole value."""
        for each in parts(node):
            self.pattern(each, value)

    def walk_target(self, node: Node, value: Expr) -> None:
        """Handles a pattern that is an expression, and binds nothing."""
        self.walk(node)

    # Uses

    def use(self, kind: int, value: Expr, node: Node) -> Expr:
        """Record a use of `value` on the line where `node` starts, and return the value."""
        self.uses.append((kind, value, node.start_point[0] + 1, self.owner))
        return value

    def explain(self, node: Node) -> None:
        """Record a name that is no use of anything, and so no possible one either, as in a list of exports."""
        self.explained.append((node.start_point[0] + 1, text(node)))

    def label(self, node: Node | None) -> str:
        """Record the name of a keyword argument or a key, and return it."""
        name = text(node)
        if node is not None:
            self.labels.append((node.start_point[0] + 1, name))
        return name

    def variable(self, node: Node, want: int = ops.VALUE) -> Expr:
        """What an identifier means, recording no use: a local variable, else a name."""
        name = text(node)
        value = self.locals.get(name)
        return self.name(name, want) if value is None else value

    def refer(self, value: Expr, node: Node) -> Expr:
        """Record a reference, unless the value is a local variable's."""
        if self.exprs[value].refers:
            self.uses.append((ops.REFERENCES, value, node.start_point[0] + 1, self.owner))
        return value

    def identifier(self, node: Node) -> Expr:
        """An identifier that is read."""
        name = text(node)
        value = self.locals.get(name)
        if value is None:
            value = self.name(name)
        elif not self.exprs[value].refers:
            return value
        self.uses.append((ops.REFERENCES, value, node.start_point[0] + 1, self.owner))
        return value

    def access(self, receiver: Expr, name: Node | None, want: int = ops.VALUE) -> Expr:
        """A member that is read."""
        if name is None:
            return NOTHING
        return self.use(ops.REFERENCES, self.member(receiver, text(name), want), name)

    def subject_key(self, node: Node) -> str | None:
        """The key in `locals` of what a type test is about, if that is a local variable or a path such as `a.b`."""
        path = text(node)
        if path in self.locals:
            return path
        if not _PATH.fullmatch(path) or not node.named_child_count:
            return None
        with self.unrecorded():
            owner, name = self.walk(node.named_children[0]), path.rpartition(".")[2]
        self.tested_members.add(name)
        key = self.member_key(node, owner)
        self.locals.setdefault(key, self.value_of(self.member(owner, name)))
        return key

    @staticmethod
    def member_key(path: Node, owner: Expr) -> str:
        """It holds the owner's value, so that what was proved lapses when the owner is set anew."""
        return f"{text(path)} of {owner}"

    def narrow_to(self, key: str, tested: Expr, passed: bool) -> None:
        """Note that a test of whether a variable is of the type `tested` has passed, or failed."""
        value = self.locals[key]
        if passed:
            self.bind(key, self.intern(ops.Narrowed(value, tested)))
        elif value not in (NOTHING, NO_VALUE) and not self.is_reference(value):
            # A variable that has no value yet is left for an assignment to settle.
            self.bind(key, self.intern(ops.Without(value, tested)))

    def named_type(self, node: Node) -> Expr:
        """A value of the type that an identifier names."""
        return self.instance(self.use(ops.REFERENCES, self.name(text(node), self.type_want), node))

    def applied(self, value: Expr, arguments: Sequence[Expr]) -> Expr:
        """The value of a named type, given type arguments."""
        operation = self.exprs[value]
        if isinstance(operation, (ops.Instance, ops.Std)):
            return self.intern(replace(operation, arguments=tuple(arguments)))
        return value

    def call(self, callee: Expr, name: Node, arguments: Sequence[Node]) -> Expr:
        """Walk a call's arguments, record the call at `name`, and return its result."""
        values: list[Expr] = []
        for position, node in enumerate(arguments):
            if self.takes_expected(node):
                rest = [NOTHING] * (len(arguments) - position)
                values.append(self.expecting(node, self.expected_by(callee, position, *values, *rest)))
            else:
                values.append(self.walk(node))
        return self.called(callee, name, values)

    def called(self, callee: Expr, name: Node, values: Iterable[Expr]) -> Expr:
        """The same, for arguments that are walked already."""
        result = self.intern(ops.Call(callee, tuple(values)))
        op = self.exprs[callee]
        if op.refers or (self.calls_through_variables and type(op) in (ops.First, ops.OneOf, ops.Call)):
            self.uses.append((ops.CALLS, result, name.start_point[0] + 1, self.owner))
        return result

    def construct(self, instance: Expr, name: Node, arguments: Sequence[Node]) -> Expr:
        """A `new` of the type that `self.type` has just returned as `instance`, and its result."""
        operation = self.exprs[instance]
        if not isinstance(operation, ops.Instance):
            self.walk_all(arguments)
            return instance
        self.retract(operation.named)
        callee = self.generic(operation.named, *operation.arguments) if operation.arguments else operation.named
        return self.refine(instance, self.call(callee, name, arguments))

    def retract(self, value: Expr) -> Use | None:
        """Take back a recent reference to `value`, which turns out to be another kind of use."""
        for position in range(len(self.uses) - 1, max(len(self.uses) - 40, -1), -1) if value else ():
            if self.uses[position][:2] == (ops.REFERENCES, value):
                return self.uses.pop(position)
        return None

    @contextmanager
    def in_header(self) -> Iterator[None]:
        """Within a base list or the bounds of type parameters, whose names cannot depend on what they bring in."""
        self.type_want = ops.TYPE | ops.HEADER
        yield
        self.type_want = ops.TYPE

    def base(self, node: Node | None) -> Expr:
        """Walk a type that the current owner extends or implements."""
        with self.in_header():
            value = self.type(node)
        if use := self.retract(self.name_of_type(value)):
            self.uses.append((ops.IMPLEMENTS, value, use[2], use[3]))
        return value

    def takes_expected(self, node: Node) -> bool:
        return node.type in self.lambdas

    def expecting(self, node: Node | None, expected: Expr) -> Expr:
        """Walk a value whose type is known beforehand, so that a lambda can type its parameters."""
        self.expected = expected if node is not None and self.takes_expected(node) else NOTHING
        value = self.walk(node)
        self.expected = NOTHING
        return value

    def expected_parameters(self, count: int) -> list[Expr]:
        """The types of a lambda's parameters. Ask before walking anything in it."""
        expected, self.expected = self.expected, NOTHING
        return [expected and self.parameter_of(expected, position) for position in range(count)]

    def returns(self, value: Expr) -> None:
        if self.results is not None:
            self.results.append(value)
