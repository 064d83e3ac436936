"""Django's ORM: what managers and relations hold, and the fields that a query names by keyword or by string."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from cam.code.extract.routing import literal
from cam.code.extract.syntax import text
from cam.code.languages.python.expressions import argument
from cam.code.languages.python.modules import PythonRules
from cam.code.languages.python.statements import PythonWalker
from cam.code.model import expressions as ops
from cam.code.model.facts import FILE, NOTHING, Expr
from cam.code.resolve.symbols import Symbol
from cam.code.resolve.values import CLASS, LIBRARY_MEMBER, UNKNOWN, Bound, Found, Type, make
from cam.code.resolve.world import World

_QUERY_SET = "django's QuerySet"
"""The text of the module that stands for the stub's class."""
_MODEL, _RELATED = "django model ", "django relation "
_RELATIONS = frozenset({"ForeignKey", "OneToOneField", "ManyToManyField"})
_BY_KEYWORD = frozenset({"filter", "exclude", "get", "create", "update", "get_or_create", "update_or_create"})
_BY_STRING = frozenset(
    {"order_by", "values", "values_list", "only", "defer", "select_related", "prefetch_related", "latest", "earliest"}
)
_EVIDENCE = ("django", ".objects.", "_set.")


def applies(path: str, source: str) -> bool:
    return any(each in source for each in _EVIDENCE)


class OrmWalker(PythonWalker):
    def subclassed(self, index: int, node: Node, bases: list[Node]) -> None:
        super().subclassed(index, node, bases)
        if bases and self.scope == FILE and "models" in self.path:
            self.offer(_MODEL + self.defs[index].name, self.defined(index))

    def invoke(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        result = super().invoke(callee, name, word, arguments)
        if word in _RELATIONS and self.in_type():
            return self._relation(word, arguments) or result
        if word == "get_object_or_404" and arguments and arguments[0].type in ("identifier", "attribute"):
            with self.unrecorded():
                given = self.walk(arguments[0])
            model = self.first(self.send(given, "__model__"), self.instance(given))
            self._lookups(model, arguments, by_string=False)
            return model
        if (word in _BY_KEYWORD or word in _BY_STRING) and isinstance(member := self.exprs[callee], ops.Member):
            self._lookups(self.send(member.receiver, "__model__"), arguments, by_string=word in _BY_STRING)
        return result

    def _lookups(self, model: Expr, arguments: Sequence[Node], *, by_string: bool) -> None:
        """`owner__name__in` names a field, and then one of the model that it leads to."""
        for each in arguments if model else ():
            written = text(each.child(0)) if each.type == "keyword_argument" else literal(each) if by_string else ""
            owner = model
            for name in (written or "").lstrip("-").split("__")[:3] if written else ():
                field = self.use(ops.REFERENCES, self.keyword_field(self.guess(owner), name), each)
                owner = self.first(self.send(field, "__model__"), field)

    def _relation(self, kind: str, arguments: Sequence[Node]) -> Expr:
        """Its value; the model at its other end is offered the way back."""
        target, here = argument(arguments, 0, "to"), self.instance(self.defined(self.scope))
        if target is None or target.type not in ("identifier", "attribute", "string"):
            return NOTHING
        written, own = literal(target), self.defs[self.scope].name
        name = own if written == "self" else (written or text(target)).rpartition(".")[2]
        if written is None:
            with self.unrecorded():
                model = self.instance(self.walk(target))
        else:
            model = (
                here
                if written == "self"
                else self.instance(self.use(ops.REFERENCES, self.offered(_MODEL + name), target))
            )
        single = kind == "OneToOneField"
        back = literal(argument(arguments, None, "related_name")) or own.lower() + "_set" * (not single)
        self.offer(f"{_RELATED}{name}.{back}", here if single else self._query_set(here))
        return self._query_set(model) if kind == "ManyToManyField" else model

    def _query_set(self, model: Expr) -> Expr:
        return self.instance(self.module(_QUERY_SET), model)


class OrmRules(PythonRules):
    def module(self, world: World, scope: Symbol, text: str) -> Found | None:
        return Bound((_query_set(world),)) if text == _QUERY_SET else super().module(world, scope, text)

    def member(self, world: World, receiver: Type, name: str, want: int, file: Symbol) -> Found:
        found = super().member(world, receiver, name, want, file)
        if type(found) is not Bound or found.symbols[0] is not LIBRARY_MEMBER:
            return found
        instance = receiver.args[0] if receiver.symbol is CLASS else receiver
        if instance.symbol.unit.library:
            return found
        library = [each.symbol.d.name for each in world.members.lineage(instance) if each.symbol.index < 0]
        if any(re.search("Manager$|QuerySet$", each) for each in library):
            model = next((arg for each in world.members.lineage(instance) for arg in each.args), UNKNOWN)
            return super().member(world, make(_query_set(world), [model]), name, want, file)
        if not any(re.search("Model$|User$|^Page$", each) for each in library):
            return found
        if receiver.symbol is CLASS:
            return (
                make(_query_set(world), [make(instance.symbol)]) if name in ("objects", "_default_manager") else found
            )
        key = f"{_RELATED}{instance.symbol.d.name}.{name}"
        for unit in world.conventions.nearest(file.unit, key):
            world.note(unit, key)
            return world.declarations.result(unit.root.members[key][0])
        return found


def _query_set(world: World) -> Symbol:
    return world.prelude("python", "python/django.stub").root.members["QuerySet"][0]


OVERRIDES = OrmWalker, OrmRules
