"""An engine's error in plain words, with the nearest real name. For SQLite, DuckDB, PostgreSQL and MySQL."""

import re
from collections.abc import Callable, Iterable

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from sqljury.core.diagnose import Cause
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.domain.verdict import Diagnosis
from sqljury.core.messages import Message, Words, listed, msg
from sqljury.core.sql.lexer import Word, WordKind, read_words
from sqljury.core.sql.parse import MAX_CHARACTERS

_COLUMN, _TABLE, _ALIAS, _FUNCTION = "column", "table", "alias", "function"
_UNKNOWN = {
    r"no such column: (.+?)(?: - should this be.*)?$": _COLUMN,
    r'Referenced column "?(.+?)"? (?:was )?not found': _COLUMN,
    r'"([^"]+)" does not have a column (?:named|with name) "(.+?)"': _COLUMN,
    r"\bcolumn (.+?) does not exist": _COLUMN,
    r"cannot join using column (.+?) - ": _COLUMN,
    r"Unknown column '(.+?)' in '": _COLUMN,
    r"Table '[^.]+\.(.+?)' doesn't exist": _TABLE,
    r"Unknown table '(?:[^.]+\.)?(.+?)'": _ALIAS,
    r"FUNCTION [^.]+\.(\S+) does not exist": _FUNCTION,
    r"no such table: (.+)": _TABLE,
    r"(?:Table with name|relation) (.+?) does not exist": _TABLE,
    r'(?:Referenced table|FROM-clause entry for table) "(.+?)"': _ALIAS,
    r"no such function: (.+)": _FUNCTION,
    r"Function with name (\S+) does not exist": _FUNCTION,
}
_AMBIGUOUS = (
    r'ambiguous column name: (.+)|Ambiguous reference to column name "(.+?)"|reference "(.+?)" is ambig'
    r"|Column '(.+?)' in .+ is ambiguous"
)


def _syntax_error(text: str) -> Message:
    return msg('Syntax error near "{text}".', text=text)


# The first group, where there is one, is the text to point at. With no wording, the engine's own stands.
_OTHERS: tuple[tuple[str, Cause, Callable[[str], Message] | None], ...] = (
    (r'near "(.+?)": syntax error|syntax error at or near "(.+)"', Cause.SYNTAX, _syntax_error),
    (r"incomplete input|syntax error at end of input|syntax to use near '' at line", Cause.SYNTAX,
        lambda _: msg("The query stops before it is complete.")),
    (r"syntax to use near '(\S+?)(?:' at line \d+$|\s|$)", Cause.SYNTAX, _syntax_error),
    (r"""unrecognized token: "(['"`])|(unterminated)""", Cause.SYNTAX, lambda _: msg("A quote is never closed.")),
    (r'unrecognized token: "(.+)"', Cause.SYNTAX, _syntax_error),
    (r"""column "?(.+?)"? must appear in the GROUP BY|nonaggregated column '(?:[^.']+\.(?=[^.']+\.))?(.+?)'""",
        Cause.GROUPING,
        lambda name: msg("{column} is neither grouped nor aggregated.", column=name)),
    (r"misuse of (?:aliased )?aggregate(?: function)?:? (\w+)", Cause.AGGREGATION,
        lambda name: msg("{function} cannot be used there.", function=name)),
    (r"(?:cannot contain|not allowed in).*aggregate|aggregate func.*(?:nested|not allowed)", Cause.AGGREGATION, None),
    (r"Invalid use of group function|cannot use the window function|Window function is allowed only",
        Cause.AGGREGATION, None),
    (r"Not unique table/alias: '(.+)'", Cause.AMBIGUOUS_NAME, None),
    (r"have a different number of columns|Operand should contain", Cause.COLUMNS, None),
    (r"same number of (?:result )?columns|sub-?(?:select|query) (?:returns|has too|must ret)", Cause.COLUMNS, None),
    (r"wrong number of arguments to function (\w+)|parameter count in the call to native function '(\w+)", Cause.TYPE,
        lambda name: msg("{function} has the wrong number of arguments.", function=name)),
    (r"\bfunction (\w+)\(.*\) does not exist", Cause.UNKNOWN_NAME,
        lambda name: msg("No function {function} takes these arguments.", function=name)),
    (r"No function matches|Conversion Error|Cannot (?:compare|mix)|operator does not exist", Cause.TYPE, None),
    (r"invalid input syntax|datatype mismatch|cannot be matched|Illegal mix of collations", Cause.TYPE, None),
    (r"Parser Error|syntax error|clause should come after|must have its own alias", Cause.SYNTAX, None),
)  # fmt: skip
_CANDIDATES = r'(?:Candidate bindings|Perhaps you meant)[^"]*(".+")'
_QUOTED = r'"(.+?)"'
_FEW_COLUMNS = 10
_NEAR_ENOUGH = 0.6


