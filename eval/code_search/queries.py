"""Queries that nobody wrote for this benchmark: commit subjects, each with the symbols that its commit changed."""

from __future__ import annotations

import argparse
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from cam import Cam
from cam.code.model.paths import is_test
from cam.code.query.results import ExportedNode
from eval import harness

TUNING = {
    "labstack/echo": "05489dc17301",
    "nats-io/nats.go": "850f889cf3d6",
    "tokio-rs/axum": "3d78036dcac2",
    "honojs/hono": "28a9c128912d",
    "vuejs/core": "e2bede96134f",
}
REPORTING = {
    "pytest-dev/pytest": "df87db7b0462",
    "caddyserver/caddy": "0cf03d32f7d9",
    "clap-rs/clap": "6982fb1c98c7",
    "vitejs/vite": "a98c8d95d552",
    "apache/commons-lang": "d15939ef46f0",
}
_COMMITS = 1000
_MAX_FILES = 2
_MAX_SYMBOLS = 3
_MIN_WORDS = 4
_UPKEEP = re.compile(r"^(chore|docs?|style|ci|build|tests?|revert|release)\b|\b(typos?|lint\w*|clippy|bump)\b", re.I)
_DECORATION = re.compile(r"^(feat|fix|perf|refactor)!?:|\(?#\d+\)?")


class Query(NamedTuple):
    text: str
    gold: frozenset[str]


def tuning_parser(description: str | None) -> argparse.ArgumentParser:
    flags = harness.described(description)
    flags.add_argument("--repo", action="append", choices=TUNING, help="only this tuning repository; repeats")
    return flags


def symbols_by_file(cam: Cam) -> dict[str, list[ExportedNode]]:
    found = defaultdict(list)
    for record in cam.export():
        if record["type"] == "edge":
            break
        if record["kind"] != "file":
            found[record["file_path"]].append(record)
    return found


def is_telling(subject: str) -> bool:
    return len(_DECORATION.sub("", subject).split()) >= _MIN_WORDS and not _UPKEEP.search(subject)


def mine(root: Path, symbols: dict[str, list[ExportedNode]], most: int) -> list[Query]:
    """From the newest small commits. A symbol is gold if `git blame` still gives one of its lines to the commit."""
    log = harness.git(root, "log", f"-n{_COMMITS}", "--no-merges", "--name-only", "--format=%x01%H %s")
    commits = [entry.strip().split("\n") for entry in log.split("\x01")[1:]]
    oldest = commits[-1][0].partition(" ")[0]
    blamed: dict[str, dict[str, set[str]]] = {}
    found: list[Query] = []
    for heading, *changed in commits[:-1]:
        commit, _, subject = heading.partition(" ")
        text = _DECORATION.sub("", subject).strip()
        paths = [path for path in changed if path in symbols and not is_test(path)]
        if len(found) >= most or len(paths) > _MAX_FILES or not is_telling(subject):
            continue
        for path in paths:
            if path not in blamed:
                blamed[path] = _blame(root, path, oldest, symbols[path])
        gold = frozenset(symbol for path in paths for symbol in blamed[path].get(commit, ()))
        if 0 < len(gold) <= _MAX_SYMBOLS:
            found.append(Query(text, gold))
    return found


def _blame(root: Path, path: str, oldest: str, symbols: list[ExportedNode]) -> dict[str, set[str]]:
    """For each commit, the innermost symbols around the lines that it wrote."""
    owners: dict[int, ExportedNode] = {}
    for symbol in symbols:
        around = owners.get(symbol["start_line"])
        if around is None or around["kind"] not in ("function", "method"):
            owners |= dict.fromkeys(range(symbol["start_line"], symbol["end_line"] + 1), symbol)
    found = defaultdict(set)
    spans = harness.git(root, "blame", "--incremental", f"{oldest}..HEAD", "--", path)
    for commit, first, count in re.findall(r"^([0-9a-f]{40}) \d+ (\d+) (\d+)$", spans, re.MULTILINE):
        for line in range(int(first), int(first) + int(count)):
            if line in owners:
                found[commit].add(owners[line]["id"])
    return found
