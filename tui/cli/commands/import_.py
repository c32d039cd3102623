"""sqljury import"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import plural, tr
from sqljury.tui.cli import options

if TYPE_CHECKING:
    from sqljury.suites.importers.output import Imported

_DATABASES_HELP = tr("The folder of databases, or a path or URL with {name} in it.", name="{name}")
_DATABASE_HELP = tr("A database file, a folder of CSV or Parquet files, or a URL.")
_databases = options.location("--databases", required=True, help=_DATABASES_HELP)
_common = options.all_of(
    options.encoding,
    click.option("--force", is_flag=True, help=tr("Replace the output if it exists.")),
    options.suite_output,
    click.argument("file", type=click.Path(path_type=Path)),
)


@click.group("import", help=tr("Turn a benchmark, a sheet or a semantic model into a suite."))
def command() -> None:
    """Its subcommands do the work."""


def _add_benchmark(name: str, about: str) -> None:
    def run(file: Path, databases: str, output: Path, force: bool, encoding: str | None) -> None:
        from sqljury.suites.importers.benchmarks import defog_cases, spider_cases
        from sqljury.suites.importers.output import Databases

        read = {"spider": spider_cases, "defog": defog_cases}[name]
        _write(read(file, Databases(databases), encoding), f"{name}-{file.stem}", file, output, force)

    command.command(name, help=about)(_common(_databases(run)))


_add_benchmark(
    "spider", tr("Spider's dev.json. A question's id is its position, and its difficulty is Spider's hardness.")
)
_add_benchmark(
    "defog", tr("defog's sql-eval CSV. A question's id is its position, and its type is the query category.")
)


@command.command(
    help=tr("BIRD's JSON or JSON Lines, with evidence and column descriptions. A question's id is its question_id.")
)
@_common
@options.location("--databases", help=_DATABASES_HELP)
@options.location(
    "--database", help=tr("One database that holds every table, as Mini-Dev has on PostgreSQL and MySQL.")
)
@click.option("--no-descriptions", is_flag=True, help=tr("Leave the column descriptions out of the prompt."))
def bird(file: Path, output: Path, force: bool, no_descriptions: bool, **given: Any) -> None:

    from sqljury.suites.importers.bird import bird_cases

    _write(bird_cases(file, output, described=not no_descriptions, **given), f"bird-{file.stem}", file, output, force)


@command.command(
    help=tr("Spider 2.0-lite's local questions, with their tables as golds and their documents as evidence.")
)
@_common
@_databases
def spider2(file: Path, databases: str, output: Path, force: bool, encoding: str | None) -> None:

    from sqljury.suites.importers.output import Databases
    from sqljury.suites.importers.spider2 import spider2_cases

    _write(spider2_cases(file, Databases(databases), output, encoding), file.stem, file, output, force)


@command.command(help=tr("Questions and their SQL, in CSV, Excel, JSON or JSON Lines."))
@_common
@options.location("--database", help=_DATABASE_HELP)
@options.location(
    "--databases", help=tr("For a sheet with a database column. {databases_help}", databases_help=_DATABASES_HELP)
)
@options.columns("question", "gold", "id", "evidence", "difficulty", "type", "tags", "database")
def sheet(file: Path, database: str | None, databases: str | None, output: Path, force: bool, **given: Any) -> None:

    from sqljury.suites.importers.output import Databases
    from sqljury.suites.importers.sheet import sheet_cases

    folder = Databases(databases) if databases else None
    imported = sheet_cases(file, database, folder, given["encoding"], given["columns"])
    _write(imported, file.stem, file, output, force)


@command.command(help=tr("A Snowflake semantic model's verified queries, with the model as their context."))
@_common
@options.location("--database", required=True, help=_DATABASE_HELP)
def semantic_model(file: Path, database: str, output: Path, force: bool, encoding: str | None) -> None:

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
    _write(Imported(cases, left_out, context=context), model.name, file, output, force)


def _write(imported: "Imported", suite_id: str, file: Path, output: Path, force: bool) -> None:
    from sqljury.suites.importers.output import copy_files, refuse_existing, write_suite

    cases, left_out, columns, copies, context, warnings = imported
    if columns:
        used = ", ".join(f"{field}={name}" for field, name in columns.items())
        options.echo(tr("Columns used: {used}", used=used), err=True)
    for reason in left_out:
        options.echo(tr("Left out {reason}", reason=reason), err=True)
    for warning in warnings:
        options.echo(str(warning), err=True)
    if not cases:
        raise SqlJuryError(
            tr("{file} holds no question to import.", file=file), tr("Check that it is the file you meant.")
        )
    refuse_existing(output, force)
    if output.resolve() == file.resolve():
        raise SqlJuryError(
            tr("{output} is the file that is being imported.", output=output), tr("Give -o another name.")
        )
    copy_files(copies, force)
    write_suite(output, suite_id, cases, {"context": dict(context)} if context else {})
    rest = tr(", and left out {left_out}", left_out=f"{len(left_out):,}") if left_out else ""
    options.echo(
        tr(
            "Wrote {questions} to {output}{rest}.",
            questions=plural(len(cases), "{count} question", "{count} questions"),
            output=output,
            rest=rest,
        )
    )
