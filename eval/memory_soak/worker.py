"""Writes memories until it is killed or done, and prints each write that cam acknowledged."""

from __future__ import annotations

import importlib
import itertools
import json
import sys
from collections.abc import Callable
from pathlib import Path

from cam import Cam, CamError

GROUP = 20
"""The records of one atomic write."""


def _add(memories: Cam, name: str) -> int:
    memories.add(name, f"A note that goes by {name}", session=name)
    return 1


def _batch(memories: Cam, name: str) -> int:
    memories.add_batch([{"summary": name, "body": f"Part {part}", "session": name} for part in range(GROUP)])
    return GROUP


def _ingest(memories: Cam, name: str) -> int:
    messages = [{"message_id": part, "role": "user", "content": f"Line {part} of {name}"} for part in range(GROUP)]
    memories.ingest({"session_id": name, "messages": messages})
    return GROUP


def _commit(memories: Cam, name: str) -> int:
    folder = Path(memories.remember(name)["local"]["task_dir"])
    event = json.loads((folder / "input.json").read_text("utf-8"))["event_id"]
    adds = [{"op": "add", "topic": name, "statement": f"Part {n}", "source_event_ids": [event]} for n in range(GROUP)]
    answer = {"event_id": event, "decision": "commit", "operations": adds, "rationale": ""}
    (folder / "output.json").write_text(json.dumps(answer), "utf-8")
    memories.mem_validate(folder)
    memories.mem_commit(folder)
    return GROUP


def _embed(memories: Cam, name: str) -> int:
    """An import leaves indexing and embedding to the next recall."""
    body = "A long text of many passages. " * 100
    memories.mem_import([{"id": f"{name}-{n}", "summary": name, "body": body, "session": name} for n in range(GROUP)])
    memories.recall("passages")
    return GROUP


def _revise(memories: Cam, name: str) -> int:
    """Race the other workers to the end of one chain."""
    first = memories.add("Chain", "The first revision", idempotency_key="chain")["id"]
    memories.recall("revision")
    while True:
        try:
            memories.add("Chain", name, session=name, supersedes=memories.mem_log(first)[-1]["id"])
        except CamError as error:
            if error.code != "conflict":
                raise
        else:
            return 1


WRITES: dict[str, Callable[[Cam, str], int]] = {
    "add": _add,
    "batch": _batch,
    "ingest": _ingest,
    "commit": _commit,
    "embed": _embed,
    "revise": _revise,
}


def _pin(memories: Cam, name: str) -> int:
    """Needs the graph, which others are building meanwhile."""
    if not memories.add(name, "About code", about="target", session=name)["anchors"]:
        raise RuntimeError("the graph lacks the project's code")
    return 1


def _keep_the_graph(project: str, kind: str) -> None:
    with Cam(project) as graph:
        if kind == "index":
            graph.index()
            graph.index()
        else:
            for _ in graph.watch(debounce_ms=100):
                pass


def main() -> None:
    project, prefix, kinds, most = sys.argv[1:]
    # Before the clock starts, so that kills land in the work rather than in imports.
    last = "continuity.handoff.commit" if "commit" in kinds else "exchange.transfer"
    for module in ("recall.hits", "notes.writer", "continuity.spool", last):
        importlib.import_module(f"cam.memory.{module}")
    print("ready", flush=True)
    sys.stdin.readline()
    if kinds in ("index", "watch"):
        _keep_the_graph(project, kinds)
        return
    writes = {**WRITES, "pin": _pin}
    for number, kind in zip(range(int(most)), itertools.cycle(kinds.split(","))):
        # Each write opens and closes the store, as a command does.
        with Cam(project) as memories:
            print(f"{prefix}-{number} {writes[kind](memories, f'{prefix}-{number}')}", flush=True)


if __name__ == "__main__":
    main()
