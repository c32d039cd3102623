"""sqljury diagnose"""

from collections import Counter
from typing import TYPE_CHECKING

import click

from sqljury.core.messages import COMMA, SEMICOLON, Words, joined, msg, tr
from sqljury.tui.cli import options

if TYPE_CHECKING:
    from sqljury.sessions.state import State


@click.command(
    "diagnose",
    help=tr(
        "Find the smallest repair for each wrong answer.\n\n"
        "It runs SQL, calls no model, and keeps what it finds in the session."
    ),
)
@options.session_argument
@click.option("--lucky", is_flag=True, help=tr("Also look for small databases on which passing answers fail."))
def command(session: str | None, lucky: bool) -> None:
    import asyncio
    from contextlib import closing

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from sqljury.sessions.run.diagnosing import diagnose_all
    from sqljury.sessions.run.resume import reopen

    with closing(reopen(session)) as runner:
        errors = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
            bar = progress.add_task(tr("Diagnosing"), total=None)

            def advance(done: int, total: int) -> None:
                progress.update(bar, completed=done, total=total)

            asyncio.run(diagnose_all(runner, runner.pool, lucky=lucky, progress=advance))
        state = runner.session.state
        options.echo(*(f"{model}: {_summary(state, model, lucky=lucky)}" for model in state.models))


def _summary(state: "State", model: str, *, lucky: bool) -> Words:
    from sqljury.core.domain.outcome import Outcome

    found = [(row.verdicts[model], row.diagnoses[model]) for row in state.rows.values() if model in row.diagnoses]
    repaired = [bool(one.repair) for verdict, one in found if verdict.outcome is Outcome.WRONG_RESULT]
    refuted = [bool(one.witness) for verdict, one in found if verdict.custom_ex and not one.impossible]
    parts = [msg("{n} of {total} wrong results repaired", n=sum(repaired), total=len(repaired))]
    if lucky:
        parts.append(msg("{n} of {total} passes were luck", n=sum(refuted), total=len(refuted)))
    counts = joined(COMMA, parts)
    if causes := Counter(cause for _, one in found for cause in one.causes):  # by the names that `cause:` takes
        commonest = joined(COMMA, [f"{cause} {n}" for cause, n in causes.most_common(4)])
        counts = msg("{counts} ({causes})", counts=counts, causes=commonest)
    clauses = [counts]
    if lucky and (untested := [one for _, one in found if one.impossible]):
        clauses.append(msg("{n} more not tested. {why}", n=len(untested), why=untested[0].sentence))
    if failed := [one for _, one in found if one.failed]:
        clauses.append(msg("{n} failed. {why}", n=len(failed), why=failed[0].sentence))
    return joined(SEMICOLON, clauses)
