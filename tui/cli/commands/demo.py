"""sqljury demo"""

from pathlib import Path

import click

from sqljury.core.messages import tr
from sqljury.sessions.run import DEMOS, SECONDS_FOR_A_REPLY
from sqljury.tui.cli import options


@click.command(
    "demo",
    help=tr(
        "Play scripted answers through the real judge. Needs no key.\n\nIn the agent demo, each script runs"
        " on one merged semantic model and on split ones."
    ),
)
@click.argument("kind", type=click.Choice(list(DEMOS)), default="sql")
@options.language
@options.session_file
@options.headless
def command(kind: str, language: str | None, session: Path | None, headless: bool) -> None:

    pool = options.started_pool()

    from sqljury.sessions.run.runner import AskFor
    from sqljury.sessions.run.start import prepare_demo
    from sqljury.tui.cli.present import present

    delay = SECONDS_FOR_A_REPLY if options.has_terminal() and not headless else 0
    present(prepare_demo(pool, kind, language, delay).start(session), AskFor(), headless=headless)
