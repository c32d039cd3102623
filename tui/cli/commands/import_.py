"""sqljury import"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sqljury.core.errors import SqlJuryError
from sqljury.core.printable import printable
from sqljury.tui.cli import options

if TYPE_CHECKING:
    from sqljury.suites.importers.output import Imported

_DATABASES_HELP = "The folder of databases, or a path or URL with {name} in it."
_DATABASE_HELP = "A database file, a folder of CSV or Parquet files, or a URL."
_location = partial(click.option, metavar="PATH|URL", shell_complete=options.file_names)
_databases = _location("--databases", required=True, help=_DATABASES_HELP)


@click.group("import")
def command() -> None:
    """Turn a benchmark, a sheet or a semantic model into a suite."""


def _importer(function: Callable[..., None]) -> click.Command:
    """A subcommand with the argument and the options that every importer has."""
    function = click.argument("file", type=click.Path(path_type=Path))(function)
    function = options.suite_output(function)
    function = click.option("--force", is_flag=True, help="Replace the output if it exists.")(function)
    return command.command()(options.encoding(function))


@_importer
@_databases
def spider(file: Path, databases: str, output: Path, force: bool, encoding: str | None) -> None:
    """Spider's dev.json. A case's id is its position, and its difficulty is Spider's hardness."""
    from sqljury.suites.importers.benchmarks import spider_cases
    from sqljury.suites.importers.output import Databases

    _write(spider_cases(file, Databases(databases), encoding), f"spider-{file.stem}", file, output, force)


@_importer
@_databases
def bird(file: Path, databases: str, output: Path, force: bool, encoding: str | None) -> None:
    """BIRD's JSON or JSON Lines, with evidence. A case's id is its question_id."""
    from sqljury.suites.importers.benchmarks import bird_cases
    from sqljury.suites.importers.output import Databases

    _write(bird_cases(file, Databases(databases), encoding), f"bird-{file.stem}", file, output, force)


@_importer
@_location("--database", help=_DATABASE_HELP)
@_location("--databases", help=f"For a sheet with a database column. {_DATABASES_HELP}")
@options.columns("question", "gold", "id", "evidence", "difficulty", "type", "tags", "database")
def sheet(
    file: Path,
    database: str | None,
    databases: str | None,
    columns: dict[str, str],
    output: Path,
    force: bool,
    encoding: str | None,
) -> None:
    """Questions and their SQL, in CSV, Excel, JSON or JSON Lines."""
    from sqljury.suites.importers.output import Databases
    from sqljury.suites.importers.sheet import sheet_cases

    imported = sheet_cases(file, database, Databases(databases) if databases else None, encoding, columns)
    _write(imported, file.stem, file, output, force)


@_importer
@_databases
def defog(file: Path, databases: str, output: Path, force: bool, encoding: str | None) -> None:
    """defog's sql-eval CSV. A case's id is its position, and its type is the query category."""
    from sqljury.suites.importers.benchmarks import defog_cases
    from sqljury.suites.importers.output import Databases

    _write(defog_cases(file, Databases(databases), encoding), f"defog-{file.stem}", file, output, force)


@_importer
@_location("--database", required=True, help=_DATABASE_HELP)
def semantic_model(file: Path, database: str, output: Path, force: bool, encoding: str | None) -> None:
    """A Snowflake semantic model's verified queries, with the model as their context."""
    from sqljury.core.domain.database import Source
    from sqljury.core.engines.connect import describe
    from sqljury.suites.format.opened_file import OpenedFile
    from sqljury.suites.format.semantic_model import semantic_model_from
    from sqljury.suites.importers.output import Imported, copy_beside, database_location, refuse_existing
    from sqljury.suites.importers.verified_queries import verified_cases

    refuse_existing(output, force)
    opened = OpenedFile(file, encoding)
    model = semantic_model_from(opened)
    cases, left_out = verified_cases(model, describe(Source(database_location(database))))
    context = {"semantic_model": copy_beside(output, file, opened.text, force)} if cases else {}
    _write(Imported(cases, left_out), model.name, file, output, force, {"context": context})


def _write(
    imported: "Imported",
    suite_id: str,
    file: Path,
    output: Path,
    force: bool,
    settings: Mapping[str, object] | None = None,
) -> None:
    from sqljury.core.domain.cells import counted
    from sqljury.suites.importers.output import refuse_existing, write_suite

    cases, left_out, columns = imported
    if columns:
        used = ", ".join(f"{field}={name}" for field, name in columns.items())
        click.echo(printable(f"Columns used: {used}"), err=True)
    for reason in left_out:
        click.echo(printable(f"Left out {reason}"), err=True)
    if not cases:
        raise SqlJuryError(f"{file} holds no question to import.", "Check that it is the file you meant.")
    refuse_existing(output, force)
    if output.resolve() == file.resolve():
        raise SqlJuryError(f"{output} is the file that is being imported.", "Give -o another name.")
    write_suite(output, suite_id, cases, settings)
    rest = f", and left out {len(left_out):,}" if left_out else ""
    click.echo(printable(f"Wrote {counted(len(cases), 'case')} to {output}{rest}."))
