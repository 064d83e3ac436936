"""Working copies of repositories with their history, for the benchmarks that move through commits."""

from __future__ import annotations

import sys
from pathlib import Path

from cam.base.project import env
from eval import harness


def checkout(repository: str, revision: str | None = None) -> Path:
    """The clone of `owner/name` under the data folder, moved to `revision`. CAM_EVAL_HISTORY names another folder."""
    parent = Path(env("CAM_EVAL_HISTORY") or harness.data_folder() / "history").absolute()
    folder = parent / repository.replace("/", "+")
    if not folder.exists():
        print(f"Cloning {repository}", file=sys.stderr)
        parent.mkdir(parents=True, exist_ok=True)
        try:
            harness.git(parent, "clone", "--quiet", "--", f"https://github.com/{repository}", folder.name)
        except harness.EvalError as error:
            raise harness.EvalError(f"{error}; clone {repository}, with its history, into {folder}") from error
    if revision is not None:
        commit = harness.git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        harness.git(folder, "checkout", "--quiet", "--detach", commit)
    return folder
