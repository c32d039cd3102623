"""sqljury rescore"""

from pathlib import Path
from typing import Any

import click

from sqljury.tui.cli import options


@click.command("rescore")
@options.session_argument
@click.option(
    "--suite",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take this suite file's golds, labels and rules for each question, and record where it is.",
)
@options.rules
@options.database
@options.config
@options.trust
def command(
    session: str | None,
    suite: Path | None,
    off: tuple[str, ...],
    on: tuple[str, ...],
    config: Path | None,
    trust: bool,
    **given: Any,
) -> None:
    """Judge stored answers again, on the data as it is now.

    No model is called.
    """
    from contextlib import closing

    from sqljury.core.config import consent
    from sqljury.core.config.profiles import load_config
    from sqljury.core.domain.names import switched
    from sqljury.core.printable import printable
    from sqljury.sessions.run import edits
    from sqljury.sessions.run.resume import accept_data, changed_golds, read_again, reopen, sources_of, take_suite
    from sqljury.sessions.run.runner import AskFor
    from sqljury.suites.sources import DatabaseChoice, chosen_sources
    from sqljury.tui.cli.present import run_headless

    choice = options.take_database(given)
    if choice != DatabaseChoice() and not choice.database:
        raise click.UsageError("--password-env, --read-only-role and --transpile-from need --database here.")
    with closing(reopen(session)) as runner:
        # First, so that a file that does not load leaves the verdicts as they are.
        file = suite and read_again(runner.session.state, suite)[0]
        sources = sources_of(runner)
        if choice.database:
            sources = chosen_sources(sources, choice, load_config(config))
        for source in sources.values() if trust else ():  # not its models, which this command never calls
            consent.grant(source)
        accept_data(runner, sources)
        if off or on:
            runner.session.record(edits.session_rules(switched(runner.session.state.rules, off, on)))
        for line in take_suite(runner.session, file) if file else filter(None, [changed_golds(runner.session)]):
            click.echo(printable(line), err=True)
        run_headless(runner, AskFor("nothing"))
