"""A Vue component's template is code, and `this` in its options has the members of all of them and of its mixins."""

import re

from tree_sitter import Node

from cam.code.extract.syntax import parts, text
from cam.code.frameworks._markup import Markup, pascal_case
from cam.code.languages.typescript.classes import key_of, option
from cam.code.languages.typescript.imports import ScriptWalker
from cam.code.model import expressions as ops
from cam.code.model.facts import FILE, NOTHING, Expr

_INSTANCE = "vue instance"
"""The hidden member of an options object that is its `this`."""
_OPTIONS = re.compile(r"\b(?:methods|computed)\s*:\s*\{")
_LOOP = re.compile(r"\s*+(.*?\S)\s++(?:in|of)\s+(.+)", re.DOTALL)


def applies(path: str, source: str) -> bool:
    return path.endswith(".vue") or (("methods" in source or "computed" in source) and bool(_OPTIONS.search(source)))


class VueWalker(ScriptWalker):
    _component = NOTHING
    """The `this` of the last component defined."""
    _options: Node | None = None
    _method_holder: Node | None = None

    def file(self, root: Node) -> None:
        super().file(root)
        if self.path.endswith(".vue"):
            self.provides.add(ops.component_key(self.path.rpartition("/")[2].removesuffix(".vue")))
            self._read_template(Markup(self, self.original, self._template_name))

    # Options

    def on_object(self, node: Node) -> Expr:
        if not self._is_options(node):
            outer, self._method_holder = self._method_holder, node
            value = super().on_object(node)
            self._method_holder = outer
            return value
        instance = self.anonymous_type(node)
        outer_state = self._component, self._options, self._method_holder
        self._component, self._options, self._method_holder = self.defined(instance), node, node
        options = len(self.defs)
        value = super().on_object(node)
        with self.unrecorded():
            listed = [*parts(option(node, "mixins")), option(node, "extends")]
            mixins = [self.member(self.walk(each), _INSTANCE) for each in listed if each and each.type == "identifier"]
        made = (self.send(value, name) for name in ("data", "setup") if option(node, name))
        own = (self.member(value, name) for name in ("methods", "computed") if option(node, name))
        self.defs[instance].bases = (*mixins, *own, *made)
        with self.in_scope(options):
            self.defs[self.add("", _INSTANCE, 1, 1)].value = self._component
        if computed := option(node, "computed"):
            names = {
                key_of(each.child_by_field_name("name") or each.child_by_field_name("key")) for each in parts(computed)
            }
            lines = range(computed.start_point[0] + 1, computed.end_point[0] + 2)
            for each in self.defs[options:]:
                each.flags |= ops.PROPERTY * (each.name in names and each.kind == "method" and each.start_line in lines)
        _, self._options, self._method_holder = outer_state
        self._component = outer_state[0] if self._options else self._component
        return value

    def _is_options(self, node: Node) -> bool:
        if any(each and each.type == "object" for each in (option(node, "methods"), option(node, "computed"))):
            return True
        around = node.parent.parent if node.parent and node.parent.type == "arguments" else node.parent
        return self.path.endswith(".vue") and text(around)[:15] in ("export default ", "defineComponent")

    def this(self) -> Expr:
        holder = self._method_holder
        pair = holder.parent if holder is not None else None
        if self._options is not None and (holder == self._options or (pair and pair.parent == self._options)):
            return self._component
        return super().this()

    # The template

    def _template_name(self, name: str) -> Expr:
        if self._component and not re.search(r"<script[^>]*\ssetup", self.original):
            return self.member(self._component, name)
        return NOTHING if name.startswith("$") else self.name(name)

    def _read_template(self, markup: Markup) -> None:
        self.scope = self.owner = FILE
        for tag, position in markup.tags():
            if "-" in tag or tag[0].isupper():
                name = pascal_case(tag.partition(".")[0])
                markup.use(self.component(self.name(name), name), position)
        found = [
            (name, value, start) for name, value, start in markup.attributes() if name.startswith(("v-", ":", "@", "#"))
        ]
        found += [("", value, start) for value, start in markup.interpolations()]
        # A loop's names hold in the attributes before it on its tag too.
        for name, value, start in sorted(
            found, key=lambda each: (markup.text.rfind("<", 0, each[2]), each[0] != "v-for")
        ):
            if name == "v-for" and (loop := _LOOP.match(value)):
                markup.loop(loop[1], loop[2], start + loop.start(2))
            elif name.startswith(("#", "v-slot")):
                markup.bind(value)
            else:
                markup.read(value, start)


OVERRIDES = (VueWalker,)
