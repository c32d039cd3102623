"""sqljury sessions"""

import click

from sqljury.core.printable import printable


@click.command("sessions")
def command() -> None:
    """List the stored sessions, the newest first."""
    from sqljury.core.files.home import home
    from sqljury.sessions.catalog import describe, stored_paths

    for path in stored_paths():
        click.echo(printable(f"{path.stem}  {describe(path)}"))
    click.echo(f"They are kept in {home() / 'sessions'}", err=True)
