"""sqljury sessions"""

import click

from sqljury.tui.cli import options


@click.command("sessions")
def command() -> None:
    """List the stored sessions with their names and scores, the newest first."""
    from sqljury.core.files.home import home
    from sqljury.sessions.catalog import stored_paths
    from sqljury.sessions.summaries import summaries

    for run in summaries(stored_paths()):
        options.echo(f"{run.path.stem}  {run.description}")
    click.echo(f"They are kept in {home() / 'sessions'}", err=True)
