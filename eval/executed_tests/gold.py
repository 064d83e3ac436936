"""The traces in traces/, which trace.py wrote, and the checkouts that they belong to."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cam import Cam
from cam.code.model.paths import is_test
from eval import harness

FOLDER = Path(__file__).parent / "traces"
DATASETS = {
    "boltons": "executed_tests_boltons",
    "click": "executed_tests_click",
    "flask": "callgraph_flask",
    "healthchecks": "healthchecks",
    "rich": "callgraph_rich",
}
TUNED_ON = ("boltons", "click", "flask")
SAMPLE = 80


class Gold(NamedTuple):
    commit: str
    tests: dict[str, list[str]]
    """For each function, as `FILE:LINE:NAME`, the pytest ids of the tests that executed it."""

    @classmethod
    def of(cls, name: str) -> Gold:
        trace = harness.read_json(FOLDER / f"{name}.json.gz")
        return cls(trace["commit"], trace["functions"])

    @property
    def functions(self) -> list[str]:
        """Those outside tests."""
        return sorted(key for key in self.tests if not is_test(key.partition(":")[0]))

    @property
    def suite(self) -> set[str]:
        return {file for function in self.tests for file in self.files(function)}

    def sample(self, size: int = SAMPLE) -> list[str]:
        return sorted(random.Random(0).sample(self.functions, min(size, len(self.functions))))

    def files(self, function: str) -> set[str]:
        return {test.partition("::")[0] for test in self.tests[function]}


def target(function: str) -> str:
    return function.rpartition(":")[0]


@contextmanager
def opened(name: str) -> Iterator[tuple[Cam, Gold]]:
    """A copy without history, so that the tests are chosen by the code alone."""
    gold, checkout = Gold.of(name), harness.dataset(DATASETS[name])
    if harness.git(checkout, "rev-parse", "HEAD").strip() != gold.commit:
        raise harness.EvalError(f"{checkout} is not at {gold.commit}, where its tests were traced")
    with harness.scratch() as project, Cam(project) as cam:
        harness.copy_project(checkout, project, ".git")
        cam.follow()
        yield cam, gold
