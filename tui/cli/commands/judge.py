"""sqljury judge"""

from pathlib import Path
from typing import Any

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options

_MOST_ROWS = 100_000


@click.command(
    "judge",
    help=tr(
        "Compare one answer with one gold on --database.\n\nGOLD and ANSWER are SQL, or .sql files. GOLD "
        "may be a .csv file. Exits 0 if custom EX passes, and 1 if it does not."
    ),
)
@click.argument("gold", shell_complete=options.file_names)
@click.argument("answer", shell_complete=options.file_names)
@options.database
@options.config
@click.option("--question", default="", help=tr("The question, which helps to tell which column is the answer."))
@options.rules
@click.option("--ordered/--unordered", default=None, help=tr("Whether order counts, whatever the gold's ORDER BY."))
@options.metrics
@options.encoding
def command(gold: str, answer: str, config: Path | None, encoding: str | None, **given: Any) -> None:

    from sqljury.core import api
    from sqljury.core.tasks import jobs

    with api.shared_workers.borrowed() as worker:  # the one that `judge` then borrows
        worker.start(jobs.JUDGING, jobs.INSPECTING)

    from sqljury.core.config.profiles import load_config
    from sqljury.core.domain.database import Source
    from sqljury.suites.sources import chosen_sources
    from sqljury.tui.render.judgement import print_judgement

    choice = options.take_database(given)
    if not choice.database:
        raise click.UsageError(tr("Missing option '--database'."))
    source = chosen_sources({"": Source("", encoding=encoding)}, choice, load_config(config))[""]
    queries = _sql(gold, encoding), _sql(answer, encoding)
    found = api.judge(*queries, source, rules_off=given.pop("off"), rules_on=given.pop("on"), **given)
    sides = (found.comparison.left, found.comparison.right)
    # Lining up a huge result would take longer than judging it, for the sake of twenty printed rows.
    is_small = all(side.packed is not None and side.result.row_count <= _MOST_ROWS for side in sides if side.result)
    with api.shared_workers.borrowed() as worker:
        layout = worker.submit(jobs.layout, found.comparison).result() if is_small else None
        print_judgement(found.verdict, worker.submit(jobs.diff, found.comparison, False).result(), layout)
    raise SystemExit(0 if found else 1)


def _sql(argument: str, encoding: str | None) -> str:
    if not argument.lower().endswith(".sql") or (len(argument.split()) > 1 and not Path(argument[:250]).exists()):
        return argument
    from sqljury.core.files.text import read_text

    return read_text(Path(argument), encoding)
