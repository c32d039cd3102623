"""sqljury replay"""

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command("replay", help=tr("Play a stored run again, with no model call."))
@options.session_argument
@click.option("--speed", type=click.FloatRange(0.001), default=1.0, help=tr("How many times as fast as it happened."))
def command(session: str | None, speed: float) -> None:

    from sqljury.sessions.catalog import find_session
    from sqljury.sessions.run.runner import Runner
    from sqljury.tui.app import JuryApp

    options.require_terminal()
    JuryApp(Runner.open(find_session(session), from_start=True), replay=speed).show()
