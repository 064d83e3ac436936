"""Where a task's words stand in code, line by line. Search ranks whole symbols, which says little of a long one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache, reduce
from operator import or_

from cam.base.search import terms
from cam.code.query.nodes import Node
from cam.code.query.uses import Uses
from cam.context.pack import weights

MAX_LINES = 1500
"""That are looked at in one symbol."""
_MAX_WIDTH = 500
_MAX_TERMS = 24


class LineScorer:
    """A set of the task's words is a number, with a bit for each."""

    def __init__(self, task: str, uses: Uses) -> None:
        stems = (stem.removesuffix("i")[: weights.STEM] for stem in terms.subject_stems(task) if len(stem) > 1)
        self._needles = [stem for stem in dict.fromkeys(stems) if stem][:_MAX_TERMS]
        self.words = len(self._needles)
        self._uses = uses
        self._found: dict[Node, dict[int, int]] = {}
        self._weights = [0.0] * self.words
        self.passage = cache(self._passage)
        """Once the words are weighed."""
        self._members = cache(lambda words: [at for at in range(words.bit_length()) if words >> at & 1])

    def held(self, node: Node) -> int:
        """The words that it has anywhere."""
        return reduce(or_, self._matches(node).values(), self._named(node))

    def weigh(self, among: Iterable[Node]) -> None:
        """A word counts the more, the fewer of these symbols hold it."""
        held = list(map(self.held, among))
        counts = Counter(word for words in held for word in self._members(words))
        rarity = {word: terms.rarity(counts[word], len(held), smoothing=(1, 0), base=1) for word in counts}
        total = math.fsum(rarity.values()) or 1
        self._weights = [rarity.get(word, 0) / total for word in range(self.words)]

    def by_line(self, node: Node) -> dict[int, float]:
        """The share of the task that each line holds. Within a symbol, a word on many lines points at none."""
        matches = self._matches(node)
        alike, counts = Counter(matches.values()), [0] * self.words
        for words, lines in alike.items():
            for word in self._members(words):
                counts[word] += lines
        shares = {
            words: sum(self._weights[word] / math.sqrt(counts[word]) for word in self._members(words))
            for words in alike
        }
        return {line: shares[words] for line, words in matches.items()}

    def _passage(self, node: Node) -> float:
        """The share of the task that its name and its best few lines hold together."""
        matches, named = self._matches(node), self._named(node)
        # Only a line that has a word starts a passage, and many passages hold the same words.
        windows = [named | words for words in matches.values()]
        for step in range(1, weights.WINDOW):
            windows = [words | matches.get(line + step, 0) for line, words in zip(matches, windows, strict=True)]
        return max(math.fsum([self._weights[word] for word in self._members(words)]) for words in {named, *windows})

    def _named(self, node: Node) -> int:
        return reduce(or_, self._search(f"{node.path.rpartition('/')[2]} {node.qualified_name}", 0).values(), 0)

    def _matches(self, node: Node) -> dict[int, int]:
        if node not in self._found:
            lines = self._uses.lines(node.path)[node.slice_line - 1 : min(node.end_line, node.slice_line + MAX_LINES)]
            if max(map(len, lines), default=0) > _MAX_WIDTH:
                lines = [line[:_MAX_WIDTH] for line in lines]
            self._found[node] = self._search("\n".join(lines), node.slice_line)
        return self._found[node]

    def _search(self, written: str, first: int) -> dict[int, int]:
        """A long word may stand anywhere in a name, and a short one must start a part of it."""
        # The dotted capital is the one letter whose lower case is longer.
        text = written.replace("İ", "I").lower()
        found: dict[int, int] = {}
        for word, needle in enumerate(self._needles):
            line, before, at = first, 0, text.find(needle)
            while at >= 0:
                if len(needle) > 4 or not at or not text[at - 1].isalpha() or _is_hump(written, at):
                    line, before = line + text.count("\n", before, at), at
                    found[line] = found.get(line, 0) | 1 << word
                at = text.find(needle, at + len(needle))
        return found


def _is_hump(text: str, at: int) -> bool:
    return text[at].isupper() and text[at - 1].islower()
