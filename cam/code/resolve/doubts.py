"""Uses that make no edge, and yet may mean a symbol of the project."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property

from cam.code.model import expressions as ops
from cam.code.model import words
from cam.code.model.facts import FILE, Expr
from cam.code.resolve.links import Unresolved
from cam.code.resolve.symbols import Symbol, Unit
from cam.code.resolve.values import CLASS, OPAQUE, Bound
from cam.code.resolve.world import World

_MAX_CHAIN = 8


class Doubts:
    """Of one file. Much is taken for a library's only because the project was not seen to define it."""

    def __init__(self, world: World, unit: Unit, found: list[Unresolved]) -> None:
        self._world, self._unit, self._exprs, self._found = world, unit, unit.facts.exprs, found
        self._labels: defaultdict[str, list[int]] = defaultdict(list)
        self._globals: set[str] = set()
        self._in_subclasses: dict[tuple[Symbol, str], bool] = {}
        for line, name in unit.facts.labels:
            self._labels[name].append(line)

    @cached_property
    def _imports(self) -> dict[str, Expr]:
        return {binding.name: binding.value for binding in self._unit.facts.bindings}

    def presumed(self, kind: int, index: Expr, line: int, source: int, found: Bound) -> None:
        """A use was resolved to something of a library's that no stub declares."""
        op = self._exprs[index]
        if kind == ops.IMPORTS:
            self.imported(index, line, source)
        elif type(op) is ops.Name:
            if self._is_global(op.name):
                self._globals.add(op.name)
                self._found.append(Unresolved(source, line, kind, op.name, words.GLOBAL))
        elif type(op) is ops.Member and self._unit.rules.duck_typed and self._may_be_lent(op, found):
            self._found.append(Unresolved(source, line, kind, op.name, words.BORROWED))
        elif type(op) is ops.Member and found.receiver and self._is_a_subclasses(found.receiver.symbol, op.name):
            self._found.append(Unresolved(source, line, kind, op.name, words.GUESSED))

    def _is_a_subclasses(self, owner: Symbol, name: str) -> bool:
        """Whether a member that a type is taken to have from a library's base may be one that a subclass defines."""
        if owner.unit.library or not owner.unit.rules.inference_steps:
            return False
        if (key := (owner, name)) not in self._in_subclasses:
            subclasses = self._world.evidence.subclasses(owner)
            self._in_subclasses[key] = any(self._world.members.own(each, name, ops.ANY) for each in subclasses)
        return self._in_subclasses[key]

    def _may_be_lent(self, member: ops.Member, found: Bound) -> bool:
        """Whether the receiver may be the project's own, which a library only holds, as it does the current user."""
        receiver, standard = found.receiver or OPAQUE, self._world.standard_names(self._unit.rules)
        owner = (receiver.args[0] if receiver.symbol is CLASS else receiver).symbol
        if not owner.unit.library or member.name in standard:
            return False
        if type(op := self._exprs[member.receiver]) is ops.First and len(op.values) > 1:
            return True  # The type is only the last resort of an inference.
        if owner.index >= 0 or (receiver is not OPAQUE and receiver.symbol is not CLASS):
            # What is only declared to be a library's type, as a stream is, may be a subclass or a look-alike.
            declared = owner.index < 0 and member.want == ops.CALLABLE and not self._is_made(op)
            return declared or words.is_distinctive(member.name) or owner.d.name in self._globals
        depth = 0
        for _ in range(_MAX_CHAIN):
            if type(op) is ops.Name and op.name in self._imports:
                op = self._exprs[self._imports[op.name]]
            elif type(op) is ops.Member:
                depth += op.name != "default"
                op = self._exprs[op.receiver]
            elif type(op) is ops.First and len(op.values) == 1:
                op = self._exprs[op.values[0]]
            else:
                break
        if type(op) is ops.Module and (not depth or self._unit.rules.is_standard(op.text)):
            return False
        if type(op) is ops.Name:
            return self._is_global(op.name)
        return type(op) is ops.Module or type(op) is ops.Instance or words.is_distinctive(member.name)

    def _is_made(self, op: ops.Operation) -> bool:
        """Whether it is an object that this very code constructs."""
        return type(op) is ops.Call and type(self._exprs[op.callee]) is ops.Name

    def _is_global(self, name: str) -> bool:
        """Whether a name that nothing binds could be one that another script defines, or a broken import."""
        doubtful = name[:1].isupper() or words.is_distinctive(name) or bool(self._unit.facts.problem)
        return doubtful and name not in self._imports

    def imported(self, index: Expr, line: int, source: int) -> None:
        """An import that leads to no file of the project may still mean one, by a path that is set elsewhere."""
        op = self._exprs[index]
        if type(op) is ops.Member and type(module := self._exprs[op.receiver]) is ops.Module:
            steps = [step for step in re.split(r"[./:\\]", module.text) if step]
            if steps and not self._unit.rules.is_standard(module.text):
                stem = steps[-2] if "/" in module.text and re.search(r"\w\.\w+$", module.text) else steps[-1]
                self._found.append(Unresolved(source, line, ops.IMPORTS, f"{stem}/{op.name}", words.IMPORTED))

    def passed(self, call: ops.Call, line: int, callee: Symbol) -> None:
        """A keyword argument that is a parameter of the function called is accounted for."""
        for argument in call.arguments if self._labels else ():
            if type(op := self._exprs[argument]) is ops.Keyword and (lines := self._labels.get(op.name)):
                self._world.note(callee.unit, ops.NEW_MEMBER if callee.is_type else callee.d.name)
                function = next(iter(callee.members.get(ops.NEW_MEMBER, ())), callee)
                at = bisect_left(lines, line)
                if at < len(lines) and any(param.name == op.name for param in function.d.params):
                    del lines[at]

    def finish(self) -> None:
        """Add the other labels. One such as `owner__name` names two fields."""
        for label, lines in self._labels.items():
            for name in label.split("__") if label[0] != "_" else [label]:
                self._found += [Unresolved(FILE, line, ops.REFERENCES, name, words.LABEL) for line in lines]
