"""sqljury open"""

import click

from sqljury.core.messages import tr
from sqljury.core.pause_gc import kept_for_good
from sqljury.tui.cli import options


@click.command("open", help=tr("Browse a session; the newest if none is named."))
@options.session_argument
def command(session: str | None) -> None:

    with kept_for_good():
        from sqljury.sessions.catalog import find_session
        from sqljury.sessions.run.runner import Runner

        runner = Runner.open(find_session(session))
    if options.has_terminal():
        with kept_for_good():
            from sqljury.tui.app import JuryApp

        JuryApp(runner).show()
    else:
        from sqljury.tui.render.summary import print_summary

        print_summary(runner.session)
        runner.close()
