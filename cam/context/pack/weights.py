"""The numbers that decide which code a pack shows. `eval/llm_multiturn/tune.py` fits every one."""

NAMED, WEAKEST = 1.25, 0.4
"""The weight of a symbol that the task names, and the least that is shown, where the best match has 1."""
PASSAGE, OWNER, TEST = 0.4, 0.85, 0.7
"""The part of a match that its best passage decides, and the factors for a long type or file, and for a test."""
LEADERS, LINKED, VALUE = 6, 0.12, 0.75
"""The best `LEADERS` lift what they are linked with. A constant that one uses has at least `VALUE` of its weight."""
STEM, WINDOW = 6, 4
"""A word matches by its first `STEM` letters, so that `rewritten` meets `rewrite`. A passage has `WINDOW` lines."""
SYMBOL_ROOM, LEAST_SOURCE, SHARPNESS, ALSO_SHARE = 800, 350, 4, 0.12
"""A symbol for each `SYMBOL_ROOM` characters, each with a share of the room by its weight to the power `SHARPNESS`."""
LONG_OWNER, SMALL_OWNER = 40, 1200
"""A type or file is long above so many lines, and is shown with its members' bodies up to so many characters."""
WITH_USERS, TESTS = 5, 2
"""How many symbols come with their callers, and how many tests are kept beside source."""
REACH, DECAY, CODE = 8, 0.7, 0.4
"""A match lifts the lines within `REACH`, less by `DECAY` at each step. Unmatched code has `CODE` of a top match."""
UPWARD = 1.5
"""A step up counts as so many down: what a line leads to stands below it more often than above."""
