"""Score `search` and `context` on queries that others wrote.

questions  NDCG@10. A wanted file gains at the rank of its first hit, so ten hits in one file waste nine.
issues     Whether every edited file, or function, is among the first k. A report is asked at the commit before its fix.
commits    The share of a commit's files that are among the first five, with its subject asked at its parent.

`in_context` is whether the default pack holds every edited function, or the share of the files that it names.
"""

from __future__ import annotations

import argparse
import math
import sys
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam, CamError
from cam.code.query.results import SearchHit
from eval import harness
from eval.searchgold import sets
from eval.searchgold.sets import Sample, Target

Scores = dict[str, float]


def _covers(hit: SearchHit, target: Target) -> bool:
    first, last = target.lines or (0, math.inf)
    return f"/{hit['file_path']}".endswith("/" + target.path) and hit["end_line"] >= first and hit["start_line"] <= last


def _lines(cam: Cam, target: Target) -> tuple[float, float]:
    """Of a function. A label leaves out the functions around a nested one, so any of that name in the file will do."""
    with suppress(CamError):
        if (found := cam.read(f"{target.path}/{target.name.replace('.', '/')}"))["status"] == "ok":
            return found["start_line"], found["end_line"]
    return 0, math.inf


def questions(cam: Cam, sample: Sample, _: bool) -> Scores:
    hits = cam.search(sample.text, limit=10)["hits"]
    places = {next((at for at, hit in enumerate(hits) if _covers(hit, target)), -1) for target in sample.targets} - {-1}
    gains = [1 / math.log2(place + 2) for place in range(10)]
    score = sum(gains[place] for place in places) / sum(gains[: len(sample.targets)])
    return {"ndcg@10": score, sample.category: score, "semble": sample.rival or 0}


def issues(cam: Cam, sample: Sample, with_context: bool) -> Scores:
    hits = cam.search(sample.text[: sets.LONGEST_QUERY], limit=50)["hits"]
    files = list(dict.fromkeys(hit["file_path"] for hit in hits))
    wanted = [((target.path, target.name.rpartition(".")[2]), *_lines(cam, target)) for target in sample.targets]

    def among(found: list[tuple[str, str, int]]) -> bool:
        return all(any(each[:2] == name and first <= each[2] <= last for each in found) for name, first, last in wanted)

    scores: Scores = {f"file@{k}": all(target.path in files[:k] for target in sample.targets) for k in (5, 1)}
    scores["function@10"] = among([(hit["file_path"], hit["name"], hit["start_line"]) for hit in hits[:10]])
    if with_context:
        packed = [
            item["id"].split(":") for item in cam.context(sample.text[:20_000])["items"] if item["type"] == "symbol"
        ]
        scores["in_context"] = among([(each[0], each[-2], int(each[-1].partition("#")[0])) for each in packed])
    return scores


def commits(cam: Cam, sample: Sample, with_context: bool) -> Scores:
    files = list(dict.fromkeys(hit["file_path"] for hit in cam.search(sample.text, limit=50)["hits"]))
    scores = {"recall@5": harness.mean([target.path in files[:5] for target in sample.targets])}
    if with_context:
        pack = cam.context(sample.text)["context"]
        scores["in_context"] = harness.mean([target.path in pack for target in sample.targets])
        scores["context_tokens"] = len(pack) / 4
    return scores | {"bm25_recall@5": sample.rival or 0}


SCORERS = {"questions": questions, "issues": issues, "commits": commits}


def ask(options: argparse.Namespace, project: sets.Project) -> list[Scores]:
    rows = []
    for root, samples in sets.visit(project, options.group):
        with harness.scratch(), Cam(root) as cam:
            for sample in samples:
                rows.append(SCORERS[project.kind](cam, sample, not options.no_context))
                if options.show and next(iter(rows[-1].values())) < 0.5:
                    got = [hit["path"] for hit in cam.search(sample.text[:20_000], limit=3)["hits"]]
                    wanted = [f"{target.path} {target.name}".strip() for target in sample.targets]
                    print(f"{sample.text[:100]!r} wants {wanted}, got {got}", file=sys.stderr)
    return rows


def means(rows: list[Scores]) -> Scores:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {"n": len(rows)} | {name: harness.mean(values) for name, values in columns.items()}


def main() -> None:
    flags = harness.parser(__doc__)
    flags.add_argument("kind", choices=sets.KINDS)
    flags.add_argument("--only", nargs="+", default=(), help="only the repositories whose names hold one of these")
    flags.add_argument("--group", type=harness.positive, default=1, help="ask at every Nth commit only (default: 1)")
    flags.add_argument("--no-context", action="store_true", help="score `search` alone")
    flags.add_argument("--show", action="store_true", help="print the misses")
    options = flags.parse_args()
    projects = sets.load(options.kind, options.only)
    parts = harness.each(partial(ask, options), projects, options.workers, "Repositories")
    result = {project.repo: means(rows) for project, rows in zip(projects, parts, strict=True)}
    result["all"] = means([row for rows in parts for row in rows])
    lines = [[name, *(row.get(column, "") for column in result["all"])] for name, row in result.items()]
    text = harness.table(["Repository", *result["all"]], lines)
    harness.report(f"searchgold-{options.kind}", {"group": options.group, "results": result}, options, text)


if __name__ == "__main__":
    harness.run(main)
