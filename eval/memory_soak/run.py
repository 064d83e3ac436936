"""Kill writers at random moments, and crowd a new project with them. No acknowledged memory may be lost.

After each kill the store must pass its integrity check, hold each write wholly or not at all, and take the next
command with no clean-up. A `migrate` round kills the first command of a project that has the Rust tool's database.
"""

from __future__ import annotations

import logging
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from cam import Cam
from cam.memory.maintenance import health
from eval import harness
from eval.memory_soak.worker import GROUP, WRITES

KINDS = (*WRITES, "migrate")
OLD_MEMORIES = 300
_WORKER = Path(__file__).with_name("worker.py")


def start(project: Path, prefix: str, kinds: str, writes: int) -> subprocess.Popen[str]:
    command = [sys.executable, str(_WORKER), str(project), prefix, kinds, str(writes)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def release(workers: list[subprocess.Popen[str]]) -> None:
    for worker in workers:
        assert worker.stdout
        worker.stdout.readline()
    for worker in workers:
        assert worker.stdin
        worker.stdin.write("\n")
        worker.stdin.flush()


def acknowledged(worker: subprocess.Popen[str]) -> dict[str, int]:
    output, errors = worker.communicate()
    if "Traceback" in errors:
        raise harness.EvalError(f"a worker failed:\n{errors}")
    return {name: int(count) for name, count in map(str.split, output.split("\n")[:-1])}


def check(project: Path, expected: dict[str, int], old: int = 0) -> None:
    with Cam(project) as memories:
        word = f"probe{os.urandom(8).hex()}"
        probe = memories.add("The next command", word)["id"]
        memories.reconcile()
        records = memories.mem_export()
        stored = Counter(filter(None, (record.get("session") or record.get("topic") for record in records)))
        superseded = [older for record in records for older in record.get("supersedes", ())]
        faults = {
            "an acknowledged write is missing": any(stored[name] != count for name, count in expected.items()),
            "a write is there in part": not set(stored.values()) <= {1, GROUP},
            "a chain is forked": len(superseded) != len(set(superseded)),
            "an old memory is missing": sum(record["summary"] == "Old" for record in records) != old,
            "recall misses a memory": probe not in [hit["id"] for hit in memories.recall(word)],
        }
    with closing(sqlite3.connect(project / ".cam" / "memory.db")) as db:
        faults["the integrity check fails"] = db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    if found := [fault for fault, present in faults.items() if present]:
        raise harness.EvalError("; ".join(found))


def check_backup(project: Path) -> None:
    with Cam(project) as memories:
        before = {record["id"] for record in memories.mem_export()}
        shutil.rmtree(project / ".cam")
        health.repair(memories._workspace.library)
        if before != {record["id"] for record in memories.mem_export()}:
            raise harness.EvalError("the backup lacks a memory")


def old_database(project: Path) -> None:
    (project / ".cam").mkdir()
    with closing(sqlite3.connect(project / ".cam" / "cam.db")) as db, db:
        db.execute("CREATE TABLE solutions (id, parent_id, summary, body, created_at, updated_at)")
        rows = [(f"{number:012x}", f"Memory {number}") for number in range(OLD_MEMORIES)]
        db.executemany("INSERT INTO solutions VALUES (?, NULL, 'Old', ?, 1700000000, 1700000000)", rows)


def kill_round(plan: tuple[int, tuple[str, ...]]) -> int:
    """Kill a writer of each kind in one new project, and return how many writes they had acknowledged."""
    seed, kinds = plan
    chance = random.Random(seed)
    expected: dict[str, int] = {}
    with harness.scratch() as project:
        if "migrate" in kinds:
            old_database(project)
        for number, kind in enumerate(sorted(kinds, key=lambda kind: kind != "migrate")):
            worker = start(project, f"w{number}", "add" if kind == "migrate" else kind, 10**9)
            release([worker])
            time.sleep(chance.uniform(0, 0.15 if kind == "migrate" else 0.5))
            worker.kill()
            expected |= acknowledged(worker)
            check(project, expected, OLD_MEMORIES * ("migrate" in kinds))
        check_backup(project)
    return len(expected)


def crowd(processes: int, writes: int) -> int:
    """Let them all loose at once on a project with no `.cam`, beside a watcher and an index."""
    with harness.scratch() as project:
        (project / "a.py").write_text("def target(): pass\ndef caller(): target()\n", "utf-8")
        orders = ("revise,add,ingest,pin", "ingest,revise,pin,add", "pin,revise,add,ingest", "add,revise,ingest,pin")
        workers = [start(project, f"w{number}", orders[number % len(orders)], writes) for number in range(processes)]
        watcher, indexer = (start(project, kind, kind, 0) for kind in ("watch", "index"))
        try:
            release([watcher, indexer, *workers])
            (project / "b.py").write_text("from a import target\ntarget()\n", "utf-8")
            expected = {name: count for worker in [*workers, indexer] for name, count in acknowledged(worker).items()}
        finally:
            for worker in (watcher, indexer, *workers):
                worker.kill()
        acknowledged(watcher)
        check(project, expected)
    return len(expected)


def main() -> None:
    flags = harness.parser(__doc__)
    flags.add_argument("--rounds", type=harness.positive, default=50, help=f"of {len(KINDS)} kills each (default: 50)")
    flags.add_argument("--processes", type=harness.positive, default=32, help="in the crowd (default: 32)")
    flags.add_argument("--seed", type=int, default=1)
    options = flags.parse_args()
    os.environ["CAM_EMBED_MODEL"] = "hash"
    logging.getLogger("cam").setLevel(logging.ERROR)
    plans = [(options.seed * 10_000 + number, KINDS) for number in range(options.rounds)]
    result = {
        "kills": options.rounds * len(KINDS),
        "writes_before_kills": sum(harness.each(kill_round, plans, options.workers, "Rounds")),
        "processes": options.processes,
        "writes_in_crowd": crowd(options.processes, 6),
    }
    harness.report("memory_soak", result, options, f"No fault.\n{harness.table(list(result), [list(result.values())])}")


if __name__ == "__main__":
    harness.run(main)
