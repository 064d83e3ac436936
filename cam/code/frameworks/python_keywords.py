"""A keyword argument sets the field of its name in a dataclass, a model, or any class that has no such parameter."""

from collections.abc import Sequence

from tree_sitter import Node

from cam.code.extract.syntax import text
from cam.code.languages.python.statements import PythonWalker
from cam.code.model import expressions as ops
from cam.code.model.facts import Expr


class KeywordWalker(PythonWalker):
    def invoke(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        result = super().invoke(callee, name, word, arguments)
        constructs = word.lstrip("_")[:1].isupper() or word == "cls"
        if constructs and arguments and arguments[-1].type in ("keyword_argument", "dictionary_splat"):
            for each in arguments:
                if each.type == "keyword_argument":
                    self.use(ops.REFERENCES, self.keyword_field(result, text(each.child(0))), each)
        return result


OVERRIDES = (KeywordWalker,)
