"""Rails declares routes in `config/routes.rb`, and code names them by helpers such as `post_path`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from cam.code.extract.requests import method_of
from cam.code.extract.routing import Routing, methods_in, quoted
from cam.code.extract.syntax import parts, text
from cam.code.languages.inflection import plural, singular
from cam.code.languages.ruby.constants import ROOT
from cam.code.languages.ruby.definitions import RubyWalker
from cam.code.model import expressions as ops
from cam.code.model import urls
from cam.code.model.facts import Expr
from cam.code.model.web import BY_NAME, VERBS, Request

_FILE = re.compile(r"(?:^|/)config/routes(?:/[\w/]+)?\.rb$")
_ACTIONS = {
    "index": ("GET", "", ""),
    "create": ("POST", "", ""),
    "new": ("GET", "new", "new"),
    "edit": ("GET", "edit", "edit"),
    "show": ("GET", "", ""),
    "update": ("PATCH PUT", "", ""),
    "destroy": ("DELETE", "", ""),
}
"""Each with its methods, the end of its path, and the start of its helper's name."""
_MAX_NESTING = 16


def applies(path: str, source: str) -> bool:
    return "_path" in source or "_url" in source or _FILE.search(path) is not None


class Place(NamedTuple):
    path: str = ""
    name: str = ""

    def below(self, path: str, name: str) -> "Place":
        return Place(urls.joined(self.path, path), _named(self.name, name))


class Scope(NamedTuple):
    place: Place = Place()
    module: str = ""
    controller: str = ""
    outer: Place = Place()
    """Outside any resource, where shallow members are."""
    shallow: bool = False
    resource: dict[str, Place] | None = None
    """Within a resource's block: where its `member`, its `collection` and a `new` one are."""
    named_first: bool = False
    """Whether an action's name goes before the place's, as in `preview_photo`."""


