"""The log-odds that a file of tests runs some code: its `SIGNALS`, less the `DOUBTS` on its surest way there.

`eval/executed_tests/tune.py` fits this.
"""

DOUBTS = {
    "after_return": 0.45,
    "branch": 0.16,
    "call": 0.05,
    "class_named": 0.82,
    "class_passed": 0.05,
    "constructor": 1.00,
    "dispatch": 0.05,
    "failure": 0.71,
    "fixture": 0.05,
    "function_passed": 0.36,
    "helper": 1.32,
    "hook": 1.00,
    "import": 1.31,
    "initialiser": 0.10,
    "inner": 0.36,
    "linked": 2.50,
    "member": 2.17,
    "named": 1.30,
    "namesakes": 0.54,
    "no_operator": 1.27,
    "overridden": 0.05,
    "plain_name": 2.04,
    "registered": 1.69,
    "special": 0.45,
    "subclass": 0.05,
    "unmade": 2.12,
    "unresolved": 0.21,
    "value_read": 0.05,
}

SIGNALS = {
    "behind": -0.51,
    "bias": 0.54,
    "direct": 0.37,
    "entries": -0.17,
    "named_after_file": 1.01,
    "named_after_owner": 0.46,
    "named_after_symbol": 0.81,
    "nearest": 0.95,
    "outside_package": -1.50,
    "unconditional": 1.83,
    "tests": 0.31,
}
