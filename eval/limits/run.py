"""Give the real command inputs far over each limit, and huge or odd ones that have none, under caps on memory and time.

    python -m eval limits                  # every case
    python -m eval limits diff routes      # those with one of these words in their name

Each case gets a scratch project. It passes if the outcome is the documented one, no process meets a cap, and the next
command still finds the project's code and its memory. It needs Linux, and uses the hash embedder.
"""

from __future__ import annotations

import os
import resource
import sys
from pathlib import Path
from subprocess import SubprocessError
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from cam import Cam
from eval import harness
from eval.limits import code_bounds, door_bounds, memory_bounds, unbounded  # noqa: F401
from eval.limits.stage import CASES, KEPT, Caps, Case, Failed, Stage, expect


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def attempt(case: Case, caps: Caps) -> dict[str, Any]:
    with harness.scratch() as root:
        stage = Stage(root, caps._replace(seconds=caps.seconds * case.patience))
        harness.git(root, "init", "-q")
        stage.write({"probe.py": "def probe():\n    return 1\n"})
        stage.commit()
        with Cam(root) as cam:
            cam.add(KEPT, "Callers rely on that.", about="probe.py/probe")
        start, passed = _cpu_seconds(), False
        try:
            outcome = case.attempt(stage)
            expect(KEPT in str(stage.answer("read", "probe.py/probe")), "the next command lacks the memory")
            passed = True
        except (Failed, harness.EvalError, OSError, LookupError, SubprocessError) as error:
            outcome = f"FAILED: {str(error)[:300]}"
    row = {"case": case.name, "input": case.size, "passed": passed, "outcome": outcome}
    row |= {"cpu_seconds": round(_cpu_seconds() - start, 1), "peak_mb": round(stage.peak_mb)}
    print(f"{case.name}: {outcome} ({row['cpu_seconds']} s, {row['peak_mb']} MB)", file=sys.stderr, flush=True)
    return row


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("words", nargs="*", help="only the cases with one of these in their name")
    parser.add_argument("--megabytes", type=harness.positive, default=2048, help="address space (default: 2048)")
    parser.add_argument("--seconds", type=harness.positive, default=30, help="CPU time of a process (default: 30)")
    options = parser.parse_args()
    cases = [case for case in CASES if not options.words or any(word in case.name for word in options.words)]
    if not cases:
        raise harness.EvalError(f"no case has such a name; they are {', '.join(case.name for case in CASES)}")
    os.environ["CAM_EMBED_MODEL"] = "hash"
    caps = Caps(options.megabytes, options.seconds)
    rows = [attempt(case, caps) for case in cases]
    failed = sum(not row["passed"] for row in rows)
    cells = [[row["case"], row["input"], str(row["cpu_seconds"]), row["peak_mb"], row["outcome"]] for row in rows]
    text = f"{harness.table(['case', 'input', 'CPU s', 'peak MB', 'outcome'], cells)}\n{failed} of {len(rows)} failed"
    harness.report("limits", {"caps": caps._asdict(), "failed": failed, "cases": rows}, options, text)
    sys.exit(bool(failed))


if __name__ == "__main__":
    harness.run(main)
