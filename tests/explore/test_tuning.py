"""The scripts that refit search, impact, packs and move detection, on tiny made-up data."""

import json
import sys
from pathlib import Path
from types import ModuleType

import pytest

from cam.code.search import weights as search_weights
from cam.context.anchors import thresholds
from cam.context.impact import weights as impact_weights
from cam.context.pack import weights as pack_weights
from eval import fitting, harness
from eval.agent_retrieval import tune as impact
from eval.code_search import mined, queries
from eval.code_search import tune as search
from eval.drift import tune as moves
from eval.llm_multiturn import tune as packs
from eval.searchgold import sets
from tests.support import Project

HONO = "honojs/hono"
TAX = "def tax_rate(region, basket):\n    rate = lookup(region, basket.total)\n    return round(rate, {})\n"


@pytest.fixture
def tune(monkeypatch, capsys):
    def tune(script, *words):
        monkeypatch.setattr(sys, "argv", ["tune.py", *map(str, words)])
        script.main()
        return capsys.readouterr().out

    return tune


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A stand-in for a tuning repository."""
    monkeypatch.setenv("CAM_EVAL_HISTORY", str(tmp_path))
    clone = Project(tmp_path / HONO.replace("/", "+"))
    cart = "from tax import tax_rate\ndef basket_total(): return tax_rate(1, 2)\n"
    for subject, files in (
        ("Start", {"tax.py": TAX.format(1), "cart.py": cart, "other.py": "def region(): ...\n"}),
        ("Round the tax rate of a basket", {"tax.py": TAX.format(2)}),
    ):
        clone.write(files).git("init", "-q")
        clone.git("add", "-A")
        clone.git("commit", "-qm", subject)
    monkeypatch.setitem(queries.TUNING, HONO, clone.git("rev-parse", "HEAD").strip())
    return clone


def rows(report):
    return {line.split()[0]: line.split()[1:] for line in report.splitlines()}


def numbers(module):
    return {name for name in vars(module) if name.isupper()}


def test_a_refit_finds_a_better_value_and_leaves_the_module_alone():
    module = ModuleType("numbers")
    module.SIZE, module.SHARE = 4, 0.5
    found = rows(fitting.refit(module, lambda: -abs(module.SIZE - 8), least_gain=0))
    assert (found["SIZE"][:2], found["SHARE"][:2]) == (["4", "8"], ["0.5", "0.5"])
    assert module.SIZE == 4


def test_search_fits_every_weight(clone, tune, monkeypatch):
    monkeypatch.setattr(sets, "KINDS", ())
    monkeypatch.setitem(mined.LIBRARIES, HONO, queries.TUNING[HONO])
    shipped = {name: getattr(search_weights, name) for name in numbers(search_weights)}
    for name, table in shipped.items():
        monkeypatch.setattr(search_weights, name, dict(table))
    report, module = tune(search, "--repo", HONO, "--folds", 0), {}
    exec(report[report.index('"""') :], module)
    assert all(module[name].keys() == table.keys() for name, table in shipped.items())
    assert (0, 0, 0) < module["UNITS"]["name_title"] != shipped["UNITS"]["name_title"]
    assert rows(report.partition("\n\n")[0])["symbols:mrr"] == ["1.000", "1.000"]


def test_impact_fits_every_weight_and_writes_nothing_unasked(clone, tune, tmp_path):
    query = {"anchor_file": "tax.py", "anchor_diff": "@@ -3 +3 @@\n-    return round(rate, 2)\n+    return rate"}
    sample = {"id": "1", "repo": HONO, "base_commit": "HEAD", "query": query, "gold": {"files": ["cart.py"]}}
    (tmp_path / "samples.jsonl").write_text(json.dumps(sample))
    shipped = Path(impact_weights.__file__).read_bytes()
    report, module = tune(impact, tmp_path, "--cache", tmp_path / "cache"), {}
    exec(report[report.index('"""') :], module)
    assert module["WEIGHTS"].keys() == impact_weights.WEIGHTS.keys()
    assert module["WEIGHTS"]["uses"][0] > 0
    assert module["CALIBRATION"].keys() == impact_weights.CALIBRATION.keys()
    assert Path(impact_weights.__file__).read_bytes() == shipped


def test_move_detection_fits_every_threshold(clone, tune):
    report = tune(moves, "--repo", HONO)
    assert "1 edits" in report
    assert numbers(thresholds) <= rows(report).keys()
    assert float(rows(report)["SIMILAR"][2]) < float(rows(report)["Score:"][0])


def test_packs_fit_every_number(project, tune, monkeypatch, tmp_path):
    project.write({"a.py": "UPLOAD_ATTEMPTS = 7\n"})
    monkeypatch.setenv("CAM_EVAL_MULTITURN_GIN", str(project.root))
    file = tmp_path / "questions.toml"
    file.write_text('dataset = "multiturn_gin"\nquestions = [{ask = "upload attempts", evidence = ["ATTEMPTS = 7"]}]')
    found = rows(tune(packs, "--questions", file, "--budgets", 500, "--no-commits"))
    assert numbers(pack_weights) <= found.keys()
    assert found["Score:"][0] == "1.000"


def test_packs_are_never_fitted_on_the_reported_questions(tune):
    with pytest.raises(harness.EvalError, match="for reporting"):
        tune(packs, "--questions", "gin", "flask")
