"""The benchmark's operations, answered by cam. It sees queries only, and knows no id that is not a node's.

callers       every incoming edge, imports included, and containment both ways
callees       every outgoing edge, containment included
implementors  `implements` edges, transitively
orphans       every function or method that no edge calls or references
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cam import Cam
from cam.code.languages import language_of
from cam.code.query.results import ExportedNode
from eval.longmemcode import scip, scip_rust

Speller = Callable[[Path, str, Sequence[ExportedNode]], Iterable[scip.Spelling]]

CORPORA: dict[str, tuple[str, Speller]] = {
    "clap": ("rust", scip_rust.rust),
    "fastapi": ("python", scip.python),
    "gin": ("go", partial(scip.go, version="v1.11.0")),
    "fastify": ("javascript", scip.javascript),
    "commons-lang": ("java", scip.java),
}
_CALLABLE = ("function", "method")
_MOST_HITS = 1000


class Adapter:
    def __init__(self, cam: Cam, corpus: str) -> None:
        language, spell = CORPORA[corpus]
        self._cam = cam
        self._nodes: dict[str, ExportedNode] = {}
        self._files: dict[str, list[ExportedNode]] = defaultdict(list)
        self._used: set[str] = set()
        for record in cam.export():
            if record["type"] == "node" and language_of(record["file_path"]) == language:
                self._nodes[record["id"]] = record
                self._files[record["file_path"]].append(record)
            elif record["type"] == "edge" and record["kind"] in ("calls", "references"):
                self._used.add(record["target"])
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._meanings: dict[str, list[str]] = defaultdict(list)
        for path, nodes in self._files.items():
            for id, spelling in ((f"file:{path}", f"file:{path}"), *spell(cam.root, path, nodes)):
                self._spellings[id].append(spelling)
                self._meanings[spelling].append(id)

    def answer(self, query: Mapping[str, Any]) -> list[str]:
        if query["op"] == "lookup" and not query.get("bare_name"):
            return [query["name"]] if query["name"] in self._meanings else []
        return list(dict.fromkeys(spelling for id in self._ask(query) for spelling in self._spellings.get(id, ())))

    def _ask(self, query: Mapping[str, Any]) -> list[str]:
        subjects = self._meanings.get(query.get("sym_stable_id", ""), [])
        match query["op"]:
            case "lookup":
                return self._lookup(query["name"])
            case "file_symbols":
                return [node["id"] for node in self._files.get(query["file_path"], ())]
            case "contained_by":
                return self._members(subjects)
            case "callers":
                # The benchmark counts every incoming edge, and has containment both ways.
                others = (id for edge in (None, "imports", "contains") for id in self._refs(subjects, edge=edge))
                return [*others, *self._members(subjects)]
            case "callees":
                return self._refs(subjects, dir="out") + self._members(subjects)
            case "implementors":
                return self._refs(subjects, edge="implements", depth=10)
            case "orphans":
                return [id for id, node in self._nodes.items() if node["kind"] in _CALLABLE and id not in self._used]
        return []

    def _lookup(self, text: str) -> list[str]:
        """A bare name may be `Type#method`, and a constructor goes by its SCIP name."""
        owner, _, name = text.replace("`", "").rpartition("#")
        if name == "<init>":
            return [id for id in self._nodes if any("`<init>`(" in each for each in self._spellings.get(id, ()))]
        name = re.sub("^<constructor>$", "constructor", name)
        ending = f".{owner.replace('#', '.')}.{name}" if owner else f".{name}"
        hits = self._cam.find(name, limit=_MOST_HITS)["hits"] if name else []
        return [hit["id"] for hit in hits if hit["name"] == name and f".{hit['qualified_name']}".endswith(ending)]

    def _refs(self, subjects: list[str], **options: Any) -> list[str]:
        answers = (self._cam.ref(id, all=True, **options) for id in subjects)
        return [
            row["id"] for answer in answers if answer["status"] == "ok" for row in answer["refs"] if "via" not in row
        ]

    def _members(self, subjects: list[str]) -> list[str]:
        files = [self._nodes[id]["file_path"] for id in subjects if self._nodes[id]["kind"] == "file"]
        members = self._refs(subjects, dir="out", edge="contains")
        return members + [node["id"] for path in files for node in self._files[path]]
