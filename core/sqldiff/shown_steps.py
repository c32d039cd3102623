"""Lists a query's steps for a reader, and marks those that hold a fault."""

from collections.abc import Sequence

from sqljury.core.domain.inspection import MOST_STEP_ROWS, Blame
from sqljury.core.messages import SEMICOLON, Words, joined, msg
from sqljury.core.sql.steps import Step, StepKind, step_at, steps_of
from sqljury.core.sqldiff.records import ShownStep

_MOST_STEPS = 100
_MOST_RECURSIVE_ROWS = 100_000


def shown_steps(sql: str, dialect: str, blames: Sequence[Blame] = ()) -> tuple[ShownStep, ...]:
    steps = steps_of(sql, dialect)
    reasons: dict[Step | None, list[Words]] = {}
    for blame in blames:
        named = (step for step in steps if blame.step and step.name.lower() == blame.step.lower())
        reasons.setdefault(next(named, None) or step_at(steps, blame.start), []).append(blame.reason)
    kept = [step for n, step in enumerate(steps, 1) if n < _MOST_STEPS or n == len(steps) or step in reasons]
    return tuple(_shown(step, sql.count("\n", 0, step.start) + 1, reasons.get(step, [])) for step in kept)


def _shown(step: Step, line: int, reasons: list[Words]) -> ShownStep:
    reason = joined(SEMICOLON, dict.fromkeys(reasons))
    if step.kind is StepKind.RESULT:
        return ShownStep(msg("(result)"), 0, line, is_at_fault=bool(reasons), reason=reason)
    count, most = step.select("COUNT(*)"), None
    if step.is_recursive:
        most = _MOST_RECURSIVE_ROWS
        count = f"SELECT COUNT(*) FROM (\n{step.select('1 AS one', f'LIMIT {most + 1}')}\n) AS step"
    rows = step.select("*", f"LIMIT {MOST_STEP_ROWS + 1}")
    return ShownStep(step.name or msg("(subquery)"), step.depth, line, count, rows, most, bool(reasons), reason)
