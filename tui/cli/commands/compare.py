"""sqljury compare"""

from pathlib import Path

import click

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import tr
from sqljury.sessions.reports import COMPARISON_FORMATS
from sqljury.tui.cli import options


@click.command(
    "compare",
    help=tr(
        "Show what changed between two runs, and what it fixed and broke.\n\nBEFORE and AFTER are sessions,"
        " or files from `sqljury export --format jsonl`."
    ),
)
@click.argument("before", shell_complete=options.session_names)
@click.argument("after", shell_complete=options.session_names)
@click.option(
    "--pair", "pairs", nargs=2, multiple=True, metavar="OLD NEW", help=tr("A model from each run. May be repeated.")
)
@click.option(
    "--fail-on-regression",
    "gates",
    is_flag=True,
    help=tr("Exit 1 if a question broke, an answer is not judged, or a model or question of BEFORE is missing."),
)
@click.option("--allow-broken", type=click.IntRange(0), metavar="COUNT", help=tr("Let each model break this many."))
@click.option("--flaky", multiple=True, metavar="ID", help=tr("Let this question break. May be repeated."))
@click.option("--allow-missing", is_flag=True, help=tr("Let AFTER lack some of the questions."))
@click.option(
    "--format", "form", type=click.Choice(COMPARISON_FORMATS), help=tr("Export it. By default as -o is named.")
)
@click.option("--no-rows", is_flag=True, help=tr("Leave out everything that comes from the database's rows."))
@click.option("-o", "--output", type=options.FILE, help=tr("Export it to this file."))
@options.headless
def command(
    before: str,
    after: str,
    pairs: tuple[tuple[str, str], ...],
    gates: bool,
    allow_broken: int | None,
    flaky: tuple[str, ...],
    allow_missing: bool,
    form: str | None,
    no_rows: bool,
    output: Path | None,
    headless: bool,
) -> None:

    from sqljury.core.messages import joined, msg
    from sqljury.sessions.compare_runs.runs import compare_runs, required_pairs, same_questions
    from sqljury.sessions.compare_runs.sides import read_side
    from sqljury.sessions.reports.comparison import Report, export_comparison
    from sqljury.sessions.reports.export import format_named_by
    from sqljury.sessions.run.gate import Allowance, golds_note, require_no_regression

    if not gates and (allow_broken is not None or flaky or allow_missing):
        raise click.UsageError(tr("--allow-broken, --flaky and --allow-missing need --fail-on-regression."))
    form = form or (format_named_by(output) if output else None)
    output = None if output == Path("-") else output
    old, new = read_side(before), read_side(after)
    if not same_questions(old.state, new.state):
        raise SqlJuryError(
            tr("{path} and {other} share no question.", path=old.path, other=new.path),
            tr("Compare two runs of the same suite."),
        )
    if options.has_terminal() and not (headless or gates or form or no_rows or old.is_export or new.is_export):
        _show(old.path, new.path, pairs)
        return

    from sqljury.tui.render.compare_runs import printed_lines

    found = compare_runs(old.state, new.state, pairs or required_pairs(old.state, new.state))
    is_piped = bool(form and not output)
    if form:
        export_comparison(Report(old, new, found, not no_rows), form, output)
    if gates or not form:
        # A CI log is widely read, so the gate prints no cell. The terminal's own colours are kept.
        lines = printed_lines(old, new, found, rows=not (no_rows or gates))
        options.echo(*(line.plain for line in lines), err=is_piped)
    if gates:
        options.echo("", err=is_piped)
        notes = require_no_regression(old.state, new.state, pairs, Allowance(allow_broken or 0, flaky, allow_missing))
        closing = joined(" ", [msg("The gate passes."), golds_note(old.state, new.state)])
        options.echo(*map(str, [*notes, closing]), err=is_piped)


def _show(before: Path, after: Path, pairs: tuple[tuple[str, str], ...]) -> None:
    from sqljury.core.workers.pool import Pool
    from sqljury.sessions.session import Session
    from sqljury.tui.screens.scores.compare_runs import CompareRunsApp

    with Session.open(before) as old, Session.open(after) as new, Pool(1) as pool:
        CompareRunsApp(old, new, pool, pairs).show()
