"""Finds where SQL begins and ends in text that has no fence round it.

In doubt it keeps too much. That gives an SQL error, whereas cutting a clause away could give a wrong pass.
"""

import re

from sqljury.core.models.replies.sql_or_prose import (
    CLAUSE,
    QUOTED,
    WINDOW,
    is_plain_sql,
    is_prose,
    opens_statement,
    parses,
)

_BREAK = re.compile(
    rf"""{QUOTED}|`[^`\n]++`
    | (?P<line> \n\s*+ | ;(?![ \t]*+(?:\r?\n|--|/\*|;)) | (?=</[a-z_:]+>|\[/SQL\]|```) )
    | (?P<sentence> [.!][ ]++(?=[A-Z][a-z]|I\b) | 。 )
    | (?P<phrase> ,[ ]which[ ] | [ ](?:to[ ](?:get|find|list|see|return)|and[ ]you|[—–][ ](?:it|this|that))[ ]
        | です | を(?:実行|使) | で(?:取得|求め|確認|得ら) | [とに]なります | というクエリ )""",
    re.X,
)
_LABELLED = re.compile(r"[\w ]{1,30}[:：]\s*+`?(?:select|with)\b", re.I)
KEYWORD_IN_CAPITALS = re.compile(r"\b(?:SELECT|FROM|WHERE|JOIN|UNION|EXCEPT|INTERSECT|WITH|INTO|AS|BY|TABLE)\b")
LEADS_ON = re.compile(r"(?:[()]|\b(?:union|except|intersect|union all|as|in|exists|explain|analyze))$", re.I)
_UNFINISHED = re.compile(r"(?:,|\b(?:BY|AND|OR|ON|FROM|JOIN|WHERE|SELECT))\s*\Z")
_LINES_AHEAD = 12


def beginning(text: str, start: int, floor: int) -> int:
    """Takes in the lines above that belong to the statement: comments, or a first part that is misspelt."""
    cursor = start
    while cursor > floor:
        top = max(text.rfind("\n", floor, cursor - 1) + 1, floor)
        line = text[top:cursor].strip()
        cursor, bottom = top, cursor
        if line.endswith("*/"):
            if (cursor := text.rfind("/*", floor, bottom)) < 0:
                break
        elif line and not line.startswith("--"):
            belongs = KEYWORD_IN_CAPITALS.search(line) or LEADS_ON.search(line[-20:].rstrip(",")) or CLAUSE.match(line)
            # FROM alone is a whole query in DuckDB, so what stands above one is kept unless it is prose.
            if line[-1] in ":：" or is_prose(line) or not (belongs or text[start : start + 4].lower() == "from"):
                break
        start = cursor if line else start
    return start


def end(text: str) -> int:
    """The first break outside quotes that has prose after it, and no further clause."""
    resumed, may_end_at_phrase = 0, True
    for mark in _BREAK.finditer(text):
        if not mark.lastgroup or mark.start() < resumed:
            continue
        stop, rest = mark.start() + (mark[0] == ";"), text[mark.end() : mark.end() + 2 * WINDOW].partition("\n")[0]
        if mark["phrase"]:
            # Within a sentence only the parser can tell that the query is over. It is asked once, to bound the time.
            if not may_end_at_phrase or KEYWORD_IN_CAPITALS.search(rest) or re.search("[=<>]", rest):
                continue
            may_end_at_phrase = False
            ends = "from" in text[:stop].lower() and parses(text[:stop])
        elif text[max(0, stop - 8) : stop].rstrip().endswith(";"):
            ends = is_prose(rest) or _is_label(rest) or not _may_be_sql(rest)
        elif _UNFINISHED.search(text, max(0, stop - 8), stop):
            ends = _is_label(rest)  # even a word like "Name." is more of the query here
        else:
            ends = is_prose(rest) or _is_label(rest) or (mark[0] == "。" and not rest.strip())
        if ends and not (resumed := _resumption(text, mark.end())):
            return stop
    return len(text)


def end_of_quote(text: str, quote: str) -> int:
    """Where the quote closes that the statement stands in. The statement may use the same mark itself."""
    mark = re.escape({"「": "」", "“": "”"}.get(quote, quote))
    inside = re.compile(rf"(?:[^{mark}]|(?<=[ (,.=<>]){mark}(?![\s.,])[^{mark}\n]*+{mark})*+").match(text)
    stop = inside.end() if inside else 0
    rest = text[stop + 1 : stop + WINDOW].lstrip(' \n`"+').partition("\n")[0]
    goes_on = CLAUSE.match(rest) and not rest[:2].istitle() and (rest[:2].isupper() or re.search("[=<>]", rest))
    return end(text) if goes_on else stop


def _is_label(line: str) -> bool:
    return bool(_LABELLED.match(line)) and not CLAUSE.match(line)


def _may_be_sql(line: str) -> bool:
    signs = re.match(r"--|/\*|[(),]|[A-Z]{2}|.*[=<>]", line) or CLAUSE.match(line) or KEYWORD_IN_CAPITALS.search(line)
    return bool(signs) or opens_statement(line)


def _resumption(text: str, position: int) -> int:
    """Where the same query goes on after a remark between two of its clauses, or 0."""
    above = text[max(0, position - _LINES_AHEAD * WINDOW) : position]
    for line in text[position : position + _LINES_AHEAD * WINDOW].split("\n", _LINES_AHEAD)[:_LINES_AHEAD]:
        position += len(line) + 1
        line = line.strip()
        opens = _is_label(line) or (opens_statement(line) and line[:4].lower() != "from")
        if opens or "```" in line or (not CLAUSE.match(line) and "SELECT" in line):
            break
        # An explanation quotes conditions that the query has. A new one is more of the query, however it is worded.
        is_code = is_plain_sql(line) or (re.search("[=<>]", line) and " ".join(line.split()[:2]) not in above)
        if (CLAUSE.match(line) or line.startswith((",", ")"))) and is_code and not is_prose(line):
            return position - 1
    return 0
