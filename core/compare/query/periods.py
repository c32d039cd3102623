"""The ways in which a query truncates a date to its year, quarter or month."""

import re

from sqlglot import exp

_PERIODS = ("year", "quarter", "month")
_YEAR_UNITS = ("year", "years", "yr", "y", "isoyear")
_BUCKET_WIDTHS = {"1 year": "year", "1 quarter": "quarter", "3 month": "quarter", "1 month": "month"}
_FIRST_DAY_FORMATS = {"%Y-%m-01": "month", "%Y-01-01": "year"}


def takes_a_year(node: exp.Expr) -> bool:
    """Whether it takes the year out of a date, alone or into a label."""
    if isinstance(node, exp.Extract):
        return node.name.lower() in _YEAR_UNITS
    if isinstance(node, exp.TimeToStr | exp.ToChar):
        return any(sign in node.text("format") for sign in ("%Y", "%G", "YYYY"))
    if isinstance(node, exp.Substring | exp.Left):
        return node.text("start") in ("", "1") and "4" in (node.text("length"), node.text("expression"))
    if isinstance(node, exp.Anonymous) and node.name.lower() in ("date_part", "datepart") and node.expressions:
        return node.expressions[0].name.lower() in _YEAR_UNITS
    return isinstance(node, exp.Year) or (isinstance(node, exp.Anonymous) and node.name.lower() == "isoyear")


def period_at(node: exp.Expr) -> str | None:
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc | exp.DatetimeTrunc):
        unit = node.text("unit").lower().removesuffix("s")
        return unit if unit in _PERIODS else None
    # With an origin or an offset, a bucket need not start where its period does.
    if isinstance(node, exp.DateBin) and len(list(node.iter_expressions())) == 2:
        return _BUCKET_WIDTHS.get(f"{node.this.name} {node.this.text('unit')}".strip().lower().removesuffix("s"))
    if isinstance(node, exp.TimeToStr):
        return _FIRST_DAY_FORMATS.get(node.text("format"))
    if isinstance(node, exp.DPipe) and isinstance(node.this, exp.TimeToStr):
        return _FIRST_DAY_FORMATS.get(node.this.text("format") + node.text("expression"))
    if isinstance(node, exp.DateFromParts) and node.text("day") == "1":
        return "year" if node.text("month") == "1" else "month"
    if isinstance(node, exp.Anonymous) and node.name.lower() in ("date", "datetime") and node.expressions:
        found = re.fullmatch("start of (month|year)", node.expressions[-1].name.lower())
        return found and found[1]
    return None
