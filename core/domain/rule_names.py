"""The rules of custom EX. Each name is a module in core/compare/rules."""

from collections.abc import Iterable

# Where two rules would each do, a verdict names the one that stands first here.
RULE_NAMES = (
    "column_order",
    "extra_columns",
    "float_noise",
    "value_type",
    "rounding",
    "percent",
    "date_format",
    "date_grain",
    "null_fill",
    "tie_order",
    "tie_at_limit",
    "duplicate_rows",
)

# Comparing rows as sets would also forgive a join that multiplies rows.
DEFAULT_RULES = frozenset(RULE_NAMES) - {"duplicate_rows"}


def switched(rules: frozenset[str], off: Iterable[str], on: Iterable[str]) -> frozenset[str]:
    return rules.union(on).difference(off)
