"""The time from following a link in `cam ui` until its view is drawn, on Django with 10,000 memories.

It needs chromium on PATH, and the project's `dev` extra.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from eval import harness
from eval.recall_speed import made_up
from eval.speed import processes

PINNED = 200
EDITED = "django/utils/text.py"

_FOLLOW = """async (hash) => {
    const main = document.querySelector("main"), start = performance.now();
    await new Promise((done) => {
        new MutationObserver(() => main.ariaBusy === "false" && done()).observe(main, {attributes: true});
        location.hash = hash;
    });
    await new Promise(requestAnimationFrame);
    return [performance.now() - start, main.querySelector(".empty")?.textContent];
}"""


def fill(project: Path, count: int) -> str:
    """Half of the memories have faded, and some are pinned to code, of which a part then changes. Returns an id."""
    notes: list[dict[str, Any]] = list(made_up.notes(count, seed=1))
    with Cam(project, clock=lambda: time.time() - 30 * 86400) as cam:
        cam.add_batch(notes[: count // 2])
    with Cam(project) as cam:
        hits = [*cam.find("e", file=EDITED, limit=20)["hits"], *cam.find("get_", scope="django", limit=PINNED)["hits"]]
        for note, hit in zip(notes[count // 2 :], hits[:PINNED], strict=False):
            note["about"] = hit["id"]
        added = cam.add_batch(notes[count // 2 :])["memories"]
    file = project / EDITED
    file.write_text(file.read_text("utf-8").replace("return ", "return None or "), "utf-8")
    return added[0]["id"]


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--memories", type=harness.positive, default=10_000)
    parser.add_argument("--runs", type=harness.positive, default=7, help="visits to each view (default: 7)")
    options = parser.parse_args()
    if (chromium := shutil.which("chromium")) is None:
        raise harness.EvalError("there is no chromium on PATH; install it")
    with harness.scratch() as project:
        harness.copy_project(harness.dataset("django"), project)
        views = {
            "tree": "memories",
            "timeline": "timeline?offset=400",
            "search": "search?q=database+migration+timeout",
            "memory": f"memory?id={fill(project, options.memories)}",
            "review": "review",
            "folder": "code?path=tests",
            "file": "symbol?path=django/db/models/query.py",
            "symbol": "symbol?path=django/urls/base.py/reverse",
            "find": "find?q=get",
            "status": "status",
        }
        times: dict[str, list[float]] = {name: [] for name in views}
        command = [sys.executable, "-m", "cam", "ui", "--no-open", "--json"]
        with processes.started(command, project, os.environ) as server, sync_playwright() as playwright:
            assert server.stdout is not None
            page = playwright.chromium.launch(
                executable_path=chromium, args=["--disable-background-networking"]
            ).new_page()
            page.goto(json.loads(server.stdout.readline())["url"] + "#/status")
            page.wait_for_selector("main[aria-busy=false]")
            for name, link in [*views.items()] * options.runs:
                elapsed, nothing = page.evaluate(_FOLLOW, "#/" + link)
                if nothing:
                    raise harness.EvalError(f"the {name} view shows no data: {nothing}")
                times[name].append(elapsed)
    result = {name: {"first_ms": round(runs[0]), "median_ms": round(median(runs))} for name, runs in times.items()}
    table = harness.table(["view", "first ms", "median ms"], [[name, *row.values()] for name, row in result.items()])
    harness.report("ui_speed", {"memories": options.memories, "views": result}, options, table)


if __name__ == "__main__":
    harness.run(main)
