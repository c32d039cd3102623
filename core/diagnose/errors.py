"""An engine's error in plain words, with the nearest real name. For SQLite, DuckDB and PostgreSQL."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from sqljury.core.diagnose.causes import Cause
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.domain.verdict import Diagnosis
from sqljury.core.messages import listed
from sqljury.core.sql.lexer import Word, WordKind, read_words
from sqljury.core.sql.parse import MAX_CHARACTERS

_COLUMN, _TABLE, _ALIAS, _FUNCTION = "column", "table", "alias", "function"
_UNKNOWN = {
    r"no such column: (.+?)(?: - should this be.*)?$": _COLUMN,
    r'Referenced column "?(.+?)"? (?:was )?not found': _COLUMN,
    r'"([^"]+)" does not have a column (?:named|with name) "(.+?)"': _COLUMN,
    r"\bcolumn (.+?) does not exist": _COLUMN,
    r"cannot join using column (.+?) - ": _COLUMN,
    r"no such table: (.+)": _TABLE,
    r"(?:Table with name|relation) (.+?) does not exist": _TABLE,
    r'(?:Referenced table|FROM-clause entry for table) "(.+?)"': _ALIAS,
    r"no such function: (.+)": _FUNCTION,
    r"Function with name (\S+) does not exist": _FUNCTION,
}
_AMBIGUOUS = r'ambiguous column name: (.+)|Ambiguous reference to column name "(.+?)"|reference "(.+?)" is ambig'
# The first group, where there is one, is the text to point at.
_OTHERS = (
    (r'near "(.+?)": syntax error', Cause.SYNTAX, 'Syntax error near "{}".'),
    (r'syntax error at or near "(.+)"', Cause.SYNTAX, 'Syntax error near "{}".'),
    (r"incomplete input|syntax error at end of input", Cause.SYNTAX, "The query stops before it is complete."),
    (r"""unrecognized token: "(['"`])|(unterminated)""", Cause.SYNTAX, "A quote is never closed."),
    (r'unrecognized token: "(.+)"', Cause.SYNTAX, 'Syntax error near "{}".'),
    (r'column "?(.+?)"? must appear in the GROUP BY', Cause.GROUPING, "{} is neither grouped nor aggregated."),
    (r"misuse of (?:aliased )?aggregate(?: function)?:? (\w+)", Cause.AGGREGATION, "{} cannot be used there."),
    (r"(?:cannot contain|not allowed in).*aggregate|aggregate func.*(?:nested|not allowed)", Cause.AGGREGATION, ""),
    (r"same number of (?:result )?columns|sub-?(?:select|query) (?:returns|has too|must ret)", Cause.COLUMNS, ""),
    (r"wrong number of arguments to function (\w+)", Cause.TYPE, "{} has the wrong number of arguments."),
    (r"\bfunction (\w+)\(.*\) does not exist", Cause.UNKNOWN_NAME, "No function {} takes these arguments."),
    (r"No function matches|Conversion Error|Cannot (?:compare|mix)|operator does not exist", Cause.TYPE, ""),
    (r"invalid input syntax|datatype mismatch|cannot be matched", Cause.TYPE, ""),
    (r"Parser Error|syntax error|clause should come after", Cause.SYNTAX, ""),
)  # fmt: skip
_CANDIDATES = r'(?:Candidate bindings|Perhaps you meant)[^"]*(".+")'
_QUOTED = r'"(.+?)"'
_FEW_COLUMNS = 10
_NEAR_ENOUGH = 0.6


def explain_error(sql: str, failure: QueryFailure, schema: Schema) -> Diagnosis:
    """Empty unless the failure is an SQL error."""
    if failure.outcome is not Outcome.SQL_ERROR:
        return Diagnosis()
    message = _first_line(str(failure.message))
    words = read_words(sql[:MAX_CHARACTERS], schema.dialect)
    names = {word.key.lower() for word in words if word.kind in (WordKind.NAME, WordKind.FUNCTION)}
    read = [table for table in schema.tables if table.name.lower() in names]
    sentence, cause = message, Cause.OTHER_ERROR
    if unknown := _unknown(message):
        kind, name = unknown
        cause = Cause.UNKNOWN_NAME
        if kind == _COLUMN:
            sentence = _unknown_column(name, _table_called(name, words, read), read, schema, str(failure.message))
        elif kind == _TABLE:
            sentence = f"There is no table {name}.{_nearest(_last(name), (t.name for t in schema.tables))}"
        elif kind == _ALIAS:
            sentence = f"No table in FROM is called {name}."
        else:
            hint = re.search(r'Did you mean "(.+?)"', str(failure.message))
            sentence = f"There is no function {name}.{_nearest(name, hint.groups() if hint else ())}"
    elif match := re.search(_AMBIGUOUS, message):
        name, cause = _quoted(match), Cause.AMBIGUOUS_NAME
        holders = _holders(_last(name), read)
        sentence = f"{name} is ambiguous" + (f": it is in {listed(holders)}." if holders[1:] else ".")
    else:
        for pattern, known, wording in _OTHERS:
            if match := re.search(pattern, message, re.IGNORECASE):
                sentence, cause = wording.format(_quoted(match)) or message, known
                break
    return Diagnosis(sentence, (cause.value,))


def locate_error(sql: str, message: str) -> int | None:
    """The offset of what an error message names: its first mention, since the message says no more."""
    message = _first_line(message)
    if re.search("incomplete input|at end of input", message):
        return max(len(sql.rstrip()) - 1, 0)
    patterns = [_AMBIGUOUS, *(pattern for pattern, _, _ in _OTHERS)]
    match = next(filter(None, (re.search(pattern, message, re.IGNORECASE) for pattern in patterns)), None)
    kind, name = _unknown(message) or ("", _quoted(match) if match else "")
    if not name:
        return None
    words = [word for word in read_words(sql[:MAX_CHARACTERS], "sqlite") if word.kind is not WordKind.COMMENT]
    if name in ("'", "unterminated") and words:
        return words[-1].start  # a string that is never closed runs to the end
    keys = [word.key.lower() for word in words]
    for wanted in ([name.lower()], re.split(r"(\.)", name.lower()), [_last(name).lower()]):
        found = [n for n, key in enumerate(keys) if key == wanted[0] and keys[n : n + len(wanted)] == wanted]
        if found:
            # A table's name is at fault after FROM or JOIN, and a bare name where it stands bare.
            before = {n: words[n - 1].text for n in found}
            if kind == _TABLE:
                return words[min(found, key=lambda n: not before[n].endswith(("FROM", "JOIN")))].start
            return words[min(found, key=lambda n: before[n] in (".", "AS"))].start
    return sql.index(name) if name in sql else None


def _first_line(message: str) -> str:
    return message.strip().partition("\n")[0][:300]


def _quoted(match: re.Match[str]) -> str:
    return next(filter(None, match.groups()), "")


def _unknown(message: str) -> tuple[str, str] | None:
    for pattern, kind in _UNKNOWN.items():
        if match := re.search(pattern, message):
            return kind, ".".join(match.groups()).replace('"', "")
    return None


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _table_called(column: str, words: list[Word], read: list[TableInfo]) -> TableInfo | None:
    """The one table that a column's qualifier stands for."""
    qualifier = _last(column.rpartition(".")[0]).lower()
    keys = [word.key for word in words if word.key != "AS"]
    called = {qualifier, *(keys[n - 1] for n, key in enumerate(keys) if n and key == qualifier)}
    found = [table for table in read if table.name.lower() in called]
    return found[0] if len(found) == 1 else None


def _unknown_column(name: str, owner: TableInfo | None, read: list[TableInfo], schema: Schema, message: str) -> str:
    column = _last(name)
    opening = f"{owner.name} has no column {column}." if owner else f"There is no column {name}."
    if holders := _holders(column, (table for table in read if table is not owner)):
        return f"{opening if owner else f'{name} is not available there.'} It is in {listed(holders)}."
    if holders := _holders(column, schema.tables):
        opening = opening if owner else f"The query reads no table with a column {column}."
        return f"{opening} It is in {listed(holders)}."
    for tables in ([owner] if owner else [], read, schema.tables):
        if near := _closest(column, (c.name for table in tables for c in table.columns)):
            return f"{opening} The nearest is {_holders(near, tables)[0]}.{near}."
    tables = [owner] if owner else read
    if tables and sum(len(table.columns) for table in tables) <= _FEW_COLUMNS:
        listings = (f"{t.name} has {listed([c.name for c in t.columns], _FEW_COLUMNS)}." for t in tables)
        return " ".join([opening, *listings])
    if hint := re.search(_CANDIDATES, message):
        return f"{opening} The engine suggests {listed(re.findall(_QUOTED, hint[1]))}."
    return opening


def _holders(column: str, tables: Iterable[TableInfo]) -> list[str]:
    return [table.name for table in tables if any(c.name.lower() == column.lower() for c in table.columns)]


def _closest(name: str, known: Iterable[str]) -> str | None:
    def nearness(other: str) -> float:
        a, b = name.lower(), other.lower()
        # Models add or drop a word (singer_name for name) as often as they misspell one.
        shares_words = fuzz.token_set_ratio(a.replace("_", " "), b.replace("_", " ")) == 100
        spelling = OSA.normalized_similarity(a, b)
        return max(spelling, shares_words * (_NEAR_ENOUGH + spelling / 4))

    best = max(known, key=nearness, default=None)
    return best if best and nearness(best) >= _NEAR_ENOUGH else None


def _nearest(name: str, known: Iterable[str]) -> str:
    near = _closest(name, known)
    return f" The nearest is {near}." if near else ""
