"""Finds the constants in a query, and those that it puts in place of NULL."""

import math

from sqlglot import exp

from sqljury.core.sql.lineage import BaseColumn, Definition


def is_literal(node: Definition) -> bool:
    return not isinstance(node, BaseColumn) and isinstance(unwrapped(node), exp.Literal | exp.Null)


def unwrapped(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Alias | exp.Paren | exp.Cast | exp.Neg):
        node = node.this
    return node


def power_of_ten(node: exp.Expr) -> int | None:
    while isinstance(node, exp.Paren | exp.Cast):
        node = node.this
    if isinstance(node, exp.Mul):
        one, other = power_of_ten(node.this), power_of_ten(node.expression)
        return None if one is None or other is None else one + other
    if not node.is_number or not 0 < float(node.to_py()) < math.inf:
        return None
    exponent = math.log10(float(node.to_py()))
    return int(exponent) if exponent.is_integer() else None


Choice = exp.Coalesce | exp.Case | exp.If
# It has no width and sorts late, so that the rows keep their order.
_MARK = "\u200b"
# Whether a comparison with an empty text or 0 is true, or false, of nothing else.
_FINDS_NOTHING: dict[type, bool] = {exp.EQ: True, exp.LTE: True, exp.NEQ: False, exp.GT: False}


def branches(node: Choice) -> list[exp.Expr]:
    """Returns every value that it can take."""
    if isinstance(node, exp.Coalesce):
        return [node.this, *node.expressions]
    return [test.args["true"] for test in _tests(node)] + _otherwise(node)


def fills(node: Choice) -> list[exp.Expr]:
    """Returns its texts that stand in for NULL. Any other text names a category."""
    if isinstance(node, exp.Coalesce):
        found = node.expressions
    else:
        # Among texts alone, 0 is a category like any other. Beside a computed value it guards a division.
        zero = not all(map(is_literal, branches(node)))
        found = [test.args["true"] for test in _tests(node) if _only_where_missing(test.this, True, zero)]
        if any(_only_where_missing(test.this, False, zero) for test in _tests(node)):
            found += _otherwise(node)
    return [value for value in map(unwrapped, found) if value.is_string]


def with_marked_fill(tree: exp.Query, text: str, dialect: str) -> str:
    """Returns the query with `text` marked wherever it is a fill, so that GROUP BY still matches."""
    copy = tree.copy()
    choices = [node for node in copy.walk() if isinstance(node, Choice)]
    for fill in [fill for node in choices for fill in fills(node) if fill.name == text]:
        fill.set("this", text + _MARK)
    return copy.sql(dialect, copy=False)


def _tests(node: exp.Case | exp.If) -> list[exp.Expr]:
    return node.args["ifs"] if isinstance(node, exp.Case) else [node]


def _otherwise(node: exp.Case | exp.If) -> list[exp.Expr]:
    default = node.args.get("default") or node.args.get("false")
    return [default] if default else []


def _only_where_missing(condition: exp.Expr, outcome: bool, zero: bool) -> bool:
    """Whether the condition has this outcome only for NULL, an empty text, a ROLLUP's total or, with `zero`, 0."""
    match condition := condition.unnest():
        case exp.Not():
            return _only_where_missing(condition.this, not outcome, zero)
        case exp.And() | exp.Or():
            needed = all if isinstance(condition, exp.Or) == outcome else any
            return needed(_only_where_missing(part, outcome, zero) for part in condition.flatten())
        case exp.Is():
            return isinstance(condition.expression, exp.Null) and outcome != bool(condition.args.get("negate"))
        case exp.Grouping():
            return outcome
        case exp.EQ() if isinstance(condition.this, exp.Grouping):
            return outcome != bool(condition.expression == exp.Literal.number(0))
        case exp.In():
            return outcome and zero and exp.Literal.string("") in condition.expressions
    nothings = [exp.Literal.string("")] + [exp.Literal.number(0)] * zero
    return _FINDS_NOTHING.get(type(condition)) == outcome and condition.expression in nothings
