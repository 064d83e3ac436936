"""The numbers that decide which code a pack shows. `eval/llm_multiturn/tune.py` refits every one."""

SPREAD, TEST = 0.25, 0.4
"""How much of search's bias towards different files is kept, and the factor for a test, unless tests are asked for."""
SEARCH, PASSAGE, OWNER = 0.4, 3.0, 0.85
"""A match weighs its likelihood to the power `SEARCH`, times e to the `PASSAGE` times the share of the task in its best
passage. `OWNER` is the factor on that share for a long type or file."""
PARTIAL, STRAY = 0.5, 0.05
"""The factor for a passage that lacks some of the task's words, where another has them all: if it may still be of that
feature, and if it is a stray."""
MIGRATION, WORDLESS = 0.15, 0.2
"""The most that a migration weighs beside other code, unless the task speaks of one; and the factor for a match that
has none of the words of the task's subject."""
OWNER_IN_QUESTION, READER = 0.5, 1.0
"""The factor for a type or a file in a question, and how much of a value's weight its readers share."""
NAMED, NAMED_IN_REPORT = 2.0, 1.0
"""Where the best match weighs 1: a symbol that the task names, and all those together that a report names."""
SOURCE, QUOTED, WEAKEST = 0.2, 0.08, 0.04
"""Where the best of all weighs 1: the least for source, for a quoted line, and for a name."""
SOURCE_IN_QUESTION = 0.07
"""What stands for `SOURCE` where the task is a question."""
LINES, LINES_IN_REPORT, TESTS = 12, 30, 2
"""How many symbols are named beside those with source, for one line of task and for more, and how many of them
may be tests."""
FILES, LEAST_FILE = 15, 0.01
"""So many of the likeliest files are named, if they have this probability."""
LEADERS, SHORT = 6, 18
"""So many symbols lift what they use on the lines that match, or on any line if they have at most `SHORT`."""
VALUE, LINKED, LINKED_WORDS = 0.5, 0.7, 0.5
"""A constant gains `VALUE` of their weight, and up to twice that by its words. Others gain `LINKED`, times how their
passage weighs, to this power."""
STEM, WINDOW = 6, 4
"""A word matches by its first `STEM` letters, so that `rewritten` meets `rewrite`. A passage has `WINDOW` lines."""
SYMBOL_ROOM, LEAST_SOURCE, ALSO_SHARE = 800, 350, 0.2
"""A symbol for each `SYMBOL_ROOM` characters, beside a share of the room that is kept for naming others."""
LEAD_SHARE, OUTLINE = 0.35, 0.5
"""A symbol takes at most this share of the room times its weight, and a file or a type `OUTLINE` of that."""
SHARPNESS = 1.0
"""Where the room is short, each symbol has a share of it by its weight to this power."""
LONG_OWNER, SMALL_OWNER = 40, 1200
"""A type or file is long above so many lines, and is shown with its members' bodies up to so many characters."""
WITH_USERS = 5
"""How many symbols come with their callers."""
REACH, DECAY, CODE = 8, 0.7, 0.4
"""A match lifts the lines within `REACH`, less by `DECAY` at each step. Unmatched code has `CODE` of a top match."""
UPWARD = 1.5
"""A step up counts as so many down: what a line leads to stands below it more often than above."""
