import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cam.base.search import terms
from cam.base.search.fusion import fuse
from cam.base.search.passages import passages
from cam.memory.storage.search.passages import cut

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("retry_with_backoff", "retri with backoff"),
        ("rate-limited", "rate limit"),
        ("parseHTTPResponse", "pars http respons"),
        ("listURLs", "list url"),
        ("src/auth.rs:42", "src auth rs 42"),
        ("__init__", "init"),
        ("C++ and C# but C", "c++ and c# but c"),
        ("k8s s3 arm64 8th", "k8s s3 arm 64 8"),
        ("7fb72f40", "7fb72f40"),
        ("Aria’s café doesn't", "aria cafe doe"),
        ("ＡＰＩ", "api"),
        ("Ошибками", "ошибк"),
        ("缓存过期ttl", "缓存 存过 过期 ttl"),
        ("a-n't", "a"),
        ("", ""),
    ],
)
def test_splitting(text, expected):
    assert terms.stems(text) == expected.split()


@quick
@given(st.text() | st.lists(st.sampled_from(["n't", "'s", "-", "_", "a", "B", "1", "++", "#", "İ", "猫"])).map("".join))
def test_fts5_holds_every_term_as_it_is_and_no_query_is_an_error(text):
    stems, extras = terms.index_terms(text)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f'CREATE VIRTUAL TABLE t USING fts5(x, tokenize="{terms.TOKENIZE}")')
        db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
        db.execute("INSERT INTO t VALUES (?)", (" ".join(stems + extras),))
        assert [row[0] for row in db.execute("SELECT term FROM v ORDER BY offset")] == stems + extras
        db.execute("SELECT * FROM t(?)", (terms.match_any([text, '"x', "OR"]),)).fetchall()
        assert len(db.execute("SELECT * FROM t(?)", (terms.match_any(stems),)).fetchall()) == bool(stems)


@quick
@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "\nuser: ", "\n[assistant] ", "x" * 300]), max_size=60))
def test_passages_cover_the_text(pieces):
    text = "".join(pieces)
    for spans in (passages(text), cut(text)):
        assert (spans[0][0], spans[-1][1]) == (0, len(text))
        assert all(first[1] == second[0] for first, second in pairwise(spans))
        assert all(span[1] - span[0] <= 625 for span in spans)


def test_a_long_turn_stands_alone_and_short_ones_go_together():
    body = "user: hi\nassistant: hello\nuser: why?\nassistant: " + "Because. " * 100 + "\nuser: thanks"
    cuts = cut(body)
    assert body[cuts[0].start : cuts[0].stop] == "user: hi\nassistant: hello\nuser: why?\n"
    assert [each.reply for each in cuts] == [False, True, True, False]


def test_fusion():
    fused = fuse([(1, {"a": 1, "b": 2, "c": 3}), (1, {"a": 1, "c": 2})])
    assert fused == {"a": 1, "c": pytest.approx((61 / 63 + 61 / 62) / 2), "b": pytest.approx(61 / 62 / 2)}
    assert list(fused) == ["a", "c", "b"]
