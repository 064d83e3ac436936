"""Inference ends, and stays right, on inputs that are deep, cyclic or full of namesakes."""

from collections import Counter

import pytest

from cam import Cam


def calls(project, files):
    """How many calls each symbol gets."""
    with Cam(project.write(files).root) as cam:
        records = list(cam.export())
        assert not [each for each in cam.status()["partial_files"] if "stopped early" in each["reason"]]
    names = {r["id"]: r["qualified_name"] for r in records if r["type"] == "node"}
    return Counter(names[r["target"]] for r in records if r["type"] == "edge" and r["kind"] == "calls")


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "class B:\n    def add(self): return self\ndef f(b: B):\n    (b", ")"),
        ("a.ts", "class B { add() { return this } }\nfunction f(b: B) { b", "}"),
        ("a.rs", "struct B; impl B { fn add(self) -> Self { self } }\nfn f(b: B) { b", ";}"),
        ("a.go", "package a\ntype B struct{}\nfunc (b B) add() B { return b }\nfunc f(b B) { b", "}"),
        ("B.java", "class B { B add() { return this; }\nvoid f(B b) { b", ";}}"),
    ],
)
def test_a_chain_of_a_thousand_calls_is_resolved_to_its_end(project, path, before, after):
    link = ".add(\n)"
    assert calls(project, {path: before + link * 1000 + after})["B.add"] == 1000


@pytest.mark.parametrize(
    ("path", "before", "opening", "closing", "after"),
    [
        ("a.py", "def f(): pass\nx = ", "[\n", "]\n", ""),
        ("a.ts", "function f() {}\nconst x = ", "{a:\n", "}\n", ""),
        ("a.js", "function f() {}\n", "g(() =>\n", ")\n", ""),
        ("a.rs", "fn f() {}\nfn g() {", "{\n", "}\n", "}"),
        ("a.go", "package a\nfunc f() {}\nfunc g() {", "{\n", "}\n", "}"),
    ],
)
def test_a_call_under_deep_nesting_is_found(project, path, before, opening, closing, after):
    assert calls(project, {path: before + opening * 3000 + "f()\n" + closing * 3000 + after})["f"] == 1


def test_cycles_and_growing_types_end(project):
    found = calls(
        project,
        {
            "a.py": """
                from b import B, loop
                class A(B):
                    def m(self): return self.m()
                def first(): return second()
                def second(): return first()
                def use(): A().m().m(), first().m(), loop()
            """,
            "b.py": "from a import A, loop\nclass B(A): pass\n",
            "grow.py": "def f(x):\n    x = (1, 1)\n" + "    x = (x, x)\n    x.count()\n" * 300,
            "long.py": "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(400)) + "f0().x()\n",
            "t.ts": "type T = U | T[]\ntype U = T\ninterface I<X> extends I<I<X>> {}\n"
            "function g(t: T, i: I<T>) { t.a(); i.b() }",
            "d.rs": "struct D; impl std::ops::Deref for D { type Target = D; }\nfn h(d: D) { d.missing() }",
        },
    )
    assert (found["A.m"], found["first"], found["f399"]) == (2, 2, 1)


def test_namesakes_each_keep_their_own_callers(project):
    unit = "class C{0}:\n    def get(self): pass\ndef use{0}(unknown):\n    C{0}().get()\n    unknown.get()\n"
    found = calls(project, {"many.py": "".join(map(unit.format, range(500)))})
    assert {found[f"C{n}.get"] for n in range(500)} == {1}
