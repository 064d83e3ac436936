"""Score cam on LongMemCode, by operation. Extra results cost nothing there, so the mean result size is shown too."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from eval import harness
from eval.longmemcode.adapter import CORPORA, Adapter

_WEIGHTS = {
    "Completion": 0.32,
    "BugFix": 0.22,
    "Refactor": 0.12,
    "TestGen": 0.1,
    "FeatureAdd": 0.1,
    "ApiDiscovery": 0.14,
}
_NOT_ONE_HOP = frozenset({"override_detection", "multi_hop_impact", "trait_implementors", "plugin_extension_point"})


class Outcome(NamedTuple):
    operation: str
    category: str
    one_hop: bool
    score: float
    size: int


def score(expected: Mapping[str, Any], results: list[str]) -> float:
    found = set(results)
    match expected["kind"]:
        case "exact_symbol" | "in_top_k":
            return float(expected["stable_id"] in results[: expected.get("k", 1)])
        case "exact_set":
            wanted = set(expected["stable_ids"])
            return 2 * len(found & wanted) / (len(found) + len(wanted)) if found or wanted else 1.0
        case "contains":
            wanted = set(expected["required"])
            return len(found & wanted) / len(wanted) if wanted else 1.0
    raise harness.EvalError(f"a scenario expects the unknown kind {expected['kind']!r}")


def by(outcomes: list[Outcome], key: Callable[[Outcome], str]) -> dict[str, dict[str, float]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return {
        name: {
            "n": len(group),
            "score": harness.mean([each.score for each in group]),
            "mean_size": round(harness.mean([each.size for each in group]), 1),
        }
        for name, group in sorted(groups.items())
    }


def measure(corpus: str) -> dict[str, Any]:
    scenarios = harness.read_json(harness.dataset("longmemcode") / f"{corpus}.json")
    outcomes = []
    with harness.scratch(), Cam(harness.dataset(f"longmemcode_{corpus.replace('-', '_')}")) as cam:
        adapter = Adapter(cam, corpus)
        for scenario in scenarios:
            results = adapter.answer(scenario["query"])
            sort = scenario["query"]["op"], scenario["category"], scenario["sub_type"] not in _NOT_ONE_HOP
            outcomes.append(Outcome(*sort, score(scenario["expected"], results), len(results)))
    categories = {name: row["score"] for name, row in by(outcomes, lambda each: each.category).items()}
    weights = {name: weight for name, weight in _WEIGHTS.items() if name in categories}
    weighted = sum(categories[name] * weight for name, weight in weights.items()) / (sum(weights.values()) or 1)
    one_hop = [each for each in outcomes if each.one_hop]
    return {
        "weighted": round(weighted, 4),
        "totals": by(outcomes, lambda _: "all") | by(one_hop, lambda _: "one hop"),
        "operations": by(outcomes, lambda each: each.operation),
        "one_hop_operations": by(one_hop, lambda each: each.operation),
    }


def main() -> None:
    flags = harness.parser(__doc__)
    flags.add_argument("--corpus", action="append", choices=CORPORA, help="repeats (default: all five)")
    options = flags.parse_args()
    corpora = options.corpus or list(CORPORA)
    results = dict(zip(corpora, harness.each(measure, corpora, options.workers, "Corpora"), strict=True))
    lines: list[list[object]] = []
    for corpus, result in results.items():
        for name, row in (result["operations"] | result["totals"]).items():
            lines.append([corpus, name, row["n"], row["score"], f"{row['mean_size']:.1f}"])
        lines.append([corpus, "weighted", "", result["weighted"], ""])
    text = harness.table(["Corpus", "Scenarios", "n", "Score", "Mean size"], lines)
    harness.report("longmemcode", {"corpora": results}, options, text)


if __name__ == "__main__":
    harness.run(main)
