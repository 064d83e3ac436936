"""Calls that a program written against a release might make. Add to them, but change none: snapshots name them."""

import json
from pathlib import Path

SHOP = {
    "shop/tax.py": """
        RATE = 20

        class Levy:
            def amount(self, price): ...

        class Vat(Levy):
            def amount(self, price):
                return price * rate()

        def rate():
            \"\"\"The tax on a price, in percent.\"\"\"
            return RATE
        """,
    "shop/cart.py": """
        from shop.tax import Levy, rate

        def total(levy: Levy, other):
            return rate() + levy.amount(1) + other.amount(2)
        """,
    "tests/test_cart.py": "from shop.cart import total\n\ndef test_total():\n    assert total(None, None)\n",
    "README.md": "A shop.\n",
}
DIFF = "--- a/shop/tax.py\n+++ b/shop/tax.py\n@@ -12 +12 @@\n-    return 0\n+    return RATE\n"
MESSAGES = [
    {"message_id": "m1", "role": "user", "content": "Why is the cache off?", "target_agent_id": "main"},
    {"message_id": "m2", "role": "assistant", "content": "It served stale prices.", "agent_id": "main"},
]
TIMES = {"since": "2001-01-01", "until": "2100-01-01", "order": "asc", "axis": "updated", "timezone": "UTC"}
LABELS = {"type": "procedural", "topic": "money", "session": "s0", "agent": "main"}


def open_shop(project):
    project.write(SHOP).git("init", "-q")
    project.git("config", "user.name", "Ada")
    project.git("add", ".")
    project.git("commit", "-qm", "Open the shop")
    return project


def answer_task(folder, **operation):
    """Write the agent's side of a handoff."""
    given = json.loads(Path(folder, "input.json").read_text("utf-8"))
    operation = {"op": "add", "topic": "release", "statement": "We deploy on Tuesdays.", **operation}
    operation["source_event_ids"] = [given["events"][0]["event_id"]]
    output = {"event_id": given["event_id"], "decision": "commit", "operations": [operation], "rationale": "It is new."}
    Path(folder, "output.json").write_text(json.dumps(output), "utf-8")


def tour(ask):
    for part in (_graph, _memories, _continuity, _bounds, _failures):
        part(ask)


def _graph(ask):
    ask("status")
    ask("index")
    ask("sync")
    ask("ls")
    ask("ls", "shop/tax.py")
    ask("read", "shop/tax.py")
    ask("read", "shop/tax.py", full=True)
    ask("read", "shop/tax.py/rate")
    ask("read", "amount")
    assert len(ask("ref", "rate", dir="in", file="tax", kind="function", scope="shop", limit=1, offset=1)["refs"]) == 1
    ask("ref", "Vat.amount", dir="in", possible=True, depth=2, all=True)
    ask("ref", "total", dir="out", edge="calls")
    ask("ref", "amount", dir="in")
    assert len(ask("find", "amount", kind="method", file="tax", scope="shop", limit=1)["hits"]) == 1
    assert len(ask("search", "tax in percent", kind="function", scope="shop", limit=1)["hits"]) == 1
    ask("impact", ["rate", "shop/cart.py"], intent="raise the tax", limit=5)
    ask("export", scope="shop")
    ask("export", format="dot")


