"""Finds a LIMIT that lets the engine choose the rows: it has no ORDER BY, or cuts through a tie."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from sqljury.core.compare.judge import passes
from sqljury.core.compare.rows.ties import ties_of
from sqljury.core.compare.settings import Settings
from sqljury.core.sql.ties import break_ties, outermost, row_limit, standing_alone
from sqljury.suites.checks.gold import Finding, Gold


def unordered_limit(gold: Gold) -> Iterator[Finding]:
    for query in gold.nodes(exp.Query):
        limit = query.args.get("limit")
        if limit and not _is_ordered(query) and not isinstance(query.parent, exp.Exists) and _may_cut(gold, query):
            cause = f"{gold.text(limit).strip()} has no ORDER BY, so the engine chooses the rows."
            yield Finding("unordered limit", cause, "Order by what the question ranks by, or drop the limit.")


def _is_ordered(query: exp.Expr) -> bool:
    return bool(query.args.get("order")) or (isinstance(query, exp.Subquery) and _is_ordered(query.this))


def _may_cut(gold: Gold, query: exp.Query) -> bool:
    """Whether the query, run alone, may have a row past its limit."""
    if (most := row_limit(query)) is None or query.args.get("offset"):
        return True
    if most <= 0:
        return False  # no rows, or in SQLite no limit
    found = gold.run(standing_alone(query).limit(most + 1))
    return found is None or len(found) > most


_FIX = "Break the tie in ORDER BY and say how in the question, or return every tied row."
_SAME_ROWS = Settings(frozenset({"float_noise"}), ordered=False)


def cut_tie(gold: Gold) -> Iterator[Finding]:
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
    """Whether the result differs when ties are broken one way and then the other."""
    width = len(gold.result.lineage.outputs(query)) if gold.result.lineage else 0
    first, last = (gold.run_changed(query, partial(break_ties, width=width, descending=way)) for way in (False, True))
    return first is not None and last is not None and not passes([first], last, _SAME_ROWS)
