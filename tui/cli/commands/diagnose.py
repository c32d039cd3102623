"""sqljury diagnose"""

import click

from sqljury.tui.cli import options


@click.command("diagnose")
@options.session_argument
@click.option("--lucky", is_flag=True, help="Also look for small databases on which passing answers fail.")
def command(session: str | None, lucky: bool) -> None:
    """Find the smallest repair for each wrong answer.

    It runs SQL, calls no model, and keeps what it finds in the session.
    """
    import asyncio
    from collections import Counter
    from contextlib import closing

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from sqljury.core.domain.outcome import Outcome
    from sqljury.sessions.run.diagnosing import diagnose_all
    from sqljury.sessions.run.resume import reopen

    with closing(reopen(session)) as runner:
        errors = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
            bar = progress.add_task("Diagnosing", total=None)

            def advance(done: int, total: int) -> None:
                progress.update(bar, completed=done, total=total)

            asyncio.run(diagnose_all(runner, runner.pool, lucky=lucky, progress=advance))
        state = runner.session.state
        for model in state.models:
            diagnosed = [row for row in state.rows.values() if model in row.diagnoses]
            found = [(row.verdicts[model], row.diagnoses[model]) for row in diagnosed]
            repairs = [diagnosis.repair for verdict, diagnosis in found if verdict.outcome is Outcome.WRONG_RESULT]
            untested = [diagnosis for _, diagnosis in found if diagnosis.impossible]
            witnesses = [one.witness for verdict, one in found if verdict.custom_ex and not one.impossible]
            causes = Counter(cause for _, diagnosis in found for cause in diagnosis.causes)
            line = f"{model}: {sum(map(bool, repairs))} of {len(repairs)} wrong results repaired"
            line += f", {sum(map(bool, witnesses))} of {len(witnesses)} passes refuted" if lucky else ""
            line += f" ({', '.join(f'{cause} {n}' for cause, n in causes.most_common(4))})" if causes else ""
            if lucky and untested:
                line += f"; {len(untested)} more not tested. {untested[0].sentence}"
            if failed := [diagnosis for _, diagnosis in found if diagnosis.failed]:
                line += f"; {len(failed)} failed. {failed[0].sentence}"
            options.echo(line)
