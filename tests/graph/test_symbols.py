"""The ways to name a symbol."""

import pytest

from cam import CamError

SHOP = {
    "shop/__init__.py": "from shop.pricing import *\n",
    "shop/pricing/__init__.py": "from .tax import rate\n",
    "shop/pricing/tax.py": """
        def rate():
            return 2


        class Table:
            @staticmethod
            def rate():
                return 3

            def load_rows(self):
                pass
    """,
    "other/tax.py": "def rate():\n    return 1\n",
    "tests/test_tax.py": "def rate():\n    return 0\n",
    "cart.py": "from shop import rate\n\ndef total():\n    return rate()\n",
}
FUNCTION = "shop/pricing/tax.py:function:rate:1"
METHOD = "shop/pricing/tax.py:method:rate:7"


def test_every_spelling_reaches_its_symbol(open_project, project):
    cam = open_project(SHOP)
    spellings = {
        FUNCTION: [
            FUNCTION,
            "shop/pricing/tax.py:function:rate:40",
            "shop/pricing/tax.py/rate",
            "./shop/pricing/tax.py/rate",
            f"{project.root}/shop/pricing/tax.py/rate",
            "shop/pricing/tax.py:2",
            "shop.pricing.tax.rate",
            "pricing.tax.rate",
            "shop.pricing.rate",
            "shop.rate",
        ],
        METHOD: [
            "Table.rate",
            "Table::rate",
            "Table.rate()",
            "shop/pricing/tax.py/Table/rate",
            "shop/pricing/tax.py/Table.rate",
            "shop/pricing/tax.py::Table::rate",
            "shop/pricing/tax.py:6",
            "shop.pricing.tax.Table.rate",
        ],
        "file:shop/pricing/tax.py": ["shop/pricing/tax.py", "file:shop/pricing/tax.py", "shop.pricing.tax"],
        "file:cart.py": ["cart.py:1"],
    }
    for wanted, texts in spellings.items():
        assert {text: cam.ref(text)["resolved"]["id"] for text in texts} == dict.fromkeys(texts, wanted)


def test_namesakes_are_ambiguous_until_filtered(open_project):
    cam = open_project(SHOP)
    answer = cam.ref("rate")
    assert (answer["status"], answer["total_candidates"]) == ("ambiguous", 4)
    ids = [candidate["id"] for candidate in answer["candidates"]]
    assert (ids[0], ids[-1]) == (FUNCTION, "tests/test_tax.py:function:rate:1")
    assert cam.read("rate")["candidates"] == answer["candidates"]
    assert cam.ref("rate", kind="METHOD")["resolved"]["id"] == METHOD
    assert cam.ref("rate", file="OTHER/")["resolved"]["file_path"] == "other/tax.py"
    assert cam.ref("rate", scope="tests/")["resolved"]["file_path"] == "tests/test_tax.py"


def test_only_twenty_candidates_are_listed(open_project):
    answer = open_project({"a.py": "".join(f"class C{n}:\n    def get(self): ...\n" for n in range(30))}).ref("get")
    assert (answer["total_candidates"], len(answer["candidates"])) == (30, 20)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("load", "load_rows"),
        ("laod_rows", "load_rows"),
        ("table", "shop/pricing/tax.py/Table"),
        ("Chair.load_rows", "shop/pricing/tax.py/Table/load_rows"),
        ("nowhere.total", "cart.py/total"),
        ("cart.py/rate", "other/tax.py/rate"),
        ("cart.py:99", "has no line 99"),
        ("%", "cam find"),
        ("'; DROP TABLE nodes; --", "cam find"),
    ],
)
def test_an_unknown_name_gets_suggestions_and_no_answer(open_project, text, hint):
    with pytest.raises(CamError) as caught:
        open_project(SHOP).ref(text)
    assert caught.value.code == "not_found"
    assert hint in caught.value.message


def test_namesakes_on_one_line_have_ids_of_their_own(open_project):
    cam = open_project({"a.js": "class A { run() { one() } } class B { run() {} }\nfunction one() {}\n"})
    ids = [hit["id"] for hit in cam.find("run")["hits"]]
    assert ids == ["a.js:method:run:1", "a.js:method:run:1#2"]
    assert [cam.ref(id)["resolved"]["qualified_name"] for id in ids] == ["A.run", "B.run"]
    assert [r["id"] for r in cam.export() if r["type"] == "node" and r["name"] == "run"] == ids


def test_a_moved_id_never_picks_among_namesakes(open_project):
    cam = open_project({"a.py": "\nclass A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n"})
    assert cam.ref("a.py:method:run:3")["status"] == "ambiguous"


def test_rust_and_go_paths(open_project):
    cam = open_project(
        {
            "Cargo.toml": '[package]\nname = "kit"\n',
            "src/lib.rs": "pub mod geo;\npub fn dist() {}\n",
            "src/geo/mod.rs": "pub fn dist() {}\npub mod flat { pub fn dist() {} }\n",
            "src/arg.rs": "struct Arg {\n  long: u8 }\nimpl Arg { fn long(&self) {} }\n",
            "go.mod": "module x.io/p\n",
            "net/conn.go": "package net\ntype Conn struct{}\nfunc (c *Conn) Close() {}\nfunc Close() {}\n",
        }
    )
    wanted = {
        "Arg::long": "src/arg.rs:method:long:3",
        "crate::dist": "src/lib.rs:function:dist:2",
        "crate::geo::dist": "src/geo/mod.rs:function:dist:1",
        "kit::geo::dist": "src/geo/mod.rs:function:dist:1",
        "crate::geo::flat::dist": "src/geo/mod.rs:function:dist:2",
        "net.(*Conn).Close": "net/conn.go:method:Close:3",
        "x.io/p/net.Close": "net/conn.go:function:Close:4",
    }
    assert {text: cam.ref(text)["resolved"]["id"] for text in wanted} == wanted


def test_a_definition_beats_its_prototype(open_project):
    cam = open_project({"a.h": "int area(int);\n", "a.c": '#include "a.h"\nint area(int x) { return x; }\n'})
    assert cam.read("area")["file_path"] == "a.c"
    assert [hit["file_path"] for hit in cam.find("area")["hits"]] == ["a.c", "a.h"]


def test_suggestions_keep_names_that_differ_only_in_case(open_project):
    cam = open_project({"a.py": "class Reverse: ...\ndef reverse(): ...\n"})
    with pytest.raises(CamError, match="Reverse, reverse"):
        cam.read("revers")
