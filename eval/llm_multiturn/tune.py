"""Print numbers for cam/context/pack/weights.py, fitted on the tuning questions and never on those that are reported.

The score is the share of packs that hold their question's evidence, over each of the budgets.
"""

from __future__ import annotations

import sys
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from cam.context.pack import weights
from eval import fitting, harness
from eval.llm_multiturn import tracks

_TUNING = ("gin", "pytest")


def main() -> None:
    flags = harness.described(__doc__)
    flags.add_argument("--questions", nargs="+", default=_TUNING, help="sets or TOML files (default: gin pytest)")
    flags.add_argument("--budgets", nargs="+", type=harness.positive, default=[1000, 2000], help="(default: 1000 2000)")
    options = flags.parse_args()
    sets = [tracks.questions(name) for name in options.questions]
    if any(asked["dataset"] == tracks.questions("flask")["dataset"] for asked in sets):
        raise harness.EvalError(f"the Flask questions are for reporting; tune on {' and '.join(_TUNING)}")
    with ExitStack() as stack:
        cases = []
        for asked in sets:
            project = stack.enter_context(harness.scratch())
            harness.copy_project(harness.dataset(asked["dataset"]), project, ".git")
            cam = stack.enter_context(Cam(project))
            cases += [(cam, question, budget) for question in asked["questions"] for budget in options.budgets]

        def score() -> float:
            packs = ((cam.context(each["ask"], budget=budget), each) for cam, each, budget in cases)
            return harness.mean([tracks.holds(pack["context"], each["evidence"]) for pack, each in packs])

        # One pack more is no evidence.
        print(fitting.refit(weights, score, least_gain=1.5 / len(cases)))


if __name__ == "__main__":
    harness.run(main)
