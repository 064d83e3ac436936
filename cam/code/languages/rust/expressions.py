"""Rust's expressions and statements."""

from __future__ import annotations

import re

from tree_sitter import Node

from cam.code.extract.walker import parts, text
from cam.code.languages.rust.types import Types, last_segment
from cam.code.model import expressions as ops
from cam.code.model.facts import NOTHING

_CONSTRUCTORS = frozenset({"new", "from", "default", "with_capacity"})
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "|": "bitor", "&": "bitand", "^": "bitxor"}
_FILLS = {"push": 1, "push_back": 1, "insert": 2}
"""The methods that tell what a container that started empty holds, and their number of arguments."""


class Expressions(Types):
    lambdas = frozenset({"closure_expression"})
    literals = {"string_literal": "str", "raw_string_literal": "str", "char_literal": "char", "boolean_literal": "bool"}
    blocks = frozenset({"block", "while_expression"})

    def on_identifier(self, node: Node) -> int:
        if text(node) == "None":
            return self.expr(ops.NULL)
        return self.refer(self.named(node, ops.VALUE | ops.CALLABLE), last_segment(node))

    on_scoped_identifier = on_generic_function = on_identifier

    def on_self(self, node: Node) -> int:
        return self.locals.get("self", NOTHING)

    def on_label(self, node: Node) -> None:
        pass

    on_lifetime = on_label

    def on_expression_statement(self, node: Node) -> int:
        value = self.last(node)
        return NOTHING if node.children[-1].type == ";" else value

    def on_field_expression(self, node: Node) -> int:
        owner, name = self.field(node, "value"), node.child_by_field_name("field")
        if name is not None and name.type == "integer_literal" and text(name).isdecimal():
            return self.first(self.expr(ops.POSITION, owner, int(text(name))), self.member(owner, text(name)))
        return self.access(owner, name)

    def on_call_expression(self, node: Node) -> int:
        function = node.child_by_field_name("function") or node
        arguments = [each for each in parts(node.child_by_field_name("arguments")) if each.type != "attribute_item"]
        inner = function.named_children[0] if function.type == "generic_function" else function
        if inner.type == "field_expression":
            return self._method_call(inner, self.arguments_of(function) if inner != function else [], arguments)
        if inner.type not in ("identifier", "scoped_identifier"):
            return self.call(self.expr(ops.FIRST, self.walk(function)), function, arguments)
        callee, name = self.named(function, ops.CALLABLE), last_segment(function)
        result = self.call(callee, name, arguments)
        operation = self.exprs[callee]
        if operation[0] == ops.MEMBER and operation[2] in _CONSTRUCTORS:
            owner = text(last_segment(inner.child_by_field_name("path") or inner))
            if owner[:1].isupper() and owner not in ("Default", "From"):
                return self.first(result, self.expr(ops.INSTANCE, operation[1]))
        return result

    def _method_call(self, method: Node, explicit: list[int], arguments: list[Node]) -> int:
        target, name = method.child_by_field_name("value"), method.child_by_field_name("field") or method
        receiver, word = self.walk(target), text(name)
        callee = self.member(receiver, word, ops.CALLABLE)
        result = self.call(self.expr(ops.GENERIC, callee, *explicit) if explicit else callee, name, arguments)
        if word in ("collect", "parse") and explicit:
            return self.expr(ops.REFINE, explicit[0], result) if word == "collect" else result
        fills = _FILLS.get(word) == len(arguments) and self.exprs[receiver][0] in (ops.FIRST, ops.STD)
        if fills and text(target) in self.locals:
            filled = self.std("HashMap" if word == "insert" else "Vec", *self.exprs[result][2:])
            self.locals[text(target)] = self.expr(ops.REFINE, receiver, filled)
        return result

    def on_struct_expression(self, node: Node) -> int:
        path = node.child_by_field_name("name") or node
        shape = self.named(path, ops.TYPE)
        self.called(shape, last_segment(path), ())
        value = self.expr(ops.INSTANCE, shape)
        for each in parts(node.child_by_field_name("body")):
            if each.type == "field_initializer":
                field = self.access(value, each.child_by_field_name("field"))
                self.expecting(each.child_by_field_name("value"), field)
            elif each.type == "shorthand_field_initializer":
                self.access(value, each.named_children[-1])
            else:
                self.walk(each)
        return value

    def on_closure_expression(self, node: Node) -> int:
        holder = node.child_by_field_name("parameters")
        params = [each for each in (holder.children if holder else ()) if each.is_named or each.type == "_"]
        types = self.expected_parameters(len(params))
        with self.function_body() as results:
            for param, value in zip(params, types, strict=True):
                if param.type == "parameter":
                    value = self.expr(ops.REFINE, self.type(param.child_by_field_name("type")), value)
                    param = param.child_by_field_name("pattern") or param
                self.pattern(param, value)
            result = self.first(
                self.type(node.child_by_field_name("return_type")), self.field(node, "body"), *results[:4]
            )
        return self.expr(ops.FUNCTION, result, *[NOTHING] * len(params))

    def on_return_expression(self, node: Node) -> None:
        self.returns(self.last(node))

    def on_try_expression(self, node: Node) -> int:
        return self.argument(self.last(node), "")

    def on_await_expression(self, node: Node) -> int:
        # An async function is taken to return its output.
        value = self.last(node)
        return self.first(self.argument(value, "Future"), value)

    def on_unary_expression(self, node: Node) -> int:
        return self.expr(ops.FIRST, self.last(node))

    def on_binary_expression(self, node: Node) -> int:
        left, right = self.field(node, "left"), self.field(node, "right")
        method = _OPERATORS.get(text(node.child_by_field_name("operator")))
        return self.first(self.send(left, method, right), left) if method else self.std("bool")

    def on_type_cast_expression(self, node: Node) -> int:
        self.field(node, "value")
        return self.type(node.child_by_field_name("type"))

    def on_index_expression(self, node: Node) -> int:
        container, index = parts(node)
        value, key = self.walk(container), self.walk(index)
        return self.expr(ops.FIRST, value) if index.type == "range_expression" else self.send(value, "index", key)

    def on_range_expression(self, node: Node) -> int:
        self.children(node)
        return self.std("Iterator", self.std("usize"))

    def on_array_expression(self, node: Node) -> int:
        values = [self.walk(each) for each in parts(node)]
        return self.std("slice", self.first(*values[: 1 if node.child_by_field_name("length") else 3]))

    def on_tuple_expression(self, node: Node) -> int:
        return self.expr(ops.TUPLE, *[self.walk(each) for each in parts(node)])

    def on_let_declaration(self, node: Node) -> None:
        pattern, initialiser = node.child_by_field_name("pattern"), node.child_by_field_name("value")
        declared = self.type(node.child_by_field_name("type"))
        value = self.expecting(initialiser, declared)
        self.field(node, "alternative")
        earlier = self.locals.get(text(pattern))
        expands = (
            initialiser is not None and initialiser.type == "macro_invocation" and self.exprs[value][0] == ops.CALL
        )
        if earlier and expands and re.search(rf"\({re.escape(text(pattern))}[,)]", text(initialiser)):
            # `let x = step!(x)` may well keep the type.
            value = self.expr(ops.GUESS, self.union([earlier, value]))
        self.pattern(pattern, self.expr(ops.REFINE, declared, value) if declared and value else declared or value)

    def on_let_condition(self, node: Node) -> None:
        self.pattern(node.child_by_field_name("pattern"), self.field(node, "value"))

    def on_assignment_expression(self, node: Node) -> None:
        value, target = self.field(node, "right"), node.child_by_field_name("left")
        self.walk(target)
        if target is not None and target.type == "identifier":
            self.assign(text(target), value)

    def on_if_expression(self, node: Node) -> int:
        mark = self.mark()
        self.field(node, "condition")
        value = self.field(node, "consequence")
        self.release(mark)
        return self._either([value, self.field(node, "alternative")])

    def on_match_expression(self, node: Node) -> int:
        subject, values = self.field(node, "value"), []
        for arm in parts(node.child_by_field_name("body")):
            mark = self.mark()
            self.pattern(arm.child_by_field_name("pattern"), subject)
            values.append(self.field(arm, "value"))
            self.release(mark)
        return self._either(values)

    def _either(self, values: list[int]) -> int:
        """All branches have one type, of which each may show a part."""
        result = NOTHING
        for value in [each for each in dict.fromkeys(values) if each][:5]:
            result = self.expr(ops.REFINE, result, value) if result else self.expr(ops.FIRST, value)
        return result

    def on_for_expression(self, node: Node) -> None:
        item = self.argument(self.field(node, "value"), "IntoIterator")
        mark = self.mark()
        self.pattern(node.child_by_field_name("pattern"), item)
        self.field(node, "body")
        self.release(mark)
