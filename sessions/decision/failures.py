"""Where one model fails: on which kinds of question, and why, in words that need no SQL."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sqljury.core.diagnose import Cause, MistakeKind
from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import Words, msg, plural
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.state import GridRow

_MOST_SHOWN = 4
_SMALLEST_KIND = 3  # questions; fewer say nothing of a kind

_WRONG_RECORDS = msg("Picks the wrong records")
_WRONG_FORMULA = msg("Uses the wrong formula")
_WRONG_SOURCE = msg("Reads the wrong data or shows the wrong item")
_WRONG_RANKING = msg("Ranks or cuts off a list wrongly")
_COUNTS_TWICE = msg("Counts records twice, or merges different ones")
_WRONG_PERIOD = msg("Gets the period or the time zone wrong")
_WRONG_MATCH = msg("Matches up records wrongly")
_DOES_NOT_RUN = msg("Stops with an error")
_NO_ANSWER = msg("Gives no usable answer")
_TOO_HEAVY = msg("Takes too long or returns too much")
_UNEXPLAINED = msg("Wrong, for no single cause that could be found")
_UNDIAGNOSED = msg("Wrong, and not yet diagnosed")
_BY_CAUSE: dict[str, Words] = {
    Cause.FILTER_VALUE: msg("Looks for the wrong name, code or value"),
    Cause.FILTER_CONDITION: _WRONG_RECORDS,
    Cause.MISSING_FILTER: msg("Includes records that should be left out"),
    Cause.EXTRA_FILTER: msg("Leaves out records that should count"),
    Cause.JOIN: _WRONG_MATCH,
    Cause.TABLE: _WRONG_SOURCE,
    Cause.COLUMNS: _WRONG_SOURCE,
    Cause.AGGREGATION: _WRONG_FORMULA,
    Cause.CALCULATION: _WRONG_FORMULA,
    Cause.GROUPING: msg("Totals by the wrong unit"),
    Cause.ORDER: _WRONG_RANKING,
    Cause.LIMIT: _WRONG_RANKING,
    Cause.DISTINCT: _COUNTS_TWICE,
    Cause.SET_OPERATION: _WRONG_RECORDS,
    Cause.ANOTHER_APPROACH: msg("Takes the question in another way"),
}
# Mistakes that mean something else to a business than their cause does.
_BY_MISTAKE: dict[str, Words] = {
    MistakeKind.TIME_ZONE: _WRONG_PERIOD,
    MistakeKind.DATE_BOUNDARY: _WRONG_PERIOD,
    MistakeKind.DATE_GRAIN: _WRONG_PERIOD,
    MistakeKind.JOIN_MULTIPLIES_ROWS: _COUNTS_TWICE,
    MistakeKind.JOIN_DROPS_ROWS: _BY_CAUSE[Cause.EXTRA_FILTER],
}
_CAUSE_OF = {kind.value: kind.cause for kind in MistakeKind}
_BY_OUTCOME: dict[Outcome, Words] = {
    Outcome.PASS: msg("Judged wrong by a person"),
    Outcome.SQL_ERROR: _DOES_NOT_RUN,
    Outcome.TIMEOUT: _TOO_HEAVY,
    Outcome.TOO_MANY_ROWS: _TOO_HEAVY,
    Outcome.OUT_OF_MEMORY: _TOO_HEAVY,
    Outcome.NO_SQL: _NO_ANSWER,
    Outcome.TRUNCATED: _NO_ANSWER,
    Outcome.DECLINED: msg("Declines a question that has an answer"),
    Outcome.BAD_REPLY: msg("Does not do what was asked"),
}
# The labels of the built-in suites. Any other is the user's own word.
_KINDS: dict[str, Words] = {
    "aggregation": msg("Totals and averages"),
    "cohort": msg("Groups followed over time"),
    "funnel": msg("Steps towards a purchase"),
    "ranking": msg("Rankings"),
    "segmentation": msg("Breakdowns by segment"),
    "time_series": msg("Trends over time"),
    "easy": msg("Easy questions"),
    "medium": msg("Medium questions"),
    "hard": msg("Hard questions"),
}
_LABELS: tuple[Callable[[GridRow], Iterable[str | None]], ...] = (
    lambda row: [row.case.type],
    lambda row: row.case.tags,
    lambda row: [row.original.difficulty],  # a label chosen from these results would be circular
)


class Failures(NamedTuple):
    model: str
    summary: Words
    kinds: list[tuple[Words, Share]]  # the share of each kind that it gets wrong, the largest first
    causes: list[tuple[Words, int]]  # the commonest first; an answer may have several


def failures(scores: Scores, model: str) -> Failures:
    """An answer that waits for review is neither right nor wrong, so it is left out."""
    results = scores.results(model, Measure.REVIEWED)
    decided = [row for row in scores.rows if row in results.judged and not row.is_undecided(model)]
    wrong = [row for row in decided if row not in results.passed]
    if not wrong:
        return Failures(model, msg("No answer was found to be wrong."), [], [])
    causes = Counter(cause for row in wrong for cause in dict.fromkeys(_causes(row, model))).most_common()
    if len(causes) > _MOST_SHOWN:
        named = {cause for cause, _ in causes[: _MOST_SHOWN - 1]}
        rest = sum(not named.issuperset(_causes(row, model)) for row in wrong)
        causes[_MOST_SHOWN - 1 :] = [(msg("Other causes"), rest)]
    summary: Words = plural(len(wrong), "{count} answer was wrong.", "{count} answers were wrong.")
    silent = sum(model in row.verdicts and row.verdicts[model].outcome is Outcome.WRONG_RESULT for row in wrong)
    if silent == len(wrong):
        summary = plural(
            silent,
            "{count} answer was wrong. It came with no error message, so a user may not notice.",
            "{count} answers were wrong. They came with no error message, so a user may not notice.",
        )
    elif silent:
        summary = msg(
            "{wrong} answers were wrong. {silent} of them came with no error message, so a user may not notice.",
            wrong=f"{len(wrong):,}",
            silent=f"{silent:,}",
        )
    return Failures(model, summary, _weakest_kinds(decided, set(wrong)), causes)


def _causes(row: GridRow, model: str) -> list[Words]:
    verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
    if not verdict or not verdict.outcome.judged or row.needs_review(model):
        return [_BY_OUTCOME[Outcome.PASS]]
    if verdict.outcome in _BY_OUTCOME:
        return [_BY_OUTCOME[verdict.outcome]]
    if row.decisive(model).case.unanswerable:
        return [msg("Answers a question that the data cannot answer")]
    if not diagnosis or diagnosis.failed:
        return [_UNDIAGNOSED]
    mistakes = [_BY_MISTAKE.get(one.kind) or _BY_CAUSE.get(_CAUSE_OF.get(one.kind, "")) for one in diagnosis.faults]
    return list(filter(None, mistakes or map(_BY_CAUSE.get, diagnosis.causes))) or [_UNEXPLAINED]


def _weakest_kinds(rows: list[GridRow], wrong: set[GridRow]) -> list[tuple[Words, Share]]:
    """Groups by the first of type, tag and difficulty that parts the questions into groups of some size."""
    for labels_of in _LABELS:
        groups = defaultdict(set)
        for row in rows:
            for label in filter(None, labels_of(row)):
                groups[label].add(row)
        shares = [
            (_KINDS.get(label, label), Share(len(group & wrong), len(group)))
            for label, group in groups.items()
            if _SMALLEST_KIND <= len(group) < len(rows) and group & wrong
        ]
        if shares:
            return sorted(shares, key=lambda one: (-one[1].passes / one[1].of, -one[1].of))[:_MOST_SHOWN]
    return []
