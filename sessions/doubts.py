"""Which models agree with each other, and the golds that this puts in doubt."""

from sqljury.core.messages import tr
from sqljury.sessions.state import GridRow, State
from sqljury.suites.judgements import is_confirmed


def dissenters(state: State, row: GridRow) -> tuple[str, ...]:
    """The models that agree with each other against the gold, if they are most of those judged."""
    if not row.ruling or not row.ruling.groups or row.ruling.gold_failure or is_confirmed(row.case):
        return ()
    # A model that is run three times still has one vote.
    voter = {column.name: column.profile.name for column in state.plan.columns}
    judged = {voter[model] for model, verdict in row.verdicts.items() if verdict.outcome.judged}
    for alike in row.ruling.groups:
        # An answer that needs review has the gold's figures, so it is no vote against them.
        if not (group := tuple(model for model in alike if not row.needs_review(model))):
            continue
        if not row.case.at(row.turn_of(group[0])).golds:
            continue
        verdict, votes = row.verdicts.get(group[0]), len({voter[model] for model in group})
        result = verdict.result if verdict else None
        # Most mistakes end in finding nothing, be it no rows, a count of 0 or a NULL sum. Agreeing on it shows little.
        if votes >= 2 and 2 * votes > len(judged) and result and result.row_count and not result.is_all_zero:
            return group
    return ()


def gold_doubt(state: State, row: GridRow) -> str:
    """Why this question's gold should be checked, or nothing."""
    if row.ruling and row.ruling.gold_failure and row.ruling.gold_failure.outcome.judged:
        broken = next((n for n, one in enumerate(row.ruling.turns) if one.gold_failure), 0)
        return _of_turn(row, broken, tr("the gold does not run"))
    if group := dissenters(state, row):
        judged = sum(verdict.outcome.judged for verdict in row.verdicts.values())
        doubt = tr("{some} of {all} models agree with each other against the gold", some=len(group), all=judged)
        return _of_turn(row, row.turn_of(group[0]), doubt)
    return ""


def _of_turn(row: GridRow, turn: int, doubt: str) -> str:
    return tr("{doubt} in turn {turn}", doubt=doubt, turn=turn + 1) if row.case.then else doubt


def agreeing(state: State, row: GridRow) -> list[list[str]]:
    """The judged models in groups with equal results, the largest first. With a gold, those that pass lead."""
    others = [model for model in state.models if model in row.verdicts and not row.verdicts[model].custom_ex]
    groups = [[model for model in group if model in others] for group in (row.ruling.groups if row.ruling else ())]
    groups += [[model] for model in others if not any(model in group for group in groups)]
    passing = [model for model in state.models if model in row.verdicts and model not in others]
    return ([passing] if row.case.golds or passing else []) + sorted(filter(None, groups), key=len, reverse=True)
