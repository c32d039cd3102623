"""Writes a query again with another GROUP BY, to check a row of totals."""

from collections.abc import Sequence

from sqlglot import exp

from sqljury.core.sql.ties import outermost

_SETS = (exp.Rollup, exp.Cube, exp.GroupingSets)


def without_rollups(tree: exp.Query, dialect: str) -> str | None:
    """Returns the query grouped by all its keys at once, or None if it has no ROLLUP, CUBE or GROUPING SETS."""
    if not tree.find(*_SETS):
        return None
    tree = tree.copy()
    for group in [group for group in tree.find_all(exp.Group) if group.find(*_SETS)]:
        keys = [key for part in group.iter_expressions() for key in _keys_in(part)]
        group.replace(exp.Group(expressions=[key.copy() for key in dict.fromkeys(keys)]))
    return tree.sql(dialect)


def _keys_in(node: exp.Expr) -> list[exp.Expr]:
    if isinstance(node, (*_SETS, exp.Tuple, exp.Paren)):
        return [key for part in node.iter_expressions() for key in _keys_in(part)]
    return [node]


def with_fewer_keys(tree: exp.Query, kept: Sequence[int], dropped: Sequence[int], dialect: str) -> str | None:
    """Returns the query grouped by the kept columns, with NULL in the dropped ones. None if it chooses among groups."""
    select = outermost(tree).copy()
    if not isinstance(select, exp.Select) or select.is_star or not select.args.get("group"):
        return None
    if any(select.args.get(clause) for clause in ("having", "qualify", "limit")):
        return None
    items = select.expressions
    if max([*kept, *dropped], default=0) >= len(items):
        return None
    select.set("group", exp.Group(expressions=[items[n].unalias().copy() for n in kept]) if kept else None)
    select.set("order", None)
    select.set("expressions", [exp.null() if n in dropped else item for n, item in enumerate(items)])
    return select.sql(dialect)
