"""A framework costs one module and one fixture."""

import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import cam
from cam.code import frameworks
from cam.code.index import frontend
from cam.code.languages import NAMES

IMPORTS = """
from tree_sitter import Node
from cam.code.extract.walker import parts, text
from cam.code.languages.python.statements import PythonWalker
from cam.code.model import expressions as ops
from cam.code.model.facts import Expr
"""


@pytest.mark.parametrize("name", frameworks.NAMES)
def test_a_framework_has_a_fixture_and_only_overrides(name):
    assert (Path(__file__).parent / "cases" / f"{name}.txt").exists()
    used = {each for spec in map(frontend.load, NAMES) for each in (*spec.walker.__mro__, *type(spec.rules).__mro__)}
    for override in import_module(f"{frameworks.__name__}.{name}").OVERRIDES:
        assert override in used
        methods = [key for key, value in vars(override).items() if callable(value) and not key.startswith("__")]
        assert [key for key in methods if not (key.startswith("on_") or hasattr(override.__base__, key))] == []


def test_the_documented_module_takes_effect_by_being_there(project, tmp_path):
    package = shutil.copytree(Path(cam.__file__).parent, tmp_path / "site" / "cam")
    project.write({"jobs.py": "def cleanup(): ...\ndef start(): schedule('cleanup')\n"})

    def uses():
        script = f"import sys; sys.path.insert(0, {str(package.parent)!r}); import cam"
        script += "; print(cam.Cam().ref('cleanup')['total'])"
        return int(subprocess.check_output([sys.executable, "-c", script], cwd=project.root))

    assert uses() == 0
    guide = (Path(__file__).parents[2] / "docs" / "languages.md").read_text("utf-8")
    example = re.search(r"## Adding a framework.*?```python\n(.*?)```", guide, re.DOTALL)[1]
    (package / "code" / "frameworks" / "python_callbacks.py").write_text(IMPORTS + example)
    assert uses() == 1
