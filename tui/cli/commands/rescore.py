"""sqljury rescore"""

from pathlib import Path
from typing import Any

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command("rescore", help=tr("Judge stored answers again, on the data as it is now.\n\nNo model is called."))
@options.session_argument
@click.option(
    "--suite",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help=tr("Take this suite file's golds, labels and rules for each question, and record where it is."),
)
@options.rules
@options.database
@options.config
@options.trust
def command(session: str | None, suite: Path | None, config: Path | None, trust: bool, **given: Any) -> None:

    from contextlib import closing

    from sqljury.sessions.run.resume import reopen, rescore
    from sqljury.sessions.run.runner import AskFor
    from sqljury.suites.sources import DatabaseChoice
    from sqljury.tui.cli.present import run_headless

    choice = options.take_database(given)
    if choice != DatabaseChoice() and not choice.database:
        raise click.UsageError(tr("--password-env, --read-only-role and --transpile-from need --database here."))
    with closing(reopen(session)) as runner:
        for line in rescore(runner, suite, choice, config, given["off"], given["on"], trust=trust):
            options.echo(line, err=True)
        run_headless(runner, AskFor("nothing"))
