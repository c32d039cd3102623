"""The scores at the end of a headless run."""

from collections.abc import Iterator

from sqljury.core.domain.outcome import Outcome
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.scores.blocks import Block, Figure, Note, Table
from sqljury.sessions.scores.differences import repeats, stability_table
from sqljury.sessions.scores.standings import cost_table, metric_table, remarks, unfinished
from sqljury.sessions.scores.tally import Scores, Tally
from sqljury.sessions.session import Session
from sqljury.sessions.wording import ENDINGS, HELD_BACK, PENDING, title
from sqljury.tui.render.console import console, plain
from sqljury.tui.render.explanation import NEW_RUN, needs_new_run
from sqljury.tui.render.scores import lay_out


def print_summary(session: Session) -> None:
    out, scores = console(), Scores(session.state)
    out.print(plain(title(session.state), "bold"), "", sep="\n")
    for note in unfinished(scores):
        out.print(plain(note.text))
    if scores.has.endpoint_checks:
        from sqljury.tui.render.details.printed import print_tasks

        print_tasks(session.state)
    else:
        for line in lay_out(_tables(scores), out.width):
            # The terminal's background is not known, so its own colours are kept.
            out.print(plain("".join(figure.text for figure in line).rstrip()), soft_wrap=True)
    out.print()
    for note in _notes(session, scores):
        out.print(plain(note.text), soft_wrap=True)  # so that a command can be copied whole


def _tables(scores: Scores) -> Iterator[Block]:
    head = [name for measure in scores.measures for name in (scores.name_of(measure), "95% CI")]
    rows = []
    for found in scores.tallies:
        cells = [found.model]
        for share in (found.share(measure) for measure in scores.measures):
            cells += [f"{share.as_percent} ({share.as_count})" if share.of else "–", share.as_interval]
        rows.append([*map(Figure, cells), Figure(_not_passed(found))])
    yield Table(["model", *head, "not passed"], rows, ends_in_words=True)
    if scores.state.plan.metrics:
        yield metric_table(scores)
    if scores.state.calls_models:
        yield cost_table(scores)
    if repeats(scores.state):
        yield stability_table(scores)


def _not_passed(found: Tally) -> str:
    parts = [*found.endings.most_common(), (PENDING, found.waiting)]
    return ", ".join(f"{n} {ENDINGS[ending]}" for ending, n in parts if n and ending != Outcome.PASS)


def _notes(session: Session, scores: Scores) -> Iterator[Note]:
    path = as_argument(session.path)
    yield from remarks(scores)
    endings = {ending for found in scores.tallies for ending in found.endings}
    if HELD_BACK in endings:
        yield Note("A model that was held back is not judged. To leave the gate out of a run, add --no-smoke.")
        yield Note(f"Ask it now, skipping the gate: sqljury retry {path}")
    if Outcome.UNREACHABLE in endings:
        if any(needs_new_run(answer) for row in scores.rows for answer in row.answers.values()):
            yield Note(f"Unreachable answers are not judged. {NEW_RUN}")
            yield Note(f"If both are right, and the fault has been mended: sqljury retry {path}")
        else:
            yield Note(f"Unreachable answers are not judged. Ask again: sqljury retry {path}")
    yield Note(f"Browse it: sqljury open {path}")
