"""Context packs: working state, memories and code for one task, inside a budget.

`selection` chooses symbols, `excerpts` chooses their lines, and only `sheet` counts what is spent.
"""

BUDGET = 2000
"""Tokens, unless the caller names another."""
MAX_ITEMS = 1000