def _memories(ask):
    top = ask.named("TOP", ask("add", "Money", "How prices work.", at="2020-01-01", idempotency_key="k")["id"])
    related = {"parent": top, "about": ["rate", "total"], "link": [top]}
    old = ask("add", "Tax is 19 percent", "Set by law.", at="2021-01-01", **related, **LABELS)
    assert [anchor["path"] for anchor in old["anchors"]] == ["shop/tax.py/rate", "shop/cart.py/total"]
    old = ask.named("OLD", old["id"])
    new = ask.named(
        "NEW", ask("add", "Tax is 20 percent", "Set by law. password=hunter2hunter2", supersedes=[old])["id"]
    )
    ask("add", "Prefers tabs", "In every project.", user=True, hash_embed=True)
    ask("add_batch", '{"summary": "Fonts", "body": "We use a serif."}')
    ask("mem_share", new)
    ask("recall", "tax percent")
    ask("recall", "tax", limit=1, expand=False, snippets=True, refresh=False, explain=True, now="2099-01-01", **LABELS)
    assert len(ask("recall", "tax", include_superseded=True, origin="project", messages=False, **TIMES)) == 2
    ask("mem_tree", include_superseded=True)
    ask("mem_tree", user=True)
    assert [each["id"] for each in ask("mem_list", limit=1, offset=1, include_superseded=True, **TIMES)] == [old]
    assert ask("mem_list", needs_update=True) == []
    assert ask("mem_list", conflicting=True) == []
    ask("mem_log", new)
    ask("mem_read", topic="money")
    ask("read", "rate")
    ask.project.write({"shop/tax.py": SHOP["shop/tax.py"].replace("return RATE", "return RATE + 1")})
    assert [each["id"] for each in ask("mem_list", drifted=True)] == [new]
    ask("mem_show", new)
    ask("impact", diff="HEAD")
    ask("consolidate", drifted=True)
    ask("mem_confirm", new)
    ask("mem_forget", top, reason="Too vague")
    assert [each["id"] for each in ask("mem_list", forgotten=True)] == [top]
    ask("mem_restore", top)
    records = ask("mem_export")
    ask("mem_export", format="markdown", user=True)
    ask("mem_import", ask.named("EXPORT", json.dumps(records[0])), user=True)
    ask("mem_forget", old, purge=True)
    ask.attempt("add", "Money", "Something else.", idempotency_key="k")
    ask("config_set", "stale_days", "60")
    ask("config_get")


def _continuity(ask):
    ask("state_get")
    ask("state_set", task="Add VAT", next="Round it", blocked="The rate", ttl=60, agent="main")
    ask("state_get", agent="main")
    ask("context", "raise the tax rate", budget=1000, max_items=9, agent="main", **TIMES)
    ask("context")
    ask("state_clear", agent="main")
    job = ask.named("JOB", ask("ingest", {"session_id": "s1", "messages": MESSAGES}, wait=1.5)["job_id"])
    ask("job", job, wait=0.5)
    ask.attempt("job", job, cancel=True)
    ask("reconcile", wait=0, retry=True)
    ask("reconcile", cancel=True)
    ask("turn_prepare", "What is the tax?", session="s2", turn="t1", message_id="q", agent="main")
    ask("turn_commit", "Twenty percent.", session="s2", turn="t1", message_id="a", agent="main")
    ask("recall", "cache stale prices", session="s1")
    ask("consolidate", session="s1")
    task = ask("remember", "We deploy on Tuesdays")
    task_id = ask.named("TASK", task["task_id"])
    ask("mem_validate", task_id)
    ask.attempt("mem_commit", task_id)
    answer_task(task["local"]["task_dir"])
    ask("mem_validate", task_id)
    ask("mem_commit", task_id)
    ask("status")


def _bounds(ask):
    """Each number at its ends, which must stay allowed, and beyond them, which may become so."""
    for operation, values, option, least, most in (
        ("ref", ["rate"], "depth", 1, 10),
        ("ref", ["rate"], "limit", 1, 10**6),
        ("ref", ["rate"], "offset", 0, 10**6),
        ("find", ["rate"], "limit", 1, 10**6),
        ("search", ["rate"], "limit", 1, 1000),
        ("impact", [["rate"]], "limit", 1, 1000),
        ("context", [], "budget", 1, 200_000),
        ("context", [], "max_items", 1, 1000),
        ("recall", ["tax"], "limit", 1, 10**6),
        ("mem_list", [], "limit", 1, 10**6),
        ("mem_list", [], "offset", 0, 10**6),
        ("state_set", [], "ttl", 1, 366 * 86_400),
        ("reconcile", [], "wait", 0, 3600),
    ):
        needed = {"ref": {"dir": "in"}, "state_set": {"task": "Add VAT"}}.get(operation, {})
        for number in (least - 1, least, most, most + 1):
            ask.attempt(operation, *values, **needed, **{option: number})


