"""Time `cam hook claude` as a whole process for each event, in an indexed project with many memories.

    python eval/hooks/run.py --memories 1000 --source PATH/TO/A/CHECKOUT

The checkout is copied first. Without one, the project is a single file. The embedder is the one in force.
"""

from __future__ import annotations

import json
import random
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from cam import Cam
from eval import harness

VOCABULARY = """cache session token retry queue schema index lock worker timeout cookie locale upload router template
signal migration cursor socket header backup quota ledger invoice webhook sandbox cluster bundle theme captcha"""
FACT = "Gateway refunds are capped at three"


def fill(cam: Cam, count: int) -> None:
    chance = random.Random(0)

    def sentence(length: int) -> str:
        return " ".join(chance.choices(VOCABULARY.split(), k=length)).capitalize() + "."

    cam.add_batch({"summary": f"{sentence(6)} {n}", "body": sentence(60)} for n in range(count))
    cam.add(FACT, "A fourth gets the account banned.", about="hook_probe.py/probe")
    cam.state_set(task="Measure the hooks")
    cam.recall(FACT)


def measure(root: Path, rounds: int) -> dict[str, dict[str, float]]:
    """For each event, the times and how many of its runs gave the agent something."""
    events: dict[str, dict[str, object]] = {
        "SessionStart": {"source": "startup"},
        "UserPromptSubmit": {"prompt": "Why are gateway refunds capped?"},
        "PostToolUse": {"tool_name": "Edit", "tool_input": {"file_path": str(root / "hook_probe.py")}},
        "Stop": {"last_assistant_message": "Because a fourth gets the account banned."},
    }
    times: dict[str, list[float]] = {name: [] for name in events}
    answered = dict.fromkeys(events, 0)
    for number in range(rounds):
        for name, fields in events.items():
            if name == "PostToolUse":
                (root / "hook_probe.py").write_text(f"def probe():\n    return {number}\n")
            event = json.dumps({"hook_event_name": name, "session_id": str(number), "cwd": str(root), **fields})
            command = [sys.executable, "-P", "-m", "cam", "hook", "claude", "--capture"]
            start = time.perf_counter()
            done = subprocess.run(command, input=event.encode(), capture_output=True, check=True)
            times[name].append((time.perf_counter() - start) * 1000)
            if b"cam hook:" in done.stderr:
                raise harness.EvalError(f"{name} failed: {done.stderr.decode()}")
            answered[name] += bool(done.stdout)
    return {
        name: {
            "p50_ms": harness.percentile(ms, 0.5),
            "p95_ms": harness.percentile(ms, 0.95),
            "answered": answered[name],
        }
        for name, ms in times.items()
    }


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--source", type=Path, help="a checkout to use as the project")
    parser.add_argument("--memories", type=harness.positive, default=1000, help="default: 1000")
    parser.add_argument("--rounds", type=harness.positive, default=20, help="runs of each event (default: 20)")
    options = parser.parse_args()
    with harness.scratch() as root, Cam(root) as cam:
        if options.source:
            harness.copy_project(options.source, root)
        (root / "hook_probe.py").write_text("def probe():\n    return None\n")
        cam.index()
        fill(cam, options.memories)
        before = cam.status()
        events = measure(root, options.rounds)
        stored = cam.status()["messages"]
    result = {"files": before["files"], "memories": before["solutions"], "embedder": Path(before["embedder"]).name}
    rows = [[name, round(row["p50_ms"]), round(row["p95_ms"]), row["answered"]] for name, row in events.items()]
    text = harness.table(["event", "P50 ms", "P95 ms", f"answers in {options.rounds}"], rows)
    harness.report(
        "hooks", {**result, "rounds": options.rounds, "messages_stored": stored, "events": events}, options, text
    )


if __name__ == "__main__":
    harness.run(main)
