"""What is wrong with an agent's answer: first its shape, then whether it fits the store."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from cam.base.decoding import decode
from cam.base.wire import valid_unicode
from cam.memory.continuity.handoff.instructions import OUTPUT_SCHEMA
from cam.memory.continuity.handoff.tasks import INPUTS, OUTPUT, Task, fingerprint
from cam.memory.model.language import english_only, foreign_word
from cam.memory.model.redaction import redact
from cam.memory.model.results import Finding, Validation
from cam.memory.storage import rows
from cam.memory.storage.chains import Chains

_MOST_FINDINGS = 50


class Answer(NamedTuple):
    given: dict[str, Any]
    output: dict[str, Any]


def validate(task: Task) -> Validation:
    """Record the files as they are when nothing is wrong, so that a commit can tell that they have not changed."""
    if task.result is not None:
        return {"task_id": task.id, "valid": True, "findings": []}
    contents = task.read()
    answer, findings = read_answer(task, contents)
    task.store.set_up()  # Refuses in a read-only folder, where the record would not last.
    with task.store.writing(durable=False) as db:
        if answer:
            findings = list(misfits(db, answer))
        validated = None if findings else fingerprint(contents, (*INPUTS, OUTPUT))
        db.execute("UPDATE tasks SET validated_digest = ? WHERE id = ?", (validated, task.id))
    return {"task_id": task.id, "valid": not findings, "findings": findings[:_MOST_FINDINGS]}


def read_answer(task: Task, contents: dict[str, bytes | None]) -> tuple[Answer | None, list[Finding]]:
    from jsonschema import Draft202012Validator

    given, written = contents["input.json"], contents[OUTPUT]
    if given is None or fingerprint(contents, INPUTS) != task.inputs_digest:
        return None, [_finding("task.json", f"a file other than {OUTPUT} was changed or removed; make a new task")]
    if written is None:
        return None, [_finding(OUTPUT, f"it is missing; write {task.folder / OUTPUT} as prompt.md says")]
    try:
        output = json.loads(valid_unicode(decode(written) or ""))
    except (ValueError, RecursionError) as error:
        return None, [_finding(OUTPUT, f"it is not valid JSON: {error}")]
    first = islice(Draft202012Validator(OUTPUT_SCHEMA).iter_errors(output), 10 * _MOST_FINDINGS)
    errors = sorted(first, key=lambda error: error.json_path)
    findings = [_finding(error.json_path.removeprefix("$").lstrip(".") or OUTPUT, error.message) for error in errors]
    return (None, findings) if findings else (Answer(json.loads(given), output), [])


def misfits(db: sqlite3.Connection, answer: Answer) -> Iterator[Finding]:
    given, output = answer
    operations = output["operations"]
    if output["event_id"] != given["event_id"]:
        yield _finding("event_id", f"it must be the input's, {given['event_id']}")
    if output["decision"] == "skip" and operations:
        yield _finding("operations", "a skip has none; remove them, or decide to commit")
    if output["decision"] == "commit" and not operations:
        yield _finding("operations", "a commit needs at least one; add it, or decide to skip")
    yield from _secrets("rationale", output["rationale"])
    events = {given["event_id"], *(event["event_id"] for event in given["events"])}
    said = rows.among(event["event_id"] for event in given["events"] if event["kind"] == "message")
    if db.execute(f"SELECT 1 FROM memories WHERE id {rows.AMONG} AND digested_at IS NOT NULL", (said,)).fetchone():
        yield _finding("event_id", "another task has digested these messages since; make a new task")
    targets: set[str] = set()
    for index, operation in enumerate(operations):
        place, writes = f"operations[{index}]", operation["op"] in ("add", "supersede")
        for source in operation["source_event_ids"]:
            if source not in events:
                yield _finding(f"{place}.source_event_ids", f"{source} is not an event of this task; see input.json")
        cues = {f"cues[{at}]": cue for at, cue in enumerate(operation.get("cues", ()))}
        for name, text in {"topic": operation["topic"], "statement": operation["statement"], **cues}.items():
            yield from _secrets(f"{place}.{name}", text)
            if "\0" in text:
                yield _finding(f"{place}.{name}", "it holds a NUL character; remove that")
            if writes and name != "topic" and (word := foreign_word(text)) and english_only():
                yield _finding(f"{place}.{name}", f"{word} is not English; translate it, or put it in backticks")
        if cues and not writes:
            yield _finding(f"{place}.cues", f"{operation['op']} changes no cues; remove them, or use supersede")
        if writes and not operation["statement"].strip():
            yield _finding(f"{place}.statement", "it is blank; state the fact")
        if problem := _target_problem(db, operation, targets):
            yield _finding(f"{place}.target_id", problem)


def _target_problem(db: sqlite3.Connection, operation: dict[str, Any], taken: set[str]) -> str | None:
    target = operation.get("target_id")
    if operation["op"] == "add":
        return "an add has no target; remove it, or use supersede" if target else None
    if not target:
        return f"{operation['op']} needs the id of a memory"
    if target in taken:
        return f"{target} is the target of an earlier operation; keep one"
    taken.add(target)
    memory = rows.get(db, target) if target.isascii() else None
    if memory is None or memory.status != "active" or memory.kind != "note":
        return f"{target} is not a current written memory; use a whole id from related_memories"
    chain = Chains(db).of(target)
    if target in chain.superseded:
        return f"{target} is no longer the latest; it was superseded by {' and '.join(chain.ends) or 'a hidden one'}"
    return None


def _secrets(path: str, text: str) -> Iterator[Finding]:
    if redact(text)[1]:
        yield _finding(path, "it holds a secret (a password, key or token); leave that out")


def _finding(path: str, message: str) -> Finding:
    text = redact(message)[0]
    return {"path": path, "message": text if len(text) <= 400 else f"{text[:200]} … {text[-150:]}"}
