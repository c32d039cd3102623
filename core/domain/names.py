"""The names of the rules of custom EX, in core/compare/rules and forms, and of the metrics in core/metrics."""

from collections.abc import Iterable

from sqljury.core.messages import Words, msg

# Each with its label, and what it forgives. Where two rules would each do, a verdict names the first.
_MATCHING = {
    "column_order": (msg("Column order"), msg("columns in another order")),
    "extra_columns": (msg("Extra columns"), msg("further columns beside the gold's")),
    "float_noise": (msg("Last digits"), msg("the last digits of a float")),
    "value_type": (msg("Type of value"), msg("'42' for 42, or 1 for true")),
    "units": (msg("Units in text"), msg("'¥1,200' or '12件' for the number")),
    "rounding": (msg("Rounding"), msg("one side rounds the other")),
    "percent": (msg("Percent or fraction"), msg("27.3 or '27.3%' for 0.273")),
    "date_format": (msg("Date format"), msg("a date as a timestamp or text")),
    "date_grain": (msg("Month or year as a date"), msg("'2024-01' for that month's first day")),
    "null_fill": (msg("Filled-in NULL"), msg("0 or a label in place of NULL")),
    "tie_order": (msg("Order of ties"), msg("tied rows in another order")),
    "tie_at_limit": (msg("Ties at the limit"), msg("other rows of a tie that LIMIT cuts")),
    "duplicate_rows": (msg("Repeated rows"), msg("repeated rows")),
}
_FORMS = {
    "labels": (msg("Names of periods"), msg("'Jan 2024' or '月曜日' for that period")),
    "respelling": (msg("Spelling"), msg("'Mid-Market' for 'mid_market'")),
    "split_columns": (msg("Split or joined columns"), msg("one column for two, or two for one")),
    "name_for_id": (msg("Name for an id"), msg("a name in place of its id")),
    "total_rows": (msg("Row of totals"), msg("a further row of totals")),
    "empty_rows": (msg("Rows of zeros"), msg("rows of zeros for empty groups")),
    "pivot": (msg("Pivoted table"), msg("rows as columns, or columns as rows")),
    "own_words": (msg("Own words"), msg("other words for groups (for review)")),
    "ranking": (msg("Ranking for one answer"), msg("a ranking for 'which one' (for review)")),
    "missing_figure": (msg("Figure left out"), msg("a key without its figure (for review)")),
    "row_order": (msg("Row order"), msg("an order not asked for (for review)")),
}
RULE_LABELS = {name: label for name, (label, _) in (_MATCHING | _FORMS).items()}
RULE_SUMMARIES = {name: summary for name, (_, summary) in (_MATCHING | _FORMS).items()}
RULE_NAMES = tuple(RULE_SUMMARIES)
FORM_NAMES = frozenset(_FORMS)

# Comparing rows as sets would also forgive a join that multiplies rows.
DEFAULT_RULES = frozenset(RULE_NAMES) - {"duplicate_rows"}


def rule_label(name: str) -> Words:
    """Returns a user's words for a rule. A session of another version may name one that is unknown here."""
    return RULE_LABELS.get(name, name)


def switched(rules: frozenset[str], off: Iterable[str], on: Iterable[str]) -> frozenset[str]:
    return rules.union(on).difference(off)


TIMED_METRICS = ("ves", "r_ves")
METRIC_NAMES = ("em", "spider_ex", "spider2_ex", "bird_ex", "soft_f1", *TIMED_METRICS)
