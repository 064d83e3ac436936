"""Benchmarks. Each folder has a `run.py`; `harness` is what they share, and README.md the guide."""
