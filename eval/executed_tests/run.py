"""Score the tests that `impact` names for a function against those that really execute it.

Each figure is a mean over a seeded sample of the functions that some test executes:

  hit          `tests` holds a test that executes the function, or its class or file
  exact_hit    the same, without the entries that are files
  precision    the share of `tests` that execute it, where there are any
  file_recall  the share of the executing files that `test_command` runs
  suite_share  the share of all files of tests that `test_command` runs
"""

from __future__ import annotations

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam.results import AffectedTest, Impact
from eval import harness
from eval.executed_tests import gold

METRICS = ("hit", "exact_hit", "precision", "file_recall", "suite_share")


def executes(entry: AffectedTest, tests: list[str]) -> bool:
    """Whether an entry, such as `tests/a.py:method:test_b:12`, is or holds one of these tests."""
    name = None if entry["id"].startswith("file:") else entry["id"].split(":")[2]
    parts = (test.split("::") for test in tests)
    return any(file == entry["file_path"] and (name is None or name in names) for file, *names in parts)


def score(answer: Impact, tests: list[str], suite: set[str]) -> dict[str, float]:
    right = [entry for entry in answer["tests"] if executes(entry, tests)]
    files = {test.partition("::")[0] for test in tests}
    words = set(shlex.split(answer.get("test_command", "")))
    # Django's runner takes modules.
    command = {file for file in suite if words & {file, file.removesuffix(".py").replace("/", ".")}}
    return {
        "hit": bool(right),
        "exact_hit": any(not entry["id"].startswith("file:") for entry in right),
        "file_recall": len(files & command) / len(files),
        "suite_share": len(command) / len(suite),
    } | ({"precision": len(right) / len(answer["tests"])} if answer["tests"] else {})


def measure(size: int, name: str) -> dict[str, Any]:
    with gold.opened(name) as (cam, known):
        suite = known.suite
        rows = {key: score(cam.impact([gold.target(key)]), known.tests[key], suite) for key in known.sample(size)}
    means = {metric: harness.mean([row[metric] for row in rows.values() if metric in row]) for metric in METRICS}
    return {"name": name, "functions": len(rows), **means, "missed": [key for key in rows if not rows[key]["hit"]]}


def main() -> None:
    flags = harness.parser(__doc__)
    flags.add_argument("repositories", nargs="*", metavar="NAME", help=f"of {', '.join(gold.DATASETS)} (default: all)")
    flags.add_argument("--sample", type=harness.positive, default=gold.SAMPLE, help="functions from each (default: 80)")
    flags.add_argument("--show", action="store_true", help="list the functions without a hit")
    options = flags.parse_args()
    if unknown := set(options.repositories) - gold.DATASETS.keys():
        raise harness.EvalError(f"there is no trace of {', '.join(sorted(unknown))}")
    names = options.repositories or list(gold.DATASETS)
    measured = harness.each(partial(measure, options.sample), names, options.workers, "Repositories")
    columns = ["name", "functions", *METRICS]
    lines = [harness.table(columns, [[row[column] for column in columns] for row in measured])]
    lines += [f"{row['name']}: {key}" for row in measured for key in row["missed"] if options.show]
    harness.report("executed_tests", {"repositories": measured}, options, "\n".join(lines))


if __name__ == "__main__":
    harness.run(main)
