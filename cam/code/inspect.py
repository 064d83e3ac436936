"""Prints what cam makes of a file: `python -m cam.code.inspect FILE [LINE]`. See docs/internals/resolver.md."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NoReturn

import typer

from cam.base.errors import CamError
from cam.base.project import Project
from cam.code.index import frontend
from cam.code.index.graph import Graph
from cam.code.index.linking import StoredCorpus
from cam.code.model import expressions as ops
from cam.code.model import words
from cam.code.model.facts import Expr
from cam.code.model.kinds import EDGE_KINDS
from cam.code.resolve.linker import FileLinker
from cam.code.resolve.links import Link, Links
from cam.code.resolve.symbols import Unit
from cam.code.resolve.values import UNION, Type
from cam.code.resolve.world import World

MAX_NESTING = 8
_WANTS = ("ANY", "VALUE", "CALLABLE", "TYPE", "MACRO", "HEADER")


def expression_text(unit: Unit, index: Expr, depth: int = 0) -> str:
    """As its operation is declared, without the operands that have their defaults."""
    op = unit.facts.exprs[index]
    operands = []
    for field in ops.fields(type(op)) if depth < MAX_NESTING else ():
        operand = getattr(op, field.name)
        if operand == field.default:
            continue
        if field.type is ops.Definition:
            operands.append(f"{field.name}={unit.facts.defs[operand].qualified_name or operand}")
        elif field.type is ops.Want:
            names = [name for name in _WANTS if (operand == ops.ANY) == (name == "ANY") and operand & vars(ops)[name]]
            operands.append("want=" + "|".join(names + [hex(operand & -ops.OWN)] * (operand >= ops.OWN)))
        elif field.type in (Expr, tuple[Expr, ...]):
            operands += [
                expression_text(unit, each, depth + 1) for each in ([operand] if field.type is Expr else operand)
            ]
        else:
            operands.append(repr(operand))
    return f"{type(op).__name__}({', '.join(operands) if depth < MAX_NESTING else '...'})"


def value_text(value: Type) -> str:
    """`?` marks a guess."""
    arguments = [value_text(each) for each in value.args]
    if value.symbol is UNION:
        return ("({})?" if value.guess else "{}").format(" | ".join(arguments))
    return value.symbol.d.qualified_name + f"[{', '.join(arguments)}]" * bool(arguments) + "?" * value.guess


def dump(world: World, unit: Unit, only: int | None) -> Iterator[str]:
    """The file's facts and what each comes to; `only` keeps to one line."""
    facts, links = unit.facts, Links()
    world.memo.start_file()
    linker = FileLinker(world, unit, links)

    def edge_text(edge: Link) -> str:
        target = (world.any_unit(edge.target_path) or unit).symbols[edge.target]
        return f"{target if target.parent else edge.target_path}, {'certain' if edge.certain else 'likely'}"

    def evaluated(label: str, index: Expr) -> str:
        return f"{label} {expression_text(unit, index)}  :: {value_text(linker.evaluator.value(index))}"

    # All are linked first and in order, as in an index, since where inference gives up depends on where it started.
    outcomes = []
    for use in facts.uses:
        linker.link([use])
        unresolved = (f"unresolved {each.name}" for each in links.unresolved if each.form in (words.NAME, words.MEMBER))
        outcomes.append([*map(edge_text, links.edges), *unresolved])
        del links.edges[:], links.unresolved[:]
    linker.link_implied()

    yield f"{unit.path}: {facts.language}" + f", {facts.problem}" * bool(facts.problem)
    for symbol in unit.symbols[1:]:
        if only in (None, (d := symbol.d).start_line):
            yield f"{d.start_line}: defines {d.kind or '(no node)'} {d.qualified_name}"
            parts = [(f"parameter {each.name}", each.type) for each in d.params] + [("base", each) for each in d.bases]
            parts += [("type", d.type), ("value", d.value)]
            yield from (f"    {evaluated(label, index)}" for label, index in parts if index)
            yield from (f"    -> {edge_text(edge)}" for edge in links.edges if edge.source == symbol.index)
    for binding in facts.bindings if only is None else ():
        yield evaluated(f"binds {binding.name} to", binding.value)
    for (kind, index, line, source), outcome in zip(facts.uses, outcomes, strict=True):
        if only in (None, line):
            yield f"{line}: {facts.defs[source].qualified_name} {EDGE_KINDS[kind]} {expression_text(unit, index)}"
            if isinstance(call := facts.exprs[index], ops.Call) and call.arguments:
                yield f"    given {'; '.join(value_text(linker.evaluator.value(each)) for each in call.arguments)}"
            yield f"    :: {value_text(linker.evaluator.value(index))}"
            yield from (f"    -> {each}" for each in outcome or ["no edge"])


def _refuse() -> NoReturn:
    raise CamError("error", "the graph's file is another program's; run `cam index`")


def main(file: Path, line: int | None = typer.Argument(None)) -> None:
    """Print the facts of FILE, or of one LINE, and what they resolve to in the current project."""
    try:
        project = Project.find()
        with closing(Graph(project, _refuse)) as graph, graph.reading() as db:
            world = World(StoredCorpus(db, str(project.root), time.time_ns()), frontend)
            if unit := world.any_unit(Path(os.path.relpath(file.resolve(), project.root)).as_posix()):
                print(*dump(world, unit, line), sep="\n")
            else:
                sys.exit(f"{file} is not an indexed file")
    except CamError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    typer.run(main)
