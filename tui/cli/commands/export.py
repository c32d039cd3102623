"""sqljury export"""

from pathlib import Path

import click

from sqljury.core.messages import tr
from sqljury.sessions.reports import FORMATS
from sqljury.tui.cli import options


@click.command("export", help=tr("Write a session's verdicts for other programs or people."))
@options.session_argument
@click.option(
    "--format", "form", type=click.Choice(list(FORMATS)), help=tr("By default as the output is named, or else jsonl.")
)
@click.option("--no-rows", is_flag=True, help=tr("Leave out everything that comes from the database's rows."))
@click.option("--page-only", is_flag=True, help=tr("Write only the decision page, which holds no row and no SQL."))
@click.option("--conclusion", help=tr("Save your own conclusion in the session, for the decision page."))
@click.option("-o", "--output", type=options.FILE, help=tr("Write here instead of to standard output."))
def command(
    session: str | None, form: str | None, no_rows: bool, page_only: bool, conclusion: str | None, output: Path | None
) -> None:
    from sqljury.sessions.catalog import find_session
    from sqljury.sessions.reports.export import export, format_named_by

    output, path = None if output == Path("-") else output, find_session(session)
    form = form or ("html" if page_only and not (output and output.suffix) else format_named_by(output))
    if conclusion is not None:
        _conclude(path, conclusion)
    export(path, form, output, not no_rows, page_only)


def _conclude(path: Path, text: str) -> None:
    from sqljury.sessions.run.edits import conclude
    from sqljury.sessions.session import Session

    with Session.open(path) as session:
        if " ".join(text.split()) != session.state.conclusion:
            session.record(conclude(text))
