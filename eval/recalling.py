"""What the memory benchmarks share: the embedder flag, and the scores of one ranking."""

from __future__ import annotations

import argparse
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from cam.base.search.embedders import embedder, embedder_status
from eval import harness

ANY_LANGUAGE = 'language = "any"\n'


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = harness.parser(description)
    flags.add_argument("--hash-embed", action="store_true", help="use the hash embedder, not CAM_EMBED_MODEL's")
    return flags


def settle_embedder(options: argparse.Namespace) -> str:
    """Fix the embedder for this process and its workers, and return the name to report: `hash` after a fallback."""
    embedder(options.hash_embed)
    name = embedder_status(options.hash_embed)["embedder"]
    os.environ["CAM_EMBED_MODEL"] = name
    return Path(name).name


def scores(ranked: Sequence[str], gold: Collection[str], cuts: Sequence[int]) -> dict[str, float]:
    """R@k is the share of the gold in the top k, Hit@k whether any is, and MRR goes by the first."""
    places = [place for place, found in enumerate(dict.fromkeys(ranked), 1) if found in gold]
    row = {f"R@{k}": sum(place <= k for place in places) / len(gold) for k in cuts}
    row |= {f"Hit@{k}": float(any(place <= k for place in places)) for k in cuts}
    return {**row, "MRR": 1 / places[0] if places else 0.0}


def means(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: harness.mean([row[name] for row in rows]) for name in rows[0]}
