"""What a headless run prints at its end: the scores, and each smoke task's result or agent's wrong turns."""

from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import listed, msg
from sqljury.core.tasks.smoke.scoring import failure_of, raw_reply
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.scores.blocks import Block, Figure, Note, Table
from sqljury.sessions.scores.differences import repeats, stability_table
from sqljury.sessions.scores.samples import sample_blocks
from sqljury.sessions.scores.standings import cost_table, metric_table, remarks, unfinished
from sqljury.sessions.scores.tally import Scores, Tally
from sqljury.sessions.scores.variants import contrasts, variant_tables
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import ENDINGS, HELD_BACK, PENDING, title
from sqljury.tui.render.details import block
from sqljury.tui.render.details.smoke import PASSING_MEANS
from sqljury.tui.render.explanation import NEW_RUN, needs_new_run
from sqljury.tui.render.marks import mark_of
from sqljury.tui.render.scores import lay_out
from sqljury.tui.render.text import console, plain


def print_summary(session: Session, *, wrong_turns: bool = False) -> None:
    out, scores = console(), Scores(session.state)
    out.print(plain(title(session.state), "bold"), "", sep="\n")
    for note in unfinished(scores):
        out.print(plain(note.text))
    every = session.state.rows.values()
    judged = {model: rows for model in session.state.models if (rows := [r for r in every if model in r.verdicts])}
    if scores.has.endpoint_checks:
        for model, rows in judged.items():
            out.print(*_tasks(rows, model), "", sep="\n", soft_wrap=True)
        out.print(plain(PASSING_MEANS), soft_wrap=True)
    else:
        for line in lay_out(_tables(scores), out.width):
            # The terminal's background is not known, so its own colours are kept.
            out.print(plain("".join(figure.text for figure in line).rstrip()), soft_wrap=True)
    out.print()
    for note in _notes(session, scores):
        out.print(plain(note.text), soft_wrap=True)  # so that a command can be copied whole
    if wrong_turns and scores.has.tools:  # its log is read for its reasons; a smoke suite's are above
        for model, rows in judged.items():
            out.print("", *_wrong_turns(rows, model), sep="\n", soft_wrap=True)


def _tables(scores: Scores) -> Iterator[Block]:
    head = [name for measure in scores.measures for name in (scores.name_of(measure), "95% CI")]
    rows = []
    for found in scores.tallies:
        cells = [found.model]
        for share in (found.share(measure) for measure in scores.measures):
            cells += [f"{share.as_percent} ({share.as_count})" if share.of else "–", share.as_interval]
        rows.append([*map(Figure, cells), Figure(_not_passed(found))])
    yield Table(["model", *head, "not passed"], rows, ends_in_words=True)
    yield from variant_tables(scores, contrasts(scores))
    if scores.state.plan.metrics:
        yield metric_table(scores)
    if scores.state.calls_models:
        yield cost_table(scores)
    if repeats(scores.state):
        yield stability_table(scores)
    yield from sample_blocks(scores)


def _not_passed(found: Tally) -> str:
    undecided, decided = len(found.undecided), found.outcomes[Outcome.NEEDS_REVIEW] - len(found.undecided)
    endings = [*found.endings.most_common(), (PENDING, found.waiting)]
    parts = [(str(ENDINGS[ending]), n) for ending, n in endings if ending not in (Outcome.PASS, Outcome.NEEDS_REVIEW)]
    return ", ".join(f"{n} {words}" for words, n in [("to review", undecided), ("reviewed", decided), *parts] if n)


def _notes(session: Session, scores: Scores) -> Iterator[Note]:
    path = as_argument(session.path)
    yield from remarks(scores, path)
    endings = {ending for found in scores.tallies for ending in found.endings}
    if HELD_BACK in endings:
        yield Note("A model that was held back is not judged. To leave the gate out of a run, add --no-smoke.")
        yield Note(f"Ask it now, skipping the gate: sqljury retry {path}")
    if Outcome.PROMPT_TOO_LONG in endings:
        narrow = msg(
            "A prompt that is too long for the model's context window is not judged. Show fewer tables with"
            " `tables` or `exclude_tables`, and run the suite again with {reuse}",
            reuse=f"--reuse {path}",
        )
        yield Note(str(narrow))
        yield Note(str(msg("Or give the server a larger window, and then: {command}", command=f"sqljury retry {path}")))
    if Outcome.UNREACHABLE in endings:
        if any(needs_new_run(answer) for row in scores.rows for answer in row.answers.values()):
            yield Note(f"Unreachable answers are not judged. {NEW_RUN}")
            yield Note(f"If both are right, and the fault has been mended: sqljury retry {path}")
        else:
            yield Note(f"Unreachable answers are not judged. Ask again: sqljury retry {path}")
    yield Note(f"Browse it: sqljury open {path}")


_LONGEST_RAW = 600
_MOST_FAILURES = 20


def _tasks(rows: list[GridRow], model: str) -> Iterator[Text]:
    found = Tally(rows, model)
    yield plain(f"{model}: {found.custom_ex} of {len(rows)} passed" if found.judged else f"{model}: not judged", "bold")
    for alike in _alike(rows, model):
        row, verdict = alike[0], alike[0].verdicts[model]
        yield plain(f"  {mark_of(verdict).sign} {', '.join(other.case.id for other in alike)}: {verdict.reason}")
        if row.case.smoke and (failure := failure_of(row.case.smoke, row.answers[model])):
            yield plain(f"      {failure.suspect.advice}")
            if raw := raw_reply(row.answers[model]).strip():
                yield from (Text("      │ ") + line for line in block(raw, most=_LONGEST_RAW).split())


def _alike(rows: list[GridRow], model: str) -> list[list[GridRow]]:
    """Groups neighbours with one fault: a server that is down fails every task alike, and is explained once."""
    return [list(group) for _, group in groupby(rows, lambda row: row.answers[model].fault or row.case.id)]


def _wrong_turns(rows: list[GridRow], model: str) -> Iterator[Text]:
    labels = dict.fromkeys(row.case.difficulty for row in rows if row.case.difficulty)
    tallies = {label: Tally([row for row in rows if row.case.difficulty == label], model) for label in labels}
    shares = [f"{label} {found.custom_ex}/{found.judged}" for label, found in tallies.items() if found.judged]
    yield plain(" · ".join([model, *shares]), "bold")
    groups = _alike([row for row in rows if not row.verdicts[model].custom_ex], model)
    for row, *alike in groups[:_MOST_FAILURES]:
        verdict, others = row.verdicts[model], f" and {len(alike):,} more" if alike else ""
        yield plain(f"  {mark_of(verdict).sign} {row.case.id}{others}: {verdict.reason}")
    if len(groups) > _MOST_FAILURES:
        yield plain(f"  and {len(groups) - _MOST_FAILURES:,} more")
    if flagged := [row.case.id for row in rows if row.verdicts[model].flags]:
        yield plain(f"  Flagged, so read the answer: {listed(flagged, _MOST_FAILURES)}")
