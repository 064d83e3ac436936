"""A document's facts. A framework gives its templates uses by extending `Reader`, and edges by `DocumentRules`."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from cam.code.extract.builder import Builder
from cam.code.languages.documents import headings
from cam.code.model.facts import FILE
from cam.code.resolve.rules import Rules

_MAX_SECTIONS = 5000


class DocumentRules(Rules):
    family = "document"


class Reader(Builder):
    """What a walker is to source. `language` is the document's format."""

    problem = ""
    """Why some of the document is left out."""

    def read(self, text: str) -> None:
        """Add the document's definitions and uses. A document that is not searched comes as blank lines."""
        if find := headings.BY_FORMAT.get(self.language):
            lines = text.removesuffix("\n").split("\n")
            found = list(islice((each for each in find(lines) if any(map(str.isalnum, each.title))), _MAX_SECTIONS + 1))
            if len(found) > _MAX_SECTIONS:
                self.problem = (
                    f"it has over {_MAX_SECTIONS:,} headings; those from line {found.pop().line} make no sections"
                )
            self._add_sections(found, lines)

    def _add_sections(self, found: list[headings.Heading], lines: list[str]) -> None:
        """A section runs to the next heading of its level or above. A title that repeats gets its parent's."""
        namesakes = Counter(heading.title for heading in found)
        around: list[tuple[int, int]] = []

        def close(level: int, end: int) -> None:
            while not lines[end - 1].strip() and end > 1:
                end -= 1
            while around and around[-1][0] >= level:
                self.defs[around.pop()[1]].end_line = end

        for level, title, line, first_line in found:
            close(level, first_line - 1)
            self.scope = around[-1][1] if around else FILE
            around.append((level, self.add("section", title, line, line)))
            section = self.defs[-1]
            qualified = self.scope != FILE and namesakes[title] > 1
            section.qualified_name = f"{self.defs[self.scope].qualified_name}/{title}" if qualified else title
            section.slice_line, section.signature = first_line, f"{'#' * level} {title}"
        close(0, len(lines))
        self.scope = FILE
