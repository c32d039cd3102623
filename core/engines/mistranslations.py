"""Mends what sqlglot would translate for DuckDB into other values, without a word."""

import re

from sqlglot import Dialect, exp
from sqlglot.errors import UnsupportedError

from sqljury.core.messages import msg

_DATE_FORMAT = re.compile("YY|MM|DD|HH", re.IGNORECASE)


def mended(tree: exp.Query, dialect: str) -> exp.Query:
    """Changes the tree in place. Raises UnsupportedError for what has no equal in DuckDB."""
    for node in reversed(list(tree.walk())):
        if isinstance(node, exp.ApproxQuantile | exp.ApproxQuantiles | exp.ApproxDistinct):
            raise UnsupportedError(msg("each engine approximates in its own way"))
        if better := MENDED_DIALECTS[dialect](node):
            node.replace(better)
    return tree


def _bigquery(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Extract) and node.name.upper() == "DAYOFWEEK":
        return exp.Paren(this=exp.Add(this=node.copy(), expression=exp.Literal.number(1)))  # Sunday is 1, not 0
    if isinstance(node, exp.Extract) and node.name.upper() == "WEEK":
        from_sunday = exp.TimeToStr(this=node.expression.copy(), format=exp.Literal.string("%U"))
        return exp.cast(from_sunday, "bigint")
    if isinstance(node, exp.DataType) and not node.expressions:
        if node.is_type("bigdecimal"):
            raise UnsupportedError(msg("BIGNUMERIC has more digits than DuckDB's DECIMAL"))
        if node.is_type("decimal"):
            return exp.DataType.build("decimal(38, 9)")
    if isinstance(node, exp.CountIf):
        # Over no rows DuckDB's count_if is NULL, and COUNT is 0.
        return exp.Count(this=exp.If(this=node.this.copy(), true=exp.Literal.number(1)))
    return None


def _snowflake(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.ToChar) and (form := node.args.get("format")) and _DATE_FORMAT.search(form.name):
        return exp.TimeToStr(this=node.this.copy(), format=Dialect.get_or_raise("snowflake").format_time(form))
    return None


# Others differ from DuckDB in ways that no translation shows: MySQL, for one, compares text without regard to case.
MENDED_DIALECTS = {"bigquery": _bigquery, "snowflake": _snowflake}
