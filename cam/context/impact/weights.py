"""What each signal adds to a file's log-odds, for source and for tests. `eval/agent_retrieval/tune.py` writes this."""

WEIGHTS = {
    "bias": (-6.0, -6.0),
    "uses": (2.0, 2.0),
    "same_name": (2.0, 3.0),
    "together": (3.0, 3.0),
    "shares_edited": (2.0, 2.0),
    "shares_changed_name": (1.0, 1.0),
}
