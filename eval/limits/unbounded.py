"""Inputs that no stated limit refuses: as large as their file may be, and shaped to make a reader go back on itself."""

from __future__ import annotations

import json

from eval.limits.code_bounds import FLASK, HEADER
from eval.limits.stage import MB, Stage, case, expect, numbered

_DATA = 250_000
"""Characters: about the most that a template or a manifest may have."""
_ADD = ("add", "--summary", "A fact", "--body", "Why", "--about")
_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
"""YAML that stands for 9^29 values."""


def _repeated(name: str, *pieces: str, size: int = _DATA) -> dict[str, str]:
    """A file for each piece. Blank lines keep one with a long line from counting as minified."""
    return {
        name.replace("§", str(n)): piece * (size // len(piece)) + "\n" * (size // 400) for n, piece in enumerate(pieces)
    }


def _used(stage: Stage) -> str:
    outcome = stage.indexed()
    stage.answer("context")
    stage.answer("context", "change the probe")
    return outcome


@case("14 of 250 KB, with marks that never close")
def templates(stage: Stage) -> str:
    marks = "{{", "{%", "{# a", "<%#", "<!--", "<style ", "{% comment ", '<a href="${', "{{ a(", '<a (b)="'
    stage.write(_repeated("templates/§.html", *marks) | _repeated("§.component.html", "@if (a", "@let a =", "<!--"))
    stage.write({"b.component.html": '<a [b]="' + "{a,a" * 60_000 + '">' + "\n" * 600})
    return _used(stage)


@case("8 of 1 MB, with marks that never close")
def components(stage: Stage) -> str:
    stage.write(_repeated("§.vue", "<!--", "<style>", "{# a", size=MB) | _repeated("§.svelte", "{", size=MB))
    blank, word = " \n" * (MB // 2), "a" * MB
    stage.write(
        {"a.vue": f'<a v-for="{blank}">', "b.vue": f'<a :b="{word}">{blank}', "a.svelte": f"{{#each {blank}a}}"}
    )
    stage.write({"a.blade.php": "{{--\n" * (MB // 5)})
    return _used(stage)


@case("10 of 1 MB, and a README of 4 MB")
def documents(stage: Stage) -> str:
    stage.write(_repeated("§.md", "```a\n", "# " + "[" * 999 + "\n", "probe\n=\n", "probe ", "<pre>", size=MB))
    stage.write(_repeated("§.rst", ":" * 999 + "a\n====\n\n", "==\n", size=MB) | _repeated("§.mdx", "{{", size=MB))
    cell = {"cell_type": "code", "source": [" " * MB + "a"]}
    stage.write({"a.ipynb": json.dumps({"cells": [cell]}), "b.ipynb": "[" * MB})
    stage.write({"README.md": "# A\n" + ("![ <h1>`a " * 1300 + "\n") * 300})
    return _used(stage)


@case("250 KB each: blank, nested, or one line")
def manifests(stage: Stage) -> str:
    nested, blank = "[\n" * (_DATA // 2), "\n" * _DATA
    scripts = {"start": "node -" * 20_000, "python " * 15_000: ""}
    stage.write(dict.fromkeys(("setup.cfg", "go.mod", "compose.yaml", "Makefile", "pubspec.yaml"), blank))
    stage.write(dict.fromkeys(("pyproject.toml", "Cargo.toml"), f"a = {nested}"))
    stage.write(
        {
            "tsconfig.json": nested,
            "composer.json": nested,
            "package.json": json.dumps({"scripts": scripts}) + blank[:600],
        }
    )
    stage.write({"web/tsconfig.json": '"\\' * 100_000 + blank[:600], "web/a.ts": "import {b} from 'b'\nb()\n"})
    stage.write(_repeated("Dockerfile", "gunicorn a") | {"py/pyproject.toml": "a." * 100_000 + "a = 1" + blank[:600]})
    stage.write({"a.go": 'package a\nimport "b"\nvar C = b.D()\n', "src/lib.rs": "use b::c;\nfn a() { c() }\n"})
    stage.write({"a.ts": "import {b} from 'b'\nb()\n", "a.py": "import b\nb.c()\n"})
    return _used(stage)


@case("aliases for 9^29 values; a script of 100 KB named 20,000 times")
def pipelines(stage: Stage) -> str:
    repeated = f"s: &s {'pytest && ' * 10_000}\nscript:\n" + "- *s\n" * 20_000
    stage.write({".travis.yml": _ALIASES + "working-directory: *a29\nrun: *a29\n", ".gitlab-ci.yml": repeated})
    return _used(stage)


@case("up to 1 MB: nested, dotted, aliased, or with 30,000 secrets")
def config_keys(stage: Stage) -> str:
    files = {
        "nested.json": '{"key": ' + "[" * 400_000 + "]" * 400_000 + "}",
        "nested.yaml": "key:\n" + "".join(" " * n + "a:\n" for n in range(1, 100)),
        "aliases.yaml": f"s: &s {'word ' * 80_000}\nkey:\n" + "- *s\n" * 30_000,
        "dotted.properties": "key." + "a." * 400_000 + "a = 1",
        "dotted.toml": "[key." + "a." * 100_000 + "a]\nb = 1\n",
        "secrets.ini": "[key]\n" + numbered("a§_password = Xk29fj§Qz\n", 30_000),
        "version.yaml": "key: 1" + ".1" * 400_000,
    }
    stage.write(files)
    stage.write({"endless.yaml": "key:\n" + "".join(" " * n + "a:\n" for n in range(1, 1400))})
    stage.refused(*_ADD, "endless.yaml/key", code="not_found")
    for path in files:
        stage.answer(*_ADD, f"{path}/key")
    stage.write({path: text.replace("1", "2", 1) for path, text in files.items()})
    stage.answer("mem", "list", "--drifted")
    return "answered"


@case("7.5 MB", "A config file")
def config_file_size(stage: Stage) -> str:
    stage.write({"big.yaml": "key:\n" + "- a\n" * 1_900_000})
    return stage.refused(*_ADD, "big.yaml/key")


@case("9,000 routes that share a word, each requested; patterns full of escapes and optional parts")
def routes_and_requests(stage: Stage) -> str:
    stage.write({"web.py": FLASK + numbered('@app.get("/api/r§/<id>")\ndef v§(id): pass\n', 9000)})
    stage.write({"test_web.py": numbered('def test_§(client): client.get("/api/r§/1")\n', 9000)})
    patterns = (r"\d" * 1000, "(" * 1000, "(?:a/)?" * 50, "(?P<a>" * 1000)
    listed = "".join(f'    re_path(r"{each}", probe),\n' for each in patterns)
    stage.write({"urls.py": f"from django.urls import re_path\nfrom probe import probe\nurlpatterns = [\n{listed}]\n"})
    outcome = stage.indexed()
    expect("test_8999" in str(stage.answer("ref", "GET /api/r8999/5")), "the last request has no edge")
    stage.answer("context")
    return outcome


@case("1,000,000 places in strings, and 20,000 in a template")
def possible_uses(stage: Stage) -> str:
    stage.write({"a.py": "def f_g(): pass\n", "templates/a.html": "{{ a.f_g }}\n" * 20_000})
    stage.write({f"m{n}.py": ('x("' + "f_g," * 10 + '")\n') * 20_000 for n in range(5)})
    stage.answer("ref", "f_g", "--possible", "--no-tests")
    stage.answer("unused")
    stage.answer("impact", "f_g")
    return stage.indexed()


@case("lines of 1 MB: a string, a comment, a number, a chain")
def long_lines(stage: Stage) -> str:
    lines = f'"{"a " * (MB // 2)}"', f"1 # {' ' * MB}a", f"0.{'0' * MB}1", '"a"' + ".b" * 100 + "[0] if a else b"
    stage.write(
        {f"m{n}.py": f"# a{' ' * MB}a\nX = {line}\ndef f{n}():\n    return {line}\n" for n, line in enumerate(lines)}
    )
    stage.answer(*_ADD, "f0", "--about", "f1", "--about", "f2")
    stage.write({f"m{n}.py": f"def f{n}():\n    return 2, {line}\n" for n, line in enumerate(lines)})
    stage.answer("impact")
    return _used(stage)


@case("50,000 levels of brackets; 2,000 of classes; 500 of folders")
def deep_nesting(stage: Stage) -> str:
    stage.write({"a.js": "function f() { return " + "[\n" * 50_000 + "]\n" * 50_000 + "}"})
    stage.write({"A.java": "class A {\n" * 2000 + "}\n" * 2000, "d/" * 500 + "a.py": "def deep(): pass\n"})
    stage.answer(*_ADD, "a.js/f")
    stage.answer("read", "A.java")
    stage.answer("impact")
    return _used(stage)


@case("20,000 in one file, all changed")
def tiny_symbols(stage: Stage) -> str:
    stage.write({"many.py": numbered("def f§(): return 1\n", 20_000)})
    stage.commit()
    stage.answer(*_ADD, "many.py/f19999")
    stage.write({"many.py": numbered("def f§(): return 2\n", 20_000)})
    stage.answer("impact")
    stage.answer("unused")
    return _used(stage)


@case("100,000 patches of a file of 5,000 lines; a changed file of 200 MB")
def diff_shapes(stage: Stage) -> str:
    stage.write({"probe.py": "def probe():\n    return 1\n" + "x = 1\n" * 5000, "data.csv": "a\n"})
    stage.commit()
    stage.answer("impact", "--diff", "-", stdin=(HEADER + " def probe():\n-    return 1\n+    return 2\n") * 100_000)
    stage.write({"data.csv": "1,2\n" * 50 * MB})
    expect("data.csv" in str(stage.answer("impact")), "the large file is not named")
    return "answered"


@case("20,000 characters of each of 12 shapes")
def pasted_reports(stage: Stage) -> str:
    pieces = ".", "a.", "a/", "`", "<!--", "add  ", "a_B", "1.", "(", "“", "password=", 'File "probe.py", line 1\n'
    with stage.server() as client:
        for piece in pieces:
            text = (piece * 20_000)[:19_990] + "\nprobe"
            client.text("cam_search", query=text)
            client.text("cam_context", task=text)
            client.text("cam_add", summary=text[:9000], body=text * 10, cue=[text[:500]])
    return "answered"


@case("a subject of 50 MB; a commit of 10,000 files")
def git_history(stage: Stage) -> str:
    stage.write({f"data/{n}.png": "" for n in range(10_000)} | {"probe.py": "def probe():\n    return 1\n\n"})
    stage.write({".git/message": numbered("word§ probe\n", 3_000_000)})
    stage.commit("-F", ".git/message")
    stage.answer("impact", "probe")
    return _used(stage)


@case("5 MB of front matter: nested, aliased or listed; 3,000 small files")
def shared_files(stage: Stage) -> str:
    odd = {"nested": "cues: " + "[" * 4 * MB, "aliased": _ALIASES, "listed": "cues:\n" + "- a\n" * MB}
    texts = {name: f'id: "{name}"\nsummary: "A fact"\n{text}' for name, text in odd.items()}
    texts |= {f"m{n}": f'id: "m{n}"\nsummary: "Fact {n}"' for n in range(3000)}
    stage.write({f".cam/shared/{name}.md": f"---\n{text}\n---\n\nWhy\n" for name, text in texts.items()})
    expect("m2999" in str(stage.answer("recall", "fact 2999")), "the last is not found")
    return [stage.reason(f".cam/shared/{name}.md", "") for name in odd][-1]


@case("20 MB on stdin, and 4 MB of source, in a code page")
def legacy_encoding(stage: Stage) -> str:
    stage.write({"a.py": f"# {'Größe für später ' * 100}\n".encode("cp1252") * 2300})
    stage.answer("impact", "--diff", "-", stdin=[(HEADER + "+Größe für später\n" * 1_100_000).encode("cp1252")])
    return stage.indexed()
