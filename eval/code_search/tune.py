"""Refit cam/code/search/weights.py, on repositories and commits that `code_search` does not report.

The samples are the three sets of `searchgold`, and commits mined from applications and libraries. The weights of units
are fitted first, then those of files, then the order of hits. Each is fitted on all samples, and then for each form of
query from there. `searchgold` reports the same samples, so the scores are also given with each repository held out.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam.code.search import scoring, weights
from cam.code.search.corpus import Flags, Floats
from cam.code.search.query import FORMS
from cam.code.search.signals import Signals
from eval import fitting, harness
from eval.code_search import cases, mined, reshaping
from eval.code_search.cases import Case
from eval.searchgold import sets

_PRIORS = frozenset(
    """size head_size callable is_constructor nested private type is_file
    prose data test changelog translation aside""".split()
)
"""What may count against a candidate. Evidence may not."""
_UNIT_SHARES = {"questions": 0.4, "issues": 1, "messages": 0.5, "symbols": 1, "edits": 0.7}
_FILE_SHARES = _UNIT_SHARES | {"questions": 1.2, "commits": 0.7, "applications": 0.7, "symbols": 0.4, "edits": 0.3}
"""How much each set counts in a fit, whatever its size."""
_DECAY, _FORM_DECAY = 0.001, 0.01
"""How strongly the common weights are drawn to zero, and those of one form to the common ones."""
_ORDERS = {"trailing": (0.6, 0.4, 0.8, 1), "crowding": (0.8, 0, 0.4, 1.5, 3)}
_RIVALS = 4
Weighed = tuple[Floats, Floats]
Table = dict[str, tuple[float, ...]]


def _fit(table: Table, found: Iterable[tuple[Case, Signals, Flags]], shares: dict[str, float]) -> None:
    asked: list[Case] = []
    rows: list[fitting.Case] = []
    for each, signals, right in found:
        if right.any():
            asked.append(each)
            rows.append((np.stack([signals[name] for name in table], 1).astype(float), right.astype(float)))
    sizes = Counter(each.kind for each in asked)
    worth = [shares[each.kind] / sizes[each.kind] for each in asked]
    fit = partial(fitting.fit, free=[name in _PRIORS for name in table], steps=100)
    common = fit(rows, decay=_DECAY, worth=worth)
    columns = []
    for form in range(len(FORMS)):
        own = [at for at, each in enumerate(asked) if each.findings.query.form == form]
        refitted = partial(fit, decay=_FORM_DECAY, worth=[worth[at] for at in own], start=common)
        columns.append(refitted([rows[at] for at in own]) if own else common)
    table.update(zip(table, map(tuple, np.transpose(columns).round(2).tolist()), strict=True))


def refit(samples: Sequence[Case]) -> None:
    """Replace the weights of units and of files, in this process. Relations start from the weights in force."""

    def units(each: Case) -> tuple[Case, Signals, Flags]:
        """A unit is set against those of its own file, and of the few others that match best."""
        of_files, homes = each.findings.evidence.of_files, each.findings.evidence.homes
        rivals = np.argsort(-of_files["passage"] * (1 - of_files["test"]) * (1 - of_files["prose"]))
        kept = np.isin(homes, [*homes[each.best], *rivals[:_RIVALS]])
        signals = scoring.related_signals(each.findings)
        return each, {name: signals[name][kept] for name in weights.UNITS}, each.best[kept]

    def files(each: Case) -> tuple[Case, Signals, Flags]:
        signals = scoring.related_signals(each.findings)
        own = scoring.unit_scores(signals, each.findings.query)
        return each, scoring.file_signals(each.findings.evidence, signals, own), np.any(each.files, axis=0)

    _fit(weights.UNITS, (units(each) for each in samples if each.best.any()), _UNIT_SHARES)
    _fit(weights.FILES, map(files, samples), _FILE_SHARES)


def _by_measure(samples: Sequence[Case], measures: Iterable[dict[str, float]]) -> dict[str, list[float]]:
    found = defaultdict(list)
    for each, own in zip(samples, measures, strict=True):
        for name, value in own.items():
            found[f"{each.kind}:{name}"].append(value)
    return found


def measured(samples: Sequence[Case]) -> dict[str, list[float]]:
    return _by_measure(samples, map(cases.measures, samples))


def held_out(samples: Sequence[Case], folds: int) -> dict[str, list[float]]:
    """Each repository is scored with weights that were fitted without it. Those with reports are in different folds."""
    repos = list(dict.fromkeys(each.repo for each in sorted(samples, key=lambda each: each.kind != "issues")))
    found: dict[str, list[float]] = defaultdict(list)
    for fold in range(folds):
        refit([each for each in samples if each.repo not in repos[fold::folds]])
        for name, values in measured([each for each in samples if each.repo in repos[fold::folds]]).items():
            found[name] += values
    return found


def reorder(samples: Sequence[Case]) -> None:
    """Choose `weights.ORDER` for each form of query, by the benchmarks' own measures."""
    sizes = Counter(each.kind for each in samples)
    for form in range(len(FORMS)):
        own = [(each, scoring.weighed(each.findings)) for each in samples if each.findings.query.form == form]

        def score(values: fitting.Values, form: int = form, own: list[tuple[Case, Weighed]] = own) -> float:
            for name, value in values.items():
                weights.ORDER[name] = (*weights.ORDER[name][:form], value, *weights.ORDER[name][form + 1 :])
            return sum(
                harness.mean([*cases.measures(each, weighed).values()]) * _FILE_SHARES[each.kind] / sizes[each.kind]
                for each, weighed in own
            )

        score(fitting.climb(_ORDERS, score, least_gain=0.002))


