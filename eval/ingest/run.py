"""Time `cam ingest` on made-up messages, as a whole process, with the embedder that is configured."""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
import time
from itertools import accumulate
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam.base.embedding.embedders import embedder_status
from eval import harness

VOCABULARY = 20_000


def conversation(count: int, words: int) -> dict[str, Any]:
    """Words follow Zipf's law, and one message in fifty holds a secret."""
    chance = random.Random(1)
    syllables = [first + second for first in "bcdfghklmnprstvw" for second in "aeiou"]
    vocabulary = ["".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    messages = []
    for number in range(count):
        text = " ".join(chance.choices(vocabulary, cum_weights=weights, k=chance.randint(1, 2 * words)))
        secret = "" if number % 50 else f" postgres://app:madeup{number}@db.test/a"
        messages.append({"message_id": number, "role": ("user", "assistant")[number % 2], "content": text + secret})
    return {"session_id": "benchmark", "messages": messages}


def timed(project: Path, *words: str, stdin: bytes = b"") -> tuple[Any, dict[str, float]]:
    command = [sys.executable, "-m", "cam", "--json", "--project", str(project), *words]
    start, before = time.perf_counter(), os.times()
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    seconds, after = time.perf_counter() - start, os.times()
    if done.returncode:
        raise harness.EvalError(f"cam {words[0]} failed: {(done.stdout + done.stderr).decode(errors='replace')}")
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return json.loads(done.stdout), {"seconds": round(seconds, 2), "cpu_seconds": round(processor, 2)}


def main() -> None:
    flags = harness.parser(__doc__)
    flags.add_argument("--messages", type=harness.positive, default=10_000)
    flags.add_argument("--words", type=harness.positive, default=60, help="in the average message (default: 60)")
    options = flags.parse_args()
    sent = conversation(options.messages, options.words)
    data = json.dumps(sent).encode()
    with harness.scratch() as project:
        receipt, first = timed(project, "ingest", stdin=data)
        repeated, again = timed(project, "ingest", stdin=data)
        _, recall = timed(project, "recall", sent["messages"][-1]["content"][:80])
        embedder = Path(embedder_status()["embedder"]).name
    steps = {"ingest": first, "the same again": again, "first recall": recall}
    counts = {"stored": receipt["stored"], "redacted": receipt["redacted"], "duplicates": repeated["duplicates"]}
    result = {"messages": options.messages, "bytes": len(data), "embedder": embedder, **counts, **steps}
    rows = [[name, *map(str, step.values())] for name, step in steps.items()]
    title = f"{receipt['stored']:,} messages stored, {len(data) / 1e6:.1f} MB, embedder {embedder}"
    harness.report("ingest", result, options, f"{title}\n{harness.table(['', 'seconds', 'CPU'], rows)}")


if __name__ == "__main__":
    harness.run(main)
