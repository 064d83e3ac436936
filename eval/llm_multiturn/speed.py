"""How long a warm `context` takes on Django, as a server that follows the disk gives it, with anchored memories."""

from __future__ import annotations

import shutil
import sys
import time
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from eval import harness, recalling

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


def timed(cam: Cam, task: str) -> tuple[float, float]:
    """Wall and processor milliseconds."""
    wall, processor = time.perf_counter(), time.process_time()
    cam.context(task)
    return (time.perf_counter() - wall) * 1000, (time.process_time() - processor) * 1000


def main() -> None:
    flags = recalling.parser(__doc__)
    flags.add_argument("--repo", type=Path, help="another project than Django")
    options = flags.parse_args()
    source = options.repo or harness.dataset("django")
    embedder = recalling.settle_embedder(options)
    with harness.scratch() as project:
        shutil.copytree(source, project, True, shutil.ignore_patterns(".git", ".cam"), dirs_exist_ok=True)
        with Cam(project) as cam:
            cam.sync()
            cam._graph.follow()
            for task in TASKS:
                for hit in cam.search(task, limit=5)["hits"]:
                    cam.add(f"A note on {hit['name']}", f"Learnt while asking: {task}.", about=hit["id"])
            cam.context(TASKS[0])
            times = harness.each(partial(timed, cam), TASKS * ROUNDS, 1, "Packs")
            first, again = timed(cam, ""), timed(cam, "")
            status = cam.status()
    figures = {
        clock: {
            "median_ms": harness.percentile([each[at] for each in times], 0.5),
            "p95_ms": harness.percentile([each[at] for each in times], 0.95),
            "first_orientation_ms": round(first[at], 2),
            "next_orientation_ms": round(again[at], 2),
        }
        for at, clock in enumerate(("wall", "processor"))
    }
    result = {"files": status["files"], "memories": status["solutions"], "embedder": embedder, **figures}
    text = harness.table(["clock", *figures["wall"]], [[clock, *row.values()] for clock, row in figures.items()])
    harness.report("context_speed", result, options, text)


if __name__ == "__main__":
    harness.run(main)
