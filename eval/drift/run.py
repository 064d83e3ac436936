"""Drift: pin a memory to every symbol of a Python repository, replay its commits, and see which memories are flagged.

Only symbols in the files that a commit touches are counted, since no other can be flagged. After each commit, the
memories whose code changed are confirmed, and new symbols get theirs.
"""

from __future__ import annotations

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam, CamError
from eval import checkouts, harness
from eval.drift import truth
from eval.drift.truth import Place, Symbol

HISTORIES = {
    "pytest": ("pytest-dev/pytest", "df87db7b0462fb764ef73fa00561adf8ad047572", "src"),
    "flask": ("pallets/flask", "3.1.3", "src"),
}
"""The repository, its last commit to replay, and the folder to pin."""
SAME = ("untouched", "reformatted", "moved")
DIFFERENT = ("changed", "deleted")
STATES = ("current", "moved", "changed", "gone")


class Replay:
    def __init__(self, cam: Cam, folder: str) -> None:
        self._cam = cam
        self._folder = folder
        self._symbols: dict[Place, Symbol] = {}
        self._memories: dict[Place, str] = {}
        self.counts: Counter[tuple[str, str]] = Counter()
        self.errors: list[str] = []
        self.unpinned: set[Place] = set()
        self.unparsed = 0

    def step(self, commit: str) -> None:
        """Move to `commit`, judge the memories in the files that it touched, and bring them up to date."""
        root = self._cam.root
        listing = ("diff", "--name-only", "--no-renames", "HEAD") if self._symbols else ("ls-tree", "-r", "--name-only")
        paths = {
            path
            for path in harness.git(root, *listing, commit, "--", self._folder).splitlines()
            if path.endswith(".py")
        }
        harness.git(root, "checkout", "--quiet", "--force", "--detach", commit)
        before = {place: self._symbols.pop(place) for place in list(self._symbols) if place[0] in paths}
        after: dict[Place, Symbol] = {}
        for path in sorted(paths):
            try:
                with suppress(FileNotFoundError):
                    after |= truth.symbols(path, (root / path).read_text("utf-8"))
            except (SyntaxError, ValueError):
                self.unparsed += 1
                before = {place: symbol for place, symbol in before.items() if place[0] != path}
                for place in [place for place in self._memories if place[0] == path]:
                    self._cam.mem_forget(self._memories.pop(place))
        self._symbols |= after
        for place in sorted(before.keys() & self._memories.keys()):
            self._judge(commit, place, truth.fate(place, before, after))
        self._pin([place for place in after if place not in self._memories])

    def _judge(self, commit: str, place: Place, fate: str) -> None:
        memory = self._cam.mem_show(self._memories[place])
        state = memory["anchors"][0]["state"]
        self.counts[fate, state] += 1
        if memory["drifted"] != (fate in DIFFERENT):
            self.errors.append(f"{commit[:9]} {'/'.join(place)}: {fate}, but reported as {state}")
        if place not in self._symbols or state in ("moved", "gone"):
            self._cam.mem_forget(self._memories.pop(place))
        elif memory["drifted"] or fate == "changed":
            self._cam.mem_confirm(memory["id"])

    def _pin(self, places: list[Place]) -> None:
        records = [{"summary": "A fact", "body": "About this code.", "about": "/".join(place)} for place in places]
        try:
            added = self._cam.add_batch(records, hash_embed=True)["memories"] if records else []
        except CamError as error:
            if error.code not in ("not_found", "usage"):
                raise
            if len(places) == 1:
                self.unpinned.update(places)
            else:
                self._pin(places[: len(places) // 2])
                self._pin(places[len(places) // 2 :])
            return
        for place, memory in zip(places, added, strict=True):
            if memory["anchors"][0]["path"] == f"{place[0]}/{place[1].replace('.', '/')}":
                self._memories[place] = memory["id"]
            else:
                self.unpinned.add(place)


def replay(source: Path, revision: str, folder: str, most: int) -> dict[str, Any]:
    """The last `most` first-parent commits that touch Python files in `folder`, in a clone of `source`."""
    last = harness.git(source, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
    pattern = (Path(folder) / "*.py").as_posix()
    commits = harness.git(source, "rev-list", "--first-parent", f"-{most + 1}", last, "--", pattern).split()[::-1]
    if len(commits) < 2:
        raise harness.EvalError(f"{source} has no history of Python files in {folder}; see --folder")
    with harness.scratch() as project:
        harness.git(project, "clone", "--quiet", "--shared", "--no-checkout", "--", str(source), ".")
        if folder != ".":
            harness.git(project, "sparse-checkout", "set", "--", folder)
        with Cam(project) as cam:
            run = Replay(cam, folder)
            harness.each(run.step, commits, 1, "Commits")
    table = {fate: {state: run.counts[fate, state] for state in STATES} for fate in SAME + DIFFERENT}
    totals = {fate: sum(row.values()) for fate, row in table.items()}

    def flagged(fates: tuple[str, ...]) -> float:
        drifted = sum(table[fate]["changed"] + table[fate]["gone"] for fate in fates)
        return round(drifted / max(1, sum(totals[fate] for fate in fates)), 5)

    return {
        "commits": len(commits) - 1,
        "first": commits[0],
        "last": commits[-1],
        "same_flagged": flagged(SAME),
        "different_flagged": flagged(DIFFERENT),
        "states": table,
        "unpinned_symbols": len(run.unpinned),
        "unparsed_files": run.unparsed,
        "errors": run.errors,
    }


def main() -> None:
    flags = harness.parser(__doc__)
    flags.add_argument("--history", choices=HISTORIES, default="pytest")
    flags.add_argument("--repo", type=Path, help="replay this clone up to its HEAD instead; it is left as it is")
    flags.add_argument("--folder", default=".", help="with --repo: the folder whose symbols are pinned")
    flags.add_argument("--commits", type=harness.positive, default=200)
    options = flags.parse_args()
    if options.workers > 1:
        print("Commits are replayed in order, so --workers changes nothing.", file=sys.stderr)
    name, revision, folder = (options.repo.name, "HEAD", options.folder) if options.repo else HISTORIES[options.history]
    source = options.repo.absolute() if options.repo else checkouts.checkout(name)
    result = {"repository": name, **replay(source, revision, folder, options.commits)}
    lines = [
        harness.table(["by ast", *STATES], [[fate, *row.values()] for fate, row in result["states"].items()]),
        f"{result['commits']} commits: flagged {result['same_flagged']:.2%} of the symbols whose code stayed the same, "
        f"and {result['different_flagged']:.2%} of those changed or deleted",
    ]
    harness.report("drift", result, options, "\n".join(lines))


if __name__ == "__main__":
    harness.run(main)
