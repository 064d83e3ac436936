"""Python's functions, classes and imports."""

from __future__ import annotations

import inspect

from tree_sitter import Node

from cam.code.extract.definer import MAX_DOC
from cam.code.extract.syntax import child, parts, text
from cam.code.languages.python.annotations import last_name
from cam.code.languages.python.variables import Variables
from cam.code.model import expressions as ops
from cam.code.model.facts import FILE, NOTHING, Def, Expr, Param

_ENUMS = frozenset({"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "TextChoices", "IntegerChoices"})


class Definitions(Variables):
    layout_blocks = {"block"}

    on_future_import_statement = Variables.skip

    def file(self, root: Node) -> None:
        self.defs[FILE].doc = _docstring(root)
        super().file(root)

    # Imports

    def on_import_statement(self, node: Node) -> None:
        for each in node.children_by_field_name("name"):
            dotted = text(each.child_by_field_name("name") or each)
            module = self.use(ops.IMPORTS, self.module(dotted), each)
            if alias := text(each.child_by_field_name("alias")):
                self._imported(alias, module)
            else:
                head = dotted.partition(".")[0]
                self._imported(head, self.module(head))

    def on_import_from_statement(self, node: Node) -> None:
        module = self.module("".join(text(node.child_by_field_name("module_name")).split()))
        if child(node, "wildcard_import"):
            self.import_name("*", self.use(ops.IMPORTS, module, node))
        for each in node.children_by_field_name("name"):
            name = text(each.child_by_field_name("name") or each)
            value = self.use(ops.IMPORTS, self.member(module, name, ops.ANY), each)
            self._imported(text(each.child_by_field_name("alias")) or name, value)

    def _imported(self, name: str, value: Expr) -> None:
        if self._in_function():
            self.alias(name, value)
        else:
            self.import_name(name, value)
            if self.in_type():
                self.variables[self.scope, name] = self.scope

    # Functions and classes

    def on_decorated_definition(self, node: Node) -> None:
        definition = node.child_by_field_name("definition")
        decorators = [inner for each in node.named_children if each.type == "decorator" for inner in parts(each)]
        start, callees = len(self.uses), []
        for decorator in decorators:
            callees.append(callee := self.walk(decorator))
            if decorator.type in ("identifier", "attribute") and (use := self.retract(callee)):
                self.uses.append((ops.CALLS, self.result_of(callee, NOTHING), use[2], use[3]))
        end = len(self.uses)
        if definition is not None:
            walk = self._class if definition.type == "class_definition" else self._function
            index = walk(definition, node, decorators)
            if (function := self.defs[index]).kind == "function" and callees:
                # The name holds what the decorators make of the function, such as a command or a task.
                value = self.function_of(function.type, *(param.type for param in function.params))
                for callee in reversed(callees):
                    value = self.result_of(callee, value)
                function.bases, function.flags = (value,), function.flags | ops.OPEN
            if self.results is None:
                self.uses[start:end] = [(kind, value, line, index) for kind, value, line, _ in self.uses[start:end]]

    def on_function_definition(self, node: Node) -> None:
        self._function(node, node, [])

    def on_class_definition(self, node: Node) -> None:
        self._class(node, node, [])

    def _named(self, kind: str, node: Node, whole: Node, flags: int) -> int:
        local = self._in_function()
        body = node.child_by_field_name("body")
        name = node.child_by_field_name("name")
        colon = child(node, ":")
        index = self.define(kind, name, whole, body=colon, head=node, flags=flags | (ops.LOCAL if local else 0))
        self.defs[index].doc = _docstring(body) or self.defs[index].doc
        if local:
            self.alias(text(name), self.defined(index))
        else:
            self.variables.setdefault((self.scope, text(name)), index)
        return index

    def _function(self, node: Node, whole: Node, decorators: list[Node]) -> int:
        marks = {last_name(each) for each in decorators}
        name, is_method = text(node.child_by_field_name("name")), self.in_type()
        flags = ops.SIGNATURE if "overload" in marks else 0
        if is_method:
            if marks & {"setter", "deleter"} or any(mark.lower().endswith("property") for mark in marks):
                flags |= ops.PROPERTY
            flags |= ops.STATIC if marks & {"staticmethod", "classmethod"} else 0
            flags |= ops.CONSTRUCTOR if name == "__init__" else 0
        outer = self.scope
        index = self._named("method" if is_method else "function", node, whole, flags)
        generic = node.child_by_field_name("type_parameters")
        with self.inside(index) as definition:
            self.declare_type_params(generic)
            # Annotations and defaults see the scope around the function, a class's included.
            self.scope = index if generic else outer
            variables, params = self._parameters(node.child_by_field_name("parameters"))
            declared = node.child_by_field_name("return_type")
            result = self.type(declared)
            self.scope = index
            if is_method and params and "staticmethod" not in marks and not params[0].rest:
                on_class = "classmethod" in marks or name in ("__new__", "__init_subclass__", "__class_getitem__")
                receiver = self.class_of(self.this_of(outer)) if on_class else self.this_of(outer)
                own = params.pop(0)
                variables[own.name] = receiver
                if own.type and result and own.type in (result, self.class_of(result)):
                    result = self.this()
            for position, param in enumerate(params):
                if not (param.type or param.rest):
                    variables[param.name] = self.passed(index, position)
            variables |= self.injected(definition, params, decorators)
            inferred, yielded = self._body(node, variables, params)
            asynchronous = node.children[0].type == "async"
            if declared is None:
                result = self.std("AsyncIterator" if asynchronous else "Iterator", yielded[0]) if yielded else inferred
            given_value = self.item_of(result, asynchronous=asynchronous) if yielded else result
            if marks & {"contextmanager", "asynccontextmanager"}:
                result = self.std("ContextManager", given_value)
            elif asynchronous and not yielded:
                result = self.std("Awaitable", result)
            definition.params, definition.type = tuple(params), result
        if decorators:
            self.decorated(definition, decorators, given_value)
        return index

    def injected(self, function: Def, params: list[Param], decorators: list[Node]) -> dict[str, Expr]:
        """For frameworks: the values that one passes for a function's parameters, by name."""
        return {}

    def decorated(self, function: Def, decorators: list[Node], value: Expr) -> None:
        """For frameworks: a decorated function was defined, and returns or yields `value`."""

    def _parameters(self, node: Node | None) -> tuple[dict[str, Expr], list[Param]]:
        variables, params = {}, []
        for each in parts(node):
            if each.type.endswith("separator"):
                continue
            target = each if each.type == "identifier" or "splat" in each.type else each.named_children[0]
            name, value = text(target), self.typed_field(each)
            default = each.child_by_field_name("value")
            params.append(Param(name.lstrip("*"), value, default is not None, name.startswith("*"), self.walk(default)))
            if name.startswith("*"):
                value = self.std("dict", self.std("str"), value) if name[1] == "*" else self.std("Sequence", value)
            variables[name.lstrip("*")] = value
        return variables, params

    def _body(self, node: Node, variables: dict[str, Expr], params: list[Param]) -> tuple[Expr, list[Expr]]:
        """What the body returns, and what it yields if it is a generator."""
        outer = self.declared, self.outer_names, self.yields, self.straight
        self.straight = self.scope if self.results is None and not self._is_generic(self.scope) else None
        self.declared = {param.name: param.type for param in params if param.type and not param.rest}
        self.outer_names, self.yields = set(), []
        with self.function_body(hoisting=True) as results:
            for name, value in variables.items():
                self.bind(name, value)
            self.children(node.child_by_field_name("body"))
        yielded = [self.union(self.yields)] if self.yields else []
        self.declared, self.outer_names, self.yields, self.straight = outer
        return self.union(results), yielded

    def _is_generic(self, scope: int) -> bool:
        return scope != FILE and (bool(self.defs[scope].type_params) or self._is_generic(self.defs[scope].scope))

    def _class(self, node: Node, whole: Node, decorators: list[Node]) -> int:
        arguments = parts(node.child_by_field_name("superclasses"))
        kind = "enum" if any(last_name(each) in _ENUMS for each in arguments) else "class"
        # `class A(A)` in a function extends the outer one.
        name = text(node.child_by_field_name("name"))
        shadowed = self.locals.get(name)
        outer_scope, outer = self.scope, (self.attributes, self.items)
        index = self._named(kind, node, whole, 0)
        generic = node.child_by_field_name("type_parameters")
        self.attributes, self.items = [], {}
        with self.inside(index) as definition:
            self.declare_type_params(generic)
            self.scope = index if generic else outer_scope
            with self.scoped():
                if shadowed is not None:
                    self.alias(name, shadowed)
                definition.bases = tuple(self.base(each) for each in arguments if each.type != "keyword_argument")
            self.walk_all(each for each in arguments if each.type == "keyword_argument")
            self.scope = index
            self.children(node.child_by_field_name("body"))
            if any(last_name(each) == "NamedTuple" for each in arguments):
                fields = [d.type for d in self.defs[index:] if d.scope == index and d.kind == "field"]
                definition.bases += (self.tuple_of(*fields),)
            for target, statement, declared, value in self.attributes:
                self._set(self._variable_for(target, statement), declared, value)
            for word, items in self.items.items():
                if field := self.variables.get((index, word)):
                    self.defs[field].value = self.holding(self.defs[field].value, items)
        self.attributes, self.items = outer
        self.subclassed(index, node, [each for each in arguments if each.type != "keyword_argument"])
        return index

    def subclassed(self, index: int, node: Node, bases: list[Node]) -> None:
        """For frameworks: a class was defined, with its members."""

    def on_type_alias_statement(self, node: Node) -> None:
        left = parts(node.child_by_field_name("left"))[0]
        name, *generic = parts(left) or [left]
        with self.inside(self.define("type_alias", name, node)) as definition:
            self.declare_type_params(generic[0] if generic else None)
            definition.type = self.typed_field(node, "right")


def _docstring(body: Node | None) -> str:
    first = next(iter(parts(body)), None) if body is not None else None
    if first is not None and first.type == "expression_statement":
        first = first.named_children[0]
    if first is None or first.type != "string":
        return ""
    return inspect.cleandoc(text(child(first, "string_content"))[: 2 * MAX_DOC])[:MAX_DOC]
