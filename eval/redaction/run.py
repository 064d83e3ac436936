"""Count what the redactor would take out of real source: every text file in each checkout.

Public source holds no live secret, so each finding is a false positive or a test's dummy credential, which nothing
could tell from a real one. Findings in tests and docs are therefore counted apart from those in the code itself.
"""

from __future__ import annotations

import re
import sys
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam.base.decoding import decode
from cam.code.model.paths import is_test
from cam.memory.model import limits, redaction
from eval import harness

_SKIPPED = re.compile(r"(?:^|/)(?:\.git|\.cam|node_modules)/")
_DOCS = re.compile(r"(?:^|/)(?:docs?|examples?)/|\.(?:md|rst|txt|po)$")


def measure(checkout: Path) -> dict[str, Any]:
    if not checkout.is_dir():
        raise harness.EvalError(f"{checkout} is not a folder; name a checkout")
    lines = {"code": 0, "other": 0}
    findings: dict[str, list[str]] = {"code": [], "other": []}
    characters, seconds = 0, 0.0
    for path in sorted(checkout.rglob("*")):
        name = path.relative_to(checkout).as_posix()
        if _SKIPPED.search(name):
            continue
        text = decode(path.read_bytes()) if path.is_file() and path.stat().st_size <= limits.BODY else None
        if not text:
            continue
        part = "other" if is_test(name) or _DOCS.search(name) else "code"
        start = time.process_time()
        spans = sorted(set(redaction.find(text)))
        seconds += time.process_time() - start
        characters += len(text)
        lines[part] += text.count("\n")
        for first, stop in spans:
            before = text[max(0, first - 50) : first].rpartition("\n")[2].lstrip()
            findings[part].append(f"{name}: {before}«{' '.join(text[first:stop][:60].split())}»")
    return {"name": checkout.name, "lines": lines, "findings": findings, "characters": characters, "seconds": seconds}


def main() -> None:
    flags = harness.parser(__doc__)
    flags.add_argument("checkouts", nargs="+", type=Path)
    flags.add_argument("--show", action="store_true", help="print each finding")
    options = flags.parse_args()
    measured = harness.each(measure, [path.resolve() for path in options.checkouts], options.workers, "Checkouts")
    header = ["checkout", "lines of code", "findings", "lines of tests and docs", "findings there"]
    rows = [
        [row["name"], *(count for part in row["lines"] for count in (row["lines"][part], len(row["findings"][part])))]
        for row in measured
    ]
    rows.append(["all", *(sum(column) for column in list(zip(*rows, strict=True))[1:])])
    speed = sum(row["characters"] for row in measured) / 1e6 / max(sum(row["seconds"] for row in measured), 1e-6)
    shown = [f"{part}  {text}" for row in measured for part, found in row["findings"].items() for text in found]
    text = "\n".join([*(shown if options.show else ()), harness.table(header, rows), f"{speed:.1f} MB a CPU second"])
    result = {"rows": [dict(zip(header, row, strict=True)) for row in rows], "mb_per_second": round(speed, 1)}
    harness.report("redaction", result, options, text)


if __name__ == "__main__":
    harness.run(main)
