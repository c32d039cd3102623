"""The `sqljury` command: finds the subcommands and reports errors."""

import atexit
import gc
import importlib
import io
import keyword
import pkgutil
import sys
from collections import Counter
from typing import Any

import click

import sqljury
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import tr
from sqljury.core.printable import printable
from sqljury.tui.cli import commands
from sqljury.tui.cli.options import has_terminal
from sqljury.tui.cli.translation import translate_click


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Windows gives redirected output the ANSI code page, which lacks our signs and most scripts.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
        translate_click()
        return super().main(*args, **kwargs)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name, **command.context_settings), rest)
        return name, command, rest

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = f"{commands.__name__}.{cmd_name}{'_' * keyword.iskeyword(cmd_name)}"  # import_.py, since it is a keyword
        return importlib.import_module(name).command if cmd_name in self.list_commands(ctx) else None

    def invoke(self, ctx: click.Context) -> Any:
        # Imports and sessions make many objects and few cycles, so the default looks for garbage in vain.
        gc.set_threshold(30_000)
        atexit.register(gc.freeze)  # and it would take a session apart, object by object, on the way out
        try:
            return super().invoke(ctx)
        except SqlJuryError as error:
            raise click.ClickException(printable(str(error), lines=True)) from error


def _refuse_repeats(context: click.Context, arguments: list[str]) -> None:
    """Raises if an option that takes one value is given twice. Click would keep the last in silence."""
    command = context.command
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag or option.count):
            context.fail(
                tr(
                    "{option} takes one value, and was given {times} times. Keep one.",
                    option=max(option.opts, key=len),
                    times=times,
                )
            )
    if isinstance(command, click.Group) and rest and (inner := command.get_command(context, rest[0])):
        _refuse_repeats(click.Context(inner, context, rest[0], **inner.context_settings), rest[1:])


@click.group(
    "sqljury",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    help=tr(
        "Judge text-to-SQL models on your own data.\n\nWith no command, it offers the demo, your suites and"
        " your sessions."
    ),
)
@click.version_option(sqljury.__version__, prog_name="sqljury", help=tr("Show the version and exit."))
@click.pass_context
def main(context: click.Context) -> None:

    if context.invoked_subcommand:
        return
    if has_terminal():
        from sqljury.tui.app import JuryApp

        JuryApp().show()
    else:
        click.echo(context.get_help())
