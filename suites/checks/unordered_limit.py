"""A LIMIT with no ORDER BY, which keeps whichever rows come first."""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.suites.checks.gold import Finding, Gold


def check(gold: Gold) -> Iterator[Finding]:
    for query in gold.nodes(exp.Query):
        limit = query.args.get("limit")
        if limit and not _is_ordered(query) and not isinstance(query.parent, exp.Exists) and _may_cut(gold, query):
            cause = f"{gold.text(limit).strip()} has no ORDER BY, so the engine chooses the rows."
            yield Finding("unordered limit", cause, "Order by what the question ranks by, or drop the limit.")


def _is_ordered(query: exp.Expr) -> bool:
    return bool(query.args.get("order")) or (isinstance(query, exp.Subquery) and _is_ordered(query.this))


def _may_cut(gold: Gold, query: exp.Query) -> bool:
    """False only when the query, run alone, has no row past its limit."""
    limit = query.args["limit"]
    count = limit.args.get("count") or limit.expression
    if count is None or not count.is_int or query.args.get("offset"):
        return True
    if (most := int(count.to_py())) <= 0:
        return False  # no rows, or in SQLite no limit
    alone = query.limit(most + 1)
    ctes = query.root().args.get("with_")
    if ctes and not alone.args.get("with_"):
        alone.set("with_", ctes.copy())
    found = gold.run(alone)
    return found is None or len(found) > most
