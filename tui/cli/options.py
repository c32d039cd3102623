"""What several commands share. `--help` loads this, so slow imports wait in the functions, here and in each command."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sqljury.core.domain.names import METRIC_NAMES, RULE_NAMES
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import tr
from sqljury.core.printable import printable

if TYPE_CHECKING:
    from sqljury.core.workers.pool import Pool
    from sqljury.suites.sources import DatabaseChoice

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
_RULE = click.Choice(RULE_NAMES)


def all_of(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def columns(*fields: str) -> Callable[[F], F]:
    """--column FIELD=NAME, which the command receives as `columns`: the names by field."""

    def by_field(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
        names: dict[str, str] = {}
        for field, _, name in (choice.partition("=") for choice in given):
            if field not in fields or field in names or not name:
                raise click.BadParameter(
                    tr("Write FIELD=NAME, once for each field. The fields are {fields}.", fields=", ".join(fields))
                )
            names[field] = name
        return names

    about = tr("Name the file's column for a field: {fields}. May be repeated.", fields=", ".join(fields))
    return click.option("--column", "columns", metavar="FIELD=NAME", multiple=True, callback=by_field, help=about)


def session_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    from sqljury.sessions.catalog import stored_paths

    names = [path.stem for path in stored_paths() if path.stem.startswith(typed)]
    return names or file_names(context, parameter, typed)


def file_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    """For a parameter that may be a file, but also a URL, a name or SQL."""
    from click.shell_completion import CompletionItem

    return [CompletionItem(typed, type="file")]


def suite_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    from sqljury.suites.format.load import builtin_suites

    is_a_file = not typed or any(name.startswith(typed) for name in map(str, Path().iterdir()))
    names = [] if is_a_file else [name for name in builtin_suites() if name.startswith(typed)]
    return names or file_names(context, parameter, typed)


location = partial(click.option, metavar="PATH|URL", shell_complete=file_names)
session_argument = click.argument("session", required=False, shell_complete=session_names)
headless = click.option(
    "--headless", is_flag=True, help=tr("Print progress and a summary instead of opening the screen.")
)
session_file = click.option("--session", type=FILE, help=tr("Keep the session in this file."))
language = click.option("--language", metavar="CODE", help=tr("The language of the questions, such as en or ja."))
encoding = click.option(
    "--encoding", metavar="NAME", help=tr("The encoding of the files that are not UTF-8, such as cp932.")
)
trust = click.option("--trust", is_flag=True, help=tr("Use the endpoints, keys, code and URLs that the session names."))
config = click.option("--config", type=FILE, help=tr("Read profiles and databases from this file."))
dry_run = click.option("--dry-run", is_flag=True, help=tr("Print what would be sent, and send nothing."))
no_smoke = click.option("--no-smoke", is_flag=True, help=tr("Leave out the smoke gate."))
rescore = click.option(
    "--rescore", is_flag=True, help=tr("Accept data that has changed, and judge every answer again.")
)
_METRIC = click.Choice(METRIC_NAMES, case_sensitive=False)
metrics = click.option("--metric", "metrics", type=_METRIC, multiple=True, help=tr("Also score by this."))
suite_output = click.option(
    "-o", "--output", type=FILE, default="suite.yaml", show_default=True, help=tr("The suite file to write.")
)
password_env = click.option(
    "--password-env", metavar="VARIABLE", help=tr("The environment variable that holds the URL's password.")
)
read_only_role = click.option("--read-only-role", is_flag=True, help=tr("State that the URL's role cannot write."))
rules = all_of(
    click.option("--rule-off", "off", type=_RULE, multiple=True, metavar="RULE", help=tr("Turn it off.")),
    click.option("--rule-on", "on", type=_RULE, multiple=True, metavar="RULE", help=tr("Turn it on.")),
)
models = all_of(
    click.option("-m", "--model", "models", multiple=True, help=tr("A litellm model or a profile. May be repeated.")),
    click.option("--api-base", metavar="URL", help=tr("The endpoint of the models named with -m.")),
    click.option("--key-env", metavar="VARIABLE", help=tr("The environment variable that holds their key.")),
    click.option("--concurrency", type=click.IntRange(1), help=tr("Calls at a time, for each model.")),
    click.option("--temperature", type=float, help=tr("0 by default, except for models that reason.")),
    click.option("--max-tokens", type=click.IntRange(1), help=tr("The longest reply.")),
    config,
)
database = all_of(
    location("--database", help=tr("A database file, folder or URL, or a name in the config.")),
    password_env,
    read_only_role,
    click.option("--transpile-from", metavar="DIALECT", help=tr("Run bigquery or snowflake SQL on a DuckDB copy.")),
)
ending = all_of(
    click.option("--max-cost", type=click.FloatRange(0), metavar="DOLLARS", help=tr("Stop asking at this total.")),
    click.option(
        "--fail-under",
        type=click.FloatRange(0, 100),
        metavar="PERCENT",
        help=tr("Exit 1 if a model's custom EX is lower, or an answer could not be judged. Implies --headless."),
    ),
    headless,
)


def take_database(given: dict[str, Any]) -> "DatabaseChoice":
    """Removes the options of `database` from a command's arguments."""
    from sqljury.suites.sources import DatabaseChoice

    names = ("database", "password_env", "read_only_role", "transpile_from")
    return DatabaseChoice(*map(given.pop, names))


def take_sampling(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given.pop(name) for name in ("temperature", "max_tokens")}


def started_pool() -> "Pool":
    """Starts the workers. Call it before anything slow is imported, so that the two overlap."""
    from sqljury.core.tasks import jobs
    from sqljury.core.workers.pool import Pool

    pool = click.get_current_context().with_resource(Pool(jobs.WORKERS))
    pool.start(jobs.JUDGING)
    return pool


def echo(*lines: str, err: bool = False) -> None:
    """Prints lines that may hold outside text."""
    for line in lines:
        click.echo(printable(line), err=err)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_terminal() -> None:
    if not has_terminal():
        raise SqlJuryError(tr("This command opens a screen, so it needs a terminal."))
