"""What a memory's text pins, what a change is said to be, and what confirming takes as seen."""

import random

import pytest

from cam import CamError
from cam.context.anchors import changes
from cam.memory.model.memory import Anchor
from tests.memory.helpers import task_input, write_answer

LONG = "".join(f"line {number} of a long list\n" for number in range(400))
RETRY = "def send(mail):\n    tries = 3\n    backend = smtp\n    log(mail)\n"


def test_prose_and_files_that_are_only_mentioned_are_not_pinned(project, cam):
    classes = "".join(f"class {name}: ...\n" for name in ("GitHub", "ShopFront", "RateLimiter"))
    project.write(
        {"hub.py": classes + "def main(): ...\ndef file(): ...\n", "manage.py": "import sys\nrun(sys.argv)\n"}
    )
    project.write({"README.md": "ShopFront sells, with a `RateLimiter`.\n", "needs.txt": "Django==6.0.5\nrich==14.1\n"})
    project.write({"package.json": '{\n"version": "1.2.3",\n"scripts": {\n"test": "vitest"\n}\n}', "mail.py": RETRY})
    project.write({"job.py": "def work():\n    wait(250)\n" + "    step()\n" * 100})
    cam.sync()
    for text, paths in {
        "Patches are reviewed on GitHub. Run ./manage.py test.": [],
        "ShopFront deploys the file(s) on `main`; see README.md and the scripts in package.json": [],
        "The GitHub class and RateLimiter retry in main()": ["hub.py/GitHub", "hub.py/RateLimiter", "hub.py/main"],
        "We use Django 6.0, as needs.txt says": ["needs.txt:1-1"],
        "package.json has 1.2.3": ["package.json/version"],
        "mail.py makes three tries": ["mail.py/send"],
        "job.py waits 250 ms": ["job.py/work"],
    }.items():
        assert [each["path"] for each in cam.add("A fact", text)["anchors"]] == paths, text


def test_the_whole_change_is_shown_or_said_to_be_cut(project, cam):
    project.write({"list.txt": LONG})
    memory = cam.add("Line 390 is long", "Body.", about="list.txt")["id"]
    project.write({"list.txt": LONG.replace("line 0", "row 0") + "the end\n"})
    both = "- line 0 of a long list\n+ row 0 of a long list\n+ the end"
    assert cam.recall("line 390")[0]["anchors"][0]["detail"] == both

    # As cam 0.2 stored it: only the start of the text, and a mark for each line.
    (record,) = cam.mem_export()
    assert len(record["anchors"][0].pop("rest")) < len(LONG) / 8
    cam.mem_import([{**record, "id": "a" * 12}])
    project.write({"list.txt": LONG.replace("line 0", "row 0").replace("line 390", "row 391")})
    assert cam.mem_show("a" * 12)["anchors"][0]["detail"].endswith(
        "row 0 of a long list\n- (1 line)\n+ row 391 of a long list"
    )
    cam.mem_forget("a" * 12)

    project.write({"list.txt": LONG.replace("5 of a", "5 of the").replace("390", "391")})
    (short,), (whole,) = cam.mem_list(drifted=True)[0]["anchors"], cam.mem_show(memory)["anchors"]
    assert short["detail"].startswith("- line 390 of") and short["detail_truncated"]
    assert short["detail"].endswith(f"… and 74 more lines; `cam mem show {memory}` has the whole change")
    assert whole["detail"].count("\n") == 81 and "detail_truncated" not in whole


def test_every_edited_line_is_in_the_change():
    dice = random.Random(7)
    for _ in range(100):
        old = [f"{'    ' * dice.randint(0, 1)}call({dice.randint(0, 20)})" for _ in range(dice.randint(1, 60))]
        new, fresh = list(old), [f"fresh({number})" for number in range(dice.randint(1, 6))]
        for line in fresh:
            at = dice.randint(0, len(new))
            new[at : at + dice.randint(0, 1)] = [line]
        anchor = Anchor("a.py", None, "file", "", None, "\n".join(old))
        hunks = changes.between(anchor, "\n".join(new), indented=True).hunks
        assert set(fresh) & set(new) <= {line for hunk in hunks for line in hunk.came}
    rows = [f"row {number}" for number in range(3000)]
    edited = [f"{row} edited" if at % 10 == 9 else row for at, row in enumerate(rows)]
    hunks = changes.between(
        Anchor("a", None, "file", "", None, "\n".join(rows)), "\n".join(edited), indented=False
    ).hunks
    assert hunks == [([row], [f"{row} edited"], [at]) for at, row in [*enumerate(rows)][9::10]]
    anchor = Anchor("a.py", None, "file", "", None, "n = 1\nif a:\n    f()\n    g()")
    assert changes.between(anchor, "n = 2\nif a:\n    f()\ng()", indented=True).hunks[1] == (["    g()"], ["g()"], [3])


@pytest.fixture
def memories(project, cam):
    """Oldest first."""
    project.write({"mail.py": RETRY})
    texts = ["Mail is tried three times", "The `tries` are few", "Mail goes by SMTP", "Every mail is logged"]
    return [cam.add(text, "So it is.", about="send")["id"] for text in texts]


def test_what_states_the_change_comes_first(project, cam, memories):
    count, name, backend, log = memories
    project.write({"mail.py": RETRY.replace("3", "5")})
    listed = [(each["id"], each.get("touches")) for each in cam.mem_list(drifted=True)]
    assert listed == [(name, ["tries"]), (count, ["three"]), (log, None), (backend, None)]
    assert [each["id"] for each in cam.mem_list(drifted=True, order="asc")] == memories
    project.write({"mail.py": RETRY.replace("smtp", "ses")})
    assert cam.read("send")["memories"][0]["id"] == cam.impact(["send"])["memories"][0]["id"] == backend
    assert cam.mem_list(drifted=True, limit=1)[0]["id"] == backend
    assert "drifted: the change touches its SMTP" in cam.context("mail by SMTP")["context"]
    assert task_input(cam.consolidate(drifted=True))["events"][0]["event_id"] == backend


def test_only_what_was_seen_is_confirmed(project, cam, memories):
    first, second, *_ = memories
    project.write({"mail.py": RETRY.replace("log", "note")})
    seen = cam.mem_show(first)["change"]
    handoff = cam.consolidate(drifted=True)
    project.write({"mail.py": RETRY.replace("log", "note").replace("3", "5")})
    for stale in (seen, "none"):
        with pytest.raises(CamError, match="since it was shown"):
            cam.mem_confirm(first, seen=stale)

    task = write_answer(handoff, {"op": "confirm", "target_id": first, "source_event_ids": [first]})
    assert cam.mem_validate(task)["findings"] == []
    assert cam.mem_commit(task)["memories"][0]["drifted"] and cam.mem_show(first)["drifted"]

    assert not cam.mem_confirm(first, seen=cam.mem_show(first)["change"])["drifted"]
    assert "+ tries = 5" in cam.mem_confirm(second)["accepted"][0]["detail"]
