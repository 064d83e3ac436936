"""The three sets, as samples to ask at a commit.

Each is a gzipped JSON list of projects, with `repo` (OWNER/NAME) and a list named like the set:

    questions  {query, category, targets}; a target is a path, or {path, start_line, end_line}. The project also has
               `commit`, the `folder` that is indexed, and `semble`, that tool's published score
    issues     {id, commit, text, functions}; a function is `PATH:Owner.name`
    commits    {parent, subject, files, bm25}; the last is whole-file BM25's recall@5
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from eval import checkouts, harness

KINDS = ("questions", "issues", "commits")
LONGEST_QUERY = 4096
"""Characters of a report that `search` is given."""


class Target(NamedTuple):
    path: str
    """Within the folder that is indexed."""
    name: str = ""
    """A qualified name, if only that symbol is right."""
    lines: tuple[int, int] | None = None
    """If only a hit that overlaps these is right."""


class Sample(NamedTuple):
    text: str
    commit: str
    targets: list[Target]
    category: str = ""
    rival: float | None = None
    """Another system's score."""


class Project(NamedTuple):
    kind: str
    repo: str
    folder: str
    samples: list[Sample]


def load(kind: str, only: Sequence[str] = ()) -> list[Project]:
    return [
        Project(kind, project["repo"], project.get("folder", ""), [_sample(project, row) for row in project[kind]])
        for project in harness.read_json(harness.dataset("searchgold") / f"{kind}.json.gz")
        if not only or any(word in project["repo"] for word in only)
    ]


def _sample(project: dict[str, Any], row: dict[str, Any]) -> Sample:
    if "functions" in row:
        return Sample(row["text"], row["commit"], [Target(*each.split(":")) for each in row["functions"]])
    if "subject" in row:
        return Sample(row["subject"], row["parent"], [Target(path) for path in row["files"]], rival=row["bm25"])
    targets = []
    for target in ({"path": each} if isinstance(each, str) else each for each in row["targets"]):
        lines = (int(target["start_line"]), int(target["end_line"])) if "start_line" in target else None
        targets.append(Target(target["path"].removeprefix(project["folder"] + "/"), lines=lines))
    return Sample(row["query"], project["commit"], targets, row["category"], project["semble"])


def visit(project: Project, group: int) -> Iterator[tuple[Path, list[Sample]]]:
    """The project's folder at each commit in turn, oldest first, with the samples to ask there.

    So many neighbouring commits share the checkout of the earliest, which spares syncs and shows no sample its fix.
    """
    clone = checkouts.checkout(project.repo)
    commits = list(dict.fromkeys(sample.commit for sample in project.samples))
    commits.sort(key=lambda commit: int(harness.git(clone, "show", "-s", "--format=%ct", commit, "--")))
    for start in range(0, len(commits), group):
        near = commits[start : start + group]
        root = checkouts.checkout(project.repo, near[0]) / project.folder
        yield root, [sample for sample in project.samples if sample.commit in near]
