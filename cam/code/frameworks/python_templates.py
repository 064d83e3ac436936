"""Django and Jinja templates call the filters, tags and globals that Python registers."""

from collections.abc import Sequence

from tree_sitter import Node

from cam.code.extract.routing import literal
from cam.code.extract.syntax import parts
from cam.code.frameworks._templates import FUNCTION
from cam.code.languages.python.annotations import last_name
from cam.code.languages.python.expressions import argument
from cam.code.languages.python.statements import PythonWalker
from cam.code.model.facts import Def, Expr

_REGISTERS = frozenset(
    {"filter", "tag", "simple_tag", "simple_block_tag", "inclusion_tag"}
    | {f"{prefix}template_{kind}" for prefix in ("", "app_") for kind in ("filter", "global", "test")}
)


def applies(path: str, source: str) -> bool:
    return "Library(" in source or ("template_" in source and any(f"{each}(" in source for each in _REGISTERS))


class TemplateFunctionWalker(PythonWalker):
    def decorated(self, function: Def, decorators: list[Node], value: Expr) -> None:
        super().decorated(function, decorators, value)
        for decorator in (each for each in decorators if last_name(each) in _REGISTERS):
            position = None if last_name(decorator) == "inclusion_tag" else 0
            name = literal(argument(parts(decorator.child_by_field_name("arguments")), position, "name"))
            self.offer(FUNCTION + (name or function.name), self.defined(self.index_of(function)))

    def invoke(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        registers = word in ("filter", "tag") and len(arguments) == 2 and arguments[1].type == "identifier"
        if registers and (offered := literal(arguments[0])):
            self.offer(FUNCTION + offered, self.variable(arguments[1]))
        return super().invoke(callee, name, word, arguments)


OVERRIDES = (TemplateFunctionWalker,)
