"""sqljury sessions"""

import click

from sqljury.tui.cli import options


@click.command("sessions")
def command() -> None:
    """List the stored sessions, the newest first."""
    from sqljury.core.files.home import home
    from sqljury.sessions.catalog import describe, stored_paths

    for path in stored_paths():
        options.echo(f"{path.stem}  {describe(path)}")
    click.echo(f"They are kept in {home() / 'sessions'}", err=True)
