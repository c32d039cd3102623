"""sqljury export"""

from pathlib import Path

import click

from sqljury.sessions.reports import FORMATS
from sqljury.tui.cli import options


@click.command("export")
@options.session_argument
@click.option(
    "--format", "form", type=click.Choice(list(FORMATS)), help="By default as the output is named, or else jsonl."
)
@click.option("--no-rows", is_flag=True, help="Leave out everything that comes from the database's rows.")
@click.option("-o", "--output", type=options.FILE, help="Write here instead of to standard output.")
def command(session: str | None, form: str | None, no_rows: bool, output: Path | None) -> None:
    """Write a session's verdicts for other programs or people."""
    from sqljury.sessions.catalog import find_session
    from sqljury.sessions.reports.export import export, format_named_by

    output = None if output == Path("-") else output
    export(find_session(session), form or format_named_by(output), output, not no_rows)
