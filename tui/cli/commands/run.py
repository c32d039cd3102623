"""sqljury run"""

from pathlib import Path
from typing import Any

import click

from sqljury.core.messages import tr
from sqljury.core.pause_gc import kept_for_good
from sqljury.tui.cli import options


@click.command(
    "run",
    help=tr(
        "Run a suite against models, or score their answers.\n\nSUITE is a file, or a built-in name such as"
        " thelook or support."
    ),
)
@click.argument("suite", shell_complete=options.suite_names)
@options.models
@click.option(
    "--predictions",
    type=click.Path(path_type=Path),
    multiple=True,
    help=tr("Score answers made elsewhere: a file, or a folder of ID.sql files. May be repeated."),
)
@options.columns("sql", "case")
@click.option(
    "--repeats",
    type=click.IntRange(1, 100),
    default=1,
    help=tr("Ask each model this many times, or read as many samples of each from predictions."),
)
@options.metrics
@click.option(
    "--prompt",
    "prompts",
    type=click.Path(),
    metavar="FILE",
    multiple=True,
    help=tr("Use these templates instead of the suite's. Repeat it for a column each; `suite` is its own."),
)
@click.option(
    "--context",
    "contexts",
    type=click.Path(),
    metavar="FILE",
    multiple=True,
    help=tr("Tell the models this instead of the suite's context. Repeat it for a column each; `suite` is its own."),
)
@click.option("--case", "cases", metavar="ID", multiple=True, help=tr("Run only this question. May be repeated."))
@click.option(
    "--tag", "tags", metavar="TAG", multiple=True, help=tr("Run only questions with this tag. May be repeated.")
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help=tr("Run only the first N questions."))
@click.option(
    "--reuse",
    metavar="SESSION",
    multiple=True,
    help=tr("Take this session's reply wherever the request, model and settings are the same. May be repeated."),
)
@click.option(
    "--explore",
    is_flag=True,
    help=tr("Give the models tools to list tables, describe them and run SQL. This sends them rows of the database."),
)
@click.option("--explore-both", is_flag=True, help=tr("As --explore, beside a column for each model without tools."))
@click.option(
    "--max-rounds",
    type=click.IntRange(1, 50),
    metavar="N",
    help=tr("Allow this many rounds of tool calls for a question, when exploring or for an agent."),
)
@click.option(
    "--semantic-models",
    type=click.Choice(["merged", "split", "both"]),
    help=tr("Give an agent one analyst tool, one for each table, or each in a column of its own."),
)
@click.option("--tool-choice", type=click.Choice(["auto", "required", "none"]), help=tr("For an agent's first reply."))
@click.option("--instruction", metavar="TEXT", help=tr("Tell an agent this instead of the suite's instruction."))
@options.language
@options.encoding
@options.database
@click.option("--name", default="", help=tr("Call the run this, in lists, in its history and in commands."))
@options.session_file
@options.no_smoke
@options.dry_run
@options.ending
def command(session: Path | None, no_smoke: bool, dry_run: bool, max_cost: float | None, **given: Any) -> None:

    pool = options.started_pool()

    with kept_for_good():
        from sqljury.sessions.run.runner import AskFor
        from sqljury.sessions.run.start import RunOptions, prepare
        from sqljury.sessions.store import require_unused
        from sqljury.tui.cli.present import present

        if session and not dry_run:
            require_unused(session)
        ending = {name: given.pop(name) for name in ("headless", "fail_under")}
        if given.pop("explore_both"):
            given["explore"] = "both"
        choice, sampling = options.take_database(given), options.take_sampling(given)
        prepared = prepare(RunOptions(database=choice, sampling=sampling, gated=not no_smoke, **given), pool)
    if dry_run:
        from sqljury.tui.cli.dry_run import print_dry_run

        print_dry_run(prepared)
    else:
        present(prepared.start(session, max_cost), AskFor(max_cost=max_cost), warning=prepared.warning, **ending)
