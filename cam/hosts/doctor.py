"""`cam doctor`: try each part, and say how to mend those that fail."""

from __future__ import annotations

import json
import os
import platform
import re
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from cam.base import config
from cam.base.db import require_sqlite
from cam.base.embedding import embedders
from cam.base.errors import CamError
from cam.base.project import Project
from cam.base.version import __version__
from cam.code import languages
from cam.context.workspace import Workspace
from cam.hosts.install import edits, hook_entries, installer, launcher
from cam.hosts.install.instructions import Instructions
from cam.hosts.install.receipts import Receipts
from cam.hosts.install.scope import Document, Scope
from cam.hosts.install.table import HOSTS
from cam.memory.continuity import jobs
from cam.memory.exchange import strays
from cam.memory.maintenance import health

DISTRIBUTION = "codeagent-memory"
SERVER_SECONDS = 60
WATCHER_SECONDS = 10
LLM_PACKAGES = frozenset(
    {"anthropic", "boto3", "cohere", "google-genai", "google-generativeai", "groq", "langchain", "langchain-core"}
    | {"litellm", "llama-cpp-python", "llama-index", "mistralai", "ollama", "openai", "together", "transformers"}
)

_NEED_SQLITE = ("repair", "graph", "memory", "watcher")
_REINSTALL = f"reinstall {DISTRIBUTION}, for instance with `uv tool install --force` or `pipx reinstall`"


class Check(TypedDict):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: NotRequired[str]
    more: NotRequired[list[str]]


class Checkup(TypedDict):
    ok: bool
    checks: list[Check]


def examine(
    workspace: Workspace, *, verbose: bool, repair: bool, hash_embed: bool, former: str | None = None
) -> Checkup:
    probes: list[tuple[str, Callable[[], Iterator[Check]], str]] = [
        *(
            [("repair", partial(_repair, workspace, former), "mend the cause, and try again")]
            if repair or former
            else []
        ),
        ("install", _install, _REINSTALL),
        ("grammars", _grammars, _REINSTALL),
        ("fts5", _sqlite, _REINSTALL),
        ("config", _config, "mend the file, or delete it for the defaults"),
        ("embedder", partial(_embedder, hash_embed), "name another with `cam config set embedding_model`"),
        ("graph", partial(_graph, workspace), "run `cam index`"),
        ("memory", partial(_memory, workspace), "run `cam doctor --repair`"),
        ("watcher", _watcher, "run `cam watch` to see why"),
        ("server", partial(_server, workspace.root), "run `cam mcp` and read its stderr"),
        ("hosts", partial(_hosts, workspace), "run `cam install`"),
        ("llm", _llm, _REINSTALL),
    ]
    if next(_sqlite())["status"] == "fail":
        probes = [probe for probe in probes if probe[0] not in _NEED_SQLITE]
    checks: list[Check] = []
    for name, probe, fix in probes:
        try:
            checks.extend(probe())
        except Exception as error:
            detail = str(error) if isinstance(error, CamError) else f"{type(error).__name__}: {error}"
            checks.append(Check(name=name, status="fail", detail=detail, fix=fix))
    if not verbose:
        for check in checks:
            check.pop("more", None)
    return {"ok": all(check["status"] != "fail" for check in checks), "checks": checks}


def requirements() -> set[str]:
    """The names of the installed packages that cam needs, at any depth."""
    found: set[str] = set()
    pending = [DISTRIBUTION]
    while pending:
        with suppress(metadata.PackageNotFoundError):
            lines = [line for line in metadata.requires(pending.pop()) or () if "extra ==" not in line]
            names = {re.split(r"[^\w.-]", line)[0].lower().replace("_", "-") for line in lines} - found
            found |= names
            pending += names
    return found


def _ok(name: str, detail: str, *more: str) -> Check:
    check = Check(name=name, status="ok", detail=detail)
    if more:
        check["more"] = list(more)
    return check


def _repair(workspace: Workspace, former: str | None) -> Iterator[Check]:
    report = health.repair(workspace.library, former)
    done = [f"restored {report['restored']:,} memories"] * bool(report["restored"])
    done += ["some memories had no backup, and are lost"] * report.get("lost", False)
    done += [f"set aside {path}" for path in report["set_aside"]]
    if health.status(workspace.library, thorough=False)["pending_writes"]:
        done.append(f"stored {jobs.reconcile(workspace.library)['succeeded']:,} pending writes")
    if workspace.project.graph_path.exists() and not workspace.graph.is_sound():
        done.append(f"rebuilt the graph of {workspace.graph.sync(afresh=True)['files']:,} files")
    yield _ok("repair", "; ".join(done) or "nothing needed it")


