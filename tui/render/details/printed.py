"""Each smoke task's result, or each agent's first wrong turns, for a run without the screen."""

from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.suite import SmokeCheck
from sqljury.core.messages import listed
from sqljury.core.tasks.smoke.scoring import failure_of, raw_reply
from sqljury.sessions.scores.tally import Tally
from sqljury.sessions.state import GridRow, State
from sqljury.tui.render.console import console, plain
from sqljury.tui.render.details import block
from sqljury.tui.render.details.smoke import PASSING_MEANS
from sqljury.tui.render.marks import mark_of

_LONGEST_RAW = 600
_MOST_FAILURES = 20


def print_tasks(state: State) -> None:
    out = console()
    for model, rows in _judged(state):
        out.print(*_tasks(rows, model), "", sep="\n", soft_wrap=True)
    out.print(plain(PASSING_MEANS), soft_wrap=True)


def print_wrong_turns(state: State) -> None:
    for model, rows in _judged(state):
        console().print("", *_wrong_turns(rows, model), sep="\n", soft_wrap=True)


def _judged(state: State) -> Iterator[tuple[str, list[GridRow]]]:
    for model in state.models:
        if rows := [row for row in state.rows.values() if model in row.verdicts]:
            yield model, rows


def _tasks(rows: list[GridRow], model: str) -> Iterator[Text]:
    found = Tally(rows, model)
    yield plain(f"{model}: {found.custom_ex} of {len(rows)} passed" if found.judged else f"{model}: not judged", "bold")
    # A server that is down fails every task alike, and is explained once.
    for _, group in groupby(rows, lambda row: row.answers[model].fault or row.case.id):
        alike = list(group)
        row, verdict = alike[0], alike[0].verdicts[model]
        yield plain(f"  {mark_of(verdict).sign} {', '.join(other.case.id for other in alike)}: {verdict.reason}")
        if row.case.smoke:
            yield from _failure(row.case.smoke, row.answers[model])


def _failure(check: SmokeCheck, answer: Answer) -> Iterator[Text]:
    if failure := failure_of(check, answer):
        yield plain(f"      {failure.suspect.advice}")
        if raw := raw_reply(answer).strip():
            yield from (Text("      │ ") + line for line in block(raw, most=_LONGEST_RAW).split())


def _wrong_turns(rows: list[GridRow], model: str) -> Iterator[Text]:
    labels = dict.fromkeys(row.case.difficulty for row in rows if row.case.difficulty)
    tallies = {label: Tally([row for row in rows if row.case.difficulty == label], model) for label in labels}
    shares = [f"{label} {found.custom_ex}/{found.judged}" for label, found in tallies.items() if found.judged]
    yield plain(" · ".join([model, *shares]), "bold")
    failed = [row for row in rows if not row.verdicts[model].custom_ex]
    groups = [list(group) for _, group in groupby(failed, lambda row: row.answers[model].fault or row.case.id)]
    for row, *alike in groups[:_MOST_FAILURES]:
        verdict, others = row.verdicts[model], f" and {len(alike):,} more" if alike else ""
        yield plain(f"  {mark_of(verdict).sign} {row.case.id}{others}: {verdict.reason}")
    if len(groups) > _MOST_FAILURES:
        yield plain(f"  and {len(groups) - _MOST_FAILURES:,} more")
    if flagged := [row.case.id for row in rows if row.verdicts[model].flags]:
        yield plain(f"  Flagged, so read the answer: {listed(flagged, _MOST_FAILURES)}")
