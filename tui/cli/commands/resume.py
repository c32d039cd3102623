"""sqljury resume"""

from typing import Any

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command("resume", help=tr("Go on with a stopped run, asking only for what is missing."))
@options.session_argument
@options.trust
@options.rescore
@options.no_smoke
@options.ending
def command(
    session: str | None, trust: bool, rescore: bool, no_smoke: bool, max_cost: float | None, **ending: Any
) -> None:

    from sqljury.sessions.run.resume import reopen
    from sqljury.sessions.run.runner import AskFor
    from sqljury.tui.cli.present import present

    work = AskFor("missing", not no_smoke, max_cost)
    present(reopen(session, trust=trust, rescore=rescore), work, **ending)
