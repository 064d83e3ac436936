"""What the makers share: their arguments, and the file that they write.

It is gzipped JSON with `repo`, `commit`, `language`, `oracle` and `sites`, which maps a path to rows of
`[line, first_line, scope, name, answer]`. `line` holds the called name, `first_line` starts the call, and `scope`
starts the outermost function around it, or is 0. `answer` lists the acceptable `[path, line, name]`, or is `outside`
(a library), `local` (a parameter or inner function) or `unknown`. An optional `without` names folders not to index.
"""

from __future__ import annotations

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from eval import harness
from eval.callgraph.score import Definition

Answer = str | tuple[Definition, ...]


class Row(NamedTuple):
    line: int
    first_line: int
    scope: int
    name: str
    answer: Answer


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = harness.described(description)
    flags.add_argument("checkout", type=lambda text: Path(text).resolve())
    flags.add_argument("out", type=lambda text: Path(text).resolve(), help="the NAME.json.gz to write")
    flags.add_argument("--repo", required=True, metavar="OWNER/NAME")
    return flags


def tracked(root: Path, *patterns: str) -> list[str]:
    return harness.git(root, "ls-files", "--", *patterns).splitlines()


def write(options: argparse.Namespace, language: str, oracle: str, sites: Mapping[str, Sequence[Row]]) -> None:
    commit = harness.git(options.checkout, "rev-parse", "HEAD").strip()
    gold = {"repo": options.repo, "commit": commit, "language": language, "oracle": oracle, "sites": sites}
    options.out.write_bytes(gzip.compress(json.dumps(gold, separators=(",", ":")).encode(), mtime=0))
    tally = Counter(row.answer if isinstance(row.answer, str) else "inside" for rows in sites.values() for row in rows)
    print(options.repo, len(sites), "files", dict(tally))
