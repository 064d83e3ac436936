"""A Svelte component's markup is code that sees the names of its script."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from cam.code.frameworks._markup import Markup
from cam.code.languages.typescript.imports import ScriptWalker
from cam.code.model.facts import Expr

_DIRECTIVE = re.compile(r"\s(?:use|transition|in|out|animate):([\w$]+)|\s(?:bind|class):([\w$]+)(?![\w$=|-])")
_EACH = re.compile(r"#each\s++(.*?\S)\s++as\s+([^(]+)(.*)", re.DOTALL)
_BINDING = re.compile(r"(?::then|:catch|#snippet|@const)\s+([^=]*)(.*)", re.DOTALL)


def applies(path: str, source: str) -> bool:
    return path.endswith(".svelte")


class SvelteWalker(ScriptWalker):
    def file(self, root: Node) -> None:
        super().file(root)
        markup = Markup(self, self.original, self._markup_name)
        for tag, position in markup.tags():
            if tag[0].isupper():
                markup.use(self.component(self.name(tag.partition(".")[0]), ""), position)
        for directive in _DIRECTIVE.finditer(markup.text):
            markup.read(directive[1] or directive[2], directive.end() - 1)
        for block, start in _blocks(markup.text):
            if each := _EACH.match(block):
                markup.loop(each[2], each[1], start + each.start(1))
                markup.read(each[3], start + each.start(3))
            elif binding := _BINDING.match(block):
                markup.bind(binding[1], markup.read(binding[2], start + binding.start(2)))
            else:
                markup.read(re.sub(r"^[#:/@]\w+", lambda word: " " * len(word[0]), block), start)

    def _markup_name(self, name: str) -> Expr:
        """`$count` reads the store `count`."""
        return self.name(name.removeprefix("$") or name)


def _blocks(text: str) -> Iterator[tuple[str, int]]:
    """What stands between outermost braces, and where."""
    depth = start = 0
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            depth, start = depth + 1, start if depth else brace.end()
        elif depth and not (depth := depth - 1):
            yield text[start : brace.start()], start


OVERRIDES = (SvelteWalker,)
