"""The ways in which a query truncates a date to its year, quarter or month."""

import re

from sqlglot import exp

_PERIODS = ("year", "quarter", "month")
_FIRST_DAY_FORMATS = {"%Y-%m-01": "month", "%Y-01-01": "year"}


def period_at(node: exp.Expr) -> str | None:
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc | exp.DatetimeTrunc):
        unit = node.text("unit").lower().removesuffix("s")
        return unit if unit in _PERIODS else None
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
