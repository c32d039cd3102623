"""The values that a query puts in place of NULL, and how to tell them from the same values in the data."""

from collections.abc import Collection

from sqlglot import exp

# It has no width and sorts late, so that the rows keep their order.
_MARK = "\u200b"


def branches(node: exp.Case | exp.If) -> tuple[list[exp.Expr], list[exp.Expr]]:
    """Every value that a conditional can take, and those of them that stand in for NULL."""
    tests = node.args["ifs"] if isinstance(node, exp.Case) else [node]
    default = node.args.get("default") or node.args.get("false")
    otherwise = [default] if default else []
    for_null = [test.args["true"] for test in tests if _only_where_missing(test.this, True)]
    # Any other ELSE names a category, and a query that leaves it out has lost that category.
    if any(_only_where_missing(test.this, False) for test in tests):
        for_null += otherwise
    return [test.args["true"] for test in tests] + otherwise, for_null


def with_marked_fills(tree: exp.Query, fills: Collection[exp.Expr], dialect: str) -> str:
    """The query's text with a mark on each of `fills`, and wherever GROUP BY or the like repeats one."""
    copy = tree.copy()
    places = {(fill.parent, fill.name) for fill in fills}
    for literal in [one for one in copy.find_all(exp.Literal) if one.is_string and (one.parent, one.name) in places]:
        literal.set("this", literal.name + _MARK)
    return copy.sql(dialect, copy=False)


def _only_where_missing(condition: exp.Expr, outcome: bool) -> bool:
    """Whether the condition has this outcome only for a value that is NULL or empty."""
    condition = condition.unnest()
    if isinstance(condition, exp.Not):
        return _only_where_missing(condition.this, not outcome)
    if isinstance(condition, exp.And | exp.Or):
        each_suffices = isinstance(condition, exp.Or) == outcome
        return (all if each_suffices else any)(_only_where_missing(part, outcome) for part in condition.flatten())
    if isinstance(condition, exp.Is):
        return isinstance(condition.expression, exp.Null) and outcome != bool(condition.args.get("negate"))
    is_about_empty = isinstance(condition, exp.EQ | exp.NEQ) and condition.expression == exp.Literal.string("")
    return is_about_empty and outcome == isinstance(condition, exp.EQ)