def _failures(ask):
    ask.attempt("ls", "nowhere")
    ask.attempt("read", "../outside.py")
    ask.attempt("ref", "nothing", dir="in")
    ask.attempt("ref", "rate", dir="sideways")
    ask.attempt("find", "rate", kind="vegetable")
    ask.attempt("find", "")
    ask.attempt("impact", diff="no-such-revision")
    ask.attempt("mem_show", "ffffffffffff")
    ask.attempt("recall", "tax", since="whenever")
    ask.attempt("recall", "tax", type="vague")
    ask.attempt("add", "", "No summary.")
    ask.attempt("add", ask.named("LONG", "x" * 10_001), "Too long a summary.")
    ask.attempt("ingest", {"session_id": "s1", "messages": [MESSAGES[0] | {"content": "Something else."}]})
    ask.attempt("turn_commit", "Unasked.", turn="t9")
    ask.attempt("config_set", "colour", "red")


def command_line_only(ask):
    ask.project.write({"body.txt": "From a file.", "talk.json": json.dumps({"session_id": "s3", "messages": MESSAGES})})
    for line in (
        "--version",
        "--version --json",
        "ls --pretty",
        "--project . ls --json",
        "ls --project=. --json",
        "--hash-embed status --json",
        "find --json -- --pretty",
        "find rate --limit=1 --json",
        "add --summary --json --body=--pretty",
        "ref rate --callers --json",
        "ref total --callees --json",
        "search tax in percent --json",
        "context raise the tax --json",
        "add --summary Filed --file body.txt --json",
        "ingest --file talk.json --json",
        "turn prepare --content Hello --turn t2 --json",
        "turn commit --content Goodbye --turn t2 --json",
        "export --format mermaid",
        "mem export",
        "install --agent claude --agent codex,cursor --capture --skill-dir skills --dry-run --json",
        "install --agent generic --user --dry-run --json",
        "install --agent claude --hooks --json",
        "uninstall --agent claude --hooks --capture --json",
        "hook claude --capture",
        "hook nonsense --nonsense",
        # Failures
        "",
        "mem",
        "mem --json",
        "nonsense --json",
        "ls --nonsense --json",
        "ls nowhere",
        "ref --json",
        "ref rate --limit many --json",
        "ref rate --callers --callees --json",
        "--project nowhere ls --json",
        "add --body Nameless --json",
        "add --summary Both --body One --file body.txt --json",
        "add --summary Filed --file nowhere.txt --json",
        "ingest --json",
        "install --agent nonsense --json",
        "watch --debounce-ms 99 --json",
        "ui --port 65536 --json",
    ):
        ask.line(*line.split())
    ask.line("add", "--summary", "Piped", "--json", stdin="From stdin.")
    ask.line("impact", "--diff", "-", "--json", stdin=DIFF)
    ask.line("doctor", "--verbose", "--repair", "--json")


def mcp_only(ask):
    """The default tools, with arguments that are accepted although their schemas leave them out or say otherwise."""
    ask.named("ROOT", json.dumps(str(ask.project.root)))
    ask.tool("cam_ls", path=str(ask.project.root), limit=1, offset=0)
    ask.tool("cam_read", virt_path="rate", offset=1, full=None)
    ask.tool("cam_ref", symbol="rate", dir="in", callers=True, limit=2.0)
    ask.tool("cam_impact", diff=DIFF)
    ask.tool("cam_add", summary="Rounding", body="Half goes up.", about="rate", at=1_772_353_800, hash_embed=True)
    ask.tool("cam_recall", query="rounding", no_expand=True, no_refresh=True, explain=True, since=1_772_353_800)
    ask.tool("cam_mem_tree", limit=1, offset=0)
    ask.tool("cam_state", task="Add VAT")
    ask.tool("cam_state")
    ask.tool("cam_ref", symbol="rate")
    ask.tool("cam_find", query="rate", limit="3")
    ask.tool("cam_find", query="rate", nonsense=1)
    ask.tool("cam_status")
