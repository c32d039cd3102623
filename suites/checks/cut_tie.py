"""A LIMIT that keeps some of several tied rows, so that the engine chooses the result."""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.compare.judge import passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.rows.ties import ties_of
from sqljury.core.compare.settings import Settings
from sqljury.core.sql.order import outermost
from sqljury.suites.checks.gold import Finding, Gold

_FIX = "Break the tie in ORDER BY and say how in the question, or return every tied row."
_SAME_ROWS = Settings(frozenset({"float_noise"}), ordered=False)


def check(gold: Gold) -> Iterator[Finding]:
    queries = gold.nodes(exp.Query)
    for query in queries:
        limit = query.args.get("limit") or query.args.get("offset")
        if not limit or not query.args.get("order"):
            continue
        clause, is_outer = gold.text(limit).strip(), query is outermost(queries[0])
        ties = gold.result.derived(ties_of) if is_outer and not query.args.get("offset") else None
        if ties is None:
            if _choice_matters(gold, query):
                place = "" if is_outer else " in a subquery"
                cause = f"{clause}{place} cuts through a tie, and the result depends on which rows stay."
                yield Finding("cut tie", cause, _FIX)
        # Tied rows that look the same leave nothing to choose.
        elif ties.cut and len(set(tied := ties.extended.rows[ties.above :])) > 1:
            kept = len(gold.result) - ties.above
            yield Finding("cut tie", f"{clause} keeps {kept:,} of {len(tied):,} rows that tie.", _FIX)


def _choice_matters(gold: Gold, query: exp.Query) -> bool:
    """Breaks the tie one way and then the other."""
    width = len(gold.result.lineage.outputs(query)) if gold.result.lineage else 0
    first, last = (_with_ties_broken(gold, query, width, descending) for descending in (False, True))
    return first is not None and last is not None and not passes([first], last, _SAME_ROWS)


def _with_ties_broken(gold: Gold, query: exp.Query, width: int, descending: bool) -> Result | None:
    keys = [exp.Ordered(this=exp.Literal.number(n + 1), desc=descending, nulls_first=descending) for n in range(width)]
    return gold.run_changed(query, lambda copy: copy.order_by(*keys, copy=False))
