"""The type of a CSV file's column. A column gets one only if every value fits it, in one way."""

import re
from itertools import product
from typing import NamedTuple

from sqljury.core.engines.base import literal
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, msg
from sqljury.core.sql.vocabulary import CURRENCY_SIGN

MISSING = ("", "NA", "N/A", "#N/A", "NULL", "NAN", "\\N", "-", "－", "―", "—", "–", "#DIV/0!", "#VALUE!")
# 007 is an id, +815550100 a telephone, and a longer number would lose digits.
_WHOLE = r"([-+]?0|-?[1-9]\d{0,17}|\+[1-9]\d{0,6})"
_WITH_POINT = rf"({_WHOLE}(\.\d*)?|-?\.\d+)([eE][-+]\d+)?|[-+]?[1-9]\d{{0,2}}(,\d{{3}}){{1,5}}(\.\d+)?"  # 1,234.5
_WITH_COMMA = rf"({_WHOLE}|[-+]?[1-9]\d{{0,2}}(\.\d{{3}}){{1,5}})(,\d+)?"  # 1.234,5
_SPACE = "[ \u00a0\u202f]"
_WITH_SPACES = rf"-?(0|[1-9]\d{{0,2}}({_SPACE}\d{{3}})*)([.,]\d+)?"  # 1 234,5
_TRIPLES = r"\d{3}( \d{3})+"
_MONEY = rf"([-+−▲△()\d.,]|{_SPACE}|{CURRENCY_SIGN})+"
_NEGATIVE = r"^(?:[−▲△] ?(.*)|\((.*)\)|(.*)-)$"
_DAY, _TIME = r"\d{4}[-/]\d\d?[-/]\d\d?", r"[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?"
# What a cast reads, which is several times faster than trying formats.
_CASTS = {
    "BOOLEAN": "(?i)true|false",
    "DATE": _DAY,
    "TIMESTAMP": _DAY + _TIME,
    "TIMESTAMPTZ": rf"{_DAY}{_TIME}(Z| UTC|[-+]\d\d(:?\d\d)?)",
}
# How a date begins, and its possible readings. The formats of one reading differ only in their marks.
_DAYS = {
    r"\d{4}\D": [["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"]],
    r"\d\d?[-/.]\d\d?[-/.]\d{4}": [["%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y"], ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y"]],
    r"\d\d?/\d\d?/\d\d?\b": [["%m/%d/%y"], ["%d/%m/%y"], ["%y/%m/%d"]],
    r"[\w ,-]+[ -]\d{4}": [["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"]],
    r"\d\d?-[A-Za-z]{3}-\d\d\b": [["%d-%b-%y"]],
}
_TIMES = ["", *map("".join, product(" T", ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]))]
_NUMBER_HINT = msg("Write numbers as 1234.5, with no mark between the thousands.")


class _Column(NamedTuple):
    connection: Connection
    value: str  # an expression over temp.cells
    place: Words

    def first(self, condition: str = "true") -> str | None:
        sql = f"FROM (SELECT {self.value} AS v FROM temp.cells) WHERE v IS NOT NULL AND ({condition}) LIMIT 1"
        row = self.connection.execute(sql).fetchone()
        return str(row[0]) if row else None

    def matches(self, pattern: str) -> bool:
        return self.first(f"NOT regexp_full_match(v, {literal(pattern)})") is None

    def ambiguous(self, example: str | None, fix: Words) -> SqlJuryError:
        return SqlJuryError(
            msg(
                "{place}: {example} is read differently from country to country.",
                place=self.place,
                example=repr(example),
            ),
            fix,
        )


def typed(connection: Connection, field: str, delimiter: str, place: Words) -> str:
    """An expression that gives a field of temp.cells its type. Text stays as it is, NA included."""
    plain = f"translate(trim({field}), '０１２３４５６７８９．，－／：', '0123456789.,-/:')"
    present = f"CASE WHEN upper(trim({field})) NOT IN ({', '.join(map(literal, MISSING))}) THEN {plain} END"
    text = _Column(connection, field, place)
    # Trimming costs more than all the rest, and few columns need it.
    for column in (text, text._replace(value=present)):
        if (first := column.first()) and (cast := _number(column, first, delimiter) or _other(column, first)):
            return cast
    # A space before every value belongs to the delimiter, as in `Osaka, Kyoto`. A quoted value has lost it already.
    is_spaced = text.matches(r'(?s) .*|.*[,;"\n].*') and text.first("v LIKE ' %'")
    return f"nullif(ltrim({field}), '')" if is_spaced else field


