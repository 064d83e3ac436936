"""What the runners share: data, flags, workers, scratch projects and results.

A runner is a script in a package of its own:

    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from eval import harness

    def main() -> None:
        options = harness.parser(__doc__).parse_args()
        rows = harness.each(score, load(harness.dataset("name")), options.workers, "Questions")
        harness.report("name", {"recall": ...}, options, harness.table(["R@5"], [[...]]))

    if __name__ == "__main__":
        harness.run(main)
"""

from __future__ import annotations

import argparse
import gzip
import json
import math
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from cam import CamError
from cam.base import progress
from cam.base.project import env

HERE = Path(__file__).resolve().parent
RESULTS = HERE / "results"

Item = TypeVar("Item")
Result = TypeVar("Result")


class EvalError(Exception):
    """A run cannot go on; the message says what to do."""


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except (EvalError, CamError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def described(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = described(description)
    flags.add_argument("--workers", type=positive, default=1, help="processes to use (default: 1)")
    flags.add_argument("--json", action="store_true", help="print the result as JSON")
    flags.add_argument("--save", nargs="?", const="", metavar="NAME", help="also write eval/results/NAME.json")
    return flags


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def data_folder() -> Path:
    return Path(env("CAM_EVAL_DATA") or HERE / "data").absolute()


def dataset(name: str) -> Path:
    """The file or folder of a table in datasets.toml. A pinned repository is cloned if it is missing."""
    entry = tomllib.loads((HERE / "datasets.toml").read_text("utf-8"))[name]
    variable = "CAM_EVAL_" + name.upper()
    named = env(variable)
    path = Path(named).expanduser().absolute() if named else data_folder() / str(entry["path"])
    if not path.exists():
        if named or "git" not in entry:
            how = entry.get("how") or f"check out {entry['revision']}"
            source = entry.get("source") or entry["git"]
            raise EvalError(f"{path} is missing. From {source}, {how}; put it there, or set {variable} to its place")
        try:
            clone(entry["git"], entry["revision"], path)
        except EvalError as error:
            raise EvalError(f"{error}, or set {variable} to a checkout") from error
    return path / str(entry.get("folder", ""))


def git(folder: Path, *words: str) -> str:
    try:
        command = ["git", "-c", "core.quotePath=false", *words]
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except OSError as error:
        raise EvalError(f"cannot run git in {folder}: {error.strerror}") from error
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()
        raise EvalError(f"git {words[0]} failed in {folder}: {said}") from error
    return done.stdout.decode(errors="replace")


def clone(url: str, revision: str, into: Path) -> None:
    """Check out one tag or full commit hash, without history. The folder appears whole or not at all."""
    print(f"Cloning {url} at {revision}", file=sys.stderr)
    into.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
        draft = Path(scratch) / "clone"
        draft.mkdir()
        try:
            git(draft, "init")
            git(draft, "fetch", "--depth=1", "--", url, revision)
            git(draft, "checkout", "--detach", "FETCH_HEAD")
        except EvalError as error:
            raise EvalError(f"cannot clone {url} ({error}); check out {revision} in {into}") from error
        draft.rename(into)


def read_json(path: Path) -> Any:
    """A JSON file, gzipped if its name says so."""
    try:
        data = path.read_bytes()
        return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    except (OSError, ValueError, EOFError) as error:
        raise EvalError(f"cannot read {path} ({error}); eval/datasets.toml says where to get it") from error


@contextmanager
def scratch(config: str = "") -> Iterator[Path]:
    """An empty project, with a CAM_HOME of its own that holds `config`, and shares only the user's models."""
    from cam.base.embedding.model_files import models_folder

    models, before = models_folder(), os.environ.get("CAM_HOME")
    with tempfile.TemporaryDirectory(prefix="cam-eval-") as folder:
        home, project = Path(folder) / "home", Path(folder) / "project"
        home.mkdir()
        project.mkdir()
        (home / "config.toml").write_text(config, "utf-8")
        with suppress(OSError):
            models.mkdir(parents=True, exist_ok=True)
            (home / "models").symlink_to(models, target_is_directory=True)
        os.environ["CAM_HOME"] = str(home)
        try:
            yield project
        finally:
            os.environ["CAM_HOME"] = before or ""


def copy_project(source: Path, into: Path, *ignored: str) -> None:
    """Copy a checkout into a scratch project, without its `.cam` and anything named in `ignored`."""
    shutil.copytree(source, into, symlinks=True, ignore=shutil.ignore_patterns(".cam", *ignored), dirs_exist_ok=True)


def each(work: Callable[[Item], Result], items: Sequence[Item], workers: int, label: str) -> list[Result]:
    """`work`'s result for each item, in order. With several workers it must be a module's function, or a `partial`."""
    results = []
    with ExitStack() as stack:
        found: Iterator[Result] = map(work, items)
        if workers > 1:
            pool = ProcessPoolExecutor(workers, get_context("spawn"))
            stack.callback(pool.shutdown, cancel_futures=True)
            found = pool.map(work, items)
        with progress.listening(progress.Bars() if sys.stderr.isatty() else _Lines()):
            advance = stack.enter_context(progress.task(label, len(items)))
        for result in found:
            results.append(result)
            advance(1)
    return results


class _Lines:
    """Progress for a log: a line every ten seconds."""

    def __init__(self) -> None:
        self._due = 0.0

    def update(self, label: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + 10
            print(f"{label}: {done}/{total}", file=sys.stderr, flush=True)

    def finish(self, label: str) -> None:
        pass


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def mean(values: Sequence[float]) -> float:
    return round(sum(values) / len(values), 4) if values else 0.0


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank: `percentile(times, 0.95)`."""
    return round(sorted(values)[max(0, math.ceil(share * len(values)) - 1)], 2) if values else 0.0


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [list(header), *([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def report(name: str, result: Mapping[str, Any], options: argparse.Namespace, text: str) -> None:
    """Print `text` or the JSON, and with `--save` write the result file, by default `name`.json."""
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    whole = {**result, "machine": machine}
    if options.save is not None:
        RESULTS.mkdir(exist_ok=True)
        (RESULTS / f"{options.save or name}.json").write_text(json.dumps(whole, indent=1) + "\n", "utf-8")
    print(json.dumps(whole) if options.json else text)
