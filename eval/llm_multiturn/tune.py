"""Print numbers for cam/context/pack/weights.py, fitted on the tuning questions and never on those that are reported.

The score is the mean of two shares: of the questions whose pack holds their evidence, over each of the budgets, and of
the commits' files that the pack for their subject names. It loses 0.1 for each 200 tokens by which the commits' packs
exceed their mean size. A repository's commits are all asked at the earliest one's parent.

Each number is tried lower and higher, for as long as a change gains more than one pack. These sets have no pasted
report and no label for what is irrelevant, so they leave some numbers as they find them.
"""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam.base.project import Project
from cam.code.query.uses import Uses
from cam.code.search.index import SearchIndex
from cam.context.pack import BUDGET, leads, weights
from cam.context.pack.findings import Findings
from cam.context.pack.sheet import Sheet
from cam.context.workspace import Workspace
from eval import fitting, harness
from eval.llm_multiturn import tracks
from eval.searchgold import sets

_TUNING = ("gin", "pytest")
_MEAN_TOKENS, _TOKEN_PRICE = 1300, 0.1 / 200
_FACTORS = (0.65, 1.5)

Packer = Callable[[str, int], str]


def _packer(stack: ExitStack, root: Path) -> Packer:
    """`context` without memories, on one snapshot of the graph."""
    workspace = stack.enter_context(closing(Workspace(Project.find(root))))
    db = stack.enter_context(workspace.graph.reading())

    def pack(task: str, budget: int) -> str:
        sheet = Sheet(budget, None)
        Findings(workspace, db, task, []).add_to(sheet)
        return sheet.finish()["context"]

    return pack


def _commits(stack: ExitStack) -> list[tuple[Packer, str, list[str]]]:
    found = []
    for project in sets.load("commits"):
        root, samples = next(sets.visit(project, len(project.samples)))
        pack = _packer(stack, root)
        for sample in samples:
            if paths := [target.path for target in sample.targets if (root / target.path).exists()]:
                found.append((pack, sample.text, paths))
    return found


def _remember_leads(stack: ExitStack) -> None:
    """Of the pack's numbers, only the spread changes what search finds."""
    look_up, known = leads.look_up, dict[object, leads.Leads]()

    def remembered(index: SearchIndex, db: sqlite3.Connection, uses: Uses, task: str, spread: float) -> leads.Leads:
        if (key := (index, task, spread)) not in known:
            known[key] = look_up(index, db, uses, task, spread)
        return known[key]

    stack.enter_context(patch.object(leads, "look_up", remembered))


def main() -> None:
    flags = harness.described(__doc__)
    flags.add_argument("--questions", nargs="+", default=_TUNING, help="sets or TOML files (default: gin pytest)")
    flags.add_argument("--budgets", nargs="+", type=harness.positive, default=[1000, 2000], help="(default: 1000 2000)")
    flags.add_argument("--no-commits", action="store_true", help="fit on the questions alone")
    options = flags.parse_args()
    asked_sets = [tracks.questions(name) for name in options.questions]
    if any(asked["dataset"] == tracks.questions("flask")["dataset"] for asked in asked_sets):
        raise harness.EvalError(f"the Flask questions are for reporting; tune on {' and '.join(_TUNING)}")
    with ExitStack() as stack:
        cases = []
        for asked in asked_sets:
            project = stack.enter_context(harness.scratch())
            harness.copy_project(harness.dataset(asked["dataset"]), project, ".git")
            pack = _packer(stack, project)
            cases += [(pack, question, budget) for question in asked["questions"] for budget in options.budgets]
        commits = [] if options.no_commits else _commits(stack)
        _remember_leads(stack)

        def score() -> float:
            held = [tracks.holds(pack(each["ask"], budget), each["evidence"]) for pack, each, budget in cases]
            evidence = harness.mean(held)
            if not commits:
                return evidence
            texts = [(pack(subject, BUDGET), paths) for pack, subject, paths in commits]
            named = harness.mean([harness.mean([path in text for path in paths]) for text, paths in texts])
            excess = max(harness.mean([len(text) / 4 for text, _ in texts]) - _MEAN_TOKENS, 0)
            return (evidence + named) / 2 - _TOKEN_PRICE * excess

        # One pack more is no evidence.
        print(fitting.refit(weights, score, least_gain=1.5 / len(cases) / (2 if commits else 1), factors=_FACTORS))


if __name__ == "__main__":
    harness.run(main)
