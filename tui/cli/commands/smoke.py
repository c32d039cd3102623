"""sqljury smoke"""

from pathlib import Path
from typing import Any

import click

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command(
    "smoke",
    help=tr(
        "Check that models are up and rightly started. Exits 1 on any fault.\n\nSUITE is a smoke suite of "
        "your own, in place of the three built-in tasks."
    ),
)
@click.argument("suite", type=click.Path(), required=False)
@options.models
@options.encoding
@options.session_file
@options.dry_run
@options.headless
def command(suite: str | None, session: Path | None, dry_run: bool, headless: bool, **given: Any) -> None:

    from sqljury.core.workers.pool import Pool
    from sqljury.sessions.run.runner import AskFor
    from sqljury.sessions.run.start import RunOptions, prepare
    from sqljury.suites.format.load import builtin_suites
    from sqljury.tui.cli.present import present

    if not given["models"]:
        raise SqlJuryError(tr("There is no model to check."), tr("Name one with -m."))
    # Smoke tasks run no SQL, so this pool never starts a worker.
    pool = click.get_current_context().with_resource(Pool(1))
    # By its path, so that a file named smoke in this folder is not taken for it.
    suite = suite or str(builtin_suites()["smoke"])
    prepared = prepare(RunOptions(suite, sampling=options.take_sampling(given), **given), pool)
    if (kind := prepared.plan.suite.kind) != "smoke":
        raise SqlJuryError(
            tr("{suite} is a suite of the kind {kind}, not smoke.", suite=suite, kind=kind),
            tr("Use `sqljury run` for it."),
        )
    if dry_run:
        from sqljury.tui.cli.dry_run import print_dry_run

        print_dry_run(prepared)
        return
    runner = prepared.start(session)
    present(runner, AskFor(), headless=headless, warning=prepared.warning)
    state = runner.session.state
    passes = sum(verdict.custom_ex for row in state.rows.values() for verdict in row.verdicts.values())
    if passes < len(state.rows) * len(state.models):
        raise SystemExit(1)
