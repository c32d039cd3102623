"""Looks for evidence on a wrong result, the kind that proves most first, and words the first that it finds."""

import math
from collections.abc import Callable, Iterator, Sequence

from sqlglot import exp

from sqljury.core.compare.judge import judge
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose import Cause, MistakeKind
from sqljury.core.diagnose.evidence import contrast, edits, gold_values, lost_rows
from sqljury.core.diagnose.evidence.differences import Difference, chief_difference
from sqljury.core.diagnose.evidence.failure import Failure, Finding, in_step, step_name
from sqljury.core.diagnose.evidence.repeated_rows import repeated_rows
from sqljury.core.diagnose.evidence.shared_traits import shared_traits
from sqljury.core.diagnose.repair.rules.making import fault
from sqljury.core.diagnose.repair.search import MOST_TRIES, tries_for
from sqljury.core.diagnose.repair.wording import fitted
from sqljury.core.domain.verdict import Diagnosis, Mistake
from sqljury.core.messages import msg


def _telling_difference(failure: Failure) -> Iterator[Finding]:
    """A difference that names its own cause, such as another grain or a constant factor."""
    if (difference := chief_difference(failure)).kind:
        yield _described(failure, difference)


# Each with the most queries that it may run.
_SEARCHES: tuple[tuple[Callable[[Failure], Iterator[Finding]], int], ...] = (
    (lost_rows.unknown_values, 6),
    (lost_rows.empty_step, 10),
    (edits.edited_gold, 50),
    (repeated_rows, 10),
    (lost_rows.dropped_rows, 20),
    (contrast.other_inputs, 0),
    (edits.partial_repair, 20),
    (shared_traits, 2),
    (contrast.unmatched_filters, 6),
    (contrast.unmatched_joins, 6),
    (_telling_difference, 0),
    (contrast.other_formula, 0),
    (contrast.different_filters, 4),
    (contrast.unread_keys, 0),
    (contrast.other_tables, 0),
    (gold_values.values_in_another_column, 10),
    (lost_rows.ranked_lower, 1),
    (lost_rows.where_rows_vanish, 0),
    (gold_values.earlier_values, 5),
)


def find_evidence(golds: Sequence[Result], answer: Result, settings: Settings, run: Run) -> Diagnosis:
    """A diagnosis that is never empty."""
    verdict = judge(golds, answer, settings)
    failure = Failure(golds[verdict.gold].read_beside(answer), answer, settings, run, list(verdict.pairings))
    query = failure.answer_query or failure.gold_query
    share = tries_for(query, run) / MOST_TRIES if query else 0  # large tables get fewer tries, as for a repair
    for search, most in _SEARCHES:
        failure.tries = math.ceil(most * share)
        if found := next(search(failure), None):
            return _diagnosis(failure, found)
    return _diagnosis(failure, _described(failure, chief_difference(failure)))


def _described(failure: Failure, difference: Difference) -> Finding:
    """The difference, with how the answer computes the column that shows it."""
    query, column = failure.answer_query, difference.column
    found = Mistake(difference.kind.value) if difference.kind else None
    if (
        query
        and column
        and (definitions := query.lineage.result_columns(failure.answer.table.columns)[column.position])
    ):
        made = contrast.formula(query, definitions[0])
        found = fault(query, difference.kind, made.columns) if difference.kind else None
        if found and made.tree.find(exp.AggFunc):
            return Finding(
                found, msg("The answer computes {formula}.", formula=in_step(query, made.span, made.sql)), made.span
            )
        if found:
            return Finding(found, "", made.span)
        if made.tree.find(exp.AggFunc):
            evidence = msg(
                "No cause was found, so check {formula} and the rows that go into it.",
                formula=in_step(query, made.span, made.sql),
            )
            return Finding(None, evidence, made.span)
    if not found and (rows := lost_rows.unmatched_rows(failure)):
        return Finding(None, rows)
    return Finding(found, "" if found else msg("No cause was found: the answer may take another approach."))


def _diagnosis(failure: Failure, finding: Finding) -> Diagnosis:
    first = chief_difference(failure).sentence
    sentence = fitted(first, finding.evidence) if finding.evidence else first
    cause = MistakeKind(finding.fault.kind).cause if finding.fault else Cause.ANOTHER_APPROACH
    step = step_name(failure.answer_query, finding.span) if failure.answer_query else ""
    span = (finding.span.start, finding.span.end) if finding.span else None
    return Diagnosis(sentence, (cause.value,), faults=(finding.fault,) if finding.fault else (), step=step, span=span)
