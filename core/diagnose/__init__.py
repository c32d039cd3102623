"""What running more SQL can show about an answer, and the causes by which failures are counted and filtered."""

from enum import StrEnum


class Cause(StrEnum):
    FILTER_VALUE = "filter value"
    FILTER_CONDITION = "filter condition"
    MISSING_FILTER = "missing filter"
    EXTRA_FILTER = "extra filter"
    JOIN = "join"
    TABLE = "table"
    AGGREGATION = "aggregation"
    GROUPING = "grouping"
    ORDER = "order"
    LIMIT = "limit"
    DISTINCT = "distinct"
    COLUMNS = "columns"
    CALCULATION = "calculation"
    SET_OPERATION = "set operation"
    UNKNOWN_NAME = "unknown name"
    AMBIGUOUS_NAME = "ambiguous name"
    TYPE = "type"
    SYNTAX = "syntax"
    OTHER_ERROR = "other error"
    ANOTHER_APPROACH = "another approach"


class MistakeKind(StrEnum):
    """A specific mistake, and the broader `cause` under which it is filtered and exported."""

    cause: Cause

    def __new__(cls, name: str, cause: Cause = Cause.CALCULATION) -> "MistakeKind":
        kind = str.__new__(cls, name)
        kind._value_, kind.cause = name, cause
        return kind

    MISSING_FILTER = "missing filter", Cause.MISSING_FILTER
    EXTRA_FILTER = "extra filter", Cause.EXTRA_FILTER
    MISPLACED_FILTER = "misplaced filter", Cause.FILTER_CONDITION
    WRONG_CONDITION = "wrong condition", Cause.FILTER_CONDITION
    WRONG_VALUE = "wrong value", Cause.FILTER_VALUE
    UNKNOWN_VALUE = "value that no row holds", Cause.FILTER_VALUE
    BOUNDARY = "boundary", Cause.FILTER_CONDITION
    DATE_BOUNDARY = "date boundary", Cause.FILTER_VALUE
    DATE_GRAIN = "date grain", Cause.CALCULATION
    TIME_ZONE = "time zone", Cause.CALCULATION
    WRONG_COLUMN = "wrong column", Cause.COLUMNS
    MISSING_COLUMN = "missing column", Cause.COLUMNS
    WRONG_TABLE = "wrong table", Cause.TABLE
    JOIN_DROPS_ROWS = "join drops rows", Cause.JOIN
    JOIN_KEEPS_ROWS = "join keeps unmatched rows", Cause.JOIN
    JOIN_MULTIPLIES_ROWS = "join multiplies rows", Cause.JOIN
    JOIN_KEY = "join key", Cause.JOIN
    MISSING_JOIN = "missing join", Cause.JOIN
    EXTRA_JOIN = "extra join", Cause.JOIN
    MISSING_DISTINCT = "missing distinct", Cause.DISTINCT
    EXTRA_DISTINCT = "extra distinct", Cause.DISTINCT
    AGGREGATE = "wrong aggregate", Cause.AGGREGATION
    AVERAGE_OF_AVERAGES = "average of averages", Cause.AGGREGATION
    DENOMINATOR = "denominator", Cause.CALCULATION
    INTEGER_DIVISION = "integer division", Cause.CALCULATION
    NULLS = "nulls", Cause.CALCULATION
    CALCULATION = "calculation", Cause.CALCULATION
    GRAIN = "grain", Cause.GROUPING
    PARTITION = "window partition", Cause.GROUPING
    FRAME = "window frame", Cause.CALCULATION
    RUNNING_TOTAL = "running total", Cause.CALCULATION
    WRONG_LABEL = "wrong label", Cause.COLUMNS
    TIES = "ties", Cause.ORDER
    DIRECTION = "direction", Cause.ORDER
    SORT_KEY = "sort key", Cause.ORDER
    LIMIT = "limit", Cause.LIMIT
    SET_OPERATION = "set operation", Cause.SET_OPERATION
