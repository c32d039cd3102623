"""The names of the rules of custom EX, in core/compare/rules and forms, and of the metrics in core/metrics."""

from collections.abc import Iterable

# Where two rules would each do, a verdict names the one that stands first here.
_MATCHING = {
    "column_order": "columns in another order",
    "extra_columns": "further columns beside the gold's",
    "float_noise": "the last digits of a float",
    "value_type": "'42' for 42, or 1 for true",
    "units": "'¥1,200' or '12件' for the number",
    "rounding": "one side rounds the other",
    "percent": "27.3 or '27.3%' for 0.273",
    "date_format": "a date as a timestamp or text",
    "date_grain": "'2024-01' for that month's first day",
    "null_fill": "0 or a label in place of NULL",
    "tie_order": "tied rows in another order",
    "tie_at_limit": "other rows of a tie that LIMIT cuts",
    "duplicate_rows": "repeated rows",
}
_FORMS = {
    "labels": "'Jan 2024' or '月曜日' for that period",
    "respelling": "'Mid-Market' for 'mid_market'",
    "split_columns": "one column for two, or two for one",
    "name_for_id": "a name in place of its id",
    "total_rows": "a further row of totals",
    "empty_rows": "rows of zeros for empty groups",
    "pivot": "rows as columns, or columns as rows",
    "own_words": "other words for groups (for review)",
    "ranking": "a ranking for 'which one' (for review)",
    "missing_figure": "a key without its figure (for review)",
    "row_order": "an order not asked for (for review)",
}
RULE_SUMMARIES = _MATCHING | _FORMS
RULE_NAMES = tuple(RULE_SUMMARIES)
FORM_NAMES = frozenset(_FORMS)

# Comparing rows as sets would also forgive a join that multiplies rows.
DEFAULT_RULES = frozenset(RULE_NAMES) - {"duplicate_rows"}


def switched(rules: frozenset[str], off: Iterable[str], on: Iterable[str]) -> frozenset[str]:
    return rules.union(on).difference(off)


TIMED_METRICS = ("ves", "r_ves")
METRIC_NAMES = ("em", "spider_ex", "spider2_ex", "bird_ex", "soft_f1", *TIMED_METRICS)
