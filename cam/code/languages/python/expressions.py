"""Python's expressions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from tree_sitter import Node

from cam.code.extract.syntax import parts, text
from cam.code.languages.python.annotations import Annotations, last_name
from cam.code.model import expressions as ops
from cam.code.model.facts import NO_VALUE, NOTHING, Expr

_SPECIAL_CALLS = frozenset({"__class__", "super", "type", "cast", "append"})
_DISPLAYS = {"list_comprehension": "list", "set_comprehension": "set", "generator_expression": "Iterator"}


def argument(arguments: Sequence[Node], position: int | None, *keywords: str) -> Node | None:
    """What a call is given at a position, or under one of these keywords."""
    for n, each in enumerate(arguments):
        if each.type != "keyword_argument":
            if n == position:
                return each
        elif text(each.child_by_field_name("name")) in keywords:
            return each.child_by_field_name("value")
    return None


class Expressions(Annotations):
    literals = {"integer": "int", "float": "float", "true": "bool", "false": "bool", "none": ""}
    lambdas = {"lambda"}
    notes_labels = True
    calls_through_variables = True

    items: dict[str, list[Expr]]
    """What the current class's methods put into each of its fields."""
    straight: int | None = None
    """The function whose body is being walked, outside loops and closures; see `Variables.name`."""

    on_identifier = Annotations.identifier
    on_concatenated_string = Annotations.last
    on_list_splat = on_dictionary_splat = Annotations.spread

    def on_attribute(self, node: Node) -> Expr:
        name = node.child_by_field_name("attribute") or node
        owner, word = self.walk(node.child(0)), self.word(name)
        if word == "__class__":
            return self.class_of(owner)
        value = self.use(ops.REFERENCES, self.member(owner, word, ops.VALUE), name)
        return self.locals.get(self.member_key(node, owner), value) if word in self.tested_members else value

    def on_string(self, node: Node) -> Expr:
        if self.source[node.start_byte] not in b"'\"":
            for each in node.named_children:
                if each.type == "interpolation":
                    self.children(each)
        return self.plain("str")

    def on_call(self, node: Node) -> Expr:
        function, holder = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or holder is None:
            return self.last(node)
        arguments = parts(holder) if holder.type == "argument_list" else [holder]
        name, kind = function, function.type
        if kind == "attribute":
            name = function.child_by_field_name("attribute") or function
            word = self.word(name)
            owner = self.walk(function.child(0))
            callee = self.member(owner, word, ops.CALLABLE)
        elif kind == "identifier":
            word = self.word(function)
            callee = self.locals[word] if word in self.locals else self.name(word, ops.CALLABLE)
        else:
            return self.result_of(self.walk(function), *self.walk_all(arguments))
        if word not in _SPECIAL_CALLS:
            return self.invoke(callee, name, word, arguments)
        if word == "append" and kind == "attribute" and len(arguments) == 1:
            result = self.invoke(callee, name, word, arguments)
            if isinstance(call := self.exprs[result], ops.Call) and call.arguments:
                self.put(function.children[0], owner, call.arguments[0])
            return result
        if word == "__class__" and kind == "attribute":
            callee = self.class_of(owner)
        if word == "super" and kind == "identifier":
            self.children(holder)
            return self.super()
        if word == "type" and kind == "identifier" and len(arguments) == 1:
            return self.class_of(self.walk(arguments[0]))
        if word == "cast" and len(arguments) == 2 and self.is_a(callee, ops.Name, ops.Member):
            receiver = function.child_by_field_name("object")
            if receiver is None or text(receiver) in ("t", "typing", "ty", "tp"):
                value = self.type(arguments[0])
                self.walk(arguments[1])
                return value
        return self.invoke(callee, name, word, arguments)

    def put(self, node: Node, container: Expr, item: Expr) -> None:
        """An item is put into a list or a dict."""
        if self.is_a(item, ops.Unknown, ops.Null, ops.Std):
            return
        if node.type == "identifier" and (name := text(node)) in self.locals:
            self.locals[name] = self.holding(container, [item])
        elif isinstance(member := self.exprs[container], ops.Member) and self.is_a(member.receiver, ops.This):
            self.items.setdefault(member.name, []).append(item)

    def invoke(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        """Lambdas are walked last, since any other argument may tell their parameters' types."""
        values, waiting = [], []
        for position, node in enumerate(arguments):
            keyword, inner, kind = "", cast("Node | None", node), node.type
            if kind == "keyword_argument":
                keyword, inner = self.label(node.child(0)), node.child_by_field_name("value")
                kind = inner.type if inner is not None else ""
            if kind == "lambda":
                waiting.append((position, keyword, inner))
                values.append(self.keyword(keyword))
            else:
                value = self.walk(inner)
                values.append(self.intern(ops.Keyword(keyword, value)) if keyword else value)
        for position, keyword, inner in waiting:
            value = self.expecting(inner, self.expected_by(callee, position, *values))
            values[position] = self.keyword(keyword, value)
        return self.called(callee, name, values)

    def on_keyword_argument(self, node: Node) -> Expr:
        return self.keyword(self.label(node.child_by_field_name("name")), self.field(node, "value"))

    @contextmanager
    def out_of_order(self) -> Iterator[None]:
        """For code that may run after the lines below it."""
        straight, self.straight = self.straight, None
        yield
        self.straight = straight

    def on_lambda(self, node: Node) -> Expr:
        params = parts(node.child_by_field_name("parameters"))
        types = self.expected_parameters(len(params))
        for param in params:
            self.field(param, "value")
        with self.function_body(hoisting=True), self.out_of_order():
            for param, value in zip(params, types, strict=True):
                self.bind(text(param.child_by_field_name("name") or param).lstrip("*"), value)
            result = self.field(node, "body")
        return self.function_of(result, *[NOTHING] * len(params))

    def item_of(self, iterable: Expr, *, asynchronous: bool = False) -> Expr:
        """What iterating over a value yields."""
        std = "AsyncIterable" if asynchronous else "Iterable"
        iterator = self.send(iterable, "__aiter__" if asynchronous else "__iter__")
        step = self.awaited(self.send(iterator, "__anext__")) if asynchronous else self.send(iterator, "__next__")
        return self.first(self.argument(iterator, std), self.argument(iterable, std), step)

    def awaited(self, value: Expr) -> Expr:
        return self.argument(value, "Awaitable")

    def on_await(self, node: Node) -> Expr:
        return self.awaited(self.last(node))

    def on_subscript(self, node: Node) -> Expr:
        container, *indexes = parts(node)
        value = self.walk(container)
        keys = self.walk_all(indexes)
        if not indexes or indexes[0].type == "slice":
            return self.first(value, NO_VALUE)
        item = self.send(value, "__getitem__", keys[0])
        if len(number := text(indexes[0])) < 4 and number.removeprefix("-").isdecimal():
            return self.first(value and self.position(value, int(number)), item)
        if last_name(container)[:1].isupper() and not last_name(container).isupper():
            # `Box[int]()` constructs a box.
            return self.first(item, self.class_of(self.instance(value, *(self.instance(key) for key in keys))))
        return item

    def on_tuple(self, node: Node) -> Expr:
        values = self.walk_all(parts(node))
        return self.tuple_of(*values) if len(values) <= 8 else self.std("Sequence", self.union(values))

    on_expression_list = on_tuple

    def on_list(self, node: Node) -> Expr:
        items = [self.item_of(self.last(n)) if n.type == "list_splat" else self.walk(n) for n in parts(node)]
        return self.std(node.type, self.union(items))

    on_set = on_list

    def on_dictionary(self, node: Node) -> Expr:
        pairs = [self._pair(each) for each in parts(node)]
        return self.std("dict", self.union(key for key, _ in pairs), self.union(value for _, value in pairs))

    def _pair(self, node: Node) -> tuple[Expr, Expr]:
        if node.type != "pair":
            self.walk(node)
            return NOTHING, NOTHING
        return self.field(node, "key"), self.field(node, "value")

    def on_list_comprehension(self, node: Node) -> Expr:
        body, *clauses = parts(node)
        with self.scoped(), self.out_of_order():
            for clause in clauses:
                if clause.type == "for_in_clause":
                    item = self.item_of(self.field(clause, "right"), asynchronous=clause.children[0].type == "async")
                    for name in self._target_names(clause.child_by_field_name("left")):
                        self.bind(name, NOTHING)
                    self.pattern(clause.child_by_field_name("left"), item)
                else:
                    for condition in parts(clause):
                        self.walk(condition)
                        self.narrow(condition, True)
            if node.type in _DISPLAYS:
                return self.std(_DISPLAYS[node.type], self.walk(body))
            return self.std("dict", *self._pair(body))

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    @staticmethod
    def _target_names(target: Node | None) -> list[str]:
        queue = [target] if target is not None else []
        for node in queue:
            queue += node.named_children
        return [text(node) for node in queue if node.type == "identifier"]

    def on_conditional_expression(self, node: Node) -> Expr:
        inner = parts(node)
        if len(inner) != 3:
            return self.last(node)
        self.walk(inner[1])
        return self.union([self._given(inner[1], True, inner[0]), self._given(inner[1], False, inner[2])])

    def on_boolean_operator(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        both = text(node.child_by_field_name("operator")) == "and"
        first = self.walk(left)
        second = self._given(left, both, node.child_by_field_name("right"))
        return second if both else self.union([first, second])

    def _given(self, condition: Node | None, holds: bool, node: Node | None) -> Expr:
        """Walk `node` knowing how a condition came out."""
        narrowed = {name: self.locals.get(name, NOTHING) for name, *_ in self._tests(condition, holds)}
        self.narrow(condition, holds)
        value = self.walk(node)
        for name, before in narrowed.items():
            self.alias(name, before)
        return value

    def on_binary_operator(self, node: Node) -> Expr:
        left, right = self.field(node, "left"), self.field(node, "right")
        method = {"/": "__truediv__", "+": "__add__", "%": "__mod__", "|": "__or__", "&": "__and__", "-": "__sub__"}
        name = method.get(text(node.child_by_field_name("operator")))
        return self.send(left, name, right) if name else NOTHING

    def on_named_expression(self, node: Node) -> Expr:
        value = self.field(node, "value")
        self.bind(text(node.child_by_field_name("name")), value)
        return value

    def narrow(self, condition: Node | None, holds: bool) -> None:
        """Give variables and attributes the types that `isinstance` tests prove or leave."""
        for name, classes, passed in self._tests(condition, holds):
            with self.unrecorded():
                self.narrow_to(name, self.type(classes), passed)

    def merge(self, outcomes: list[dict[str, Expr]]) -> None:
        """Where branches meet that only tested a variable, and one is for the tests that failed, it is as before."""
        for name in {name for outcome in outcomes for name in outcome if name in self.locals}:
            before = self.locals[name]
            values = {outcome.get(name, before) for outcome in outcomes}
            failed = any(value == before or self.is_a(value, ops.Without) for value in values)
            if len(values) > 1 and failed and all(self._narrows(value, before) for value in values):
                outcomes = [{key: value for key, value in each.items() if key != name} for each in outcomes]
        super().merge(outcomes)

    def _narrows(self, value: Expr, before: Expr) -> bool:
        while value != before and isinstance(test := self.exprs[value], ops.Narrowed | ops.Without):
            value = test.value
        return value == before

    def _tests(self, condition: Node | None, holds: bool) -> list[tuple[str, Node, bool]]:
        if condition is None or self.source.find(b"isinstance", condition.start_byte, condition.end_byte) < 0:
            return []
        tests, queue = [], [(condition, holds)]
        for node, true in queue:
            if node.type in ("not_operator", "parenthesized_expression"):
                queue += [(each, true == (node.type != "not_operator")) for each in parts(node)]
            elif node.type == "boolean_operator" and true == (text(node.child_by_field_name("operator")) == "and"):
                queue += [(each, true) for each in parts(node)]
            elif node.type == "call" and last_name(node) == "isinstance":
                arguments = parts(node.child_by_field_name("arguments"))
                if len(arguments) == 2 and (key := self.subject_key(arguments[0])):
                    tests.append((key, arguments[1], true))
        return tests
