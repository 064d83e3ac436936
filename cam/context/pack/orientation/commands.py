"""The commands that set up, run, test and check the project, each with the file that states or implies it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, join, normpath

from cam.context.pack.orientation import statements
from cam.context.pack.orientation.manifests import Manifest
from cam.context.pack.orientation.statements import Command
from cam.context.pack.orientation.tree import Row, Tree, is_aside

_EACH, _MAX_WIDTH, _MAX_DEPTH = 3, 100, 2
_BY = "implied by "
_WRAPPER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|coverage) run(?: --\S+)*|bundle exec|npx|bunx|pnpm exec|python3?(?: -m)?"
    r"|php|bash|sh|docker compose exec \S+) +|(?:\./)?(?:vendor/|\.?venv/)?(?:bin/)?"
)
_SCRIPT = re.compile(r"(npm|pnpm|yarn|bun|composer|make|just|poe)(?: run(?:-script)?)? ([\w:.-]+)(?: .*)?")
_BY_NAME = {
    "test": r"(?:tests?|spec|e2e)(?:[:_-](?:unit|backend|frontend|server|e2e|integration|all))?|unit-tests?",
    "run": r"(?:dev|start|serve|server|run)(?:[:_-](?:dev|server))?",
    "setup": r"setup|bootstrap|deps",
    "migrate": r"(?:db[:_-])?migrate",
    "lint": r"lint|check|type-?check|check-static",
    "build": r"build",
}
"""What a script, a target or a shell script is for, by its name."""
_BY_WORDS = {
    "test": (
        r"(?:pytest|py\.test|[tn]ox(?!.*(?:doc|lint|style|typ|releas))|unittest|rspec|phpunit|pest|jest|vitest|mocha|ctest"
        r"|(?:tests/run|run)?tests\.py|setup\.py test"
        r"|(?:manage\.py|go|cargo|dotnet|rails|rake|artisan|mix|swift|dart|flutter|sbt|deno|ng|nx|playwright) test"
        r"|cargo nextest|(?:mvnw?|gradlew?)(?: -\S+)*(?: clean)? (?:test|verify|check))(?: .*)?"
    ),
    "run": (
        r"(?:manage\.py runserver|flask(?: --\S+(?: \w\S*)?)* run|fastapi (?:dev|run)|uvicorn|gunicorn|streamlit run"
        r"|rails s(?:erver)?|artisan serve|(?:ng|nx) serve|mix phx\.server|(?:go|cargo|flutter) run(?!.*@)"
        r"|dotnet run(?!.*build)|mvnw? (?:spring-boot:run|quarkus:dev)|gradlew? (?:bootRun|run)"
        r"|docker[ -]compose (?:up|watch)(?: -\S+)*$|(?:node )?(?:\S+/)?(?:server|app|main|index)\.(?:m?js|py))(?: .*)?"
    ),
    "setup": (
        r"(?:npm|pnpm|yarn|bun|composer|bundle|poetry|pipenv|pdm) (?:install|ci|i)(?: --(?!global)\S+)*|uv sync.*"
        r"""|(?:uv )?pip3? install (?:-r |-e |["']?\.).*|go mod download|dotnet restore|(?:dart|flutter) pub get"""
    ),
    "migrate": (
        r"(?:(?:manage\.py|artisan) migrate|alembic upgrade|flask db upgrade|(?:rails|rake) db:(?:migrate|prepare)"
        r"|prisma migrate (?:dev|deploy)|diesel migration run|dotnet ef database update)(?: .*)?"
    ),
    "lint": (
        r"(?:ruff check|flake8|mypy|pyright|pylint|eslint|rubocop|standardrb|phpstan|phpcs|golangci-lint|go vet"
        r"|cargo clippy|(?:pre-commit|prek) run|(?:dart|flutter) analyze)(?: .*)?"
    ),
    "build": (
        r"(?:(?:go|cargo|dotnet|swift|ng|gradlew?) build|mvnw?(?: -\S+)*(?: clean)? package|cmake --build)(?: .*)?"
    ),
}
_UNUSABLE = re.compile(r"[$<>{}|;\\`…]|\.\.\.(?<!/\.\.\.)|://|--(?:no-build|pdb|debug|ui)\b|(?i:passw|secret|token)")
"""A placeholder, a variable, a part of something longer, or what may be private."""
_FILE = re.compile(r"(?:\./)?[\w.-]+(?:/[\w.-]+)*\.(?:py|m?js|ts|sh|txt|csproj|slnf?|go|rb|php)|\./\w+|(?:\./)?bin/\w+")
_IMPLIED = (
    (r"manage\.py", "django", ("python manage.py runserver", "python manage.py migrate")),
    (r"pytest\.ini|^conftest\.py", "", ("pytest",)),
    (r"pyproject\.toml|setup\.cfg|tox\.ini", r"\[(?:tool[.:])?pytest", ("pytest",)),
    (r"manage\.py", "django", ("python manage.py test",)),
    (r"tests\.py", r"unittest\.main", ("python tests.py",)),
    (r"tox\.ini", r"\[testenv", ("tox",)),
    (r"uv\.lock", "", ("uv sync",)),
    (r"poetry\.lock", "", ("poetry install",)),
    (r"requirements\.txt", "", ("pip install -r requirements.txt",)),
    (r"\.flaskenv", "", ("flask run",)),
    (r"package-lock\.json", "", ("npm ci",)),
    (r"pnpm-lock\.yaml", "", ("pnpm install",)),
    (r"yarn\.lock", "", ("yarn install",)),
    (r"bun\.lockb?", "", ("bun install",)),
    (r"composer\.json", "", ("composer install",)),
    (r"phpunit\.xml(?:\.dist)?", "", ("vendor/bin/phpunit",)),
    ("artisan", "", ("php artisan serve", "php artisan migrate")),
    ("Gemfile", "", ("bundle install",)),
    (r"\.rspec", "", ("bundle exec rspec",)),
    (r"config\.ru", r"Rails\.application", ("bin/rails server", "bin/rails db:migrate")),
    (r"go\.mod", "", ("go test ./...", "go build ./...")),
    (r"^\w+\.go|main\.go", r"(?m)^func main\(", ("go run .",)),
    (r"Cargo\.toml", "", ("cargo test", "cargo build")),
    ("mvnw", "", ("./mvnw test",)),
    (r"pom\.xml", "", ("mvn test",)),
    ("gradlew", "", ("./gradlew test",)),
    (r".*\.slnx?", "(?i)tests?\\.csproj", ("dotnet test",)),
    (r"pubspec\.yaml", r"(?m)^  flutter_test:", ("flutter test",)),
    (r"pubspec\.yaml", r"(?m)^  test:", ("dart test",)),
    (r"Package\.swift", "testTarget", ("swift test",)),
    (r"mix\.exs", "", ("mix test",)),
    (r"(?:docker-)?compose\.ya?ml", r"(?m)^[ \t]+build:", ("docker compose up",)),
)
"""A file's name, what its text must hold, and the commands that its tool then defines."""
_ECOSYSTEMS = {
    "node": "npm pnpm yarn bun node ng nx jest vitest mocha eslint playwright prisma",
    "python": "uv pip pip3 poetry pipenv pdm poe manage.py pytest tox nox unittest flask fastapi uvicorn gunicorn",
    "php": "composer artisan phpunit pest phpstan phpcs",
    "ruby": "bundle rails rake rspec",
    "docker": "docker docker-compose",
    "maven": "mvn mvnw",
    "gradle": "gradle gradlew",
}
_ECOSYSTEM = {program: name for name, programs in _ECOSYSTEMS.items() for program in programs.split()}


