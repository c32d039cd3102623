"""What a headless run prints at its end: the scores, and each smoke task's result or agent's wrong turns."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.text import Text

from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import COMMA, Words, joined, listed, msg, tr
from sqljury.core.tasks.smoke.scoring import failure_of, raw_reply
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.scores.blocks import Block, Figure, Note, Table
from sqljury.sessions.scores.differences import repeats, stability_table
from sqljury.sessions.scores.recommendation import recommendation
from sqljury.sessions.scores.samples import sample_blocks
from sqljury.sessions.scores.standings import cost_table, leads, metric_table, remarks, score_chart, unfinished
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

    def say(notes: Iterable[Note]) -> None:
        for note in notes:
            out.print(plain(note.text), soft_wrap=True)  # so that a command can be copied whole

    def draw(blocks: Iterable[Block]) -> None:
        for line in lay_out(blocks, out.width):
            # The terminal's background is not known, so its own colours are kept.
            out.print(plain("".join(span.text for span in line).rstrip()), soft_wrap=True)
        out.print()

    out.print(plain(title(session.state), "bold"), "", sep="\n")
    say(unfinished(scores))
    every, path = session.state.rows.values(), as_argument(session.path)
    judged = {model: rows for model in session.state.models if (rows := [r for r in every if model in r.verdicts])}
    if scores.has.endpoint_checks:
        for model, rows in judged.items():
            out.print(*_tasks(rows, model), "", sep="\n", soft_wrap=True)
        out.print(plain(PASSING_MEANS), "", sep="\n", soft_wrap=True)
        say(remarks(scores, path))
    else:
        found = recommendation(scores)
        out.print(plain(found.headline, "bold"), *map(plain, found.reasons), "", sep="\n", soft_wrap=True)
        draw([score_chart(scores)])
        if notes := list(remarks(scores, path)):
            say([*notes, Note("")])
        draw(_tables(scores))
        say(leads(scores))
    say(_next_steps(scores, path))
    if wrong_turns and scores.has.tools:  # its log is read for its reasons; a smoke suite's are above
        for model, rows in judged.items():
            out.print("", *_wrong_turns(rows, model), sep="\n", soft_wrap=True)


def _tables(scores: Scores) -> Iterator[Block]:
    rows = []
    for found in scores.tallies:
        shares = (found.share(measure) for measure in scores.measures)
        cells = [f"{share.as_percent} ({share.as_count})" if share.of else "–" for share in shares]
        rows.append([Figure(found.model), *map(Figure, cells), Figure(_not_passed(found))])
    yield Table([msg("model"), *map(scores.name_of, scores.measures), msg("not passed")], rows, ends_in_words=True)
    yield from variant_tables(scores, contrasts(scores))
    if scores.state.plan.metrics:
        yield metric_table(scores)
    if scores.state.calls_models:
        yield cost_table(scores)
    if repeats(scores.state):
        yield stability_table(scores)
    yield from sample_blocks(scores)


def _not_passed(found: Tally) -> Words:
    undecided, decided = len(found.undecided), found.outcomes[Outcome.NEEDS_REVIEW] - len(found.undecided)
    endings = [*found.endings.most_common(), (PENDING, found.waiting)]
    parts: list[tuple[Words, int]] = [(msg("to review"), undecided), (msg("reviewed"), decided)]
    parts += [(ENDINGS[ending], n) for ending, n in endings if ending not in (Outcome.PASS, Outcome.NEEDS_REVIEW)]
    return joined(COMMA, [msg("{number} {outcome}", number=n, outcome=words) for words, n in parts if n])


def _next_steps(scores: Scores, path: str) -> Iterator[Note]:
    retry = f"sqljury retry {path}"
    endings = {ending for found in scores.tallies for ending in found.endings}
    if HELD_BACK in endings:
        yield Note(msg("A model that was held back is not judged. To leave the gate out of a run, add --no-smoke."))
        yield Note(msg("Ask it now, skipping the gate: {command}", command=retry))
    if Outcome.PROMPT_TOO_LONG in endings:
        narrow = msg(
            "A prompt that is too long for the model's context window is not judged. Show fewer tables with"
            " `tables` or `exclude_tables`, and run the suite again with {reuse}",
            reuse=f"--reuse {path}",
        )
        yield Note(narrow)
        yield Note(msg("Or give the server a larger window, and then: {command}", command=retry))
    if Outcome.UNREACHABLE in endings:
        if any(needs_new_run(answer) for row in scores.rows for answer in row.answers.values()):
            yield Note(msg("Unreachable answers are not judged. {advice}", advice=NEW_RUN))
            yield Note(msg("If both are right, and the fault has been mended: {command}", command=retry))
        else:
            yield Note(msg("Unreachable answers are not judged. Ask again: {command}", command=retry))
    yield Note(msg("Browse it: {command}", command=f"sqljury open {path}"))


_LONGEST_RAW = 600
_MOST_FAILURES = 20


def _tasks(rows: list[GridRow], model: str) -> Iterator[Text]:
    found = Tally(rows, model)
    score = (
        msg("{passes} of {all} passed", passes=found.custom_ex, all=len(rows)) if found.judged else msg("not judged")
    )
    yield plain(f"{model}: {score}", "bold")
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
        verdict, ids = row.verdicts[model], [one.case.id for one in (row, *alike)]
        yield plain(f"  {mark_of(verdict).sign} {listed(ids, 1)}: {verdict.reason}")
    if len(groups) > _MOST_FAILURES:
        yield plain("  " + tr("and {more} more", more=f"{len(groups) - _MOST_FAILURES:,}"))
    if flagged := [row.case.id for row in rows if row.verdicts[model].flags]:
        yield plain("  " + tr("Flagged, so read the answer: {ids}", ids=listed(flagged, _MOST_FAILURES)))
