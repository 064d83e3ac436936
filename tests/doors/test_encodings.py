"""Bytes to text, at each place where a user's file comes in."""

import json
import random
import zlib

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cam import Cam
from cam.base.decoding import decode

# What a detector might take for another encoding, or for the start of a binary format.
LURES = [
    *("~{", "~{<:Ky2;S{#,NpJ)l6HK!#~}", "+AGE-", "+/v8-", "\x1b$B$3$s\x1b(B", "\x1b$)C\x0e!!\x0f", "\x1b[31m", "\\~"),
    *("BM25", "MZ", "ID3", "OTTO", "%PDF-", "dex\n", "é", "😀", "\x85", "\x7f", "\x01", "\n"),
    *(f"# coding: {name}\n" for name in ("cp1251", "latin-1", "shift_jis", "euc-jp", "big5", "utf-7", "utf-16")),
    *(f'<meta charset="{name}">' for name in ("gbk", "shift_jis", "euc-kr", "utf-16", "cp500", "iso-2022-jp")),
]
PIECES = st.sampled_from(LURES) | st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"))


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES, max_size=5).map("".join))
@example("x = 1\n" * 100_000 + "# é")
@example("x" * 257 + "ustar ")
@example("BM25 shows \ufffd for a broken byte")
def test_valid_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gbk", "缓存在部署后需要清空"),
        ("cp1250", "Hasło wygasa po miesiącu"),
        ("cp1252", "„Gruß“"),
        ("latin-1", "café"),
        ("utf-16-be", "The cache is per user"),
        ("utf-8", "BM25 ranks the words"),
    ],
)
def test_a_note_is_stored_as_it_was_written(project, encoding, body):
    with Cam(project.write({"note.txt": body.encode(encoding)}).root) as cam:
        cam.config_set("language", "any")
        assert cam.mem_show(project.json("add", "--summary", "s", "--file", "note.txt")["id"])["body"] == body


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n", zlib.compress(random.Random(0).randbytes(999)), b"a\0b"])
def test_binary_data_is_refused(project, data):
    assert "binary" in project.error("add", "--summary", "s", stdin=data)["message"]


@pytest.mark.parametrize(
    ("path", "encoding", "head", "line", "tail"),
    [
        ("a.py", "cp1251", "# coding: cp1251\ndef show(text): pass\ndef title():\n", 'show("Привет")', ""),
        # The second byte of 予 and of 表 is a backslash, which would escape the closing quote.
        (
            "A.java",
            "cp932",
            "// 画面に表示する\nclass A {\nvoid show(String s) {}\nvoid title() {\n",
            'show("予定表");',
            "}}",
        ),
    ],
)
def test_source_in_a_code_page_is_quoted_as_it_was_written(project, path, encoding, head, line, tail):
    project.write({path: f"{head}  {line}\n{tail}".encode(encoding)})
    assert line in project.json("read", "title")["source"]
    assert json.dumps(line) in json.dumps(project.json("ref", "show")["refs"])


def test_files_mean_the_same_when_another_program_has_saved_them(project):
    code = "import os\nimport re\nimport io\ndef u():\n    return 0\n\ndef v():\n    return 2\n"
    diff = "@@ -1,5 +1,5 @@\n def u():\n     return 0\n \n def v():\n-    return 1\n+    return 2\n"
    project.write({"a.py": code, "a.json": '{"to": "café/bar"}', "a.yaml": "debug: true\n", "package.json": "{\n,}"})
    with Cam(project.root) as cam:
        pinned = cam.add("A fact", "Why", about=["a.json/to", "a.yaml/debug"])["id"]
        project.write({"a.json": r'{"to": "caf\u00e9\/bar"}', "a.yaml": "debug: True\n"})
        assert not cam.mem_show(pinned)["drifted"]
        changed = cam.impact(["a.py"], diff=diff.replace("\n", "  \n"))["changed"]
        assert [each["qualified_name"] for each in changed] == ["v"]
        assert cam.search("\x1b[31mv\x1b[0m")["hits"][0]["name"] == "v"
        assert "package.json cannot be parsed: Expecting property name" in cam.context()["context"]
