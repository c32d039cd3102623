"""sqljury retry"""

from typing import Any

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command("retry", help=tr("Ask again where a model was unreachable or held back."))
@options.session_argument
@options.trust
@options.rescore
@options.ending
def command(session: str | None, trust: bool, rescore: bool, max_cost: float | None, **ending: Any) -> None:

    from sqljury.sessions.run.resume import reopen
    from sqljury.sessions.run.runner import AskFor
    from sqljury.tui.cli.present import present

    work = AskFor("unreachable", max_cost=max_cost)
    present(reopen(session, trust=trust, rescore=rescore), work, **ending)
