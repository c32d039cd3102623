"""sqljury init"""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sqljury.core.messages import Words, listed, msg, plural, tr
from sqljury.tui.cli import options

if TYPE_CHECKING:
    from sqljury.suites.building.starter import Choices
    from sqljury.suites.building.survey import Survey


@click.command(
    "init",
    help=tr(
        "Begin a suite for your own data, with a context file to edit. Nothing is sent to a model.\n\n"
        "DATABASE is a file, a folder of CSV or Parquet files, a URL, or a name in the config."
        " In a terminal, a screen proposes the time zone, joins, deleted rows and values for you to tick."
    ),
)
@click.argument("database", shell_complete=options.file_names)
@options.suite_output
@click.option("--timezone", metavar="ZONE", help=tr("Such as Asia/Tokyo. By default, that of the data's timestamps."))
@click.option(
    "--fiscal-year-start",
    type=click.IntRange(1, 12),
    metavar="MONTH",
    help=tr("The month in which the fiscal year begins, such as 4 for April."),
)
@click.option(
    "--sample",
    multiple=True,
    metavar="TABLE.COLUMN",
    help=tr("Copy this column's 20 commonest values into the context, which models are sent. Repeat for more."),
)
@click.option(
    "--dbt",
    type=click.Path(path_type=Path),
    help=tr("A dbt project's folder or manifest.json, whose descriptions, tests and metrics models are sent."),
)
@click.option("--headless", is_flag=True, help=tr("Open no screen, and take the safe defaults."))
@options.encoding
@options.password_env
@options.read_only_role
@options.config
def command(
    output: Path,
    timezone: str | None,
    fiscal_year_start: int | None,
    sample: tuple[str, ...],
    dbt: Path | None,
    headless: bool,
    encoding: str | None,
    config: Path | None,
    **given: Any,
) -> None:
    from sqljury.core.config.profiles import load_config
    from sqljury.core.config.url_secrets import without_sign_in
    from sqljury.core.domain.database import Source
    from sqljury.core.engines.local_files import unread_workbooks
    from sqljury.core.errors import SqlJuryError
    from sqljury.core.workers.pool import Pool
    from sqljury.sessions.run.start import described
    from sqljury.suites.building import starter
    from sqljury.suites.building.survey import survey
    from sqljury.suites.checks.dbt import dbt_findings, dbt_summary
    from sqljury.suites.checks.time_zone import is_zone
    from sqljury.suites.format.dbt import load_dbt
    from sqljury.suites.sources import DatabaseChoice, chosen_sources

    starter.refuse_taken(output)
    if timezone is not None and not is_zone(timezone):
        hint = msg("A name such as Asia/Tokyo, Europe/Berlin or UTC.")
        raise SqlJuryError(msg("There is no time zone named {name}.", name=repr(timezone)), hint)
    project = load_dbt(dbt) if dbt else None
    choice = DatabaseChoice(**given)
    source = Source(given["database"], timezone=timezone or "UTC", encoding=encoding)
    with Pool(1) as pool:
        database = described(chosen_sources({"": source}, choice, load_config(config)), pool)[""]
        starter.require_tables(database)
        findings = list(dbt_findings(project, [database])) if project else []
        if fault := next((finding for finding in findings if not finding.is_advice), None):
            raise SqlJuryError(msg("{path}: {cause} Nothing was written.", path=dbt, cause=fault.cause), fault.fix)
        found, asks = pool.submit(survey, database).result(), options.has_terminal() and not headless
        chosen = starter.proposed_choices(found) if asks else starter.safe_choices(found)
        chosen.zone, chosen.fiscal_month = timezone or chosen.zone, fiscal_year_start
        if project:  # which states its own joins
            chosen.joins = []
        chosen.samples = pool.submit(starter.sample_values, database, sample).result() if sample else {}
        if asks:
            from sqljury.tui.screens.building.setup import SetupApp, Start

            (app := SetupApp(Start(output, database, found, chosen, pool))).show()
            if app.chosen is None:
                raise SqlJuryError(msg("Set-up was cancelled, and nothing was written."))
    starter.write_starter(output, database, found, chosen, dbt)
    context = starter.context_path(output)
    wrote = plural(
        len(found.tables),
        "Wrote {suite} and {context} for {count} table. Queries are written for {dialect}.",
        "Wrote {suite} and {context} for {count} tables. Queries are written for {dialect}.",
        suite=output,
        context=context,
        dialect=database.schema.dialect,
    )
    lines = [*_tables(found), *unread_workbooks(database.source), "", wrote]
    if project:
        lines += [dbt_summary(project, database), *(finding.cause for finding in findings)]
    lines += _choices(found, chosen, context)
    location = database.source.location
    again = ["--database", choice.database] if choice.password_env or without_sign_in(location) != location else []
    if choice.password_env:
        again += ["--password-env", choice.password_env]
    if choice.read_only_role:
        again.append("--read-only-role")
    if config:
        again += ["--config", str(config)]
    lines.append(msg("Next: sqljury draft {suite} -m MODEL -m ANOTHER", suite=shlex.join(map(str, [output, *again]))))
    options.echo(*map(str, lines))


def _tables(found: "Survey") -> Iterator[Words]:
    """Shows each table as it was loaded, so that a wrong header or type is seen at once."""
    for table in found.tables:
        yield f"{table.info.full_name}: {table.size}"
        yield "  " + ", ".join(f"{column.name} {column.type}".strip() for column in table.info.columns)
        yield from (f"  {note}" for note in table.notes)


def _choices(found: "Survey", chosen: "Choices", context: Path) -> Iterator[Words]:
    """Says what was set, and what was only proposed."""
    if not (zone := found.zone):
        yield msg("The time zone is {zone}. To change it, set `timezone` in the suite.", zone=chosen.zone)
    else:
        facts = {"zone": chosen.zone, "columns": listed(zone.columns), "offset": zone.offset}
        if zone.agrees_with(chosen.zone):
            yield msg("The time zone is {zone}, since the times in {columns} end in {offset}.", **facts)
        else:
            yield msg("The time zone is {zone}, although the times in {columns} end in {offset}.", **facts)
    if chosen.joins:
        yield msg("Models are told these joins: {joins}.", joins=listed(list(map(str, chosen.joins)), 10))
    if marks := [f"{one.table.name}.{one.column}" for one in found.deletions if one not in chosen.deletions]:
        yield msg(
            "Deleted rows seem to be marked in {columns}. They count unless you turn on the rule in {context}.",
            columns=listed(marks, 10),
            context=context,
        )
    if chosen.samples:
        columns = listed(list(chosen.samples))
        yield msg(
            "{context} holds values of {columns}. They go to the model's provider.", context=context, columns=columns
        )
    else:
        yield msg(
            "No value from any row is sent. To show a model a column's values, list them in {path}.", path=context
        )
    if statuses := [one.name for one in found.listable if one.is_status and one.name not in chosen.samples]:
        yield msg("Models will have to guess the values of {columns}.", columns=listed(statuses, 10))
    if found.billed_by:
        yield msg("{server} bills each query, so the proposals go by names alone.", server=found.billed_by)
