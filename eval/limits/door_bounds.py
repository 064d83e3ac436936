"""The limits of the MCP server, of hooks and hosts, and of the page."""

from __future__ import annotations

import json
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import IO, cast
from urllib.parse import urlsplit

from eval import harness
from eval.limits.stage import MB, Stage, case, expect, numbered, stream
from eval.speed.processes import Client


def hook(stage: Stage, name: str, **fields: object) -> str:
    """What a hook tells the agent. It must end in time, with 0."""
    event = json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(stage.root), **fields})
    start = time.monotonic()
    code, printed = stage.output("hook", "claude", "--capture", stdin=event)
    expect(code == 0 and time.monotonic() - start < 6, f"exit code {code} after {time.monotonic() - start:.0f} s")
    return str(json.loads(printed)["hookSpecificOutput"]["additionalContext"]) if printed else ""


@case("3 MB of source", "An MCP answer")
def answer_size(stage: Stage) -> str:
    stage.write({"big.md": "# Big\n" + "Some words in a line of text.\n" * 100_000})
    for format in ("json", "text"):
        with stage.server("--format", format) as client:
            text = client.text("cam_read", virt_path="big.md", full=True)
            expect(len(text.encode()) <= 24_000 and "offset" in text, f"{format}: {len(text):,} characters")
    return "shortened, and says so"


@case("4 MB", "An unpaged")
def unpaged_rows(stage: Stage) -> str:
    stage.write({"many.py": numbered("def function_§(): pass\n", 25_000)})
    return stage.refused_calls(("cam_ls", {"virt_path": "many.py"}))


@case("40", "Projects")
def open_projects(stage: Stage) -> str:
    with stage.started("mcp") as process:
        client, held = Client(process), []
        for number in range(40):
            root = stage.root.parent / f"other{number}"
            root.mkdir()
            harness.git(root, "init", "-q")
            client.text("cam_add", summary="A fact", body="Why", path=str(root))
            held.append(len(list(Path(f"/proc/{process.pid}/fd").iterdir())))
    expect(held[-1] <= held[9], f"open files grow: {held}")
    return "open files do not grow"


@case("6.4 GB", "A host's")
def settings_size(stage: Stage) -> str:
    stage.write({".mcp.json": "{}"}, padded_to=6400 * MB)
    printed = stage.output("install", "--agent", "claude", "--dry-run")[1]
    expect("64 MB" in printed + stage.warnings, printed + stage.warnings)
    return "left alone, and says why"


@case("6.4 GB", "A hook's event")
def event_size(stage: Stage) -> str:
    expect(stage.output("hook", "claude", stdin=stream('{"a": "b", ', 6400 * MB)) == (0, ""), "it answered")
    return "ignored"


@case("200 standing rules of 10,000 characters", "A hook's answer")
def standing_rules(stage: Stage) -> str:
    rule = json.dumps({"summary": "Rule §: " + "keep it so " * 800, "body": "why " * 300, "always": True}) + "\n"
    stage.answer("add", "--batch", "-", stdin=numbered(rule, 200))
    expect("mem list --always" in stage.answer("context")["context"], "the pack does not say that it cut them")
    told = hook(stage, "SessionStart", source="startup")
    expect(0 < len(told) <= 8000 and "Cut to fit" in told, f"{len(told):,} characters: {told[-200:]}")
    return "cut, and says so"


@case("an event that never ends; 30 MB of unclosed tags; a file that takes long to parse", "A hook's run")
def hook_time(stage: Stage) -> str:
    with stage.started("hook", "claude") as process:
        expect(process.wait(6) == 0, "it failed")
    hook(stage, "UserPromptSubmit", prompt="<system-reminder> x\n" * 1_500_000)
    stage.write({"a.js": "function pinned() {}\n"})
    stage.answer("add", "--summary", "A fact", "--body", "Why", "--about", "pinned")
    stage.write({"a.js": "function pinned() { 1 }\n" + "a<b<(/[`${\n" * 600_000})
    hook(stage, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(stage.root / "a.js")})
    return "exits 0 in time"


@case("20,000,000 characters", "A captured")
def captured_length(stage: Stage) -> str:
    hook(stage, "UserPromptSubmit", prompt="Tell me all")
    hook(stage, "Stop", last_assistant_message="some word " * 2_000_000)
    stored = stage.answer("mem", "list", "--session", "s")
    lengths = [len(stage.answer("mem", "show", each["id"])["body"]) for each in stored]
    expect(19_000 < max(lengths, default=0) <= 20_000, lengths)
    return "cut"


@case("400 MB; odd texts of 1 MB; an address of 10 MB", "A form")
def page_requests(stage: Stage) -> str:
    with stage.started("ui", "--no-open") as process:
        line = cast("IO[str]", process.stdout).readline()
        address = urlsplit(line[line.index("http://") :].split()[0])

        def ask(path: str, form: object = None) -> tuple[int, bytes]:
            with closing(HTTPConnection(address.netloc)) as page:
                with suppress(ConnectionError):  # It answers before it has been sent all.
                    body = None if form is None else json.dumps(form)
                    page.request("POST" if body else "GET", f"/api/{path}&{address.query}", body)
                try:
                    return (response := page.getresponse()).status, response.read()
                except ConnectionError:
                    return 0, b""

        expect(ask("add?", {"summary": "A fact", "body": "x" * 400 * MB})[0] == 413, "a large form is not refused")
        expect(ask("find?q=" + "x" * 10 * MB)[0] in (0, 400, 413), "a long address is not refused")
        for text in ("[" * 990_000, "> " * 490_000, "*a **b " * 140_000, "```js\n" + "/[" * 25_000, "[" * 59_000):
            status, stored = ask("add?", {"summary": "A fact", "body": text})
            expect(status == 200 and ask(f"memory?id={json.loads(stored)['id']}")[0] == 200, stored)
    return "`limit` error; the odd texts are shown"
