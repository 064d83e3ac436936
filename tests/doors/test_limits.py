"""docs/reference/limits.md states the limits that the code enforces."""

import re
from pathlib import Path
from pkgutil import resolve_name

from eval.limits.run import CASES

PAGE = Path(__file__).parents[2] / "docs/reference/limits.md"
UNITS = {" MB": 2**20, " KB": 2**10, " days": 86_400, "": 1}

ROWS = {
    "A file": ["code.index.disk:MAX_FILE_BYTES"],
    "A document": ["code.languages.documents.formats:MAX_DATA"],
    "Sections": ["code.languages.documents.reader:_MAX_SECTIONS"],
    "Definitions": ["code.index.extraction:MAX_DEFINITIONS"],
    "Parsing": ["code.index.pool:JOB_SECONDS"],
    "A line of an ignore": ["code.index.patterns:_MAX_PATTERN"],
    "Routes": ["code.model.schema:ROUTE_SLOTS"],
    "Places": ["code.index.composition:MAX_MOUNTINGS"],
    "A path": ["code.query.arguments:MAX_TEXT"],
    "The words": ["code.search.query:MAX_CHARS"],
    "A file for": ["code.query.sources:MAX_FILE_BYTES"],
    "Names read": ["code.index.extraction:MAX_SKIMMED"],
    "Paths in": ["code.query.call_paths:MAX_PATHS"],
    "Uses": ["code.query.uses:MAX_USES"],
    "Candidates": ["code.query.symbols:MAX_CANDIDATES"],
    "A diff": ["context.impact.diffs:MAX_DIFF_CHARS"],
    "Targets": ["context.impact.change:MAX_TARGETS"],
    "Files in": ["context.impact.change:MAX_FILES"],
    "`impact --intent`": ["context.impact.answer:MAX_INTENT"],
    "A body": ["memory.model.limits:BODY"],
    "A summary": ["memory.model.limits:SUMMARY"],
    "A query": ["memory.model.limits:QUERY"],
    "A topic": ["memory.model.limits:LABEL"],
    "Cues": ["memory.model.limits:CUES"],
    "Links": ["memory.model.limits:RELATIONS"],
    "A config file": ["context.anchors.sources:MAX_PARSED"],
    "A batch": ["memory.model.limits:RECORDS", "memory.model.limits:INPUT_BYTES"],
    "Hits": ["memory.model.limits:HITS"],
    "A shared": ["memory.model.limits:SHARED_BYTES"],
    "Levels": ["memory.model.limits:TREE_DEPTH"],
    "Operations": ["memory.continuity.handoff.instructions:MOST_OPERATIONS"],
    "Waiting": ["base.db:BUSY_SECONDS"],
    "An MCP answer": ["mcp.bounds:ANSWER_BYTES"],
    "An unpaged": ["mcp.bounds:UNPAGED_ROWS_BYTES"],
    "Projects": ["mcp.projects:MAX_OPEN"],
    "A host's": ["hosts.install.scope:MAX_SETTINGS_BYTES"],
    "A hook's event": ["hosts.hooks:MAX_EVENT_BYTES"],
    "A hook's answer": ["hosts.hooks.responder:MAX_CHARACTERS"],
    "A hook's run": ["hosts.hooks:GIVE_UP_SECONDS"],
    "A captured": ["hosts.hooks.capture:MAX_MESSAGE_CHARACTERS"],
    "A form": ["ui.app:MAX_FORM_BYTES"],
}
"""How each row starts, and the constants behind its first figures."""


def test_each_row_gives_its_constants():
    rows = re.findall(r"^\| (.+) \| (\d.*) \|$", PAGE.read_text("utf-8"), re.MULTILINE)
    for (what, most), (start, constants) in zip(rows, ROWS.items(), strict=True):
        figures = re.findall(r"(\d[\d,]*)( MB| KB| days|)", most)[: len(constants)]
        assert what.startswith(start)
        stated = [int(number.replace(",", "")) * UNITS[unit] for number, unit in figures]
        assert stated == [resolve_name(f"cam.{name}") for name in constants], what


def test_each_row_is_tried_far_over_its_bound():
    assert ROWS.keys() - {case.row for case in CASES} == set()
