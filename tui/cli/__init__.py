"""The `sqljury` command: finds the subcommands and reports errors."""

import gc
import importlib
import pkgutil
from typing import Any

import click

import sqljury
from sqljury.core.errors import SqlJuryError
from sqljury.core.printable import printable
from sqljury.tui.cli import commands


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # `import` is a keyword, so its file is import_.py.
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        # Imports and sessions make many objects and few cycles, so the default looks for garbage in vain.
        gc.set_threshold(30_000)
        try:
            return super().invoke(ctx)
        except SqlJuryError as error:
            raise click.ClickException(printable(str(error), lines=True)) from error


@click.group(
    "sqljury", cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(sqljury.__version__, prog_name="sqljury")
@click.pass_context
def main(context: click.Context) -> None:
    """Judge text-to-SQL models on your own data.

    With no command, it offers the demo, your suites and your sessions.
    """
    if context.invoked_subcommand:
        return
    from sqljury.tui.cli.present import has_terminal

    if has_terminal():
        from sqljury.tui.app import JuryApp

        JuryApp().show()
    else:
        click.echo(context.get_help())
