"""Working copies of repositories with their history, for the benchmarks that move through commits."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from cam.base.project import env
from eval import harness


def git(folder: Path, *words: str) -> str:
    try:
        command = ["git", "-c", "core.quotePath=false", *words]
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except OSError as error:
        raise harness.EvalError(f"cannot run git in {folder}: {error.strerror}") from error
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()
        raise harness.EvalError(f"git {words[0]} failed in {folder}: {said}") from error
    return done.stdout.decode(errors="replace")


def checkout(repository: str, revision: str | None = None) -> Path:
    """The clone of `owner/name` under the data folder, moved to `revision`. CAM_EVAL_HISTORY names another folder."""
    parent = Path(env("CAM_EVAL_HISTORY") or harness.data_folder() / "history").absolute()
    folder = parent / repository.replace("/", "+")
    if not folder.exists():
        print(f"Cloning {repository}", file=sys.stderr)
        parent.mkdir(parents=True, exist_ok=True)
        try:
            git(parent, "clone", "--quiet", "--", f"https://github.com/{repository}", folder.name)
        except harness.EvalError as error:
            raise harness.EvalError(f"{error}; clone {repository}, with its history, into {folder}") from error
    if revision is not None:
        commit = git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        git(folder, "checkout", "--quiet", "--detach", commit)
    return folder