def explain_error(sql: str, failure: QueryFailure, schema: Schema) -> Diagnosis:
    """The error's cause and a sentence about it. The diagnosis is empty unless the failure is an SQL error."""
    if failure.outcome is not Outcome.SQL_ERROR:
        return Diagnosis()
    if isinstance(failure.message, Message):  # ours, and so in plain words already
        return Diagnosis(failure.message, (Cause.OTHER_ERROR.value,))
    message = _first_line(failure.message)
    words = read_words(sql[:MAX_CHARACTERS], schema.dialect)
    names = {word.key.lower() for word in words if word.kind in (WordKind.NAME, WordKind.FUNCTION)}
    read = [table for table in schema.tables if table.name.lower() in names]
    sentence: Words = message
    cause = Cause.OTHER_ERROR
    if unknown := _unknown(message):
        kind, name = unknown
        cause = Cause.UNKNOWN_NAME
        if kind == _COLUMN:
            sentence = _unknown_column(name, _table_called(name, words, read), read, schema, failure.message)
        elif kind == _TABLE:
            near = _closest(_last(name), (table.name for table in schema.tables))
            sentence = _with_nearest(msg("There is no table {name}.", name=name), near)
        elif kind == _ALIAS:
            sentence = msg("No table in FROM is called {name}.", name=name)
        else:
            near = _closest(name, re.findall(r'Did you mean "(.+?)"', failure.message)[:1])
            sentence = _with_nearest(msg("There is no function {name}.", name=name), near)
    elif match := re.search(_AMBIGUOUS, message):
        name, cause = _quoted(match), Cause.AMBIGUOUS_NAME
        sentence = msg("{name} is ambiguous.", name=name)
        if len(holders := _holders(_last(name), read)) > 1:
            sentence = msg("{name} is ambiguous: it is in {tables}.", name=name, tables=listed(holders))
    else:
        for pattern, known, wording in _OTHERS:
            if match := re.search(pattern, message, re.IGNORECASE):
                sentence, cause = wording(_quoted(match)) if wording else message, known
                break
    return Diagnosis(sentence, (cause.value,))


def locate_error(sql: str, message: Words) -> int | None:
    """The offset of what an engine's error names: its first mention, since the message says no more."""
    if isinstance(message, Message):  # only an engine's own text is read
        return None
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


def _unknown_column(name: str, owner: TableInfo | None, read: list[TableInfo], schema: Schema, message: str) -> Words:
    column = _last(name)
    missing = msg("There is no column {name}.", name=name)
    if owner:
        missing = msg("{table} has no column {name}.", table=owner.name, name=column)
    for tables, unowned in (
        ([table for table in read if table is not owner], msg("{name} is not available there.", name=name)),
        (list(schema.tables), msg("The query reads no table with a column {name}.", name=column)),
    ):
        if holders := _holders(column, tables):
            return msg("{sentence} It is in {tables}.", sentence=missing if owner else unowned, tables=listed(holders))
    for tables in ([owner] if owner else [], read, list(schema.tables)):
        if near := _closest(column, (c.name for table in tables for c in table.columns)):
            return _with_nearest(missing, f"{_holders(near, tables)[0]}.{near}")
    tables = [owner] if owner else read
    if tables and sum(len(table.columns) for table in tables) <= _FEW_COLUMNS:
        for table in tables:
            columns = listed([c.name for c in table.columns], _FEW_COLUMNS)
            missing = msg("{sentence} {table} has {columns}.", sentence=missing, table=table.name, columns=columns)
    elif hint := re.search(_CANDIDATES, message):
        suggested = listed(re.findall(_QUOTED, hint[1]))
        return msg("{sentence} The engine suggests {names}.", sentence=missing, names=suggested)
    return missing


def _holders(column: str, tables: Iterable[TableInfo]) -> list[str]:
    return [table.name for table in tables if any(c.name.lower() == column.lower() for c in table.columns)]


def _closest(name: str, known: Iterable[str]) -> str | None:
    def nearness(other: str) -> float:
        a, b = name.lower(), other.lower()
        # Models add or drop a word (singer_name for name) as often as they misspell one.
        shares_words = fuzz.token_set_ratio(a.replace("_", " "), b.replace("_", " ")) == 100
        spelling = OSA.normalized_similarity(a, b)
        return max(spelling, _NEAR_ENOUGH + spelling / 4) if shares_words else spelling

    best = max(known, key=nearness, default=None)
    return best if best and nearness(best) >= _NEAR_ENOUGH else None


def _with_nearest(sentence: Message, name: str | None) -> Message:
    return msg("{sentence} The nearest is {name}.", sentence=sentence, name=name) if name else sentence
