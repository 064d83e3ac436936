"""What counts as a change to a symbol's code, and what is only formatting."""

import pytest

SAME = {
    "python layout": ("py", "def f(a,b):\n  return g(a,b)\n", "def f(\n    a,\n    b,\n):\n    return g(a, \\\n b)\n"),
    "python comments": (
        "py",
        "def f(a):\n    return a\n",
        "# new\ndef f(a):  # why\n    # how\n    return a\n    # end\n",
    ),
    "python docstrings": (
        "py",
        'def f(a):\n    "Old."\n    return a\n',
        'def f(a):\n    """New.\n\n    More."""\n    return a\n',
    ),
    "python first docstring": ("py", "class f:\n    pass\n", 'class f():\n    """Now explained."""\n'),
    "python attribute docstring": (
        "py",
        "class f:\n    a = 1\n    b = 2\n",
        'class f:\n    a = 1\n    """Doc."""\n    b = 2\n',
    ),
    "python quotes": (
        "py",
        "def f(d):\n    return u'it\\'s', F\"{d['k']}\", ''\n",
        'def f(d):\n    return "it\'s", f\'{d["k"]}\', ""\n',
    ),
    "python wrapped string": (
        "py",
        'def f():\n    g("one two")\n',
        'def f():\n    g(\n        "one "\n        "two"\n    )\n',
    ),
    "python parentheses": (
        "py",
        "def f(a, b):\n    x = a + b\n    if a and b:\n        return a, x\n",
        "def f(a, b):\n    x = (\n a + b\n    )\n    if (\n a\n and b\n    ):\n        return (a, x,)\n",
    ),
    "python wrapped heads": (
        "py",
        "def f(a) -> A | B:\n    x: A | B = a\n    y, z = x\n    for c in x if a else y: ...\n",
        "def f(a) -> (A | B):\n    x: (A | B) = a\n    (y, z) = x\n    for c in (x if a else y): ...\n",
    ),
    "python numbers": ("py", "def f():\n    return 0XFF + 1. + 1E5\n", "def f():\n    return 0xff + 1.0 + 1e5\n"),
    "python one line": ("py", "def f(a): g(a); return a\n", "def f(a):\n    g(a)\n    return a\n"),
    "python neighbours": (
        "py",
        "class C:\n    def f(self):\n        return 3\n",
        "class C:\n    x = 1\n    def f(self):\n        return 3\n    def g(self): ...\n",
    ),
    "python line ends": ("py", "def f(a):\n    return a\n", "\ufeffdef f(a):\r\n\treturn a\r\n"),
    "prettier": (
        "ts",
        "export function f(a: 'x' | 'y') { return g({'k': a}, x => x + 1, 'it\\'s') }\n",
        '/** Doc. */\nexport function f(\n  a:\n    | "x"\n    | "y",\n) {\n'
        '  return g({ k: a, }, (x) => x + 1, "it\'s");\n}\n',
    ),
    "jsx": (
        "tsx",
        "const f = () => <p id='a'>Hello there</p>\n",
        'const f = () => (\n  <p id="a">\n    Hello\n    there\n  </p>\n);\n',
    ),
    "rustfmt": (
        "rs",
        "fn f(a: u8) -> u8 { match a { 1 => g(a, 2), _ => 0 } }\n",
        "/// Doc.\nfn f(\n    a: u8,\n) -> u8 {\n"
        "    match a {\n        1 => {\n g(a, 2,)\n }\n        _ => 0,\n    }\n}\n",
    ),
    "rust variant": ("rs", "enum E { A, f(u8), C }\n", "enum E {\n    B,\n    f(u8),\n}\n"),
    "one line of two": (
        "js",
        "function e() { return 1 } function f() { return 2 }\n",
        "function e() {}\nfunction f() { return 2 }\n",
    ),
    "gofmt": (
        "go",
        "package p\nfunc f() { g(1, 2); h() }\n",
        "package p\n\n// f runs.\nfunc f() {\n\tg(\n1,\n2,\n)\n\th()\n}\n",
    ),
    "java": (
        "java",
        "class C { int f() { return 1; } }\n",
        "class C {\n  /** Doc. */\n  int f() {\n    return 1; // one\n  }\n}\n",
    ),
}

DIFFERENT = {
    "a value": ("py", "def f():\n    return 10\n", "def f():\n    return 100\n"),
    "a default": ("py", "def f(a=1): ...\n", "def f(a=2): ...\n"),
    "a decorator": ("py", "def f(): ...\n", "@cache\ndef f(): ...\n"),
    "indentation": (
        "py",
        "def f(a):\n    if a:\n        g()\n    h()\n",
        "def f(a):\n    if a:\n        g()\n        h()\n",
    ),
    "a tuple of one": ("py", "def f(a):\n    return (a,)\n", "def f(a):\n    return (a)\n"),
    "a bare tuple": ("py", "f = 1,\n", "f = 1\n"),
    "a tuple as an argument": ("py", "def f(a):\n    g((a, 1))\n", "def f(a):\n    g(a, 1)\n"),
    "precedence": ("py", "def f(a):\n    return (a + 1) * 2\n", "def f(a):\n    return a + 1 * 2\n"),
    "a negation's reach": ("py", "def f(a, b):\n    return not (a or b)\n", "def f(a, b):\n    return not a or b\n"),
    "a membership": ("py", "def f(a):\n    if a in (b or c): ...\n", "def f(a):\n    if a in b or c: ...\n"),
    "a call": ("py", "def f(a):\n    return a()\n", "def f(a):\n    return a\n"),
    "space in a string": ("py", "def f():\n    return 'a b'\n", "def f():\n    return 'a  b'\n"),
    "a hash in a string": ("py", "def f():\n    return '# a'\n", "def f():\n    return '# b'\n"),
    "a long string": ("py", 'def f():\n    q = """\n    a\n    """\n', 'def f():\n    q = """\n    b\n    """\n'),
    "a string in a set": ("py", "def f():\n    return {1: {'a'}}\n", "def f():\n    return {1: {'b'}}\n"),
    "bytes": ("py", "def f():\n    return 'a'\n", "def f():\n    return b'a'\n"),
    "an unpacked value": ("py", "f, g = 1, 2\n", "f, g = 3, 2\n"),
    "a template": ("ts", "const f = (a) => `'${a} x`\n", "const f = (a) => `'${a} y`\n"),
    "a character": ("java", "class C { Object f() { return 'a'; } }\n", 'class C { Object f() { return "a"; } }\n'),
    "a rust semicolon": ("rs", "fn f() { g() }\n", "fn f() { g(); }\n"),
    "a ruby interpolation": ("rb", "def f\n  '#{a}'\nend\n", 'def f\n  "#{a}"\nend\n'),
}


def state_after(project, cam, suffix, before, after):
    project.write({f"m.{suffix}": before.encode()})
    added = cam.add("A fact", "Its body.", about="f")
    project.write({f"m.{suffix}": after.encode()})
    return cam.mem_show(added["id"])["anchors"][0]["state"]


@pytest.mark.parametrize("case", SAME)
def test_formatting_is_no_change(project, cam, case):
    assert state_after(project, cam, *SAME[case]) == "current"


@pytest.mark.parametrize("case", DIFFERENT)
def test_meaning_is_a_change(project, cam, case):
    assert state_after(project, cam, *DIFFERENT[case]) == "changed"
