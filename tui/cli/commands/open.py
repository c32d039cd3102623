"""sqljury open"""

import click

from sqljury.tui.cli import options


@click.command("open")
@options.session_argument
def command(session: str | None) -> None:
    """Browse a session; the newest if none is named."""
    from sqljury.sessions.run.resume import reopen

    runner = reopen(session)
    if options.has_terminal():
        from sqljury.tui.app import JuryApp

        JuryApp(runner).show()
    else:
        from sqljury.tui.render.summary import print_summary

        print_summary(runner.session)
        runner.close()
