"""Run a benchmark or a fitting script: python -m eval NAME [ARGUMENTS]. Each takes --help."""

from __future__ import annotations

import ast
import runpy
import sys
from pathlib import Path


def scripts() -> dict[str, Path]:
    """By name: a package's `run.py` has the package's, and its `tune.py` is `PACKAGE.tune`."""
    packages = (path.parent for path in Path(__file__).parent.glob("*/__init__.py"))
    paths = (path for package in packages for path in package.glob("*.py"))
    found = {
        f"{path.parent.name}.{path.stem}".removesuffix(".run"): path
        for path in paths
        if path.read_text("utf-8").endswith("harness.run(main)\n")
    }
    return dict(sorted(found.items()))


def _purpose(path: Path) -> str:
    return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]


def main() -> None:
    known = scripts()
    name = sys.argv.pop(1) if len(sys.argv) > 1 else "--help"
    if name in known:
        # As the main module, so that a worker process finds the script's functions.
        runpy.run_module(f"eval.{known[name].parent.name}.{known[name].stem}", run_name="__main__", alter_sys=True)
    elif name in ("--help", "-h"):
        width = max(map(len, known))
        print(__doc__, "", *(f"{each:{width}}  {_purpose(path)}" for each, path in known.items()), sep="\n")
    else:
        sys.exit(f"error: there is no script {name}; use one of {', '.join(known)}")


if __name__ == "__main__":
    main()
