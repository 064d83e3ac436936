"""More samples to fit on, mined from public histories: subjects with the files, or the symbols, that they changed."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from cam import Cam
from cam.code.model.kinds import CALLABLE_KINDS
from cam.code.model.paths import is_test
from eval import checkouts, harness
from eval.code_search import queries
from eval.searchgold.sets import Project, Sample, Target

APPLICATIONS = {
    "BookStackApp/BookStack": "fb417828a49e",
    "Netflix/dispatch": "9c2cf99b1d30",
    "dotnet/eShop": "bd5d9ccb542b",
    "healthchecks/healthchecks": "a51420744c0e",
    "lobsters/lobsters": "8d444bcbcbd0",
    "miniflux/v2": "bca47d7dfbfd",
    "louislam/uptime-kuma": "c7b8bb9e4aef",
}
"""The commits that follow these are asked about."""
LIBRARIES = {
    "tokio-rs/axum": "3d78036dcac2",
    "pallets/click": "2c8cd3ac958a",
    "gin-gonic/gin": "dcaa4296d111",
    "honojs/hono": "28a9c128912d",
    "jhy/jsoup": "46b620860af9",
}
"""The commits that lead to these are asked about, so history is kept from the ranking."""
EDITED = {
    "BurntSushi/ripgrep": "eab044d829e1",
    "go-git/go-git": "7252f2ce8242",
    "libuv/libuv": "a40058dbd12f",
    "pallets/click": "08583da150d9",
    "pallets/flask": "d8c37f43724c",
    "sympy/sympy": "58e78209c857",
} | APPLICATIONS
"""The commits that follow these are asked about, for the symbols that they edited."""
_LATER, _EACH_SUBJECTS, _EACH_MESSAGES = 2500, 30, 60
_MAX_SYMBOLS, _MIN_MESSAGE = 3, 25
_TRAILER = re.compile(r"(?m)^(?:[\w-]+-[bB]y|PR-URL|Refs?|Fixes|Closes|Change-Id)\b.*\n?")
_EACH_APPLICATION, _EACH_LIBRARY = 50, 70
_MAX_FILES, _MIN_WORDS = 4, 4
_BOOKKEEPING = re.compile(r"(?i)(^|/)(change(s|log)|history|news|release-notes)[^/]*$|\.lock$|-lock\.|go\.sum$")
_UPKEEP = re.compile(r"(?i)\bbump|bot\b|translat|revert|release|deps")


def application(repo: str) -> Project:
    clone, base = checkouts.checkout(repo), APPLICATIONS[repo]
    present = set(harness.git(clone, "ls-tree", "-r", "--name-only", base).split("\n"))
    words = ("--reverse", "--no-merges", "--no-renames", "--name-status", "--format=%x01%P%x02%an%x02%s")
    samples = []
    for entry in harness.git(clone, "log", *words, f"{base}..origin/HEAD", "--").split("\x01")[1:]:
        heading, *changed = filter(None, entry.split("\n"))
        parent, author, subject = heading.split("\x02")
        edited = (line[2:] for line in changed if line[0] == "M")
        paths = [path for path in edited if not is_test(path) and not _BOOKKEEPING.search(path)]
        is_worded = len(subject.split()) >= _MIN_WORDS and not _UPKEEP.search(f"{subject} {author}")
        if is_worded and 0 < len(paths) <= _MAX_FILES and present.issuperset(paths):
            samples.append(Sample(subject, parent, [Target(path) for path in paths]))
    return Project("applications", repo, "", samples[:_EACH_APPLICATION])


def edits(repo: str) -> Project:
    with harness.scratch(), Cam(checkouts.checkout(repo, EDITED[repo])) as cam:
        symbols = {
            path: [Span(each["qualified_name"], each["kind"], each["start_line"], each["end_line"]) for each in own]
            for path, own in queries.symbols_by_file(cam).items()
        }
    return Project("edits", repo, "", later_edits(cam.root, EDITED[repo], symbols))


class Span(NamedTuple):
    name: str
    kind: str
    first: int
    last: int


def later_edits(root: Path, base: str, symbols: dict[str, list[Span]]) -> list[Sample]:
    """Commits after `base`, which is checked out, whose edits can all be placed in it.

    A long message stands in for a bug report, and is asked whole. Of the others only the subject is.
    """
    later = harness.git(root, "rev-list", "--reverse", "--no-merges", f"{base}..origin/HEAD", "--").split()[:_LATER]
    subjects: list[Sample] = []
    messages: list[Sample] = []
    listing = harness.git(root, "log", "--no-walk=unsorted", "--format=%x01%H%x02%B%x02", "--name-only", *later, "--")
    for entry in listing.split("\x01")[1:] if later else ():
        commit, message, changed = entry.split("\x02")
        subject, _, body = _TRAILER.sub("", message).strip().partition("\n")
        is_long = len(body.split()) >= _MIN_MESSAGE
        into, most = (messages, _EACH_MESSAGES) if is_long else (subjects, _EACH_SUBJECTS)
        paths = [path for path in changed.split() if path in symbols and not is_test(path)]
        if len(into) < most and 0 < len(paths) <= 2 and queries.is_telling(subject):
            targets = [target for path in paths for target in _edited(root, commit, path, symbols[path])]
            if 0 < len(targets) <= _MAX_SYMBOLS and all(target.name for target in targets):
                into.append(Sample(subject + f"\n{body}" * is_long, base, targets))
    return subjects + messages


def _edited(root: Path, commit: str, path: str, spans: list[Span]) -> list[Target]:
    """The functions that a commit edited in a file. One has no name if the checkout has no place for an edit."""
    text, found = (root / path).read_text("utf-8", "replace"), set()
    for hunk in re.split(r"(?m)^@@.*\n", harness.git(root, "show", "-U2", "--format=", commit, "--", path))[1:]:
        lines = hunk.splitlines()
        before = "\n".join(line[1:] for line in lines if line[:1] in " -")
        if text.count(before) != 1:
            return [Target(path)]
        last = text.count("\n", 0, text.find(before))
        for line in lines:
            last += line[:1] in " -"
            # An added line is in a function if the lines on both sides of it are.
            around = [each for each in spans if each.first <= last <= each.last - (line[:1] == "+")]
            if line[:1] in "+-" and (functions := [each for each in around if each.kind in CALLABLE_KINDS]):
                found.add(max(functions, key=lambda each: each.first))
    return [Target(path, each.name, (each.first, each.last)) for each in sorted(found)]


def library(repo: str) -> Project:
    with harness.scratch(), Cam(checkouts.checkout(repo, LIBRARIES[repo])) as cam:
        symbols = queries.symbols_by_file(cam)
        found = queries.mine(cam.root, symbols, _EACH_LIBRARY)
    targets = {each["id"]: Target(path, each["qualified_name"]) for path, own in symbols.items() for each in own}
    return Project(
        "symbols", repo, "", [Sample(text, "", [targets[id] for id in sorted(gold)]) for text, gold in found]
    )
