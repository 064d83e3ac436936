"""Flask, FastAPI and their kin declare routes with a router's decorators, and nest routers under prefixes."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from cam.code.extract.routing import Routing, literal, method_call, methods_in
from cam.code.extract.syntax import parts, text
from cam.code.languages.python.annotations import last_name
from cam.code.languages.python.expressions import argument
from cam.code.languages.python.statements import PythonWalker
from cam.code.model import expressions as ops
from cam.code.model.facts import NOTHING, Def, Expr
from cam.code.model.web import VERBS

_DECORATORS = VERBS | {"route", "api_route", "websocket"}
_ADDERS = frozenset({"add_url_rule", "add_api_route", "add_route", "add_api_websocket_route"})
_DECORATOR = re.compile(rf"@[\w.]+\.(?:{'|'.join(_DECORATORS)})\(")
_EVIDENCE = *_ADDERS, "include_router", "lueprint", "APIRouter", ".mount("


def applies(path: str, source: str) -> bool:
    return _DECORATOR.search(source) is not None or any(each in source for each in _EVIDENCE)


class RouterWalker(PythonWalker, Routing):
    def decorated(self, function: Def, decorators: list[Node], value: Expr) -> None:
        super().decorated(function, decorators, value)
        for decorator in decorators:
            callee, verb = decorator.child_by_field_name("function"), last_name(decorator)
            if callee is None or callee.type != "attribute" or verb not in _DECORATORS:
                continue
            owner, arguments = callee.child_by_field_name("object"), parts(decorator.child_by_field_name("arguments"))
            path = argument(arguments, 0, "path", "rule")
            if path is None or (literal(path) or "/")[0] != "/" or "mock" in text(owner):
                continue
            listed = methods_in(text(argument(arguments, None, "methods")))
            self.route(
                self.receiver(self.reference(owner)),
                [verb] if verb in VERBS else ["ANY"] if verb == "websocket" else listed or ["GET"],
                self.path_in(path),
                decorator.parent or decorator,
                [self.defined(self.index_of(function))],
                name=literal(argument(arguments, None, "name", "endpoint")) or function.name,
            )

    def invoke(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        value = super().invoke(callee, name, word, arguments)
        if word == "APIRouter":
            return self.as_router(value, self.group(name, self.path_in(argument(arguments, None, "prefix"))))
        if word == "Blueprint":
            prefix, own = argument(arguments, None, "url_prefix"), literal(argument(arguments, 0, "name"))
            return self.as_router(value, self.group(name, self.path_in(prefix), name=f"{own}." if own else ""))
        member = self.exprs[callee]
        if isinstance(member, ops.Member) and arguments:
            if word in ("include_router", "register_blueprint", "mount"):
                self._nest(member.receiver, word, arguments, value)
            elif word in _ADDERS:
                self._add(member.receiver, name, arguments, value)
        return value

    def _value_given(self, call: Expr, arguments: Sequence[Node], node: Node | None) -> Expr:
        """The value of one of a call's arguments."""
        pairs = zip(arguments, self.given(call), strict=True)
        return next((value for each, value in pairs if node is not None and each in (node, node.parent)), NOTHING)

    def _nest(self, parent: Expr, word: str, arguments: Sequence[Node], call: Expr) -> None:
        child = argument(arguments, int(word == "mount"), "router", "blueprint", "app")
        prefix = argument(arguments, 0 if word == "mount" else None, "prefix", "url_prefix", "path")
        blueprint = word == "register_blueprint"
        own = literal(argument(arguments, None, "name")) if blueprint else None
        self.mount(
            self.receiver(parent),
            self.router(self._value_given(call, arguments, child)),
            self.path_in(prefix),
            name=f"{own}." if own else "",
            replaces=blueprint and prefix is not None,
        )

    def _add(self, router: Expr, name: Node, arguments: Sequence[Node], call: Expr) -> None:
        flask = text(name) == "add_url_rule"
        view = argument(arguments, 2, "view_func") if flask else argument(arguments, 1, "endpoint")
        path, handler = argument(arguments, 0, "path", "rule"), self.handler(self._value_given(call, arguments, view))
        if view is None or (literal(path) or "/")[0] != "/":
            return
        own = argument(arguments, 1, "endpoint") if flask else argument(arguments, None, "name")
        methods, handlers = methods_in(text(argument(arguments, None, "methods"))), [handler]
        if last_name(view) == "as_view" and isinstance(made := self.exprs[handler], ops.Member):
            own = own or argument(parts(view.child_by_field_name("arguments")), 0, "name")
            handlers = [made.receiver, *(self.member(self.instance(made.receiver), verb) for verb in sorted(VERBS))]
            methods = methods or ["ANY"]
        path_source, called = self.path_in(path), literal(own) or last_name(view)
        self.route(self.receiver(router), methods or ["GET"], path_source, method_call(name), handlers, name=called)


OVERRIDES = (RouterWalker,)
