"""sqljury rescore"""

from pathlib import Path
from typing import Any

import click

from sqljury.core.domain.rule_names import RULE_NAMES
from sqljury.tui.cli import options


@click.command("rescore")
@options.session_argument
@click.option("--rule-off", "off", type=click.Choice(RULE_NAMES), multiple=True, metavar="RULE", help="Turn it off.")
@click.option("--rule-on", "on", type=click.Choice(RULE_NAMES), multiple=True, metavar="RULE", help="Turn it on.")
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

    from sqljury.core.config import load_config
    from sqljury.core.domain.events import DataAccepted
    from sqljury.core.domain.rule_names import switched
    from sqljury.sessions import edits
    from sqljury.sessions.driver import Work, require_known
    from sqljury.suites.sources import chosen_sources
    from sqljury.tui.cli.headless import run_headless
    from sqljury.tui.cli.reopen import reopen
    from sqljury.tui.launch import described

    choice = options.take_database(given)
    with closing(reopen(session, trust=trust)) as driver:
        state = driver.session.state
        sources = {name: database.source for name, database in state.plan.databases.items()}
        if choice.database:
            sources = chosen_sources(sources, choice, load_config(config))
        require_known(sources.values())
        driver.session.record(DataAccepted(described(sources, driver.pool)))
        if off or on:
            driver.session.record(edits.session_rules(switched(state.rules, off, on)))
        run_headless(driver, Work("nothing"))
