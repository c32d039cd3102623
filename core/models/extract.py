"""Pulls the SQL out of a model's reply, as it was written, in time linear in the reply's length."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from sqljury.core.models.reasoning import without_reasoning
from sqljury.core.models.sql_or_prose import CLAUSE, COMMENTS, WINDOW, is_prose, opens_statement
from sqljury.core.models.unfenced import statements

Found = Iterator[tuple[int, str]]  # stretches of SQL, each with its offset in the reply

# Past these a reply is a runaway, and searching all of it would hold up the screen.
_LONGEST_SEARCHED = 200_000
_MOST_FENCES = 2000

_DIALECTS = r"\w{0,8}sql\w{0,3}|duckdb|postgres|bigquery|snowflake|trino|presto"
_FENCE = re.compile(
    rf"""(?P<marks>`{{3,}}+|~{{3,}}+)[ \t]*+
    (?: (?P<dialect>{_DIALECTS})\b(?:[:{{][^\n]{{0,80}}\n)?
      | json\b
      | (?!select\b|from\b|with\b)[\w+-]++[ \t\r]*+\n  # any other language
    )?""",
    re.I | re.X,
)
_CLOSING = {mark: re.compile(rf"^[ \t]*+({mark}{{3,}}+)|(?<!{mark})({mark}{{3,}}+)(?!['%\"])", re.M) for mark in "`~"}
_TAGGED = re.compile(r"<(sql|query|answer|final_answer|solution)>|\[(SQL)\]", re.I)
_JSON_FIELD = re.compile(
    r'[{,]\s*+"((?:\w{1,12}_)?sql(?:_?query)?|query|answer)"\s*+:\s*+("(?:[^"\\]++|\\.)*+")', re.I | re.S
)
_INLINE = re.compile(r"(?<!`)`([^`]++)`")
_END_OF_TEXT = re.compile(r"(?:<\|\w{1,20}\|>|</s>|\[/SQL\])\Z")

_SETUP = re.compile(r"create\s+(?:table|(?:unique\s+)?index)|insert\s+into|explain\b", re.I)
_THEN_A_QUERY = re.compile(r"(?:;|\bas)\s*+(?:select|with)\b", re.I)
_ASIDE = re.compile(
    r"alternativ|another way|equivalent|if you |you (?:can|could|may) also|optional|for example"
    r"|to (?:test|verify|check)|common mistake|would be wrong|別の|もし|場合は|例えば|参考|確認する",
    re.I,
)
_CORRECTION = re.compile(r"\bfinal\b|correct(?:ed|ion)|actually|\bwait\b|revised|最終|修正|訂正|正しく", re.I)


def extract_sql(text: str) -> str | None:
    """The reply's final SQL, or None. A statement that writes is returned too: the engine refuses it."""
    text = _END_OF_TEXT.sub("", without_reasoning(text).strip().removeprefix("\ufeff"))
    if len(text) > _LONGEST_SEARCHED:
        fenced = text.count("```") + text.count("~~~") <= _MOST_FENCES and _final(text, _fenced(text))
        return fenced or _whole(text)
    setup = None
    for finder in (_fenced, _tagged, _unfenced_or_json, _inline, _in_sentence):
        sql = _final(text, finder(text))
        if sql and not _is_setup(sql):
            return sql
        setup = setup or sql
    return setup


def _fenced(text: str) -> Found:
    position = 0
    while fence := _FENCE.search(text, position):
        position = fence.end()
        if text[max(0, fence.start() - 1) : fence.start()] in ("'", "%"):
            continue  # part of an SQL string
        closings = _CLOSING[fence["marks"][0]].finditer(text, position)
        closing = next((mark for mark in closings if len(mark[1] or mark[2]) >= min(len(fence["marks"]), 4)), None)
        body = text[position : closing.start() if closing else None].strip()
        position = closing.end() if closing else len(text)
        if sql := _whole(body, declared=bool(fence["dialect"])) or _final(body, _json(body)):
            yield fence.start(), sql
    if position and len(text) <= _LONGEST_SEARCHED and (correction := _CORRECTION.search(text, position)):
        rest = correction.end()
        yield from ((rest + start, sql) for start, sql in statements(text[rest:]) if _is_complete(sql))


def _tagged(text: str) -> Found:
    position = 0
    while tag := _TAGGED.search(text, position):
        end = text.find(f"</{tag[1]}>" if tag[1] else f"[/{tag[2]}]", tag.end())
        position = end if end >= 0 else len(text)
        if not _begins_with_sql(text[:WINDOW]) and (sql := _whole(text[tag.end() : position].strip())):
            yield tag.start(), sql


def _json(text: str) -> Found:
    named = False
    for field in _JSON_FIELD.finditer(text, 0, _LONGEST_SEARCHED):
        declared = "sql" in field[1].lower()
        with suppress(ValueError):
            value = json.loads(field[2], strict=False).strip()
            sql = _whole(value, declared=declared) or _final(value, _fenced(value) if value[:3] == "```" else iter(()))
            if sql and (declared or not named):
                named = declared
                yield field.start(), sql


def _unfenced_or_json(text: str) -> Found:
    # Whichever begins first holds the other: SQL can quote JSON, and JSON's strings can hold line breaks.
    field = _JSON_FIELD.search(text)
    return _json(text) if field and not any(statements(text[: field.start()])) else statements(text)


def _inline(text: str) -> Found:
    for span in _INLINE.finditer(text):
        # A sentence may also mention a bare keyword or clause, as in "a `SELECT *` is slow".
        is_all = len(span[0]) >= len(text) - 1
        if (sql := _whole(span[1].strip())) and (is_all or _is_complete(sql)):
            yield span.start(), sql


def _in_sentence(text: str) -> Found:
    return ((start, sql) for start, sql in statements(text, in_sentence=True) if _is_complete(sql))


def _whole(body: str, *, declared: bool = False) -> str | None:
    """The body if it is SQL. One that is declared to be needs only to hold something other than prose."""
    code = _code(body)
    if declared and code and not code.startswith(("{", "|", "+", "┌")):
        return body if opens_statement(code) or not all(map(is_prose, code[:WINDOW].splitlines())) else None
    return body if opens_statement(code) else None


def _final(text: str, found: Found) -> str | None:
    """The last, unless it only sets up, explains or varies the one before."""
    best, best_is_setup, whole, previous = None, True, "", 0
    for start, sql in found:
        lead = text[max(previous, start - WINDOW) : start].strip().rpartition("\n\n")[2]
        previous = start + len(sql)
        is_setup = _is_setup(sql)
        if not best_is_setup and is_setup:
            continue
        if whole and not _CORRECTION.search(lead) and (_ASIDE.search(lead) or _is_piece(sql, whole)):
            continue
        best, best_is_setup = sql, is_setup
        # Bounded, or many small blocks after a huge one would take quadratic time.
        whole = _squeezed(sql[:10_000]) if _is_complete(sql) and not is_setup else ""
    return best


def _code(sql: str) -> str:
    comments = COMMENTS.match(sql)
    return sql[comments.end() :] if comments else sql


def _begins_with_sql(text: str) -> bool:
    return opens_statement(_code(text))


def _is_setup(sql: str) -> bool:
    code = _code(sql)
    return bool(_SETUP.match(code)) and not _THEN_A_QUERY.search(code)


def _is_complete(sql: str) -> bool:
    """Whether it is more than a lone SELECT or FROM clause."""
    code = _code(sql).lower()
    if code.startswith("select"):
        return bool(re.search(r"\bfrom\b", code))
    return bool(re.search(r"\bselect\b", code)) if code.startswith("from") else True


def _is_piece(sql: str, whole: str) -> bool:
    """Whether it is a clause or a subquery, quoted to explain the whole."""
    if not _begins_with_sql(sql):
        return bool(CLAUSE.match(sql)) or not re.search(r"\bfrom\b", sql, re.I)
    if _is_complete(sql):
        return f"({_squeezed(sql)})" in whole
    return _code(sql)[:4].lower() != "from" or _squeezed(sql) in whole


def _squeezed(sql: str) -> str:
    return "".join(sql.split()).rstrip(";")
