"""Django, Jinja, Twig, Thymeleaf and ERB templates name routes, one another, and the functions that code offers."""

import re

from cam.code.extract.templates import refer_to_templates
from cam.code.frameworks._templates import CODE, FUNCTION, lines_of, read_links, without_comments
from cam.code.languages.documents.reader import Reader
from cam.code.model import expressions as ops
from cam.code.model.facts import FILE

_CODE = re.compile(CODE, re.DOTALL)
_STRING = r"""  "[^"\n]*" | '[^'\n]*'  """
_JINJA = re.compile(
    rf"{_STRING} | (?:\|\s*|\{{%-?\s*(?:filter\s+)?|\bis\s+(?:not\s+)?)(\w+) | (?<![\w.])(\w+)\(", re.VERBOSE
)
_RUBY = re.compile(r"""'[^'\n]*' | (?<![\w.:@$"])([a-z_]\w*[?!]?)(?![\w:"])()""", re.VERBOSE)
_BUILT_IN = frozenset(
    "if else elif elsif unless for do end in and or not block extends include load url with set".split()
)


class TemplateReader(Reader):
    def read(self, text: str) -> None:
        super().read(text)
        if self.language not in ("template", "mdx") and "templates/" not in self.path:
            return
        text = without_comments(text)
        self.provides.add(ops.template_key(self.path))
        read_links(self, text)
        refer_to_templates(self, text.encode(errors="replace"))
        for first, code in lines_of(text, _CODE.finditer(text)):
            names = (_RUBY if code[0][0] == "<" else _JINJA).finditer(code[0])
            for line, found in lines_of(code[0], names):
                if (name := found[1] or found[2]) and name not in _BUILT_IN:
                    self.uses.append((ops.REFERENCES, self.offered(FUNCTION + name), first + line - 1, FILE))


OVERRIDES = (TemplateReader,)
