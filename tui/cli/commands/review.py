"""sqljury review"""

import shlex
from pathlib import Path
from typing import Any

import click

from sqljury.core.messages import msg, plural, tr
from sqljury.tui.cli import options


@click.command("review", help=tr("Go through a suite's drafts, and accept those that are right as its golds."))
@click.argument("name", metavar="SUITE", type=click.Path())
@options.encoding
@options.database
@options.config
def command(name: str, encoding: str | None, config: Path | None, **given: Any) -> None:
    pool = options.started_pool()

    from sqljury.core.config.profiles import load_config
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
    wrote = plural(len(added), "Wrote {count} question to {name}.", "Wrote {count} questions to {name}.", name=name)
    if left:
        drafts = plural(left, "{count} draft", "{count} drafts")
        then = msg("{drafts} still to review: sqljury review {suite}", drafts=drafts, suite=quoted)
    elif added:
        then = msg("Next: sqljury check {suite}, then sqljury run {suite} -m MODEL", suite=quoted)
    else:
        then = msg("No draft is waiting. Make some with: sqljury draft {suite} -m MODEL", suite=quoted)
    options.echo(*map(str, [wrote, then] if added else [then]))
