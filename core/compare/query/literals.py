"""The constants in a query."""

import math

from sqlglot import exp

from sqljury.core.compare.query.lineage import Definition, Stored


def is_literal(node: Definition) -> bool:
    return not isinstance(node, Stored) and isinstance(unwrapped(node), exp.Literal | exp.Null)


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
