"""sqljury init"""

import shlex
from pathlib import Path
from typing import Any

import click

from sqljury.tui.cli import options


@click.command("init")
@click.argument("database", shell_complete=options.file_names)
@options.suite_output
@click.option(
    "--sample",
    multiple=True,
    metavar="TABLE.COLUMN",
    help="Copy this column's 20 commonest values into the context, which models are sent. Repeat for more.",
)
@click.option(
    "--dbt",
    type=click.Path(path_type=Path),
    help="A dbt project's folder or manifest.json, whose descriptions, tests and metrics models are sent.",
)
@options.encoding
@options.password_env
@options.read_only_role
@options.config
def command(
    output: Path, sample: tuple[str, ...], dbt: Path | None, encoding: str | None, config: Path | None, **given: Any
) -> None:
    """Begin a suite for your own data, with a context file to edit. Nothing is sent to a model.

    DATABASE is a file, a folder of CSV or Parquet files, a URL, or a name in the config.
    """
    from sqljury.core.config.profiles import load_config
    from sqljury.core.config.url_secrets import without_sign_in
    from sqljury.core.domain.cells import counted
    from sqljury.core.domain.database import Source
    from sqljury.core.engines.local_files import unread_workbooks
    from sqljury.core.errors import SqlJuryError
    from sqljury.core.messages import listed, msg
    from sqljury.core.workers.pool import Pool
    from sqljury.sessions.run.start import described
    from sqljury.suites.building.starter import context_path, overview, refuse_taken, write_starter
    from sqljury.suites.checks.dbt import dbt_findings, dbt_summary
    from sqljury.suites.format.dbt import load_dbt
    from sqljury.suites.sources import DatabaseChoice, chosen_sources

    refuse_taken(output)
    project = load_dbt(dbt) if dbt else None
    choice = DatabaseChoice(**given)
    sources = chosen_sources({"": Source(given["database"], encoding=encoding)}, choice, load_config(config))
    with Pool(1) as pool:
        database = described(sources, pool)[""]
        findings = list(dbt_findings(project, [database])) if project else []
        if fault := next((finding for finding in findings if not finding.is_advice), None):
            raise SqlJuryError(msg("{path}: {cause} Nothing was written.", path=dbt, cause=fault.cause), fault.fix)
        sampled = write_starter(output, database, pool, sample, dbt)
        lines = pool.submit(overview, database).result()
    context = context_path(output)
    lines += unread_workbooks(database.source)
    tables = counted(len(database.schema.tables), "table")
    lines += ["", f"Wrote {output} and {context} for {tables}. Queries are written for {database.schema.dialect}."]
    if project:
        lines += [str(dbt_summary(project, database)), *(finding.cause for finding in findings)]
    if sampled:
        lines.append(f"{context} holds values of {listed(sampled)}. They will go to the model's provider.")
    else:
        lines.append(f"No value from any row was copied. To show a model a column's values, list them in {context}.")
    location = database.source.location
    again = ["--database", choice.database] if choice.password_env or without_sign_in(location) != location else []
    if choice.password_env:
        again += ["--password-env", choice.password_env]
    if choice.read_only_role:
        again.append("--read-only-role")
    if config:
        again += ["--config", str(config)]
    lines.append(f"Next: sqljury draft {shlex.join(map(str, [output, *again]))} -m MODEL -m ANOTHER")
    options.echo(*lines)
