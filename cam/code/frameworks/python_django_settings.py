"""`django.conf.settings` has the upper-case names of the project's settings modules."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from cam.code.extract.routing import literal
from cam.code.extract.syntax import text
from cam.code.languages.python.statements import PythonWalker
from cam.code.model import expressions as ops
from cam.code.model.facts import FILE, Expr

_SETTING = "django setting "
_MODULE = re.compile(r"settings\w*(?:/\w+)?\.py$")
_IMPORT = re.compile(rb"from django\.conf import (?:\w+, *)*settings(?: as (\w+))?")


def applies(path: str, source: str) -> bool:
    return "settings" in source or _MODULE.search(path) is not None


class SettingsWalker(PythonWalker):
    def file(self, root: Node) -> None:
        imported = _IMPORT.search(self.source)
        self._settings = imported and (imported[1] or b"settings")
        super().file(root)
        if _MODULE.search(self.path) or b"\nINSTALLED_APPS" in self.source:
            for (scope, name), index in self.variables.items():
                if scope == FILE and name.isupper():
                    self.offer(_SETTING + name, self.defined(index))

    def on_attribute(self, node: Node) -> Expr:
        about = self._settings and self.source.startswith(self._settings, node.start_byte)
        name = node.child_by_field_name("attribute") if about else None
        if name is not None and node.children[0].text == self._settings and text(name).isupper():
            self.walk(node.child(0))
            return self._setting(text(name), name)
        return super().on_attribute(node)

    def invoke(self, callee: Expr, name: Node, word: str, arguments: Sequence[Node]) -> Expr:
        if word in ("override_settings", "settings", "modify_settings"):
            for each in arguments:
                if each.type == "keyword_argument":
                    self._setting(text(each.child(0)), each)
        elif word in ("getattr", "hasattr") and len(arguments) > 1 and arguments[0].text == self._settings:
            self._setting(literal(arguments[1]) or "", arguments[1])
        return super().invoke(callee, name, word, arguments)

    def _setting(self, name: str, node: Node) -> Expr:
        return self.use(ops.REFERENCES, self.offered(_SETTING + name), node)


OVERRIDES = (SettingsWalker,)
