"""Finds which features of SQL a query uses, for breaking scores down."""

from sqlglot import exp

from sqljury.core.sql.parse import parse

_NODES: dict[str, type[exp.Expr] | tuple[type[exp.Expr], ...]] = {
    "join": exp.Join,
    "where": exp.Where,
    "aggregate": exp.AggFunc,
    "group_by": exp.Group,
    "having": exp.Having,
    "order_by": exp.Order,
    "limit": (exp.Limit, exp.Fetch),
    "distinct": exp.Distinct,
    "window": exp.Window,
    "subquery": exp.Select,
    "cte": exp.CTE,
    "set_operation": exp.SetOperation,
    "case": (exp.Case, exp.If),
}
CLAUSE_NAMES = (*_NODES, "date_function")
# Those that sqlglot leaves anonymous in some dialect.
_DATE_FUNCTIONS = ("julianday", "strftime", "unixepoch", "now", "today", "age", "date", "time", "epoch")


def clauses_of(sql: str, dialect: str) -> tuple[str, ...]:
    """Returns the features that a query uses, in the order of CLAUSE_NAMES, or none if it does not parse."""
    tree = parse(sql, dialect)
    found = {_feature(node) for node in tree.walk()} if tree else set()
    return tuple(name for name in CLAUSE_NAMES if name in found)


def _feature(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Anonymous):
        return "date_function" if set(node.name.lower().split("_")) & set(_DATE_FUNCTIONS) else None
    if isinstance(node, exp.Interval) or type(node).__module__.endswith(".temporal"):
        return "date_function"
    if isinstance(node, exp.Order) and not isinstance(node.parent, exp.Query):
        return None
    if isinstance(node, exp.Where) and isinstance(node.parent, exp.Filter):
        return None
    if isinstance(node, exp.AggFunc) and isinstance(node.parent, exp.Window | exp.IgnoreNulls):
        return None
    if isinstance(node, exp.Select):
        holder = node.parent
        while isinstance(holder, exp.SetOperation | exp.Subquery):
            holder = holder.parent
        return None if holder is None or isinstance(holder, exp.CTE) else "subquery"
    return next((name for name, kinds in _NODES.items() if isinstance(node, kinds)), None)
