"""The command line in typer, for help, completion and mistakes. A command is built only when it is needed."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand, TyperGroup

from cam.cli.commands import COMMANDS, GROUPS
from cam.cli.params import Argument, Option, UsageError, signature_of

GLOBAL_FLAGS = (
    ("--project DIR", "The project's root; else CAM_PROJECT, else found from the current folder."),
    ("--json", "Answer, or fail, with one line of JSON."),
    ("--pretty", "Answer with indented JSON."),
    ("--version", "Print cam's version."),
)


class _Help:
    """Ends a help page with the global flags and the examples, which are not wrapped."""

    epilog: str | None

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Global options"):
            formatter.write_dl(GLOBAL_FLAGS)
        with formatter.section("Examples"):
            for line in inspect.cleandoc("\n" + (self.epilog or "")).splitlines():
                formatter.write(f"  {line}\n")


class Command(_Help, TyperCommand):
    pass


class Group(_Help, TyperGroup):
    def _path(self, name: str = "") -> str:
        return f"{self.name or ''} {name}".lstrip()

    def list_commands(self, ctx: Any) -> list[str]:
        prefix = self._path()
        return list(dict.fromkeys(path.removeprefix(prefix).split()[0] for path in COMMANDS if path.startswith(prefix)))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands and cmd_name in self.list_commands(ctx):
            path = self._path(cmd_name)
            self.commands[cmd_name] = command(path) if path in COMMANDS else group(path)
        return self.commands.get(cmd_name)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            from difflib import get_close_matches

            close = get_close_matches(args[0], names) or [path for path in COMMANDS if path.endswith(" " + args[0])]
            ctx.fail(f"No such command {args[0]!r}" + (f"; did you mean {' or '.join(close)}?" if close else ""))
        return super().resolve_command(ctx, args)


def run(words: list[str], *, only_help: bool = False) -> int:
    """Run a command, or print the help of the group that `words` name. Returns the exit code."""
    root = group()
    try:
        if only_help:
            context = root.make_context("cam", [], resilient_parsing=True)
            for word in words:
                context = root.get_command(context, word).make_context(word, [], context, resilient_parsing=True)
            print(context.get_help())
            return 2
        with root.make_context("cam", words) as context:
            root.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        raise UsageError(" ".join(error.format_message().split())) from error
    return 0


def complete(instruction: str) -> int:
    from typer.completion import shell_complete

    return shell_complete(group(), {}, "cam", "_CAM_COMPLETE", instruction)


def command(path: str) -> Any:
    signature = signature_of(path)

    @wraps(signature.function)
    def function(**arguments: Any) -> None:
        signature.function(**arguments)

    function.__annotations__ = hints = {name: _for_typer(hint) for name, hint in signature.hints.items()}
    parameters = inspect.signature(signature.function).parameters.values()
    vars(function)["__signature__"] = inspect.Signature(
        [each.replace(annotation=hints[each.name]) for each in parameters]
    )
    return _build(path, function, inspect.getdoc(function) or "")


def _for_typer(hint: Any) -> Any:
    match get_args(hint):
        case (kind, Option() | Argument() as declared):
            make: Any = typer.Option if isinstance(declared, Option) else typer.Argument
            return Annotated[kind, make(*declared.names, **declared.settings)]
    return hint


def group(path: str = "") -> Any:
    """The whole command line, or one group of it."""
    return _build(path, _group_options if path else _root_options, inspect.cleandoc(GROUPS[path]))


def _build(path: str, function: Callable[..., Any], doc: str) -> Any:
    text, _, examples = doc.partition("Examples:\n")
    name = path.rpartition(" ")[2]
    settings = {"help_option_names": ["--help", "-h"], "max_content_width": 110}
    shared: dict[str, Any] = {"help": text, "short_help": text.partition("\n")[0], "epilog": examples}
    app = typer.Typer(add_completion=not path, rich_markup_mode=None, context_settings=settings, name=name)
    if path in COMMANDS:
        app.command(name, cls=Command, context_settings=settings, **shared)(function)
    else:
        app.callback(cls=Group, **shared)(function)
    return typer.main.get_command(app)


def _group_options() -> None:
    pass


def _root_options(
    # Declared so that a misspelling gets a suggestion. `cam.cli.app` takes them out before typer parses.
    project: Annotated[str | None, typer.Option(hidden=True)] = None,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
    pretty: Annotated[bool, typer.Option("--pretty", hidden=True)] = False,
) -> None:
    pass