def _install() -> Iterator[Check]:
    detail = f"cam {__version__} on Python {platform.python_version()}"
    if shutil.which(launcher.NAME):
        yield _ok(
            "install", detail, f"command: {shlex.join(launcher.words())}", f"package: {Path(__file__).parents[1]}"
        )
    else:
        fix = f"add {Path(launcher.words()[0]).parent} to PATH, so that subagents can run it"
        yield Check(name="install", status="warn", detail=f"{detail}, but `cam` is not on PATH", fix=fix)


def _grammars() -> Iterator[Check]:
    from cam.code.index.frontend import tokens

    broken = []
    for name in languages.NAMES:
        try:
            list(tokens("x", name))
        except Exception as error:
            broken.append(f"{name} ({error})")
    if broken:
        raise CamError("error", f"cannot load {', '.join(broken)}")
    yield _ok("grammars", f"{len(languages.NAMES)} languages load", ", ".join(languages.NAMES))


def _sqlite() -> Iterator[Check]:
    try:
        require_sqlite()
    except CamError as error:
        cause, _, fix = error.message.rpartition("; ")
        yield Check(name="fts5", status="fail", detail=cause, fix=fix)
    else:
        yield _ok("fts5", f"SQLite {sqlite3.sqlite_version} is recent enough, and has FTS5 and JSON")


def _config() -> Iterator[Check]:
    config.load()
    yield _ok("config", "valid" if config.config_path().exists() else "the defaults", str(config.config_path()))


def _embedder(hash_embed: bool) -> Iterator[Check]:
    embedders.set_downloads("never")
    if model := embedders.embedder(hash_embed):
        model.encode(["a probe"])
    status = embedders.embedder_status(hash_embed)
    if model and status["embedder_state"] == "ready":
        yield _ok("embedder", status["embedder"])
    else:
        detail = status.get("embedder_warning", f"{status['embedding_model']} is not downloaded yet")
        fix = "run `cam add` with a network, or name a model's folder with `cam config set embedding_model`"
        yield Check(name="embedder", status="warn", detail=detail, fix=fix)


def _graph(workspace: Workspace) -> Iterator[Check]:
    path = workspace.project.graph_path
    if not path.exists():
        yield _ok("graph", "none yet; the first query builds it")
    elif workspace.graph.is_outdated():
        detail = f"{path} is from another version or another place, so the next query rebuilds it"
        yield Check(name="graph", status="warn", detail=detail, fix="run `cam index` to have that done now")
    elif workspace.graph.is_sound():
        status = workspace.graph.status()
        skipped = (f"skipped {file['path']}: {file['reason']}" for file in status["skipped_files"])
        yield _ok("graph", f"{status['files']:,} files, {status['skipped']:,} skipped", str(path), *skipped)
    else:
        detail = f"{path} is damaged"
        yield Check(name="graph", status="fail", detail=detail, fix="run `cam doctor --repair`; no memory is lost")


def _memory(workspace: Workspace) -> Iterator[Check]:
    status = health.status(workspace.library, thorough=True)
    for problem in status["memory_problems"]:
        cause, _, fix = problem.rpartition("; ")
        yield Check(
            name="memory", status="fail", detail=cause or fix, fix=fix if cause else "run `cam doctor --repair`"
        )
    if not status["memory_problems"]:
        detail = f"{status['solutions']:,} in the project, {status['user_memories']:,} of the user"
        yield _ok("memory", detail, status["memory_db"])
    if count := status["not_backed_up"]:
        causes = {store.backups.failure for store in workspace.library.each()} - {None}
        detail = f"{count:,} memories are not backed up ({causes.pop() if causes else 'their store cannot be written'})"
        yield Check(name="backup", status="warn", detail=detail, fix="mend that, or run `cam doctor` outside a sandbox")
    if strays.is_tracked(workspace.root):
        fix = "run `git rm --cached .cam/memory.db`, and commit; its history keeps what was pushed"
        yield Check(name="git", status="warn", detail="git tracks .cam/memory.db, which is private", fix=fix)
    for file in status["shared_skipped"]:
        yield Check(name="memory", status="warn", detail=f"{file['path']}: {file['reason']}", fix="mend or remove it")
    if count := status["dead_letters"]:
        fix = "run `cam reconcile --retry`, or `--cancel` to give them up"
        yield Check(name="writes", status="fail", detail=f"{count:,} failed three times", fix=fix)
    elif count := status["pending_writes"]:
        yield Check(name="writes", status="warn", detail=f"{count:,} pending", fix="run `cam reconcile`")
    else:
        yield _ok("writes", "none pending")


