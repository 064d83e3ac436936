"""The public surface may only grow: whatever a release offered is still there."""

import json

import pytest

from tests.release.snapshots import PARTS, RELEASES, ask, lost
from tests.support import CHROMIUM


@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_is_lost(part, project, home):
    if part == "page" and not CHROMIUM:
        pytest.skip("no chromium on PATH, so the page cannot be shown")
    today = ask("surface", part, project.root, home=home)
    assert RELEASES
    for release in RELEASES:
        released = json.loads((release / "surface.json").read_text("utf-8"))[part]
        assert not (losses := list(lost(released, today))), "\n".join([f"Since {release.name}:", *losses])


@pytest.mark.parametrize(
    ("less", "more"),
    [
        ({}, {"--limit": {}}),
        ({"enum": ["in"]}, {"enum": ["in", "out"]}),
        ({"required": ["id", "dir"]}, {"required": ["id"]}),
        ({"minimum": 1}, {"minimum": 0}),
        ({"maximum": 10}, {"maximum": 11}),
        ({"failure": {"code": "limit"}}, {"answer": ["[]"]}),
    ],
)
def test_growth_is_told_from_loss(less, more):
    assert not list(lost(less, more))
    assert list(lost(more, less))