def source() -> str:
    def table(name: str) -> str:
        rows = "".join(f'    "{signal}": {values},\n' for signal, values in getattr(weights, name).items())
        return f"{name}: dict[str, tuple[float, ...]] = {{\n{rows}}}\n"

    return f'"""{weights.__doc__}"""\n\n' + "".join(map(table, ("UNITS", "FILES", "ORDER")))


def main() -> None:
    flags = harness.described(__doc__)
    flags.add_argument("--repo", action="append", help="only this repository; repeats")
    flags.add_argument("--folds", type=int, default=3, help="for the held-out scores; 0 for none (default: 3)")
    flags.add_argument(
        "--shapes", type=harness.positive, metavar="N", help="refit shapes.py instead, on every Nth sample"
    )
    flags.add_argument("--write", action="store_true", help="replace the file that is refitted")
    flags.add_argument("--workers", type=harness.positive, default=1)
    options = flags.parse_args()
    miners: list[tuple[Callable[[str], sets.Project], str]] = [(mined.application, repo) for repo in mined.APPLICATIONS]
    miners += [(mined.library, repo) for repo in mined.LIBRARIES]
    miners += [(mined.edits, repo) for repo in mined.EDITED]
    projects = [project for kind in sets.KINDS for project in sets.load(kind, options.repo or ())]
    projects += [mine(repo) for mine, repo in miners if repo in (options.repo or [repo])]

    if options.shapes:
        tries = harness.each(partial(reshaping.collect, options.shapes), projects, options.workers, "Repositories")
        values, table = reshaping.chosen(each for part in tries for each in part)
        print(table)
        if options.write:
            reshaping.write(values)
        return
    samples = [each for part in harness.each(cases.collect, projects, options.workers, "Repositories") for each in part]
    columns = {"Shipped": measured(samples)} | ({"Held out": held_out(samples, options.folds)} if options.folds else {})
    refit(samples)
    reorder(samples)
    columns["Refitted"] = measured(samples)
    rows = [[name, *(harness.mean(column[name]) for column in columns.values())] for name in columns["Shipped"]]
    print(harness.table(["Measure", *columns], rows), source(), sep="\n\n")
    if options.write:
        Path(weights.__file__).write_text(source(), "utf-8")


if __name__ == "__main__":
    harness.run(main)
