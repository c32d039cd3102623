"""An engine's error as it may be sent to a model: with no value from the database in it.

Engines quote cells in conversion errors and in many others, so no pattern can remove them all. Only errors that
are raised before any row is read keep their words. The others are described in ours.
"""

import re

from sqljury.core.domain.database import Schema
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines.base import NOT_A_QUERY, SEVERAL_STATEMENTS
from sqljury.core.messages import english

_BEFORE_ANY_ROW = re.compile(
    r"(Parser|Binder|Catalog) Error: |syntax error at |(column|relation|function|operator) .*does not exist"
    r"|column .* (is ambiguous|must appear in the GROUP BY)|missing FROM-clause|aggregate function"
    r"|near \".*\": syntax error|incomplete input$|misuse of |wrong number of arguments to "
)
_NAMED = re.compile(r"(no such (?:column|table|function)|ambiguous column name): (.*)")
# These make names, types or queries out of cells.
_CELLS_BECOME_NAMES = re.compile(r"pivot|\bmatch\b|json_execute|query_to_|crosstab|reg(class|proc|type)", re.IGNORECASE)
_QUOTED = re.compile(r"\"[^\"]*\"?|(?<!\w)'[^']*'?|(?<=with name ).+(?= does not exist)")
_WORD = re.compile(r"\w+")
_TYPE_WORDS = (
    "varchar text integer int bigint hugeint smallint tinyint double float decimal boolean date time timestamp with "
    "zone interval blob null string_literal integer_literal"
)
_NOT_CONVERTED = r"conver|cast|invalid input syntax|pars|format|mismatch"
_KINDS = (
    (_NOT_CONVERTED, "A value could not be converted to the type that the query needs."),
    (r"division by zero", "The query divides by zero."),
    (r"out of range|overflow", "A value is out of range."),
    (r"more than one row", "A subquery that must return one row returns several."),
    (r"same number of (result )?columns", "The parts of a set operation have different numbers of columns."),
    (r"json", "A value is not the JSON that the query expects."),
)
_OUR_OWN = (Outcome.TIMEOUT, Outcome.TOO_MANY_ROWS, Outcome.OUT_OF_MEMORY)


def safe_error(sql: str, failure: QueryFailure, schema: Schema) -> str:
    message = english(failure.first_line)
    if failure.outcome in _OUR_OWN or failure in (NOT_A_QUERY, SEVERAL_STATEMENTS):
        return message
    if not _CELLS_BECOME_NAMES.search(sql):
        names = (f"{table.name} {column.name} {column.type}" for table in schema.tables for column in table.columns)
        known = set(_WORD.findall(" ".join([sql, _TYPE_WORDS, *names]).lower()))

        def kept(text: str) -> str:
            return text if known.issuperset(_WORD.findall(text.lower())) else "…"

        if named := _NAMED.match(message):
            return f"{named[1]}: {kept(named[2].partition(' - should this')[0])}"
        if _BEFORE_ANY_ROW.match(message):
            return _QUOTED.sub(lambda quoted: kept(quoted[0]), message)
    kinds = (words for pattern, words in _KINDS if re.search(pattern, message, re.IGNORECASE))
    place = f" The fault is at: {sql[failure.position :][:60]}" if failure.position is not None else ""
    return next(kinds, "The query failed while it ran.") + place
