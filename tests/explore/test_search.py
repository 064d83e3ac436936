"""`search`, and the index behind it."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from cam import Cam, CamError
from cam.base.locks import file_lock

FILES = {
    "web/csrf.py": '''
        SECRET_LENGTH = 32
        DENIED = "Origin checking failed"

        def rotate_token(request):
            """Change the token in use for a request."""

        def get_token(request):
            return request.cookies["csrftoken"]

        class Guard:
            def check(self):
                """Refuses a forged referer."""
    ''',
    "net/retry.go": "package net\n\nfunc waitBeforeRetry(deadline int) { exponentialBackoff() }\n",
    "tests/test_csrf.py": "def test_csrf_token_is_rotated():\n    rotate_token()\n",
}


def names(cam, words, **options):
    return [hit["name"] for hit in cam.search(words, **options)["hits"]]


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("where is the CSRF token rotated", "rotate_token"),
        ("refusing forged referers", "check"),
        ("origin checking failed", "DENIED"),
        ("exponential backoff", "waitBeforeRetry"),
        ("wait_before_retry", "waitBeforeRetry"),
        ("get_token", "get_token"),
        ("test that the CSRF token is rotated", "test_csrf_token_is_rotated"),
    ],
)
def test_a_description_finds_its_symbol(open_project, words, first):
    assert names(open_project(FILES), words)[0] == first


def test_the_verb_of_a_task_counts_less_than_its_subject(open_project):
    cam = open_project({"a.py": "def lower(): ...\n", "b.py": "def quota(): ...\n"})
    assert names(cam, "lower the quota")[0] == names(cam, "billing: lower the quota")[0] == "quota"
    assert names(cam, "lower")[0] == "lower"


def test_hits_can_be_read_and_filtered(open_project):
    cam = open_project(FILES)
    (hit,) = cam.search("rotate token", limit=1)["hits"]
    assert (hit["signature"], cam.read(hit["path"])["id"]) == ("def rotate_token(request)", hit["id"])
    assert names(cam, "csrf", kind="class") == ["Guard"]
    assert {hit["file_path"] for hit in cam.search("token", scope="tests")["hits"]} == {"tests/test_csrf.py"}


@pytest.mark.parametrize("words", ['"x', "x OR", "zebra*", "NEAR(a b)", "k: v", "-", "C++", "缓存"])
def test_words_are_never_operators(open_project, words):
    assert isinstance(open_project(FILES).search(words)["hits"], list)


def test_nothing_fits_and_bad_input(open_project):
    cam = open_project(FILES)
    assert cam.search("giraffe") == {"query": "giraffe", "hits": []}
    for words, options in ((" ", {}), ("token", {"limit": 0})):
        with pytest.raises(CamError) as caught:
            cam.search(words, **options)
        assert caught.value.code == "usage"


def test_the_index_is_lazy_and_follows_edits(open_project, project):
    cam = open_project(FILES)
    cam.index()
    assert not (project.root / ".cam/search.db").exists()
    assert names(cam, "backoff") == ["waitBeforeRetry"]
    (project.root / "net/retry.go").unlink()
    open_project({"web/csrf.py": "\n\ndef pause():\n    '''Linear backoff.'''\n"})
    edited = cam.search("linear backoff")
    assert (edited["hits"][0]["id"], names(cam, "forged")) == ("web/csrf.py:function:pause:2", [])
    cam.close()
    shutil.rmtree(project.root / ".cam")
    with Cam(project.root) as fresh:
        assert fresh.search("linear backoff") == edited


@pytest.mark.parametrize("keep", [0, 100, 8192])
def test_a_damaged_index_is_rebuilt(project, keep):
    with Cam(project.write(FILES).root) as cam:
        wanted = cam.search("token")
    file = project.root / ".cam/search.db"
    data = file.read_bytes()
    file.write_bytes(data[:keep] + b"\xff" * (len(data) - keep))
    with Cam(project.root) as cam:
        assert cam.search("token") == wanted


def test_an_index_that_cannot_be_written_lives_in_memory(open_project, project):
    cam = open_project(FILES)
    (project.root / ".cam/search.db.lock").mkdir(parents=True)
    assert names(cam, "backoff") == ["waitBeforeRetry"]
    open_project({"net/retry.go": "package net\nfunc backoff() {}\n"})
    assert names(cam, "backoff") == ["backoff"]
    assert not (project.root / ".cam/search.db").exists()


def test_search_and_impact_share_one_file_and_replace_older_ones(project):
    with Cam(project.write(FILES).root) as cam:
        cam.index()
        for name in ("words.db", "words.db.lock", "search.db"):
            with closing(sqlite3.connect(project.root / ".cam" / name)) as db:
                db.execute("CREATE TABLE state (generation INTEGER)")
        files = cam.impact(["rotate_token"])["files"]
        assert names(cam, "backoff") == ["waitBeforeRetry"]
        assert cam.impact(["rotate_token"])["files"] == files != []
    assert not list(project.root.glob(".cam/words*"))


def test_a_turn_searches_only_once_a_search_has_built_the_tables(open_project):
    cam = open_project(FILES)

    def turn():
        return cam.turn_prepare("exponential backoff", session="one")["injectable_context"]

    cam.impact(["rotate_token"])
    assert "waitBeforeRetry" not in turn()
    cam.search("token")
    assert "waitBeforeRetry" in turn()


def test_a_build_holds_up_no_reader_of_tables_that_are_up_to_date(open_project, project):
    open_project(FILES).search("token")
    with file_lock(project.root / ".cam/search.db.lock"):
        assert "waitBeforeRetry" in project.run("search", "backoff").stdout


def test_first_searches_may_race(project):
    def search(_):
        with Cam(project.root) as cam:
            return names(cam, "backoff")

    project.write(FILES)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, range(4))) == [["waitBeforeRetry"]] * 4


def test_the_command_takes_loose_words(project):
    done = project.write(FILES).run("search", "forged", "referer", "--limit", 1)
    assert done.stdout == 'web/csrf.py:11-12  Guard: def check(self)\n  12: """Refuses a forged referer."""\n'
