"""sqljury review"""

import shlex
from pathlib import Path
from typing import Any

import click

from sqljury.tui.cli import options


@click.command("review")
@click.argument("name", metavar="SUITE", type=click.Path())
@options.encoding
@options.database
@options.config
def command(name: str, encoding: str | None, config: Path | None, **given: Any) -> None:
    """Go through a suite's drafts, and accept those that are right as its golds."""
    pool = options.started_pool()

    from sqljury.core.config.profiles import load_config
    from sqljury.core.domain.cells import counted
    from sqljury.sessions.run.start import described
    from sqljury.suites.building.assessment import DraftChecker
    from sqljury.suites.building.drafts import DraftFile
    from sqljury.suites.building.review import ReviewQueue
    from sqljury.suites.format.load import load_suite
    from sqljury.suites.sources import chosen_sources

    suite = load_suite(name, encoding=encoding)
    review = ReviewQueue(suite, DraftFile(suite))
    if review.queue:
        options.require_terminal()
        from sqljury.tui.screens.review import ReviewApp

        sources = chosen_sources(suite.sources, options.take_database(given), load_config(config))
        ReviewApp(review, DraftChecker(suite, described(sources, pool), pool)).show()
    added, left, quoted = review.finish(), len(review.queue), shlex.quote(name)
    lines = [f"Wrote {counted(len(added), 'case')} to {name}."] if added else []
    if left:
        lines.append(f"{counted(left, 'draft')} still to review: sqljury review {quoted}")
    elif added:
        lines.append(f"Next: sqljury check {quoted}, then sqljury run {quoted} -m MODEL")
    else:
        lines.append(f"No draft is waiting. Make some with: sqljury draft {quoted} -m MODEL")
    options.echo(*lines)