def _watcher() -> Iterator[Check]:
    try:
        scratch = tempfile.TemporaryDirectory()
    except OSError:
        detail = "not tried, as no temporary folder is writable here"
        yield Check(name="watcher", status="warn", detail=detail, fix="run `cam doctor` outside the sandbox")
        return
    with scratch as folder, closing(Workspace(Project.find(folder))) as workspace:
        workspace.graph.sync()
        follower = workspace.graph.follow()
        follower.started.wait(WATCHER_SECONDS)
        workspace.graph.sync()
        Path(folder, "probe.py").touch()
        heard = follower.failure is None and follower.wait(WATCHER_SECONDS) != set()
    if heard:
        yield _ok("watcher", "hears changes in a scratch folder")
    else:
        detail = f"{follower.failure or 'it hears no changes'}, so cam scans the disk instead, which is slower"
        fix = "on Linux, raise fs.inotify.max_user_instances and fs.inotify.max_user_watches"
        yield Check(name="watcher", status="warn", detail=detail, fix=fix)


def _server(root: Path) -> Iterator[Check]:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    command, start, pipe = [*launcher.words(), "mcp"], time.monotonic(), subprocess.PIPE
    with subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
        assert server.stdin and server.stdout
        deadline = threading.Timer(SERVER_SECONDS, server.kill)
        deadline.start()
        try:
            server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode())
            server.stdin.flush()
            listing = next((reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2), None)
        finally:
            deadline.cancel()
            server.kill()
    if not listing or "result" not in listing:
        raise CamError("error", f"`{shlex.join(command)}` did not list its tools")
    names = [tool["name"] for tool in listing["result"]["tools"]]
    yield _ok("server", f"listed {len(names)} tools in {time.monotonic() - start:.1f} s", ", ".join(names))


def _hosts(workspace: Workspace) -> Iterator[Check]:
    scopes = [*([] if workspace.project.too_wide else [Scope(workspace.project)]), Scope(None)]
    in_use = installer.detect(scopes[0])
    found = []
    for host in HOSTS:
        checks = [check for scope in scopes for check in _wiring(scope, host)]
        if not checks and host in in_use:
            fix = f"run `cam install --agent {host}{'' if scopes[0].places(host).server else ' --user'}`"
            checks = [Check(name=f"host {host}", status="warn", detail="in use, but not wired to cam", fix=fix)]
        found += checks
    yield from found or [Check(name="hosts", status="warn", detail="none found", fix="run `cam install --agent HOST`")]
    for scope in scopes:
        instructions = Instructions(scope, Receipts(scope))
        for hiding in instructions.harmful():
            detail = f"{scope.name(hiding.path)}, which an install created, hides {hiding.describe(scope)}"
            fix = f"run `cam install{'' if scope.project else ' --user'}`"
            fix = fix if instructions.is_only_cams(hiding.path) else "merge the two"
            yield Check(name="instructions", status="warn", detail=detail, fix=fix)


def _wiring(scope: Scope, host: str) -> Iterator[Check]:
    """What a host's settings would run is looked for, never run: they may have come with a clone."""
    places = scope.places(host)
    again = f"`cam install --agent {host}{'' if scope.project else ' --user'}"
    for part, place in (("server", places.server), *(("hooks", each) for each in places.hooks)):
        if not place or not scope.holds(path := scope.path(place)):
            continue
        name, file = f"host {host}", scope.name(path)
        try:
            text = Document.read(path).text
            if part == "server":
                programs = (edits.server_command(host, path.suffix, text) or [])[:1]
            else:
                programs = hook_entries.needs(text)
        except ValueError as error:
            yield Check(name=name, status="fail", detail=f"{file}: {error}", fix=f"mend it, then run {again}`")
            continue
        if missing := [each for each in programs if not _is_there(os.path.expanduser(os.path.expandvars(each)))]:
            fix = f"run {again}{' --hooks' * (part == 'hooks')}`"
            yield Check(name=name, status="fail", detail=f"{file} runs {missing[0]}, which is not there", fix=fix)
        elif programs:
            yield _ok(name, f"{part} in {file}", f"runs {programs[0]}")


def _is_there(program: str) -> bool:
    return os.path.isfile(program) if program.endswith(".js") else bool(shutil.which(program))


def _llm() -> Iterator[Check]:
    if found := sorted(requirements() & LLM_PACKAGES):
        detail = f"cam calls no LLM, but one of its dependencies brings {', '.join(found)}"
        yield Check(name="llm", status="warn", detail=detail, fix="report it, with the output of `pip freeze`")
    else:
        yield _ok("llm", "cam calls no LLM and needs no key; it uses the network only to download the embedding model")
