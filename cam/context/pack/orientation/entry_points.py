"""Where the project's programs start: what manifests name, `main` functions, and files that convention starts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from posixpath import join, normpath

from cam.code.model.schema import LAST_SLOT, SLOT_BITS
from cam.code.query import nodes
from cam.code.query.conventions import is_entry_point
from cam.context.pack.orientation.manifests import Manifest
from cam.context.pack.orientation.tree import Row, Tree, is_aside

_MOST = 10
_STARTED = re.compile(r"""[wa]sgi\.py|__main__\.py|Program\.cs|config\.ru|artisan|main\.(?:[jt]sx?|swift|lua)""")
"""Something outside the source starts these."""
_ROOTS = re.compile(r"(?:main|manage|app|server|cli|run|worker)\.(?:py|[cm]?[jt]sx?|rb)")
"""These start a program if they stand at the top of what uses them."""
_BY_PLACE = re.compile(
    r"(?:^|/)(?:public/index\.php|(?:src/)?app/layout\.[jt]sx|pages/_app\.[jt]sx?|src/routes/\+layout\.svelte)$"
    r"|^(?:(?:\w+/)?src/)?index\.(?:[jt]sx?|php)$|^src/lib\.rs$|^(?:src/)?middleware\.[jt]s$"
)
_CHORES = re.compile(
    r"(?:^|/)(?:scripts?|tools?|extra|contrib|hack|build|dev|util\w*|migrations?|static)/|build\.rs$|setup\.py$"
)
_COMMAND = re.compile(r"(?:.*/)?(?:management/commands|Console/Commands|lib/tasks)/(?!_)([^/]+)\.\w+")
_SCRIPT_FILE = re.compile(r"\b(?:node|nodemon|tsx|ts-node|bun)(?: -\S+){0,20} ([\w./-]+\.[cm]?[jt]s)")
_NAMED_APP = re.compile(
    r"(?:gunicorn|uvicorn|hypercorn|daphne)\b.{0,400}?\s([A-Za-z_][\w.]*):[a-z]\w+|FLASK_APP=([\w./]+)"
)


def rows(tree: Tree, manifests: Sequence[Manifest]) -> Iterator[Row]:
    found: dict[str, Row] = {}
    for path, why in _declared(tree, manifests):
        found.setdefault(path, Row(f"{path} ({why})", tree.node(path)))
    declared = set(found)
    for main in nodes.select(tree.db, "n.name = 'main' COLLATE NOCASE AND NOT n.test ORDER BY f.path, n.start_line"):
        is_free = main.kind == "function" or main.language in ("java", "csharp", "kotlin", "scala", "swift")
        if is_entry_point(main) and is_free and (main.name == "main" or main.language == "csharp"):
            found.setdefault(main.path, Row(f"{main.path}:{main.start_line} {main.qualified_name}", main))
    roots = [path for path in (*tree.named(_ROOTS), *filter(_BY_PLACE.search, tree.sources)) if _is_root(tree, path)]
    for path in (*tree.named(_STARTED), *roots):
        found.setdefault(path, Row(path, tree.node(path)))
    own = [path for path in found if path in declared or not is_aside(path)]
    own = [path for path in own if path in declared or not _CHORES.search(path)] or own
    # A `main` in a file that is not named for it is more often a chore than the program.
    started = {*declared, *roots, *tree.named(_STARTED)}
    own.sort(key=lambda path: (path not in started and "main" not in path.lower(), path.count("/"), path))
    yield from (found[path] for path in own[:_MOST])
    if len(own) > _MOST:
        yield Row(f"and {len(own) - _MOST} more")
    commands = [each for each in map(_COMMAND.fullmatch, tree.sources) if each and not is_aside(each[0])]
    if commands:
        more = f" and {len(commands) - 12} more" * (len(commands) > 12)
        yield Row(f"app commands, such as {commands[0][0]}: {', '.join(each[1] for each in commands[:12])}{more}")


def _declared(tree: Tree, manifests: Sequence[Manifest]) -> Iterator[tuple[str, str]]:
    for each in (each for each in manifests if not _CHORES.search(each.path)):
        for name, target in each.programs.items():
            if path := _source(tree, each.folder, target):
                yield path, f"{name} in {each.path}"
        for name, body in each.scripts.items():
            script = _SCRIPT_FILE.search(body) if re.fullmatch(r"(?:start|dev|serve)(?:.server)?", name) else None
            if script and (path := _source(tree, each.folder, script[1])):
                yield path, f"{each.runner} {name}"
    for file in ("Procfile", "Dockerfile", ".flaskenv"):
        app = _NAMED_APP.search(re.sub(r'[",]', " ", tree.text(file)))
        if app and (path := _source(tree, "", app[1] or app[2])):
            yield path, file


def _source(tree: Tree, folder: str, target: str) -> str | None:
    """The source file that a path or a Python module stands for."""
    module = target.partition(":")[0].replace(".", "/")
    spellings = [target, *(f"{top}{module}{end}" for top in ("", "src/") for end in (".py", "/__init__.py"))]
    return next((path for path in (normpath(join(folder, each)) for each in spellings) if path in tree.sources), None)


def _is_root(tree: Tree, path: str) -> bool:
    """Whether no source uses it, but for tests, chores and what starts a program."""
    file = tree.node(path)
    if file is None:
        return False
    sql = f"""SELECT DISTINCT f.path FROM edges e CROSS JOIN files f ON f.id = e.source >> {SLOT_BITS}
        CROSS JOIN nodes n ON n.id = e.target WHERE e.target BETWEEN ?1 AND ?1 + {LAST_SLOT} AND n.kind != 'route'
        AND f.content = 0 AND f.path != ?2"""
    users = (user for (user,) in tree.db.execute(sql, (file.row, path)))
    return all(is_aside(user) or _CHORES.search(user) or _STARTED.fullmatch(user.rpartition("/")[2]) for user in users)
