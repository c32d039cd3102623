"""sqljury sessions"""

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command("sessions", help=tr("List the stored sessions with their names and scores, the newest first."))
def command() -> None:

    from sqljury.core.files.home import home
    from sqljury.sessions.catalog import stored_paths
    from sqljury.sessions.summaries import summaries

    for run in summaries(stored_paths()):
        options.echo(f"{run.path.stem}  {run.description}")
    click.echo(tr("They are kept in {home}", home=home() / "sessions"), err=True)
