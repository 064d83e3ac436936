"""The limits of memories."""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing

from eval.limits.stage import MB, Stage, case, expect, numbered, stream

FACT = {"summary": "A fact", "body": "Why"}
ADD = ("add", "--summary", "A fact", "--body", "Why")
RECORD = '{"summary": "Zebra fact §", "body": "Why §"}\n'


@case("1 GB on stdin; 10,000,000 characters over MCP", "A body")
def body_length(stage: Stage) -> str:
    stage.refused("add", "--summary", "A fact", stdin=stream("some word ", 1024 * MB))
    stage.refused("turn", "prepare", stdin=stream("some word ", 1024 * MB))
    text = "some word " * 1_000_000
    message = {"message_id": "1", "role": "user", "content": text}
    return stage.refused_calls(
        ("cam_add", FACT | {"body": text}), ("cam_ingest", {"session_id": "s", "messages": [message]})
    )


@case("1,000,000 characters", "A summary")
def summary_length(stage: Stage) -> str:
    text = "some word " * 100_000
    return stage.refused_calls(
        ("cam_add", FACT | {"summary": text}),
        ("cam_mem_forget", {"id": stage.memories()[0][0], "reason": text}),
        *(("cam_state", {"task": "Work", part: text}) for part in ("task", "next", "blocked")),
    )


@case("2,000,000 characters", "A query")
def query_length(stage: Stage) -> str:
    text = "some word " * 200_000
    return stage.refused_calls(
        ("cam_recall", {"query": text}), ("cam_context", {"task": text}), ("cam_remember", {"fact": text})
    )


@case("500,000 characters", "A topic")
def label_length(stage: Stage) -> str:
    text = "word " * 100_000
    message = {"message_id": text, "role": "user", "content": "Hello"}
    return stage.refused_calls(
        *(("cam_add", FACT | {name: text}) for name in ("topic", "session", "agent", "idempotency_key")),
        ("cam_add", FACT | {"cue": [text]}),
        ("cam_ingest", {"session_id": "s", "messages": [message]}),
    )


@case("200 and 20,000", "Cues")
def cues(stage: Stage) -> str:
    return stage.refused_calls(*(("cam_add", FACT | {"cue": numbered("c§ ", n).split()}) for n in (200, 20_000)))


@case("20,000 each", "Links")
def relations(stage: Stage) -> str:
    names = numbered("abc§ ", 20_000).split()
    return stage.refused_calls(*(("cam_add", FACT | {kind: names}) for kind in ("link", "about", "supersedes")))


@case("2,000,000 and 100,000,000 records; 2.5 GB", "A batch")
def batch_size(stage: Stage) -> str:
    message = '{"message_id": "§", "role": "user", "content": "Hi"},'
    stage.refused("ingest", stdin=f'{{"session_id": "s", "messages": [{numbered(message, 2_000_000)[:-1]}]}}')
    stage.refused("mem", "import", "-", stdin=stream("1\n", 200 * MB))
    return stage.refused("add", "--batch", "-", stdin=stream(RECORD, 2560 * MB))


@case("10,000", "Hits")
def recall_hits(stage: Stage) -> str:
    stage.answer("add", "--batch", "-", stdin=numbered(RECORD, 10_000))
    expect(len(stage.answer("recall", "zebra fact", "--limit", "1000000", "--weak")) == 1000, "not 1,000 hits")
    expect("at most 1000" in stage.warnings, "it gives no warning")
    return "1,000, with a warning"


@case("5 GB", "A shared")
def shared_file_size(stage: Stage) -> str:
    stage.write({".cam/shared/abc.md": '---\nid: "abc"\nsummary: "Big"\n---\n'}, padded_to=5120 * MB)
    return stage.reason(".cam/shared/abc.md", "")


@case("5,000", "Levels")
def tree_depth(stage: Stage) -> str:
    chain = (FACT | {"summary": f"Level {n}"} | ({"parent": f"#{n - 1}"} if n else {}) for n in range(5000))
    stage.answer("add", "--batch", "-", stdin="\n".join(map(json.dumps, chain)))
    expect(stage.output("mem", "tree")[1].count("Level") == 5000, "some are not shown")
    expect("100 levels" in stage.warnings, "it gives no warning")
    return "all shown, with a warning"


@case("20,000", "Operations")
def handoff_operations(stage: Stage) -> str:
    folder = stage.root / ".cam/tasks" / stage.answer("remember", "We deploy on Tuesdays")["task_id"]
    (folder / "output.json").write_text(json.dumps({"operations": [{"op": "add", **FACT}] * 20_000}), "utf-8")
    printed = stage.output("--json", "mem", "validate", str(folder))[1]
    expect('"valid":false' in printed and "too long" in printed and len(printed) < 50_000, f"{len(printed)}: {printed}")
    return "fails validation"


@case("a lock that is never given up", "Waiting")
def busy_store(stage: Stage) -> str:
    with closing(sqlite3.connect(stage.root / ".cam/memory.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        return stage.refused(*ADD, code="busy")
