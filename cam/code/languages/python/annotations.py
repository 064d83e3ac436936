"""Python's type annotations."""

from __future__ import annotations

from tree_sitter import Node, Parser

from cam.code.extract.parsing import grammar
from cam.code.extract.syntax import parts, text
from cam.code.extract.walker import Walker
from cam.code.model import expressions as ops
from cam.code.model.facts import NO_VALUE, NOTHING, Expr

_WRAPPERS = frozenset({"Optional", "Final", "ClassVar", "Annotated", "Required", "NotRequired", "ReadOnly", "InitVar"})
_VAGUE = frozenset({"Any", "object", "Final", "ClassVar", "TypeAlias", "Callable", "type", "Type"})


def last_name(node: Node | None) -> str:
    """`c` for `c`, `a.b.c` and `a.b.c(...)`."""
    if node is not None and node.type == "call":
        node = node.child_by_field_name("function")
    if node is not None and node.type == "attribute":
        node = node.child_by_field_name("attribute")
    return text(node) if node is not None and node.type == "identifier" else ""


class Annotations(Walker):
    transparent = {"type", "parenthesized_expression", "expression_statement"}

    type_binary_operator = type_union_type = type_tuple = Walker.union_type

    def word(self, node: Node) -> str:
        """The same as `text`, in half the time."""
        start, end = node.byte_range
        return self.source[start:end].decode()

    def type_identifier(self, node: Node) -> Expr:
        name = text(node)
        if name == "Self":
            return self.this()
        if name in _VAGUE:
            return NOTHING
        return self.instance(self.refer(self.variable(node, self.type_want), node))

    def type_attribute(self, node: Node) -> Expr:
        name = node.child_by_field_name("attribute")
        if text(name) == "Self":
            return self.this()
        if text(name) in _VAGUE:
            return NOTHING
        return self.instance(self.access(self.field(node, "object"), name, ops.TYPE))

    def type_member_type(self, node: Node) -> Expr:
        owner, name = parts(node)
        return self.instance(self.access(self.class_of(self.type(owner)), name, ops.TYPE))

    def type_none(self, node: Node) -> Expr:
        return NO_VALUE

    def type_call(self, node: Node) -> Expr:
        return self.instance(self.walk(node))

    def type_string(self, node: Node) -> Expr:
        content = b"".join(each.text or b"" for each in parts(node) if each.type == "string_content").strip()
        root = Parser(grammar("python")).parse(content).root_node
        if root.has_error or root.named_child_count != 1:
            return NOTHING
        start, source, self.source = len(self.uses), self.source, content
        value, self.source = self.type(root.named_children[0]), source
        line = node.start_point[0] + 1
        self.uses[start:] = [(kind, used, line, owner) for kind, used, _, owner in self.uses[start:]]
        return value

    def type_generic_type(self, node: Node) -> Expr:
        head, *rest = parts(node)
        arguments = [inner for each in rest for inner in (parts(each) if each.type == "type_parameter" else [each])]
        arguments = [parts(each)[0] if each.type == "type" and parts(each) else each for each in arguments]
        name = last_name(head)
        if name == "Literal" or not arguments:
            return NOTHING
        if name in _WRAPPERS:
            self.walk_all(arguments[1:])
            return self.type(arguments[0])
        if name == "Callable":
            params = self.part_types(arguments[0]) if arguments[0].type == "list" else []
            return self.function_of(self.type(arguments[-1]), *params)
        values = [self.type(each) for each in arguments]
        if name == "Union":
            return self.union(values)
        if name in ("type", "Type"):
            return self.class_of(values[0])
        if name in ("tuple", "Tuple"):
            variable_length = arguments[-1].type == "ellipsis"
            return self.std("Sequence", values[0]) if variable_length else self.tuple_of(*values)
        return self.applied(self.type(head), values)

    type_subscript = type_generic_type

    def declare_type_params(self, node: Node | None) -> None:
        for each in parts(node):
            inner = (parts(each) or [each])[0]
            name, *bounds = parts(inner) if inner.type == "constrained_type" else [inner]
            self.add_type_variable(text(name).lstrip("*"), [self.type(bound) for bound in bounds])
