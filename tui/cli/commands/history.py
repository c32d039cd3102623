"""sqljury history"""

import click

from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command(
    "history",
    help=tr(
        "Chart each model across a suite's runs, and show what changed between them.\n\nA suite is a file "
        "or an id, and stands for all its stored runs. By default it is the suite of the newest session."
    ),
)
@click.argument("names", metavar="[SUITE|SESSION]...", nargs=-1, shell_complete=options.session_names)
@click.option("--last", type=click.IntRange(1), metavar="COUNT", help=tr("Only this many of the newest runs."))
@click.option("--case", metavar="ID", help=tr("Print this question's record across the runs."))
@options.headless
def command(names: tuple[str, ...], last: int | None, case: str | None, headless: bool) -> None:

    from sqljury.sessions.history import read_history, runs_named

    paths = runs_named(names)
    if options.has_terminal() and not (headless or case):
        from sqljury.tui.app import JuryApp
        from sqljury.tui.screens.history.runs import HistoryScreen

        JuryApp(start=lambda app: HistoryScreen(app, lambda: paths, last=last)).show()
        return

    from sqljury.tui.render.history import printed_lines, printed_record

    history = read_history(paths, last)
    options.echo(*(run.error for run in history.unread), err=True)
    if case is None:
        options.echo(*(line.plain.rstrip() for line in printed_lines(history)))
    elif found := [question for question in history.questions if question.id == case]:
        options.echo(*(line.plain for question in found for line in printed_record(history, question)))
    else:
        raise SqlJuryError(
            tr("No run has a question {case}.", case=case), suggestion(case, [one.id for one in history.questions])
        )
