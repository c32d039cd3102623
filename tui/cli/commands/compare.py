"""sqljury compare"""

import click

from sqljury.core.errors import SqlJuryError
from sqljury.tui.cli import options


@click.command("compare")
@click.argument("before", shell_complete=options.session_names)
@click.argument("after", shell_complete=options.session_names)
@click.option(
    "--pair", "pairs", nargs=2, multiple=True, metavar="OLD NEW", help="A model from each run. May be repeated."
)
@options.headless
def command(before: str, after: str, pairs: tuple[tuple[str, str], ...], headless: bool) -> None:
    """Show what changed between two sessions, and what it fixed and broke."""
    from sqljury.core.messages import listed
    from sqljury.core.workers.pool import Pool
    from sqljury.sessions.catalog import find_session
    from sqljury.sessions.compare_runs.runs import compare_runs, paired_models, same_questions
    from sqljury.sessions.session import Session

    with Session.open(find_session(before)) as old, Session.open(find_session(after)) as new:
        if not same_questions(old.state, new.state):
            raise SqlJuryError(f"{old.path} and {new.path} share no question.", "Compare two runs of the same suite.")
        if not headless and options.has_terminal():
            from sqljury.tui.screens.scores.compare_runs import CompareRunsApp

            with Pool(1) as pool:
                CompareRunsApp(old, new, pool, pairs).show()
            return

        from sqljury.tui.render.compare_runs import printed_lines

        if not (chosen := pairs or paired_models(old.state, new.state)):
            first, second = (listed(session.state.models, 20) for session in (old, new))
            message = f"No model is in both runs: the first has {first}, and the second {second}."
            raise SqlJuryError(message, "Choose one from each with --pair OLD NEW.")
        # The terminal's background is not known, so its own colours are kept.
        options.echo(*(line.plain for line in printed_lines(old, new, compare_runs(old.state, new.state, chosen))))
