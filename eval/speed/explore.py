"""How long a warm `search`, `context` and `impact` take on Django, in a process that follows the disk.

A `report` is a task made into a bug report of about 4,000 characters, with a description, an example and a traceback.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from eval import harness, recalling
from eval.speed.reports import report

TASKS = (
    "where is the CSRF token rotated",
    "make slugify keep underscores",
    "why does QuerySet.filter clone the query",
    "add a system check for duplicate URL names",
    "how are migrations ordered across apps",
    "sessions expire too early after a password change",
    "who calls `reverse`",
    "the admin changelist loses its filters when paginating",
    "support a timeout in the SMTP email backend",
    "template variables are escaped twice in the join filter",
    "how does the test runner create databases in parallel",
    "ModelForm does not validate unique constraints with a condition",
    "cache keys longer than memcached allows",
    "serve static files with hashed names",
    "convert a naive datetime to the current time zone",
    "roll back to a savepoint when a nested atomic block fails",
    "limit the size of uploaded files held in memory",
    "which password hasher is used and when is a hash upgraded",
    "signals with async receivers are sent in the wrong order",
    "prefetch_related issues one query for each object",
)
ROUNDS = 3


def timed(ask: Callable[[str], object], question: str) -> float:
    return round(harness.milliseconds(partial(ask, question)), 2)


def main() -> None:
    flags = recalling.parser(__doc__)
    flags.add_argument("--repo", type=Path, help="another project than Django")
    options = flags.parse_args()
    source = options.repo or harness.dataset("django")
    embedder = recalling.settle_embedder(options)
    figures = {}
    with harness.scratch() as project:
        harness.copy_project(source, project)
        with Cam(project) as cam:
            cam.sync()
            cam.follow()
            first = {"search": timed(cam.search, TASKS[0])}
            symbols = []
            for task in TASKS:
                for hit in cam.search(task, limit=5)["hits"]:
                    cam.add(f"A note on {hit['name']}", f"Learnt while asking: {task}.", about=hit["id"])
                    symbols.append(hit["id"])
            if not symbols:
                raise harness.EvalError(f"no task matches any code in {source}")
            reports = [report(cam, task) for task in TASKS]
            asks: dict[str, tuple[Callable[[str], object], Sequence[str]]] = {
                "search": (cam.search, TASKS * ROUNDS),
                "context": (cam.context, TASKS * ROUNDS),
                "search, report": (cam.search, reports * ROUNDS),
                "context, report": (cam.context, reports * ROUNDS),
                "impact": (lambda symbol: cam.impact([symbol]), symbols),
            }
            for name, (ask, questions) in asks.items():
                first.setdefault(name, timed(ask, questions[0]))
                times = harness.each(partial(timed, ask), questions, 1, name)
                figures[name] = {
                    "first_ms": first[name],
                    "median_ms": harness.percentile(times, 0.5),
                    "p95_ms": harness.percentile(times, 0.95),
                }
            status = cam.status()
    result = {"files": status["files"], "memories": status["solutions"], "embedder": embedder, **figures}
    text = harness.table(["", *figures["search"]], [[name, *row.values()] for name, row in figures.items()])
    harness.report("explore_speed", result, options, text)


if __name__ == "__main__":
    harness.run(main)
