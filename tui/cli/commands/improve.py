"""sqljury improve"""

from pathlib import Path

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command(
    "improve",
    help=tr(
        "Turn a run's failures into lessons for its context, and try them.\n\nFinding the lessons runs SQL "
        "and calls no model."
    ),
)
@options.session_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help=tr("The file for the context with the lessons."),
)
@click.option("--force", is_flag=True, help=tr("Replace that file if it exists."))
@click.option("--context", metavar="NAME", help=tr("Which of the run's contexts to improve. By default, the first."))
@click.option(
    "--hold-out/--no-hold-out",
    default=None,
    help=tr("Set half of the questions aside, to try the lessons on. By default only the screen does."),
)
@options.headless
def command(
    session: str | None, output: Path | None, force: bool, context: str | None, hold_out: bool | None, headless: bool
) -> None:

    import asyncio
    from contextlib import closing
    from functools import partial

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from sqljury.sessions.improve.learning import learn, material_of, taught
    from sqljury.sessions.improve.saving import check_target, save
    from sqljury.sessions.run.resume import reopen
    from sqljury.tui.render.lessons import printed_lines

    with closing(reopen(session)) as runner:
        state = runner.session.state
        material = material_of(state, context, hold_out=bool(hold_out))
        if not headless and options.has_terminal():
            from sqljury.tui.app import JuryApp
            from sqljury.tui.screens.session.improve import ImproveScreen

            screen = partial(ImproveScreen, context=context, hold_out=hold_out is not False, output=output)
            JuryApp(runner, on_top=screen).show()
            return
        if output:
            check_target(output, overwrite=force)
        errors = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
            bar = progress.add_task("Diagnosing", total=None)
            work = learn(runner, material, runner.pool, lambda done, of: progress.update(bar, completed=done, total=of))
            lessons = asyncio.run(work)
        if output:
            context_now = taught(material, [lesson.text for lesson in lessons if not lesson.doubt])
            save(state.plan, material.context, context_now, output, overwrite=force)
        options.echo(*printed_lines(material, lessons, output, wanted_split=bool(hold_out)))
