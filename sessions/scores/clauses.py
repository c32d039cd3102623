"""The clauses that each gold uses. Parsing is slow, so the screen has a worker do it."""

from sqljury.sessions.state import State

Golds = dict[str, tuple[str, str]]  # by case: the first gold and its dialect


def golds_of(state: State) -> Golds:
    if not state.has.golds:
        return {}
    cases = (row.case for row in state.rows.values() if row.case.golds)
    return {case.id: (case.golds[0], state.plan.databases[case.database].schema.dialect) for case in cases}


def clauses_by_case(golds: Golds) -> dict[str, tuple[str, ...]]:
    from sqljury.core.sql.features import clauses_of

    distinct = {gold: clauses_of(*gold) for gold in set(golds.values())}
    return {case: distinct[gold] for case, gold in golds.items()}
