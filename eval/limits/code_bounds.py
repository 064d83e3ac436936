"""The limits of indexing and of graph queries."""

from __future__ import annotations

from eval.limits.stage import MB, Stage, case, expect, numbered, stream

FLASK = "from flask import Blueprint, Flask\napp = Flask(__name__)\n"
HEADER = "--- a/probe.py\n+++ b/probe.py\n@@ -1,2 +1,2 @@\n"


@case("4 GB", "A file")
def file_size(stage: Stage) -> str:
    stage.write({"big.py": "x = 1\n" * 2000, "big.md": "# Big\n" * 2000}, padded_to=4096 * MB)
    stage.reason("big.md", "too large")
    return stage.reason("big.py", "too large")


@case("3.9 MB", "A document")
def document_size(stage: Stage) -> str:
    stage.write({"big.yaml": numbered("zebra§: 1\n", 270_000)})
    expect("big.yaml" not in str(stage.answer("search", "zebra7")), "it is searched")
    expect(stage.answer("status")["unsearched_documents"] == 1, "status does not count it")
    return "counted in `unsearched_documents`"


@case("250,000", "Sections")
def sections(stage: Stage) -> str:
    stage.write({"big.md": numbered("# Part §\nx\n", 250_000)})
    expect(len(stage.answer("ls", "big.md")) == 5000, "it does not have 5,000 sections")
    return stage.reason("big.md", "headings")


@case("450,000, as many as 4 MB hold", "Definitions", patience=3)
def definitions(stage: Stage) -> str:
    stage.write({"big.rs": f"enum E {{\n{numbered('A§,' + chr(10), 450_000)}}}\n"})
    return stage.reason("big.rs", "definitions")


@case("1,000,000 comments in a row, which would take hours", "Parsing", patience=4)
def parse_time(stage: Stage) -> str:
    stage.write({"slow.py": "# a\n" * 1_000_000})
    return stage.reason("slow.py", "took over 60 s")


@case("1,000,000 characters", "A line of an ignore")
def ignore_line(stage: Stage) -> str:
    stage.write({".camignore": "*" * 1_000_000 + "\nhidden.py\n", "hidden.py": "x = 1\n"})
    expect("hidden.py" not in str(stage.answer("ls")), "the next line has no effect")
    return "no effect"


@case("100,000", "Routes")
def routes_in_a_file(stage: Stage) -> str:
    declared = numbered('app.add_url_rule("/r§", view_func=view, methods=ALL)\n', 20_000)
    stage.write(
        {"web.py": f"{FLASK}def view(): pass\n{declared}".replace("ALL", '["GET","PUT","POST","HEAD","PATCH"]')}
    )
    expect(stage.answer("find", "/", "--kind", "route")["total_matches"] == 10_000, "it does not have 10,000 routes")
    return stage.reason("web.py", "routes are left out")


@case("10,000", "Places")
def router_mountings(stage: Stage) -> str:
    routers = numbered('r§ = Blueprint("r§", __name__)\n', 4) + '@r3.get("/end")\ndef end(): pass\n'
    pairs = ("app", "r0"), ("r0", "r1"), ("r1", "r2"), ("r2", "r3")
    mounts = "".join(numbered(f'{outer}.register_blueprint({inner}, url_prefix="/p§")\n', 10) for outer, inner in pairs)
    stage.write({"web.py": FLASK + routers + mounts})
    expect(stage.answer("find", "/", "--kind", "route")["total_matches"] == 16, "it does not have 16 routes")
    return stage.reason("web.py", "routes are left out")


@case("4,000,000 characters", "A path")
def name_length(stage: Stage) -> str:
    name = "a/b." * 1_000_000
    return stage.refused_calls(
        ("cam_find", {"query": name}),
        ("cam_find", {"query": "a", "scope": name}),
        ("cam_ls", {"virt_path": name}),
        ("cam_read", {"virt_path": name}),
        ("cam_ref", {"symbol": name}),
        ("cam_ref", {"symbol": "probe", "to": name}),
        ("cam_impact", {"targets": [name]}),
        ("cam_add", {"summary": "A fact", "body": "Why", "about": [name]}),
    )


@case("20,000,000 characters", "The words")
def search_length(stage: Stage) -> str:
    return stage.refused_calls(("cam_search", {"query": "some word " * 2_000_000}))


@case("8 GB", "A file for")
def read_size(stage: Stage) -> str:
    stage.write({"big.txt": "text\n"}, padded_to=8192 * MB)
    stage.refused("add", "--summary", "A fact", "--body", "Why", "--about", "big.txt")
    return stage.refused("read", "big.txt")


@case("1.6 GB, whose first 20 MB are all new words", "Names read")
def skimmed_names(stage: Stage) -> str:
    stage.write({"big.py": "probe()\n" + numbered("word§\n", 1_750_000)}, padded_to=1600 * MB)
    expect("big.py" in str(stage.answer("ref", "probe", "--possible")), "its first name is not a possible use")
    return stage.reason("big.py", "too large")


@case("10^12", "Paths in")
def call_paths(stage: Stage) -> str:
    layers = [f"def f{n}_{at}():\n{numbered(f'    f{n + 1}_§()' + chr(10), 10)}" for n in range(13) for at in range(10)]
    stage.write({"web.py": "".join(layers) + "def f13_0(): pass\n"})
    found = stage.answer("ref", "f0_0", "--to", "f13_0", "--all")
    expect((len(found["paths"]), found["total"]) == (1000, 10**12), found["total"])
    return "1,000 listed, and all counted"


@case("2,000,000", "Uses", patience=4)
def uses_in_depth(stage: Stage) -> str:
    stage.write({f"m{n}.py": "from probe import probe\ndef f():\n" + " probe()\n" * 20_000 for n in range(100)})
    return stage.refused("ref", "probe", "--depth", "3")


@case("2,000", "Candidates")
def candidates(stage: Stage) -> str:
    stage.write({"many.py": numbered("class C§:\n    def same(self): pass\n", 2000)})
    found = stage.answer("ref", "same")
    expect((len(found["candidates"]), found["total_candidates"]) == (20, 2000), found)
    return "20 listed, and all counted"


@case("2 GB on stdin; 200 MB in the working tree", "A diff")
def diff_size(stage: Stage) -> str:
    stage.refused("impact", "--diff", "-", stdin=stream(HEADER + "-a\n+b\n", 2048 * MB))
    stage.write({f"part{n}.log": "" for n in range(40)})
    stage.commit()
    stage.write(dict.fromkeys((f"part{n}.log" for n in range(40)), ("x" * 999 + "\n") * 5000))
    return stage.refused("impact")


@case("20,000", "Targets")
def impact_targets(stage: Stage) -> str:
    return stage.refused("impact", *(f"t{n}" for n in range(20_000)))


@case("200,000", "Files in")
def files_in_a_diff(stage: Stage) -> str:
    return stage.refused("impact", "--diff", "-", stdin=numbered("--- a/§\n+++ b/§\n@@ -1 +1 @@\n-a\n+b\n", 200_000))


@case("2,000,000 characters", "`impact --intent`")
def intent_length(stage: Stage) -> str:
    return stage.refused_calls(("cam_impact", {"targets": ["probe"], "intent": "some word " * 200_000}))
