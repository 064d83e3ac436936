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
from cam.code.languages.documents.reader import DocumentRules, Reader

IMPORTS = """
from tree_sitter import Node
from cam.code.extract.syntax import parts, text
from cam.code.languages.python.statements import PythonWalker
from cam.code.model import expressions as ops
from cam.code.model.facts import Expr
"""


@pytest.mark.parametrize("name", frameworks.NAMES)
def test_a_framework_has_a_fixture_and_only_overrides(name):
    assert (Path(__file__).parent / "cases" / f"{name}.txt").exists()
    family = name.partition("_")[0]
    bases = [
        each
        for spec in map(frontend.load, NAMES)
        if spec.rules.family == family
        for each in (spec.walker, type(spec.rules))
    ]
    for override in import_module(f"{frameworks.__name__}.{name}").OVERRIDES:
        assert any(issubclass(each, override.__bases__[0]) for each in bases or (Reader, DocumentRules))
        methods = [key for key, value in vars(override).items() if callable(value) and not key.startswith(("_", "on_"))]
        assert [key for key in methods if not any(hasattr(base, key) for base in override.__bases__)] == []


def test_the_documented_module_takes_effect_by_being_there(project, tmp_path):
    package = shutil.copytree(Path(cam.__file__).parent, tmp_path / "site" / "cam")
    project.write({"jobs.py": "def cleanup(): ...\ndef start(): schedule('cleanup')\n"})

    def uses():
        script = f"import sys; sys.path.insert(0, {str(package.parent)!r}); import cam"
        script += "; print(cam.Cam().ref('cleanup')['total'])"
        return int(subprocess.check_output([sys.executable, "-c", script], cwd=project.root))

    assert uses() == 0
    guide = (Path(__file__).parents[2] / "docs/internals/extending.md").read_text("utf-8")
    example = re.search(r"## Adding a framework.*?```python\n(.*?)```", guide, re.DOTALL)[1]
    (package / "code" / "frameworks" / "python_callbacks.py").write_text(IMPORTS + example)
    assert uses() == 1


def test_no_framework_hides_a_private_member_of_another_or_of_its_language():
    for family in {name.partition("_")[0] for name in frameworks.NAMES}:
        classes = {each for module in frameworks.of(family) for own in module.OVERRIDES for each in own.__mro__}
        for own in (each for each in classes if each.__module__.startswith(frameworks.__name__)):
            private = {name for name in vars(own) if name.startswith("_") and not name.startswith("__")}
            private -= {"_walkers", "_typers", "_binders"}
            others = (each for each in classes - {own} if hasattr(each, "intern") == hasattr(own, "intern"))
            assert not private & {name for each in others for name in vars(each)}, own
