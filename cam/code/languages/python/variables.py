"""Python's variables and fields, and what is assigned to them."""

from __future__ import annotations

import re

from tree_sitter import Node

from cam.code.extract.syntax import parts, text
from cam.code.languages.python.annotations import last_name
from cam.code.languages.python.expressions import Expressions
from cam.code.model import expressions as ops
from cam.code.model.facts import FILE, NOTHING, Expr

_ALIAS = re.compile(r"(\w+\.)*([A-Z][a-z]\w*|list|dict|set|tuple|type)(\[| \|)")


class Variables(Expressions):
    bind_as_pattern_target = bind_parenthesized_expression = Expressions.pass_value

    def file(self, root: Node) -> None:
        self.variables: dict[tuple[int, str], int] = {}
        """The definition of each name in a module or a class."""
        self.attributes: list[tuple[Node, Node, Expr, Expr]] = []
        """What the current class's methods assign to `self`: the name, the statement, its type and its value."""
        self.items = {}
        self.declared: dict[str, Expr] = {}
        """The annotations of the current function's variables."""
        self.outer_names: set[str] = set()
        self.yields: list[Expr] = []
        self.statement = root
        self.children(root)

    def name(self, name: str, want: int = ops.VALUE) -> Expr:
        """A class's body sees only the members above it, so `model = model` reads the outer one.

        Only a loop or a closure can read a variable above its assignment. Elsewhere a function's free name is the
        module's, and all functions share one expression for it, and for whatever they build on it.
        """
        if self.scope == self.straight:
            return self.intern(ops.Name(name, FILE, want))
        scope, outer = self.defs[self.scope], self.scope
        if scope.kind in ("class", "enum") and not scope.type_params:
            member = self.variables.get((outer, name))
            if member is None or member == self.owner:
                while self.in_type() and not self.defs[self.scope].type_params:
                    self.scope = self.defs[self.scope].scope
        index, self.scope = super().name(name, want), outer
        return index

    def _in_function(self) -> bool:
        return self.results is not None and not self.in_type()

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if left is None:
            return NOTHING
        if left.type == "identifier" and not self._in_function():
            return self._define_variable(left, node, annotation, right)
        declared = self.type(annotation)
        value = self.expecting(right, declared)
        self.statement = node
        if declared and left.type == "identifier":
            self.declared[text(left)] = declared
        if left.type == "attribute":
            self._assign_attribute(left, declared, value)
        else:
            self.pattern(left, value)
        return value

    def _define_variable(self, name: Node, node: Node, annotation: Node | None, right: Node | None) -> Expr:
        if right is not None and right.type == "call" and last_name(right) in ("TypeVar", "ParamSpec"):
            index = self.define("type_alias", name, node, flags=ops.TYPE_VARIABLE)
            arguments = parts(right.child_by_field_name("arguments"))
            bounds = [each for each in arguments if text(each.child_by_field_name("name")) == "bound"]
            with self.owned_by(index) as definition:
                definition.bases = tuple(self.typed_field(each, "value") for each in bounds)
            return NOTHING
        word = text(name)
        looks_like_type = self.scope == FILE and word.lstrip("_")[:1].isupper() and not word.isupper()
        if text(annotation).endswith("TypeAlias") or (looks_like_type and not annotation and _ALIAS.match(text(right))):
            with self.owned_by(self.define("type_alias", name, node)) as definition:
                definition.type = self.type(right)
            return NOTHING
        index = self._variable_for(name, node)
        with self.owned_by(index):
            declared = self.type(annotation)
            value = self.expecting(right, declared)
        self._set(index, declared, value if right else None)
        return value

    def _variable_for(self, name: Node, statement: Node) -> int:
        word = text(name)
        index = self.variables.get((self.scope, word))
        if index is None or (self.scope == FILE and self.defs[index].kind != "constant"):
            in_enum = self.defs[self.scope].kind == "enum" and not word.startswith("_") and name.parent == statement
            kind = "enum_variant" if in_enum else "field" if self.in_type() else "constant"
            if index is not None:
                # `f = wrap(f)` leaves the name with the function.
                return self.scope
            index = self.variables[self.scope, word] = self.define(kind, name, statement)
        return index if self.defs[index].kind in ("constant", "field", "enum_variant") else self.scope

    def _set(self, index: int, declared: Expr, value: Expr | None) -> None:
        definition = self.defs[index]
        if definition.kind not in ("constant", "field") or definition.type:
            return
        if declared:
            definition.type, definition.value = declared, NOTHING
        elif value is not None:
            earlier = self.exprs[definition.value]
            values = (
                earlier.values if isinstance(earlier, ops.OneOf) else [definition.value] if definition.value else []
            )
            definition.value = self.intern(ops.OneOf(tuple(dict.fromkeys([*values, value]))[:8]))
            definition.flags &= ~ops.ALIAS
            if not values and definition.kind == "constant" and self.is_reference(value):
                definition.value, definition.flags = value, definition.flags | ops.ALIAS

    def bind_identifier(self, node: Node, value: Expr) -> None:
        name = text(node)
        if self._in_function() or name in self.locals:
            declared = self.declared.get(name)
            if name not in self.outer_names:
                self.bind(name, self.refine(value, declared) if declared else value)
        elif (
            self.statement.type == "assignment"
            and self.statement.start_byte <= node.start_byte < self.statement.end_byte
        ):
            self._set(self._variable_for(node, self.statement), NOTHING, value)
        else:
            self.bind(name, value)

    def bind_subscript(self, node: Node, value: Expr) -> None:
        container, *keys = parts(node)
        held = self.walk(container)
        self.walk_all(keys)
        if keys and keys[0].type != "slice":
            self.put(container, held, value)

    def bind_attribute(self, node: Node, value: Expr) -> None:
        self._assign_attribute(node, NOTHING, value)

    def _assign_attribute(self, node: Node, declared: Expr, value: Expr) -> None:
        name = node.child_by_field_name("attribute")
        receiver = self.field(node, "object")
        member = self.access(receiver, name)
        if text(name) in self.tested_members and (key := self.member_key(node, receiver)) in self.locals:
            self.bind(key, self.first(value, member))
        if name is not None and self.is_a(receiver, ops.This):
            inside = self.statement.start_byte <= node.start_byte < self.statement.end_byte
            self.attributes.append(
                (name, self.statement if inside and self.statement.parent else node, declared, value)
            )

    def bind_pattern_list(self, node: Node, value: Expr) -> None:
        targets, written = parts(node), self.exprs[value]
        if type(written) is ops.Tuple and len(written.values) == len(targets) and "*" not in text(node):
            for target, part in zip(targets, written.values, strict=True):
                self.pattern(target, part)
            return
        item = self.item_of(value)
        after_star = False
        for position, target in enumerate(targets):
            if "splat" in target.type:
                after_star = True
                self.pattern(parts(target)[0], self.std("list", item))
            else:
                position -= len(targets) if after_star else 0
                self.pattern(
                    target,
                    value
                    and self.first(self.position(value, position), self.guess(item) if len(targets) > 1 else item),
                )

    bind_tuple_pattern = bind_list_pattern = bind_tuple = bind_list = bind_pattern_list
