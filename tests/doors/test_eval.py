"""`python -m eval`, the one way into the benchmarks."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*words):
    return subprocess.run([sys.executable, "-m", "eval", *words], cwd=ROOT, capture_output=True, text=True)


def test_it_lists_every_runner_and_the_readme_has_each():
    listed = {line.split()[0] for line in run().stdout.splitlines()[2:]}
    assert listed > {path.parent.name for path in ROOT.glob("eval/*/run.py")} | {"speed.explore", "code_search.tune"}
    assert "memory_soak.worker" not in listed
    readme = (ROOT / "eval" / "README.md").read_text("utf-8")
    assert [name for name in listed if f"{name}`" not in readme] == []


def test_a_runner_gets_its_arguments_and_can_start_workers(project):
    project.write({"settings.py": 'password = "hunter2hunter2"\n'}).git("init", "-q")
    project.git("add", ".")
    done = run("redaction", project.root, "--json", "--workers", "2")
    assert done.returncode == 0, done.stderr
    assert "project" in json.dumps(json.loads(done.stdout))


def test_an_unknown_name_fails_with_the_known_ones():
    done = run("harness")
    assert (done.returncode, "callgraph" in done.stderr) == (1, True)
