"""Print thresholds for cam/context/anchors/thresholds.py, fitted on repositories that the benchmark does not replay.

Real moves are too few to fit on, so each of the three decisions is put to cases whose answer a history gives:

    distinctive   should hold for code that has no copy elsewhere, and not for code that has one by chance
    same symbol   should hold for a symbol before and after an edit, and not for namesakes in different files
    similar       should hold for such an edit too, and not for the most similar other symbol of the same file

A decision scores the share of right cases that it accepts, less `--cost` times the share of wrong ones.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam.code.languages import language_of
from cam.code.model.paths import is_test
from cam.context.anchors import thresholds
from cam.context.anchors.changes import excerpt, likeness
from cam.context.anchors.sources import Code, Source
from eval import checkouts, fitting, harness
from eval.code_search import queries


@dataclass
class Cases:
    unique: list[Code] = field(default_factory=list)
    copied: list[Code] = field(default_factory=list)
    edits: list[float] = field(default_factory=list)
    """The likeness of each pair, as are the next two."""
    namesakes: list[float] = field(default_factory=list)
    siblings: list[float] = field(default_factory=list)

    def add_tree(self, clone: Path, revision: str) -> None:
        paths = _source_files(harness.git(clone, "ls-tree", "-r", "--name-only", revision))
        codes = [code for path in paths for code in _symbols(clone, revision, path).values()]
        copies = Counter(code.digest for code in codes)
        by_name = defaultdict(list)
        for code in codes:
            (self.unique if copies[code.digest] == 1 else self.copied).append(code)
            if code.is_distinctive:
                by_name[code.qualified_name].append(code)
        # An exact copy never gets as far as this decision.
        pairs = (pair for group in by_name.values() for pair in pairwise(group))
        self.namesakes += [_likeness(one, other) for one, other in pairs if one.digest != other.digest]

    def add_commit(self, clone: Path, commit: str) -> None:
        listing = harness.git(clone, "diff", "--name-only", "--no-renames", "--diff-filter=M", f"{commit}^", commit)
        for path in _source_files(listing):
            after = _symbols(clone, commit, path)
            for name, old in _symbols(clone, f"{commit}^", path).items():
                if (new := after.get(name)) and new.digest != old.digest and new.is_distinctive:
                    self.edits.append(_likeness(old, new))
                    others = (code for code in after.values() if code is not new and code.kind == old.kind)
                    self.siblings.append(
                        max((_likeness(old, code) for code in others if code.is_distinctive), default=0)
                    )

    def score(self, cost: float) -> float:
        def worth(right: Iterable[bool], wrong: Iterable[bool]) -> float:
            return harness.mean(list(right)) - cost * harness.mean(list(wrong))

        def above(least: float, wrong: list[float]) -> float:
            return worth((each >= least for each in self.edits), (each >= least for each in wrong))

        copies = worth((code.is_distinctive for code in self.unique), (code.is_distinctive for code in self.copied))
        return (copies + above(thresholds.SAME_SYMBOL, self.namesakes) + above(thresholds.SIMILAR, self.siblings)) / 3


def _source_files(listing: str) -> Iterator[str]:
    return (path for path in listing.splitlines() if language_of(path) and not is_test(path))


def _symbols(clone: Path, revision: str, path: str) -> dict[str, Code]:
    """By qualified name, without the names that are overloaded."""
    source = Source(path, harness.git(clone, "show", f"{revision}:{path}"), language_of(path))
    return {name: group[0] for name, group in source.symbols.items() if len(group) == 1}


def _likeness(old: Code, new: Code) -> float:
    return likeness(excerpt(old.text), new.text)


def main() -> None:
    flags = queries.tuning_parser(__doc__)
    flags.add_argument("--commits", type=harness.positive, default=200, help="from each repository (default: 200)")
    flags.add_argument("--cost", type=float, default=2, help="of a wrong answer, where a miss costs 1 (default: 2)")
    options = flags.parse_args()
    cases = Cases()
    for name in options.repo or queries.TUNING:
        clone, revision = checkouts.checkout(name), queries.TUNING[name]
        cases.add_tree(clone, revision)
        listing = ("rev-list", "--min-parents=1", "--no-merges", f"-{options.commits}", revision)
        harness.each(partial(cases.add_commit, clone), harness.git(clone, *listing).split(), 1, f"Commits of {name}")
    print("Cases:", ", ".join(f"{len(found)} {sort}" for sort, found in vars(cases).items()))
    print(fitting.refit(thresholds, lambda: cases.score(options.cost), least_gain=0.005))


if __name__ == "__main__":
    harness.run(main)
