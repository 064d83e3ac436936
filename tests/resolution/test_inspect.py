"""The contributors' dump, and the page that explains the resolver with it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from cam.code.model.expressions import OPERATIONS
from tests.resolution.test_cases import check, sources

PAGE = (Path(__file__).parents[2] / "docs/internals/resolver.md").read_text("utf-8")


def inspect(folder, *words):
    command = [sys.executable, "-m", "cam.code.inspect", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def test_the_page_shows_what_the_dump_prints(project):
    project.write(dict(re.findall(r"```python (\S+)\n(.*?)```", PAGE, re.DOTALL)))
    runs = re.findall(r"^\$ python -m cam.code.inspect (.*)\n((?:[^$`].*\n)+)", PAGE, re.MULTILINE)
    assert len(runs) == 2
    for words, printed in runs:
        assert inspect(project.root, *words.split()).stdout == printed


def test_the_pages_fixture_passes(project, tmp_path):
    (case := tmp_path / "case.txt").write_text(re.search(r"```text fixture\n(.*?)```", PAGE, re.DOTALL)[1], "utf-8")
    assert check(sources(case), project) == []


def test_the_page_lists_every_operation():
    table = PAGE.partition("| For | Operations |")[2].partition("\n\n")[0]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(each.__name__ for each in OPERATIONS)


def test_guesses_overrides_and_libraries_are_told_apart(project):
    project.git("init", "-q")
    source = """
        class A:
            def f(self): ...
        class B(A):
            def f(self, other):
                (other or A()).f()
                print(
        """
    printed = inspect(project.write({"src/a.py": source + "1)\n"}).root / "src", "a.py").stdout
    assert "4: defines method B.f\n    -> src/a.py/A.f, certain\n" in printed
    assert "    -> src/a.py/A.f, likely\n" in printed
    assert printed.endswith("    -> no edge\n")


def test_a_long_chain_is_cut_short_and_a_syntax_error_is_named(project):
    printed = inspect(project.write({"a.js": "a" + ".b()" * 300 + "\n}"}).root, "a.js").stdout
    assert printed.startswith("a.js: javascript, syntax error near line 2\n")
    assert "(...)" in printed
    assert max(map(len, printed.split("\n"))) < 400


@pytest.mark.parametrize("path", ["missing.py", "logo.png", "../outside.py"])
def test_a_file_that_is_not_indexed_is_refused(project, path):
    done = inspect(project.write({"logo.png": "x", "../outside.py": "x = 1"}).root, path)
    assert (done.returncode, done.stderr) == (1, f"{Path(path)} is not an indexed file\n")
