"""sqljury draft"""

from pathlib import Path
from typing import Any

import click

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, tr
from sqljury.tui.cli import options

_COUNT = 20


@click.command(
    "draft",
    help=tr("Have the first model propose questions, and every model write SQL for them.")
    + "\n\n"
    + tr("Drafts are kept beside SUITE until `sqljury review` accepts them. A second run goes on from the first."),
)
@click.argument("name", metavar="SUITE", type=click.Path())
@options.models
@click.option(
    "--count",
    type=click.IntRange(0, 1000),
    help=tr(
        "Propose questions until this many drafts wait for review. {n} by default, or 0 with --questions.", n=_COUNT
    ),
)
@click.option("--questions", type=options.FILE, help=tr("Draft SQL for your own questions, one on each line."))
@click.option(
    "--history", type=options.FILE, help=tr("Past SQL to base the questions on. It is sent to the first model.")
)
@options.language
@options.encoding
@options.database
@options.dry_run
def command(name: str, count: int | None, questions: Path | None, history: Path | None, **given: Any) -> None:
    pool = options.started_pool()

    from sqljury.core.config.profiles import load_config, resolve_profiles
    from sqljury.core.models.caller import Caller

    language, encoding, dry_run = given.pop("language"), given.pop("encoding"), given.pop("dry_run")
    choice, sampling = options.take_database(given), options.take_sampling(given)
    config = load_config(given.pop("config"))
    if not (profiles := resolve_profiles(given.pop("models"), config, sampling=sampling, **given)):
        raise SqlJuryError(
            msg("There is no model to draft with."), msg("Name one with -m. Two show where drafts disagree.")
        )
    caller = click.get_current_context().with_resource(Caller(profiles))

    from sqljury.sessions.run.start import described
    from sqljury.suites.building.assessment import DraftChecker
    from sqljury.suites.building.drafting import Drafter
    from sqljury.suites.building.drafts import DraftFile
    from sqljury.suites.building.history import read_history
    from sqljury.suites.building.questions import read_questions
    from sqljury.suites.format.load import load_suite
    from sqljury.suites.sources import chosen_sources
    from sqljury.tui.cli.drafting import print_drafting_plan, run_drafting

    suite = load_suite(name, language=language, encoding=encoding)
    file = DraftFile(suite)
    past = read_history(history, encoding) if history else ()
    checker = DraftChecker(suite, described(chosen_sources(suite.sources, choice, config), pool), pool)
    drafter = Drafter(checker, file, profiles, past, language)
    own = drafter.new_drafts(read_questions(questions, encoding)) if questions else []
    count = (0 if questions else _COUNT) if count is None else count
    if dry_run:
        print_drafting_plan(drafter, caller, [*file.waiting, *own], count)
    else:
        file.save(*own)  # even with none, so that a folder which cannot be written costs no call
        run_drafting(drafter, caller, count, name)