def rows(tree: Tree, manifests: Sequence[Manifest]) -> Iterator[Row]:
    """For each purpose, the best-founded command of each toolchain: a guide's, a script, CI's, or an implied one."""
    chosen: dict[str, dict[str, Command]] = {purpose: {} for purpose in _BY_NAME}
    stated = [*statements.in_guides(tree), *_scripts(manifests), *statements.in_ci(tree)]
    for command in [*stated, *_implied(tree), *_processes(tree)]:
        purpose = _purpose(command.text) if len(command.text) <= _MAX_WIDTH else None
        if purpose and _is_usable(tree, manifests, command):
            program = _bare(command.text).split()[0]
            # A task of the project's own may do more than the tool's plain command, which it stands in for.
            if not command.source.startswith(_BY) or not chosen[purpose].keys() & {"make", "just"}:
                chosen[purpose].setdefault(_ECOSYSTEM.get(program, program), command)
    for purpose, commands in chosen.items():
        if shown := [_shown(each) for each in commands.values()][:_EACH]:
            yield Row(f"{purpose}: {'; '.join(shown)}")


def scripts_named(manifests: Sequence[Manifest], words: set[str]) -> list[str]:
    """The scripts that have all these words in their names, as they are shown."""
    found = [each for each in _scripts(manifests) if words <= {*re.split(r"[:_.-]", each.text.rpartition(" ")[2])}]
    return [_shown(each) for each in found[:_EACH]]