class RailsWalker(RubyWalker, Routing):
    def called(self, callee: Expr, name: Node, values: Iterable[Expr]) -> Expr:
        if helper := re.fullmatch(r"(\w+)_(?:path|url)", text(name)):
            call = name.parent if name.parent is not None and name.parent.type == "call" else name
            line, method = name.start_point[0] + 1, method_of(call, self.source)[0]
            self.web.requests.append(Request(self.owner, line, method, BY_NAME + helper[1], True))
        return super().called(callee, name, values)

    def file(self, root: Node) -> None:
        super().file(root)
        if _FILE.search(self.path):
            self._concerns: dict[str, Node | None] = {}
            self.declared_paths.append(root.byte_range)
            self._block(root, Scope(), 0)

    def _block(self, block: Node | None, scope: Scope, depth: int) -> None:
        queue = parts(block) if depth < _MAX_NESTING else []
        for node in queue:
            if node.type == "call":
                self._statement(node, scope, depth + 1)
            elif not node.type.startswith("lambda"):
                self._block(node, scope, depth + (node.type not in ("body_statement", "block_body")))

    def _statement(self, node: Node, scope: Scope, depth: int) -> None:
        word, block = text(node.child_by_field_name("method")), node.child_by_field_name("block")
        given = parts(node.child_by_field_name("arguments"))
        names = [_word(each) for each in given if each.type != "pair"]
        options = {_word(each.child(0)): each.child_by_field_name("value") for each in given if each.type == "pair"}
        said = {key: _word(value) for key, value in options.items()}
        if word in (*VERBS, "match", "root"):
            return self._route(node, word, names, said, scope)
        if word == "concern" and names:
            self._concerns[names[0]] = block
            return None
        if word in ("resources", "resource"):
            for name in names:
                inner = self._resource(node, name, options, scope, many=word == "resources")
                for concern in _words(options.get("concerns")):
                    self._block(self._concerns.get(concern), inner, depth)
                self._block(block, inner, depth)
            return None
        for concern in names if word == "concerns" else ():
            self._block(self._concerns.get(concern), scope, depth)
        return self._block(block, _entered(scope, word, names, said), depth)

    def _route(self, node: Node, word: str, names: list[str], said: dict[str, str], scope: Scope) -> None:
        target = said.get("to", "")
        if word == "root":
            names, target, said = [""], target or next(iter(names), ""), {"as": "root", **said}
        elif not names and said:
            names, target = [next(iter(said))], next(iter(said.values()))  # `get "x" => "c#a"`
        if scope.resource and said.get("on") in scope.resource:
            scope = scope._replace(place=scope.resource[said["on"]], named_first=True)
        methods = methods_in(said.get("via", "")) if word == "match" else ["GET" if word == "root" else word]
        for name in names:
            controller, _, action = target.rpartition("#")
            if not target and not scope.controller and "action" not in said:
                controller, _, action = name.strip("/").rpartition("/")
            action = said.get("action") or action or name.strip("/").replace("-", "_")
            own = said.get("as") or ("" if re.search(r"[:*(]", name) else re.sub(r"\W", "_", name.strip("/")))
            helper = own and (_named(own, scope.place.name) if scope.named_first else _named(scope.place.name, own))
            path = urls.joined(scope.place.path, said.get("path", name))
            self._add(
                node,
                methods,
                path,
                scope.module,
                controller or said.get("controller") or scope.controller,
                action,
                helper,
            )

    def _resource(self, node: Node, name: str, options: dict[str, Node | None], scope: Scope, *, many: bool) -> Scope:
        said = {key: _word(value) for key, value in options.items()}
        path, helper, key = said.get("path", name), said.get("as") or name, said.get("param") or "id"
        one, shallow = singular(helper) if many else helper, scope.shallow or said.get("shallow") == "true"
        base = (scope.outer if shallow and many else scope.place).below(path, one)
        collection = scope.place.below(path, helper + "_index" * (many and one == helper))
        places = {
            "collection": collection,
            "member": base.below(f":{key}" * many, ""),
            "new": Place(urls.joined(collection.path, "new"), _named("new", scope.place.name, one)),
        }
        module = urls.joined(scope.module, said.get("module", ""))
        controller = said.get("controller") or (name if many else plural(name))
        wanted = _words(options["only"]) if "only" in options else _ACTIONS
        for action, (methods, suffix, prefix) in _ACTIONS.items():
            if action in wanted and action not in _words(options.get("except")) and (many or action != "index"):
                place = places[
                    "new" if action == "new" else "collection" if action in ("index", "create") else "member"
                ]
                if action == "edit":
                    place = Place(urls.joined(place.path, suffix), _named(prefix, place.name))
                self._add(node, methods.split(), place.path, module, controller, action, place.name)
        nested = base.below(f":{one}_{key}" * many, "")
        return Scope(nested, module, controller, scope.outer, shallow, places)

    def _add(self, node: Node, methods: list[str], path: str, module: str, owner: str, action: str, name: str) -> None:
        folders = filter(None, (owner if owner.startswith("/") else f"{module}/{owner}").split("/"))
        constant = ".".join(each.title().replace("_", "") for each in folders) + "Controller"
        handler = self.member(self.instance(self.name(ROOT + constant, ops.TYPE)), action, ops.CALLABLE)
        path = path.replace("(.:format)", "").rstrip("/").replace("(", urls.OPEN).replace(")", urls.CLOSE)
        route = self.route(self.here(), methods, quoted(path), node, [handler], name=name)
        if block := node.child_by_field_name("block"):
            route.end_line, route.signature = block.start_point[0] + 1, text(node).partition("\n")[0]


def _entered(scope: Scope, word: str, names: list[str], said: dict[str, str]) -> Scope:
    """The scope within the block of a call that declares no route itself."""
    if scope.resource and word in scope.resource:
        return scope._replace(place=scope.resource[word], named_first=True)
    if word == "shallow":
        return scope._replace(shallow=True)
    if word == "controller" and names:
        return scope._replace(controller=names[0])
    if word not in ("namespace", "scope"):
        return scope
    first = next(iter(names), "")
    default = first if word == "namespace" else ""
    path, name = said.get("path", first), said.get("as", default)
    return scope._replace(
        place=scope.place.below(path, name),
        outer=scope.outer.below(path, name),
        module=urls.joined(scope.module, said.get("module", default)),
        controller=said.get("controller", scope.controller),
        shallow=scope.shallow or said.get("shallow") == "true",
    )


def _word(node: Node | None) -> str:
    return text(node).strip("\"':") if node is None or node.type != "string" else text(node)[1:-1]


def _words(node: Node | None) -> list[str]:
    return re.findall(r"\w+", re.sub(r"^%[iw]", "", text(node)))


def _named(*words: str) -> str:
    return "_".join(filter(None, words))


OVERRIDES = (RailsWalker,)