def _number(column: _Column, first: str, delimiter: str) -> str | None:
    """The column as numbers, if it holds them. Only a file with semicolons is taken to have decimal commas."""
    if not re.search(r"\d", first):
        return None
    if column.matches(_WHOLE):
        return f"({column.value})::BIGINT"
    if _is_numbering(column):
        return None
    if not column.matches(r"-?[\d.,]+") and column.matches(_MONEY):
        column = _plain_amounts(column)
    # 612 345 678 is a telephone, unless a shorter group in its column shows these to be thousands.
    if column.matches(_WITH_SPACES) and column.first(f"regexp_matches(v, '{_SPACE}')") and not column.matches(_TRIPLES):
        column = column._replace(value=f"regexp_replace({column.value}, '{_SPACE}', '', 'g')")
    with_point, with_comma = column.matches(_WITH_POINT), delimiter != "," and column.matches(_WITH_COMMA)
    if with_point and with_comma:
        # A format that pads 1,2 to 1,200 would also pad the 950 beside it.
        grouped = column.first("v LIKE '%,%0'" if delimiter == ";" else "v LIKE '%,%'")
        if not (grouped and column.first("v NOT LIKE '%,%'")) and (delimiter == ";" or grouped):
            raise column.ambiguous(column.first("regexp_matches(v, '[.,]')"), _NUMBER_HINT)
    if with_point or (with_comma and delimiter == ";"):
        bare = f"replace({column.value}, ',', '')" if with_point else f"translate({column.value}, ',.', '.')"
        return f"{bare}::{'BIGINT' if column._replace(value=bare).matches(_WHOLE) else 'DOUBLE'}"
    if column.matches(rf"{_WITH_POINT}|{_WITH_COMMA}"):  # as text, these would sort wrongly without a word
        raise column.ambiguous(column.first("regexp_matches(v, ',')") or first, _NUMBER_HINT)
    return None


def _is_numbering(column: _Column) -> bool:
    """Whether the values are labels that look like numbers: (1) and (2), or 2024.1 beside 2024.10."""
    if column.matches(r"\(\d+\)|\d+-"):
        return True
    padded = f"SELECT {column.value} || '0' FROM temp.cells WHERE {column.value} SIMILAR TO '.*[.][1-9]+'"
    return column.matches(r"\d+(\.(0|[1-9]\d*))?") and bool(column.first(f"v IN ({padded})"))


def _plain_amounts(column: _Column) -> _Column:
    """The column without its one currency sign, and with -300 for ▲300, (300) and 300-."""
    if column.first("v LIKE '%▲%'") and column.first("v LIKE '%△%'"):  # together they mean down and up
        return column
    value = column.value
    if found := re.search(CURRENCY_SIGN, column.first(f"regexp_matches(v, {literal(CURRENCY_SIGN)})") or ""):
        sign = rf"^([-+−▲△(]?){re.escape(found[0])}{_SPACE}*|{_SPACE}*{re.escape(found[0])}([-)]?)$"
        value = rf"regexp_replace({value}, {literal(sign)}, '\1\2')"
    return column._replace(value=rf"nullif(regexp_replace({value}, {literal(_NEGATIVE)}, '-\1\2\3'), '-')")


def _other(column: _Column, first: str) -> str | None:
    for type_, pattern in _CASTS.items():
        if re.fullmatch(pattern, first) and column.matches(pattern):
            return None if column.first(f"try_cast(v AS {type_}) IS NULL") else f"({column.value})::{type_}"
    for start, readings in _DAYS.items():
        if re.match(start, first) and column.matches(f"{start}.*"):
            formats = [f"[{', '.join(literal(day + time) for time in _TIMES for day in days)}]" for days in readings]
            fitting = [one for one in formats if not column.first(f"try_strptime(v, {one}) IS NULL")]
            for other in fitting[1:]:
                if example := column.first(f"strptime(v, {fitting[0]}) <> strptime(v, {other})"):
                    raise column.ambiguous(example, msg("Write dates with the year first, as 2025-01-31."))
            if fitting:
                # DuckDB puts the years 30 to 68 in this century, and Excel in the last.
                unsure = f"year(strptime(v, {fitting[0]})) BETWEEN 2030 AND 2068"
                if "%y" in fitting[0] and (example := column.first(unsure)):
                    cause = msg(
                        "{place}: {example} could be in either of two centuries.",
                        place=column.place,
                        example=repr(example),
                    )
                    raise SqlJuryError(cause, msg("Write years with four digits."))
                type_ = "TIMESTAMP" if column.first("v LIKE '%:%'") else "DATE"
                return f"strptime({column.value}, {fitting[0]})::{type_}"
    return None
