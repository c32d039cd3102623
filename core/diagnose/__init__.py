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
