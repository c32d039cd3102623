"""Finds where SQL begins and ends in text that has no fence round it.

In doubt it keeps too much. That gives an SQL error, whereas cutting a clause away could give a wrong pass.
"""

import re
from collections.abc import Iterator

from sqljury.core.models.sql_or_prose import (
    CLAUSE,
    OPENING_WORDS,
    WINDOW,
    is_plain_sql,
    is_prose,
    opens_statement,
)

# At the start of a line, or after a label such as "SQL:".
_LINE_START = re.compile(rf"(?:^|[:：]\**+)[ \t]*+(?P<sql>\(?(?:{OPENING_WORDS})\b)", re.I | re.M)
_IN_SENTENCE = re.compile(r"(?<![A-Za-z_(`'\"])(?P<sql>SELECT|WITH|DELETE|DROP|UPDATE|INSERT)\b")
_TOKEN = re.compile(
    r"""'[^']*+'?|"[^"]*+"?|--[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"""
    r"""|(?P<end>;(?![ \t]*+(?:\r?\n|--|/\*|;))|\n\s*+)"""
)
_LINE = re.compile(r"\S[^\n]*+")
_SHOUTED = re.compile(r"\b(?:SELECT|FROM|WHERE|JOIN|UNION|EXCEPT|INTERSECT|WITH|INTO|AS|BY|TABLE)\b")
_LEADS_ON = re.compile(r"(?:[(),]|\b(?:union|except|intersect|union all|as|in|exists|explain|analyze))$", re.I)
_SENTENCE_TAIL = re.compile(r"(?:\s?(?:です|になります|となります)?。|\.)\Z")


def statements(text: str, *, in_sentence: bool = False) -> Iterator[tuple[int, str]]:
    """Each stretch of SQL, with its offset."""
    pattern, floor = _IN_SENTENCE if in_sentence else _LINE_START, 0
    while (start := _next_start(text, floor, pattern)) < len(text):
        end = _end(text, start, pattern)
        if in_sentence:
            before = text[max(floor, start - WINDOW) : start].rpartition("\n")[2].strip()
            if not (_SHOUTED.search(before) or _LEADS_ON.search(before.rstrip(","))):
                yield start, _SENTENCE_TAIL.sub("", text[start:end].strip())
        else:
            start = _beginning(text, start, floor)
            yield start, text[start:end].strip()
        floor = end


def _next_start(text: str, position: int, pattern: re.Pattern[str]) -> int:
    starts = (match.start("sql") for match in pattern.finditer(text, position))
    return next((start for start in starts if opens_statement(text, start)), len(text))


def _beginning(text: str, start: int, floor: int) -> int:
    """Takes in the lines above that belong to the statement: comments, or a first part that is misspelt."""
    cursor = start
    while cursor > floor:
        top = max(text.rfind("\n", floor, cursor - 1) + 1, floor)
        line = text[top:cursor].strip()
        cursor, bottom = top, cursor
        if not line:
            continue
        if line.endswith("*/"):
            cursor = text.rfind("/*", floor, bottom)
            if cursor < 0:
                break
        elif not line.startswith("--"):
            # FROM alone is a whole query in DuckDB, so what stands above one is kept unless it is prose.
            belongs = _SHOUTED.search(line) or _LEADS_ON.search(line[-20:]) or CLAUSE.match(line)
            if is_prose(line) or not (belongs or text[start : start + 4].lower() == "from"):
                break
        start = cursor
    return start


def _end(text: str, start: int, pattern: re.Pattern[str]) -> int:
    position = start
    while token := _TOKEN.search(text, position):
        position = token.end()
        if not token["end"]:
            continue
        line = text[position : position + WINDOW].partition("\n")[0].strip()
        closed = token["end"] == ";" or text[max(start, token.start() - 8) : token.start()].rstrip().endswith(";")
        if line.startswith(("```", "~~~")) or is_prose(line) or (closed and not _may_be_sql(line)):
            resumed = _resumption(text, position, _next_start(text, position, pattern))
            if resumed is None:
                return token.start() + (token["end"] == ";")
            position = resumed
    return len(text)


def _may_be_sql(line: str) -> bool:
    return bool(
        line.startswith(("--", "/*", "(", ")")) or CLAUSE.match(line) or _SHOUTED.search(line)
    ) or opens_statement(line)


def _resumption(text: str, position: int, next_start: int) -> int | None:
    """Where the same query goes on after an interruption, as with a remark between two of its clauses."""
    for match in _LINE.finditer(text, position, next_start + WINDOW):
        line = match[0]
        if match.start() > next_start or (match.start() == next_start and line[:4].lower() != "from"):
            break
        if (CLAUSE.match(line) or line[0] in ",)") and is_plain_sql(line) and not is_prose(line):
            return match.end()
    return None
