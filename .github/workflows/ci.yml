name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install --editable '.[dev]'
      - run: ruff check .
      - run: ruff format --check .
      - run: mypy
      - run: lint-imports

  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # Some tests compare a file's bytes.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: python -m pip install --editable '.[dev]'
      - run: npm install --ignore-scripts --no-package-lock --no-audit --no-fund
        working-directory: tests/doors/typescript
      - run: pytest -q -n auto

  # The package as a user gets it: without the extras, and away from the checkout.
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    env:
      CAM_EMBED_MODEL: hash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install .
      - run: |
          cd "$RUNNER_TEMP"
          export CAM_PROJECT="$GITHUB_WORKSPACE"
          python -c "from importlib.resources import files; assert files('cam').joinpath('py.typed').is_file()"
          cam ref Project.find --callers
          cam add --summary "The root is found upwards" --body "By .cam or .git." --about Project.find
          cam recall "how is the root found" | grep upwards
          cam doctor
