"""Queries know a language only through its declaration."""

import ast
import subprocess
import sys
from pathlib import Path

from cam.code import languages, query
from cam.code.languages.declarations import DECLARATIONS


def test_no_query_names_a_language_or_its_files():
    named = []
    for path in sorted(Path(query.__file__).parent.glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and any(
                text == name or f"'{name}'" in text or text.endswith(tuple(each.extensions.split()))
                for name, each in DECLARATIONS.items()
            ):
                named.append(f"{path.name}:{node.lineno}: {text}")
    assert not named


def test_a_declared_family_is_that_of_the_rules():
    declared = {name: each.family or name for name, each in DECLARATIONS.items()}
    assert declared == {name: languages.load(name).rules.family for name in DECLARATIONS}


def test_queries_load_no_walker_resolver_or_framework():
    script = "import sys; from cam.code.query import browse, export, find, refs; import cam.code.index.graph"
    loaded = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"], text=True).split()
    heavy = ("cam.code.extract", "cam.code.resolve", "cam.code.frameworks.", "cam.code.languages.")
    assert [name for name in loaded if name.startswith(heavy)] == ["cam.code.languages.declarations"]
