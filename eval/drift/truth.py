"""What became of each Python symbol, by Python's own parser. It shares nothing with cam's fingerprints."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

Place = tuple[str, str]
"""A file's path and a qualified name."""

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Symbol(NamedTuple):
    """All the definitions of one name in one file."""

    tree: str = ""
    """Without docstrings and its own name."""
    text: str = ""


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_text = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        return None if is_text else self.generic_visit(node)

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant(node.value)  # Without the `u` prefix.


def symbols(path: str, text: str) -> dict[Place, Symbol]:
    """The classes, functions, methods and upper-case constants. Raises `SyntaxError`."""
    lines = text.split("\n")
    found: dict[Place, Symbol] = {}
    for owner, name, node in _members(_WithoutDocstrings().visit(ast.parse(text)), ""):
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        known = found.get((path, owner + name), Symbol())
        found[path, owner + name] = Symbol(
            known.tree + ast.dump(node).replace(repr(name), "NAME", 1),
            known.text + "\n".join(lines[first - 1 : node.end_lineno]),
        )
    return found


def _members(parent: ast.AST, owner: str) -> Iterator[tuple[str, str, ast.stmt]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, _DEFINITIONS):
            # An `@overload` only declares the function that follows it.
            if not any(ast.unparse(each).endswith("overload") for each in node.decorator_list):
                yield owner, node.name, node
            if isinstance(node, ast.ClassDef):
                yield from _members(node, f"{owner}{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if not owner and isinstance(target, ast.Name) and target.id.isupper():
                yield owner, target.id, node
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            yield from _members(node, owner)


def fate(place: Place, before: dict[Place, Symbol], after: dict[Place, Symbol]) -> str:
    """`untouched`, `reformatted`, `changed`, `moved` (one new symbol has the same tree) or `deleted`."""
    old = before[place]
    if place in after:
        return "changed" if after[place].tree != old.tree else "untouched" if after[place] == old else "reformatted"
    copies = [other for other, symbol in after.items() if other not in before and symbol.tree == old.tree]
    return "moved" if len(copies) == 1 or sum(name == place[1] for _, name in copies) == 1 else "deleted"
