"""Django's routes are `path(...)` calls in lists, which include one another. Its REST framework adds view sets."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from cam.code.extract.routing import Routing, literal, methods_in, quoted
from cam.code.extract.syntax import child, parts, text
from cam.code.languages.python.annotations import last_name
from cam.code.languages.python.expressions import argument
from cam.code.languages.python.statements import PythonWalker
from cam.code.model import expressions as ops
from cam.code.model import urls
from cam.code.model.facts import FILE, Expr
from cam.code.model.web import VERB, VERBS, Router

_LIST = re.compile(r"(?i:patterns|urls|routes)$")
_ACTIONS = {
    "list": ("GET", "List"),
    "create": ("POST", "Create"),
    "retrieve": ("GET", "Retrieve"),
    "update": ("PUT", "Update"),
    "partial_update": ("PATCH", "Update"),
    "destroy": ("DELETE", "Destroy"),
}
"""A view set's actions, each with its method and the mixin that provides it."""


def applies(path: str, source: str) -> bool:
    return (
        "urlpatterns" in source
        or "ViewSet" in source
        or ("django." in source and "path(" in source and "urls" in source)
    )


class UrlWalker(PythonWalker, Routing):
    def file(self, root: Node) -> None:
        super().file(root)
        own, patterns = self.variables.get((FILE, "app_name")), self.variables.get((FILE, "urlpatterns"))
        if own and patterns and (name := re.search(r"""["'](.+)["']""", self.defs[own].signature)):
            self.group(root, name=f"{name[1]}:")
            self.web.groups[-1].variable = patterns

    # Lists

    def on_assignment(self, node: Node) -> Expr:
        if not self._sets_list(node):
            return super().on_assignment(node)
        left = node.child_by_field_name("left") or node
        router = self.group(node) if self.results is not None else (self.name(text(left)),)
        with self.within(router):
            value = super().on_assignment(node)
            self._take(node.child_by_field_name("right"))
        if self.results is not None:
            self.bind(text(left), self.as_router(value, router))
        return value

    def on_augmented_assignment(self, node: Node) -> None:
        if not self._sets_list(node):
            return self.children(node)
        with self.within(self.receiver(self.reference(node.child_by_field_name("left")))):
            self._take(node.child_by_field_name("right"))
            return self.children(node)

    @staticmethod
    def _sets_list(node: Node) -> bool:
        left = node.child_by_field_name("left")
        return left is not None and left.type == "identifier" and _LIST.search(text(left)) is not None

    def _take(self, node: Node | None) -> None:
        """Mount on the list at hand the other lists that it is made from."""
        queue = [node] if node is not None else []
        for each in queue:
            if each.type in ("identifier", "attribute"):
                self.mount(self.here(), self._list(each))
            elif each.type == "call" and last_name(each).endswith("_patterns"):
                queue += parts(each.child_by_field_name("arguments"))
            elif each.type in ("list", "tuple", "list_splat", "binary_operator", "parenthesized_expression"):
                queue += parts(each)

    def _list(self, node: Node) -> Router:
        """The router that a module's name, a list's or a REST router's `urls` means."""
        if module := literal(node):
            return (self.member(self.module(module), "urlpatterns"),)
        if node.type == "attribute" and last_name(node) == "urls":
            value = self.reference(node)
            owner = self.reference(node.child_by_field_name("object"))
            return self.member(value, "urlpatterns"), *self.router(owner)
        value = self.reference(node)
        return self.known_router(value) or (self.member(value, "urlpatterns"), *self.router(value))

    # Calls

    def invoke(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        member = self.exprs[callee]
        if len(arguments) >= 2 and word in ("path", "re_path", "url") and name.parent is not None:
            return self._path(callee, name, word, arguments)
        if word in ("append", "extend", "insert", "register") and isinstance(member, ops.Member) and name.parent:
            owner = text(name.parent.child_by_field_name("object"))
            if word != "register" and _LIST.search(owner):
                with self.within(self.receiver(member.receiver)):
                    return super().invoke(callee, name, word, arguments)
            if word == "register" and "router" in owner.lower() and (views := argument(arguments, 1, "viewset")):
                base = literal(argument(arguments, 2, "basename")) or last_name(views).removesuffix("ViewSet").lower()
                prefix = self._written(argument(arguments, 0, "prefix"), regex=True)
                self.mount(self.receiver(member.receiver), self.router(self.reference(views)), prefix, name=f"{base}-")
        return super().invoke(callee, name, word, arguments)

    def _written(self, path: Node | None, *, regex: bool) -> str:
        source, whole = self.path_in(path), literal(path)
        return quoted(urls.from_regex(whole)) if regex and whole is not None else source

    def _path(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        view = argument(arguments, 1, "view")
        path = self._written(argument(arguments, 0, "route"), regex=word != "path")
        if view is not None and (last_name(view) in ("include", "urls") or view.type == "tuple"):
            inner = self.group(name, held=False)
            with self.within(inner):
                value = super().invoke(callee, name, word, arguments)
                namespace = self._included(view)
            self.mount(self.here(), inner, path, name=namespace)
            return value
        value = super().invoke(callee, name, word, arguments)
        if view is not None:
            given = self.given(value)[[view in (each, *each.named_children[-1:]) for each in arguments].index(True)]
            whole = next(
                each for each in (name.parent, name.parent and name.parent.parent) if each and each.type == "call"
            )
            called = literal(argument(arguments, 3, "name")) or ""
            self.route(self.here(), (), path, whole, self._views(given, view), name=called)
        return value

    def _included(self, view: Node) -> str:
        """Mount what `include` is given on the list at hand, and return the namespace that is not that list's own."""
        arguments = parts(view.child_by_field_name("arguments")) if last_name(view) == "include" else [view]
        source, namespace = argument(arguments, 0, "arg"), literal(argument(arguments, 1, "namespace"))
        if source is not None and source.type == "tuple" and len(pair := parts(source)) >= 2:
            source, namespace = pair[0], namespace or literal(pair[-1])
        if source is not None and source.type in ("string", "identifier", "attribute"):
            self.mount(self.here(), self._list(source), name=f"{namespace}:" if namespace else "")
            return ""
        self._take(source)
        return f"{namespace}:" if namespace else ""

    def _views(self, value: Expr, node: Node) -> list[Expr]:
        """A function; or a class, with the methods that requests are dispatched to."""
        handler = self.handler(value)
        for operation in map(self.exprs.__getitem__, (*self._calls_in(value), handler)):
            if isinstance(operation, ops.Member) and operation.name == "as_view":
                actions = re.findall(rf"""["'](?:{VERB})["']\s*:\s*["'](\w+)""", text(node))
                instance = self.instance(operation.receiver)
                return [operation.receiver, *(self.member(instance, each) for each in actions or sorted(VERBS))]
        return [handler]

    def _calls_in(self, value: Expr) -> list[Expr]:
        """The callees of a call and of those among its arguments."""
        queue, callees = [value], []
        for each in queue:
            operation = self.exprs[each]
            if isinstance(operation, ops.Call) and len(queue) < 20:
                callees.append(operation.callee)
                queue += operation.arguments
            elif isinstance(operation, ops.Keyword):
                queue.append(operation.value)
        return callees

    # View sets

    def subclassed(self, index: int, node: Node, bases: list[Node]) -> None:
        super().subclassed(index, node, bases)
        names = " ".join(map(last_name, bases))
        if "ViewSet" not in names:
            return
        router, this = (self.defined(index),), self.this_of(index)
        body = node.child_by_field_name("body")
        key = re.search(r"""lookup_(?:url_kwarg|field) *= *["'](\w+)""", text(body))
        detail = f"{{{key[1] if key else 'pk'}}}/"
        header = node.child_by_field_name("name") or node
        for base in bases:
            self.mount(router, self.router(self.reference(base)) if base.type != "subscript" else ())
        for action, (method, mixin) in _ACTIONS.items():
            whole = re.search(r"\b(ReadOnly)?ModelViewSet", names)
            given = f"{mixin}ModelMixin" in names or (whole and (not whole[1] or method == "GET"))
            if given or (index, action) in self.variables:
                many = action in ("list", "create")
                handler = self.member(this, action) if (index, action) in self.variables else router[0]
                path, name = quoted("/" if many else detail), "list" if many else "detail"
                self.route(router, [method], path, header, [handler], name=name, implied=True)
        for member in parts(body):
            decorators = [parts(each)[0] for each in member.named_children if each.type == "decorator"]
            action = text(child(member.child_by_field_name("definition"), "identifier"))
            for decorator in (each for each in decorators if last_name(each) == "action"):
                arguments = parts(decorator.child_by_field_name("arguments"))
                own = urls.from_regex(literal(argument(arguments, None, "url_path")) or action)
                path = (detail if text(argument(arguments, 1, "detail")) == "True" else "") + own + "/"
                name = literal(argument(arguments, None, "url_name")) or action.replace("_", "-")
                methods, handlers = (
                    methods_in(text(argument(arguments, 0, "methods"))) or ["GET"],
                    [self.member(this, action)],
                )
                self.route(router, methods, quoted(path), decorator, handlers, name=name, implied=True)


OVERRIDES = (UrlWalker,)