def _shown(command: Command) -> str:
    return f"`{command.text}`{f' in {command.folder}/' * bool(command.folder)} ({command.source})"


def _bare(text: str) -> str:
    """Without what only finds or starts the program."""
    while (wrapper := _WRAPPER.match(text)) and 0 < wrapper.end() < len(text):
        text = text[wrapper.end() :]
    return text


def _purpose(text: str) -> str | None:
    bare = _bare(text)
    for purpose, pattern in _BY_WORDS.items():
        if re.fullmatch(pattern, bare):
            return purpose
    script = _SCRIPT.fullmatch(bare)
    file = re.fullmatch(r"(?:[\w.-]+/)*([\w-]+)(?:\.sh)?", bare) if "/" in text else None
    name = script[2] if script else file[1] if file else ""
    return next((purpose for purpose, pattern in _BY_NAME.items() if re.fullmatch(pattern, name)), None)


def _is_usable(tree: Tree, manifests: Sequence[Manifest], command: Command) -> bool:
    """Whether it can be run as it stands: guides outlive the scripts and files that they name."""
    text, folder, _ = command
    if _UNUSABLE.search(text) or is_aside(f"{folder}/"):
        return False
    files = [word for word in text.split() if _FILE.fullmatch(word)]
    if " " not in text and not text.startswith("vendor/") and "/" in text:
        files = [text]
    if not all(normpath(join(folder, file)) in tree.paths for file in files):
        return False
    script = _SCRIPT.fullmatch(_bare(text))
    if script is None:
        return True
    tool = _ECOSYSTEM.get(script[1], script[1])
    if script[2] in ("install", "ci", "i"):
        return join(folder, "package.json" if tool == "node" else "composer.json") in tree.paths
    runners = ((each, each.runner.partition(" ")[0]) for each in manifests if each.folder == folder)
    return any(_ECOSYSTEM.get(runner, runner) == tool and script[2] in each.scripts for each, runner in runners)


def _scripts(manifests: Sequence[Manifest]) -> Iterator[Command]:
    for each in manifests:
        for name in sorted(each.scripts, key=len):
            yield Command(f"{each.runner} {name}", each.folder, each.path)


def _processes(tree: Tree) -> Iterator[Command]:
    for path in ("Procfile.dev", "Procfile"):
        for line in tree.lines(path):
            if line.startswith("web:"):
                yield Command(re.split(r";|&&", line.removeprefix("web:"))[-1].strip(), "", path)


def _implied(tree: Tree) -> Iterator[Command]:
    paths = [path for path in tree.paths if path.count("/") <= _MAX_DEPTH and not is_aside(dirname(path) + "/")]
    for name, holds, texts in _IMPLIED:
        is_named = re.compile(rf"(?:.*/)?(?:{name})").fullmatch
        if path := next((path for path in filter(is_named, paths) if re.search(holds, tree.text(path))), None):
            yield from (Command(text, dirname(path), _BY + path.rpartition("/")[2]) for text in texts)
