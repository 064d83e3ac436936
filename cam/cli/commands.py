"""Which module holds each command, in the order of `--help`.

`mem show` is the function `mem_show` of its module, with parameters from `cam.cli.params`. Its docstring is its help:
a one-line summary, any further paragraphs, then `Examples:` with an indented command on each line.
"""

COMMANDS = {
    # The code graph
    "index": "index",
    "sync": "index",
    "watch": "index",
    "ls": "graph",
    "read": "graph",
    "ref": "graph",
    "find": "graph",
    "search": "explore",
    "impact": "explore",
    "export": "graph",
    # Memory
    "context": "bridge",
    "recall": "memory",
    "add": "memory",
    "mem tree": "memory",
    "mem show": "memory",
    "mem list": "memory",
    "mem log": "memory",
    "mem read": "memory",
    "mem confirm": "memory",
    "mem forget": "memory",
    "mem restore": "memory",
    "mem export": "memory",
    "mem import": "memory",
    "mem share": "memory",
    # Continuity
    "state set": "continuity",
    "state get": "continuity",
    "state clear": "continuity",
    "ingest": "continuity",
    "turn prepare": "continuity",
    "turn commit": "continuity",
    "job": "continuity",
    "reconcile": "continuity",
    "remember": "continuity",
    "consolidate": "continuity",
    "mem validate": "continuity",
    "mem commit": "continuity",
    # Set-up
    "install": "hosts",
    "uninstall": "hosts",
    "doctor": "hosts",
    "ui": "ui",
    "mcp": "hosts",
    "hook": "hosts",
    "status": "admin",
    "config get": "admin",
    "config set": "admin",
}

GROUPS = {
    "": """Local memory and a code graph for coding agents.

        Examples:
            cam recall "how are sessions stored"
            cam ref parse_config --callers
            cam add --summary "Retries are capped at 3" --body "The gateway bans a fourth."
        """,
    "mem": """Browse, correct, share and move memories.

        Examples:
            cam mem tree
        """,
    "state": """Keep the task in hand, so that the next conversation can resume it.

        Examples:
            cam state get
        """,
    "turn": """Record a conversation one turn at a time.

        Examples:
            cam turn prepare --session s1 --turn t1 --content "Why is the cache off?"
        """,
    "config": """Show or change your settings, which hold in every project.

        Examples:
            cam config set stale_days 60
        """,
}
