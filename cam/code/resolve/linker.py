"""Turns each use in a file into an edge, into nothing if it is a library's, or into an unresolved use."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from cam.code.model import expressions as ops
from cam.code.model import words
from cam.code.model.facts import Expr, Use
from cam.code.resolve.calls import is_routine
from cam.code.resolve.doubts import Doubts
from cam.code.resolve.evaluator import Evaluator
from cam.code.resolve.links import Corpus, Languages, Link, Links, Unresolved
from cam.code.resolve.memo import TooDeep
from cam.code.resolve.overloads import Arguments
from cam.code.resolve.symbols import Symbol, Unit
from cam.code.resolve.targets import Targets, are_variants, definitions_in, is_plain
from cam.code.resolve.values import FORMS, FUNCTION, MAX_ALTERNATIVES, UNKNOWN, Bound, Type, make
from cam.code.resolve.wiring import Wiring
from cam.code.resolve.world import World


class Resolver:
    """Resolves files of a corpus that does not change meanwhile, sharing what it learns between them."""

    def __init__(self, corpus: Corpus, languages: Languages) -> None:
        self._world = World(corpus, languages)

    def __del__(self) -> None:
        self._world.dissolve()

    def link(self, path: str) -> Links:
        """Resolve a file, once."""
        links = Links()
        self._world.memo.start_file()
        if unit := self._world.any_unit(path):
            linker = FileLinker(self._world, unit, links)
            linker.link(unit.facts.uses)
            linker.link_implied()
            self._world.barrels.record(unit.root)
            linker.doubts.finish()
            if unit.facts.web:
                links.web = Wiring(self._world, unit, links).settled(unit.facts.web)
            unit.facts.uses = []  # Most of a file's facts, and no other file needs them.
        links.lookups = self._world.memo.lookups()
        return links


class FileLinker:
    def __init__(self, world: World, unit: Unit, links: Links) -> None:
        self.world = world
        self.unit = unit
        self.links = links
        self.exprs = unit.facts.exprs
        self.evaluator = Evaluator(world, unit)
        self.targets = Targets(world)
        self.doubts = Doubts(world, unit, links.unresolved)
        self._failed: list[tuple[Use, Unresolved]] = []

    def link(self, uses: Iterable[Use]) -> None:
        self._link(uses)
        if self._failed:
            self._infer()

    def _infer(self) -> None:
        """Try the calls that failed again, with what usage shows."""
        second = FileLinker(self.world, self.unit, Links())
        with self.world.memo.stepping(self.unit.rules.inference_steps):
            for use, row in self._failed:
                second._link([use])
                self.links.unresolved.append(replace(row, form=words.GUESSED) if second.links.edges else row)
                self.links.edges.extend(replace(edge, certain=False) for edge in second.links.edges)
                second.links.edges.clear()
        self._failed.clear()

    def _link(self, uses: Iterable[Use]) -> None:
        for kind, index, line, source in uses:
            try:
                if kind == ops.CALLS:
                    self._call(index, line, source)
                elif kind == ops.IMPLEMENTS:
                    self._base(index, line, source)
                else:
                    self._reference(kind, index, line, source)
            except (TooDeep, RecursionError):
                self._unresolved(kind, index, line, source)

    def link_implied(self) -> None:
        for symbol in self.unit.symbols:
            if symbol.d.kind and (symbol.is_type or symbol.is_function or symbol.d.kind in ("field", "constant")):
                try:
                    self._implements(symbol)
                except (TooDeep, RecursionError):
                    continue

    def _edge(self, kind: int, source: int, line: int, target: Symbol, certain: bool) -> None:
        end = None if target.unit.library else self.unit.rules.target(self.world, self.unit.symbols[source], target)
        if end is not None and kind != ops.CALLS and self.unit.rules.refers_to_declarations:
            end = target, True
        if end is not None and end[0].d.kind:
            if end[0] is not target and self.unit.rules.refers_to_declarations:
                self.links.edges.append(Link(source, line, ops.REFERENCES, target.unit.path, target.index, certain))
            target, certain = end[0], certain and end[1]
            self.links.edges.append(Link(source, line, kind, target.unit.path, target.index, certain))

    def _unresolved(self, kind: int, index: Expr, line: int, source: int, *, guessed: bool = False) -> None:
        op = self.exprs[index]
        for _ in range(2):
            if type(op) is ops.Call:
                op = self.exprs[op.callee]
            elif type(op) is ops.Instance or type(op) is ops.Generic:
                op = self.exprs[op.named]
        if type(op) is ops.Name or (type(op) is ops.Member and op.name != ops.NEW_MEMBER):
            form = words.GUESSED if guessed else words.MEMBER if type(op) is ops.Member else words.NAME
            row, rules = Unresolved(source, line, kind, op.name, form), self.unit.rules
            hopeful = kind == ops.CALLS and rules.inference_steps and (type(op) is not ops.Member or op.receiver)
            if hopeful and not guessed and op.name not in rules.common_members:
                self._failed.append(((kind, index, line, source), row))
            else:
                self.links.unresolved.append(row)

    def _reference(self, kind: int, index: Expr, line: int, source: int) -> None:
        found = self.evaluator.reference(index)
        if type(found) is not Bound:
            if found is UNKNOWN and kind != ops.IMPORTS:
                self._unresolved(kind, index, line, source)
            elif found is UNKNOWN:
                self.doubts.imported(index, line, source)
            return
        if found.symbols[0].index < 0 and not found.symbols[0].is_module:
            self.doubts.presumed(kind, index, line, source, found)
        elif found.guess and _on_guess(found):
            self._unresolved(kind, index, line, source, guessed=True)
        whole_files = kind == ops.IMPORTS or type(self.exprs[index]) in (ops.Template, ops.Component)
        for bound in (found, *found.others):
            first = bound.symbols[0]
            if first.unit.library or (first.is_module and not whole_files and not first.unit.rules.unimported_modules):
                continue
            targets = definitions_in(bound.symbols)
            if len(targets) > 1 and targets[0].is_function and kind != ops.IMPORTS:
                targets = self.world.overloads.distinct(targets, bound)
            for target in targets if kind == ops.IMPORTS else targets[:1]:
                self._edge(kind, source, line, target, not found.guess and (len(targets) == 1 or kind == ops.IMPORTS))

    def _base(self, index: Expr, line: int, source: int) -> None:
        base = self.evaluator.value(index)
        if base.symbol.unit.library:
            name = base.symbol.d.name if base.symbol.unit is not FORMS else ""
            self.links.unresolved.append(Unresolved(source, line, ops.IMPLEMENTS, name, words.FOREIGN_BASE))
        if base is UNKNOWN:
            self._unresolved(ops.IMPLEMENTS, index, line, source)
        elif base.symbol.index >= 0 and not base.symbol.d.flags & ops.TYPE_VARIABLE:
            self._edge(ops.IMPLEMENTS, source, line, base.symbol, not base.guess)
        elif isinstance(op := self.exprs[index], ops.Instance | ops.First):
            self._reference(ops.IMPLEMENTS, op.named if isinstance(op, ops.Instance) else op.values[0], line, source)

    def _call(self, index: Expr, line: int, source: int) -> None:
        call = self.exprs[index]
        assert type(call) is ops.Call
        found = self.evaluator.callee(call)
        if type(found) is not Bound:
            if not self.exprs[call.callee].refers:
                self._call_variable(call, line, source)
            elif found is UNKNOWN and type(self.exprs[call.callee]) is not ops.Same:
                self._unresolved(ops.CALLS, index, line, source)
            return
        first = found.symbols[0]
        if not first.is_function and not found.others and (held := self.world.declarations.held(first)):
            self._edge(ops.REFERENCES, source, line, first, not found.guess)
            found, first = replace(held, guess=found.guess or held.guess), held.symbols[0]
        if first.index >= 0 and call.arguments and type(self.exprs[call.arguments[-1]]) is ops.Keyword:
            self.doubts.passed(call, line, first)
        elif first.index < 0 and not first.is_module:
            self.doubts.presumed(ops.CALLS, call.callee, line, source, found)
        if found.others and self.unit.rules.single_guesses and found.receiver and found.receiver.guess:
            self._unresolved(ops.CALLS, index, line, source)
            return
        if on_guess := found.guess and _on_guess(found):
            self._unresolved(ops.CALLS, index, line, source, guessed=True)
        if len(found.symbols) == 1 and not found.others and (first.unit.library or is_plain(first)):
            self._edge(ops.CALLS, source, line, first, not found.guess)
            return
        for callee in (found, *found.others):
            if callee.symbols[0].unit.library and callee.symbols[-1].unit.library:
                continue
            targets = self.targets.called(callee, Arguments(self.evaluator, call.arguments))
            if len(targets) == 1:
                self._edge(ops.CALLS, source, line, targets[0], not found.guess)
            elif are_variants(targets):
                # A build has one variant; where they are chosen as the program runs, any may be meant.
                for target in targets[: MAX_ALTERNATIVES if self.unit.rules.duck_typed else 1]:
                    self._edge(ops.CALLS, source, line, target, False)
                if not self.unit.rules.duck_typed and not on_guess:
                    self._unresolved(ops.CALLS, index, line, source, guessed=True)
            elif not on_guess:
                self._unresolved(ops.CALLS, index, line, source)

    def _call_variable(self, call: ops.Call, line: int, source: int) -> None:
        """A local variable is called: the functions and classes that it was set to likely are."""
        queue = [call.callee]
        for index in islice(queue, 2 * MAX_ALTERNATIVES):
            op = self.exprs[index]
            if type(op) is ops.OneOf or (type(op) is ops.First and len(op.values) == 1):
                queue += op.values
            elif (
                type(op) is ops.Call and op.arguments and type(selector := self.exprs[op.arguments[0]]) is ops.Function
            ):
                # In `useStore(state => state.add)`, the call gives back what its lambda picks.
                value = self.evaluator.value(index)
                if value.symbol is FUNCTION and value == self.evaluator.value(selector.values[0]):
                    queue.append(selector.values[0])
            elif op.refers and type(found := self.evaluator.reference(index)) is Bound:
                for target in self.targets.called(found, Arguments(self.evaluator, call.arguments))[:1]:
                    if target.is_type or is_routine(target):
                        self._edge(ops.CALLS, source, line, target, False)

    def _implements(self, symbol: Symbol) -> None:
        """The edges that no use states: to the methods that a method overrides, and to interfaces that a type fits."""
        d, world, rules = symbol.d, self.world, self.unit.rules
        if d.kind in ("type_alias", "constant") and symbol.parent and symbol.parent.d.flags & ops.EXTENSION:
            for base in world.declarations.bases(symbol.parent):
                for target in world.members.own(base.symbol, d.name, ops.ANY)[:1]:
                    self._edge(ops.IMPLEMENTS, symbol.index, d.start_line, target, True)
        if symbol.is_type:
            for interface in () if d.secondary else rules.implicit_bases(world, symbol):
                self._edge(ops.IMPLEMENTS, symbol.index, d.start_line, interface, True)
            return
        for target in rules.fulfils(world, symbol):
            self._edge(ops.IMPLEMENTS, symbol.index, d.start_line, target, True)
        owner = symbol.parent if rules.overrides_by_name else None
        if owner is None or d.kind != "method" or d.flags & (ops.CONSTRUCTOR | ops.PRIVATE) or d.secondary:
            return
        bases: list[Type] = list(world.declarations.bases(owner))
        if owner.d.flags & ops.EXTENSION and not bases:
            owner = world.declarations.extended(owner).symbol
            bases = list(world.declarations.bases(owner)) if rules.overloads else []
        if not owner.d.flags & ops.EXTENSION and rules.overloads:
            bases += [base for block in world.members.extensions(owner, "") for base in world.declarations.bases(block)]
        if owner.d.kind != "trait":
            bases += map(make, rules.implicit_bases(world, owner))
        for target in world.members.overridden(symbol, bases):
            self._edge(ops.IMPLEMENTS, symbol.index, d.start_line, target, True)


def _on_guess(found: Bound) -> bool:
    """Whether the receiver's type is only guessed, so that the member may be any of its name."""
    return found.receiver is not None and found.receiver.guess
