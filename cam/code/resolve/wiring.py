"""Settles the names in what one file says about URLs: its routers, its handlers, and the constants in its paths."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from cam.code.model import expressions as ops
from cam.code.model import strings
from cam.code.model.facts import Expr
from cam.code.model.web import SETTING, Route, Router, Web
from cam.code.resolve.evaluator import Evaluator
from cam.code.resolve.links import Links
from cam.code.resolve.memo import TooDeep
from cam.code.resolve.symbols import Symbol, Unit
from cam.code.resolve.targets import definitions_in
from cam.code.resolve.values import UNKNOWN, Bound, Found, symbols_of
from cam.code.resolve.world import World

_NAMING = ops.REFERENCES, ops.CALLS
_MAX_CONSTANTS = 4
"""Deep, where one is built from another."""


class Wiring:
    def __init__(self, world: World, unit: Unit, links: Links) -> None:
        self._world = world
        self._unit = unit
        self._links = links
        self._evaluator = Evaluator(world, unit)
        self._groups: dict[Expr | str, str] = {}
        self._replaced: set[int] = set()
        """The positions of the edges that a route's takes the place of."""

    @cached_property
    def _naming(self) -> dict[tuple[str, int], list[tuple[int, int]]]:
        """By its target, the line and the position of each edge that may name a handler."""
        found = defaultdict(list)
        for position, edge in enumerate(self._links.edges):
            if edge.kind in _NAMING:
                found[edge.target_path, edge.target].append((edge.line, position))
        return {target: sorted(places) for target, places in found.items()}

    def settled(self, web: Web) -> Web:
        for group in web.groups:
            own, variable = group.router[0], self._unit.symbols[group.variable]
            if not isinstance(own, str):
                self._groups[own] = _key(variable) if group.variable else f"{self._unit.path}\0{own}"
        routes = [settled for route in web.routes for settled in self._route(route)]
        if self._replaced:
            self._links.edges[:] = (edge for at, edge in enumerate(self._links.edges) if at not in self._replaced)
        return Web(
            routes,
            [
                replace(
                    group,
                    router=self._router(group.router),
                    home=() if group.variable else self._router(group.home),
                    prefix=self._prefix(group.prefix, group.scope),
                )
                for group in web.groups
            ],
            [
                replace(
                    mount,
                    parent=self._router(mount.parent),
                    child=child,
                    prefix=self._prefix(mount.prefix, mount.scope),
                )
                for mount in web.mounts
                if (child := self._router(mount.child))
            ],
            [replace(request, owner=self._node(request.owner)) for request in web.requests],
        )

    def _node(self, index: int) -> int:
        definition = self._unit.facts.defs[index]
        return self._world.node(self._unit.path, index if definition.kind else definition.container)

    def _found(self, value: Expr) -> Found:
        try:
            return self._evaluator.reference(value)
        except (TooDeep, RecursionError):
            return UNKNOWN

    def _router(self, router: Router) -> Router:
        for way in router:
            if isinstance(way, str) or way in self._groups:
                return (self._groups.get(way) or way,)
            symbols = symbols_of(self._found(way))
            if symbols and symbols[0].is_module and symbols[0].unit is not self._unit:
                symbols = symbols_of(self._world.names.in_module(symbols[0], "default", ops.ANY)) or symbols
            if symbols and not symbols[0].unit.library:
                return (_key(self._held(symbols[0])),)
        return ()

    def _held(self, symbol: Symbol) -> Symbol:
        """What an object's property that has no node of its own is set to."""
        held = self._world.declarations.held(symbol)
        return held.symbols[0] if held else symbol

    def _route(self, route: Route) -> Iterator[Route]:
        pieces = self._pieces(route.path, self._unit.symbols[route.scope])
        unknown = [piece for piece in pieces if not piece.literal]
        if unknown and not route.body and not any(piece.text for piece in pieces if piece.literal):
            return
        if not (router := self._router(route.router)) and route.router and not route.body:
            return
        yield replace(
            route,
            router=router,
            path="".join(
                piece.text if piece.literal else "{" + (piece.names or ["value"])[-1].lstrip("$") + "}"
                for piece in pieces
            ),
            scope=self._node(route.scope),
            body=route.body and self._node(route.body),
            handlers=(),
            edges=tuple(dict.fromkeys(edge for handler in route.handlers for edge in self._handler(route, handler))),
        )

    def _handler(self, route: Route, handler: Expr) -> Iterator[tuple[int, int, bool]]:
        found = self._found(handler)
        if isinstance(found, Bound) and found.symbols[0].is_module:
            found = self._world.names.in_module(found.symbols[0], ops.CALL_MEMBER, ops.CALLABLE) or UNKNOWN
        if not isinstance(found, Bound) or not symbols_of(found):
            return
        target = self._held(definitions_in(found.symbols)[0])
        if target.unit.library or not target.d.kind or target.is_module:
            return
        # The route's edge takes the place of the reference that names its handler, or the call that makes it.
        line, naming = route.start_line, self._naming.get((target.unit.path, target.index), [])
        first = bisect_left(naming, (line,))
        if not route.implied and first < len(naming) and naming[first][0] <= route.end_line:
            line, position = naming.pop(first)
            self._replaced.add(position)
        yield line, self._world.node(target.unit.path, target.index), not (found.guess or route.implied)

    def _prefix(self, source: str, scope: int) -> str:
        """As much of it as can be read."""
        return "".join(piece.text for piece in self._pieces(source, self._unit.symbols[scope]) if piece.literal)

    def _pieces(self, source: str, scope: Symbol, depth: int = 0) -> list[strings.Piece]:
        found = []
        for piece in strings.pieces(source):
            constant = self._constant(piece.names, scope) if piece.names and depth < _MAX_CONSTANTS else None
            if constant is not None and constant.d.text and constant.parent is not None:
                found += self._pieces(constant.d.text, constant.parent, depth + 1)
            else:
                found.append(piece)
        return found

    def _constant(self, names: list[str], scope: Symbol) -> Symbol | None:
        world, rules = self._world, scope.unit.rules
        if names[0] == SETTING:
            offers = world.conventions.nearest(self._unit, key := ".".join(names))
            for unit in offers:
                world.note(unit, key)
            return offers[0].root.members[key][0] if len(offers) == 1 else None
        try:
            if names[0] in ("self", "this", "$this", "static"):
                found: Found = world.declarations.this(scope)
            else:
                found = rules.lookup(world, scope, names[0], ops.VALUE | ops.TYPE)
            for name in names[1:]:
                value = world.declarations.value_of(found) if isinstance(found, Bound) else found
                found = rules.member(world, value, name, ops.VALUE | ops.TYPE, scope.unit.root)
        except (TooDeep, RecursionError):
            return None
        for symbol in symbols_of(found)[:1]:
            world.note(symbol.unit, symbol.d.name)
            return symbol
        return None


def _key(symbol: Symbol) -> str:
    return f"{symbol.unit.path}\0{symbol.d.kind} {symbol.d.qualified_name}"
