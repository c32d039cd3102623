"""The names of the rules of custom EX, each a module in core/compare/rules, and of the metrics in core/metrics."""

from collections.abc import Iterable

# Where two rules would each do, a verdict names the one that stands first here.
RULE_SUMMARIES = {
    "column_order": "columns in another order",
    "extra_columns": "further columns beside the gold's",
    "float_noise": "the last digits of a float",
    "value_type": "'42' for 42, or 1 for true",
    "rounding": "one side rounds the other",
    "percent": "27.3 or '27.3%' for 0.273",
    "date_format": "a date as a timestamp or text",
    "date_grain": "'2024-01' for that month's first day",
    "null_fill": "0 or a label in place of NULL",
    "tie_order": "tied rows in another order",
    "tie_at_limit": "other rows of a tie that LIMIT cuts",
    "duplicate_rows": "repeated rows",
}
RULE_NAMES = tuple(RULE_SUMMARIES)

# Comparing rows as sets would also forgive a join that multiplies rows.
DEFAULT_RULES = frozenset(RULE_NAMES) - {"duplicate_rows"}


def switched(rules: frozenset[str], off: Iterable[str], on: Iterable[str]) -> frozenset[str]:
    return rules.union(on).difference(off)


TIMED_METRICS = ("ves", "r_ves")
METRIC_NAMES = ("em", "spider_ex", "spider2_ex", "bird_ex", "soft_f1", *TIMED_METRICS)
