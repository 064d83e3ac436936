"""Print weights for cam/code/search/weights.py, fitted on repositories that the benchmark does not report."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from cam.code.query.arguments import Filters
from cam.code.search.documents import SYMBOLS
from cam.code.search.ranking import candidates
from cam.code.search.weights import WEIGHTS
from eval import checkouts, fitting, harness
from eval.code_search import queries

_FREE = ("is_file", "secondary")


def collect(pinned: tuple[str, str]) -> list[fitting.Case]:
    cases = []
    with harness.scratch(), Cam(checkouts.checkout(*pinned)) as cam:
        mined = queries.mine(cam.root, queries.symbols_by_file(cam), 150)
        with cam._workspace.graph.reading() as db:
            for query in mined:
                shortlist = partial(candidates, words=query.text, filters=Filters(), limit=10)
                found = [each for each in cam._workspace.search_index.ask(SYMBOLS, db, shortlist) if not each.test]
                signals = [[each.signals[name] for name in WEIGHTS] for each in found]
                right = [f"{each.path}:{each.kind}:{each.name}:{each.start_line}" in query.gold for each in found]
                cases.append((np.array(signals, float).reshape(len(found), len(WEIGHTS)), np.array(right, float)))
    return cases


def main() -> None:
    flags = queries.tuning_parser(__doc__)
    flags.add_argument("--workers", type=harness.positive, default=1)
    options = flags.parse_args()
    pinned = [(name, queries.TUNING[name]) for name in options.repo or queries.TUNING]
    parts = harness.each(collect, pinned, options.workers, "Repositories")
    cases = [case for part in parts for case in part]
    fitted = fitting.fit(cases, [name in _FREE for name in WEIGHTS], decay=0.002)
    for label, weights in (("shipped", np.array(list(WEIGHTS.values()))), ("refitted", fitted)):
        ranks = [fitting.places(case, weights) for case in cases]
        print(f"MRR with the {label} weights: {harness.mean([1 / each[0] if each else 0 for each in ranks])}")
    # Only the order of hits matters, so the fit is scaled to the shipped weights.
    scaled = fitted * max(WEIGHTS.values()) / fitted.max()
    print(harness.table(["Signal", "Shipped", "Refitted"], list(zip(WEIGHTS, WEIGHTS.values(), scaled, strict=True))))


if __name__ == "__main__":
    harness.run(main)
