"""sqljury rescore"""

from pathlib import Path
from typing import Any

import click

from sqljury.tui.cli import options


@click.command("rescore")
@options.session_argument
@options.rules
@options.database
@options.config
@options.trust
def command(
    session: str | None, off: tuple[str, ...], on: tuple[str, ...], config: Path | None, trust: bool, **given: Any
) -> None:
    """Judge stored answers again, on the data as it is now.

    No model is called.
    """
    from contextlib import closing

    from sqljury.core import consent
    from sqljury.core.config import load_config
    from sqljury.core.domain.rule_names import switched
    from sqljury.sessions import edits
    from sqljury.sessions.driver import Work
    from sqljury.suites.sources import DatabaseChoice, chosen_sources
    from sqljury.tui.cli.headless import run_headless
    from sqljury.tui.cli.reopen import accept_data, reopen, sources_of

    choice = options.take_database(given)
    if choice != DatabaseChoice() and not choice.database:
        raise click.UsageError("--password-env, --read-only-role and --transpile-from need --database here.")
    with closing(reopen(session)) as driver:
        sources = sources_of(driver)
        if choice.database:
            sources = chosen_sources(sources, choice, load_config(config))
        for source in sources.values() if trust else ():  # not its models, which this command never calls
            consent.grant(source)
        accept_data(driver, sources)
        if off or on:
            driver.session.record(edits.session_rules(switched(driver.session.state.rules, off, on)))
        run_headless(driver, Work("nothing"))
