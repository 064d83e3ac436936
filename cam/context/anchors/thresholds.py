"""How much must agree before code is taken to have moved. Set by hand; `eval/drift/tune.py` fits every one."""

TOKENS, CHARACTERS, WORDS = 12, 50, 3
"""Code is distinctive with so many tokens or else characters, and so many words of its own."""
SAME_SYMBOL = 0.6
"""How alike a new namesake in another file must be to count as the anchor's code, moved and changed."""
SIMILAR = 0.8
"""How alike a symbol of another name must be to be hinted at."""
