"""Pulls the SQL out of a model's reply, as it was written, in time linear in the reply's length."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from sqljury.core.models.replies import unfenced
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.models.replies.sql_or_prose import OPENING, WINDOW, code_of, is_prose, opens_statement, parses

# Past these a reply is a runaway, and searching all of it would hold up the screen.
_LONGEST_SEARCHED = 200_000
_MOST_PARTS = 2000

_FENCE = r"""(?<!['%`~])(?P<marks>`{3,}+|~{3,}+)[ \t]*+
    (?: (?P<dialect>\w{0,8}sql\w{0,3}|duckdb|postgres|bigquery|snowflake|trino|presto)\b(?:[:{][^\n]{0,80}\n)?
      | json\b | (?!select\b|from\b|with\b)[\w+-]++[ \t\r]*+\n )?"""
_FIELD = r"""[{,(]\s*+"?(?P<key>(?:\w{1,12}_)?sql(?:_?query)?|query|answer)"?\s*+[:=]\s*+
    (?P<value>"(?!"")(?:[^"\\]++|\\.)*+")(?=\s*+(?:[,})`]|\Z))"""
_FENCES = re.compile(_FENCE, re.I | re.X)
_PARTS = re.compile(rf"{_FENCE} | {_FIELD} | (?P<opening>\(?(?<![a-z0-9_]){OPENING})", re.I | re.S | re.X)
_CLOSING = {mark: re.compile(rf"^[ \t]*+({mark}{{3,}}+)|(?<!{mark})({mark}{{3,}}+)(?!['%\"])", re.M) for mark in "`~"}
_TAG = re.compile(r"(?:<[^<>/]*(?:sql|query|answer|solution|arg_value)[^<>]*>|\[SQL\])\Z", re.I)
_LAST_COMMENTS = re.compile(r"(?:--[^\n]*+\s++)++\Z")
_OPENING_QUOTE = re.compile(r"""(?:(?<![A-Za-z0-9)])([`"'「“])|^([`"])\n)\Z""", re.M)
_TABLE_CALL_OR_LABEL = re.compile(r"""[{\[|+┌<]|[\w.]+\(\s*(?:\w+\s*=|["'{])|\w+: """)

_SETUP = re.compile(r"(?:create\s+(?:table|(?:unique\s+)?index)|insert\s+into|explain)\b", re.I)
_ASIDE = re.compile(
    r"alternativ|another way|equivalent|if you |you (?:can|could|may) also|optional|for example"
    r"|to (?:test|verify|check)|common mistake|would be wrong|別の|もし|場合は|例えば|参考|確認する",
    re.I,
)
_RETRACTION = re.compile(
    r"correct(?:ed|ion)|\bwait\b|revised|oops|sorry|apolog|my (?:mistake|bad)|\bfix(?:ed)?\b|i (?:forgot|missed|meant)"
    r"|(?:is|was|'s) (?:wrong|incorrect)|修正|訂正|正しくは|間違[えい]|誤り|すみません|失礼",
    re.I,
)
_OFFER = re.compile(r"(?:\b(?:use|run|try|be|is)|は|ので)\W*\Z", re.I)
_CONCLUSION = re.compile(
    r"\bfinal\b|actually|(?:right|correct) (?:one|query|sql|answer)|最終|正しい"
    r"|^(?:or )?(?:better|rather|instead)\W*\Z",
    re.I | re.M,
)


class Form(IntEnum):
    """How plainly a reply offers a stretch of SQL as its answer."""

    DOUBTFUL = 0  # a broken query, or a sentence about one
    IN_SENTENCE = 1
    OWN_LINE = 2
    MARKED = 3  # by a fence, a tag or a field's name


class Found(NamedTuple):
    start: int
    end: int
    sql: str
    form: Form


def extract_sql(text: str) -> str | None:
    """The reply's final SQL, or None. A statement that writes is returned too: the engine refuses it."""
    text = without_reasoning(text.removeprefix("\ufeff")).strip()
    if len(text) <= _LONGEST_SEARCHED and len(_PARTS.findall(text)) <= _MOST_PARTS:
        return _final(text, _found(text, _PARTS))
    fenced = text.count("```") + text.count("~~~") <= _MOST_PARTS and _final(text, _found(text, _FENCES))
    return fenced or (text if opens_statement(text) else None)


def statements(text: str) -> Iterator[str]:
    """Each statement that begins a line or follows a label, as in a log of queries."""
    return (found.sql for found in _found(text, _PARTS) if found.form >= Form.OWN_LINE)


def _found(text: str, parts: re.Pattern[str]) -> Iterator[Found]:
    """Each stretch of SQL from left to right, so that what one of them quotes is not taken for another."""
    position = floor = 0
    while part := parts.search(text, position):
        position, sql = part.end(), None
        if marks := part["marks"]:
            closings = _CLOSING[marks[0]].finditer(text, position)
            closing = next((mark for mark in closings if len(mark[1] or mark[2]) >= min(len(marks), 4)), None)
            sql = _marked(text[position : closing.start() if closing else None], bool(part["dialect"]), parts)
            position = floor = closing.end() if closing else len(text)
        elif part["key"]:
            with suppress(ValueError):
                sql = _marked(json.loads(part["value"], strict=False), "sql" in part["key"].lower(), parts)
        elif found := _unmarked(text, part.start(), floor):
            yield found
            if found.form is not Form.DOUBTFUL:
                position = floor = found.end
        if sql:
            yield Found(part.start(), position, sql, Form.MARKED)


def _marked(body: str, is_declared: bool, parts: re.Pattern[str]) -> str | None:
    """The SQL in a fence or a field. What is declared to be SQL is taken whole, however broken."""
    code = code_of(body)
    is_broken_sql = is_declared and not all(map(is_prose, code[:WINDOW].splitlines()))
    if opens_statement(code) or (is_broken_sql and not _TABLE_CALL_OR_LABEL.match(code)):
        return body.strip()
    is_nested = code.startswith("```") or _TABLE_CALL_OR_LABEL.match(code)
    return _final(code, _found(code, parts)) if is_nested else None


def _unmarked(text: str, start: int, floor: int) -> Found | None:
    """The statement that an opening word begins, outside fences and fields."""
    above, head = text[max(floor, start - WINDOW) : start], text[start : start + 2 * WINDOW]
    before, uncommented = above.rpartition("\n")[2].strip(), _LAST_COMMENTS.sub("", above)
    if re.match(r"(?:.*[:>`\"] ?)?--", before) or above.rfind("/*") > above.rfind("*/"):
        return None
    quote = _OPENING_QUOTE.search(uncommented)
    if _TAG.search(uncommented.rstrip()):
        form = Form.MARKED
    elif before.rstrip("*`\"'「“ ")[-1:] in ":：":  # nothing, or a label
        form = Form.OWN_LINE
    elif head.lstrip("(").upper().startswith(("SEL", "WITH", "DELETE", "DROP", "UPDATE", "INSERT")):
        form = Form.IN_SENTENCE
    else:
        return None

    def statement(rest: str) -> str:
        sql = rest[: unfenced.end_of_quote(rest, quote[1] or quote[2]) if quote else unfenced.end(rest)].rstrip()
        is_sentence = before or sql.endswith(("'.", ")."))
        return sql.removesuffix(".").removesuffix("**" * before.endswith("**")) if is_sentence else sql

    # The head is tried first, since prose would have the whole rest of the reply searched at each such word.
    sql, lead = statement(head), re.split(r"[.。]\s", before)[-1]
    is_statement = opens_statement(sql) and (
        form is not Form.OWN_LINE or not quote or _is_complete(sql) or not above[1:]
    )
    if is_statement and form is Form.IN_SENTENCE:
        is_cut = not quote and (unfenced.KEYWORD_IN_CAPITALS.search(lead) or unfenced.LEADS_ON.search(lead))
        is_whole = _is_complete(sql) or len(sql) > WINDOW
        is_statement = not is_cut and is_whole and (sql.lstrip("(")[:2].isupper() or bool(quote) or parses(sql))
    if not is_statement:
        line = sql.partition("\n")[0]
        return Found(start, start + len(line), line, Form.DOUBTFUL)
    stop = start + len(statement(text[start : start + _LONGEST_SEARCHED]))
    if form is not Form.IN_SENTENCE and not before and not quote:
        start = unfenced.beginning(text, start, floor)
    return Found(start, stop, text[start:stop].strip(), form)


def _final(text: str, found: Iterable[Found]) -> str | None:
    """The last, unless it only sets up, explains or varies the one before."""
    best, position = None, 0
    for one in found:
        between = text[max(position, one.start - 5 * WINDOW) : one.start].strip()
        if one.form is Form.DOUBTFUL:
            is_like_sql = best and (one.sql[:2].isupper() or _squeezed(one.sql)[:12] == _squeezed(best.sql)[:12])
            if not (is_like_sql and _is_complete(one.sql)):
                continue
        position = one.end
        if not best or _replaces(one, best, between):
            best = one
    return best.sql if best else None


def _replaces(later: Found, earlier: Found, between: str) -> bool:
    if _is_setup(later.sql) != _is_setup(earlier.sql):
        return _is_setup(earlier.sql)
    lead, part, whole = between.rpartition("\n\n")[2], _squeezed(later.sql), _squeezed(earlier.sql)
    is_concluded = _CONCLUSION.search(lead) and (later.form >= Form.OWN_LINE or part not in whole)
    if _RETRACTION.search(between) or is_concluded or (later.form > earlier.form and not _ASIDE.search(lead)):
        return _is_complete(later.sql) or part not in whole or (later.form is Form.MARKED and part.startswith("sel"))
    if _ASIDE.search(lead) or ("..." in part and not parses(later.sql)):
        return False
    if later.form < earlier.form:
        is_offered = later.form is Form.OWN_LINE or _OFFER.search(lead[-20:])
        return bool(is_offered) and part not in whole and _is_complete(later.sql) and parses(later.sql)
    if _is_complete(later.sql):
        return f"({part})" not in whole and not (part.startswith("from") and part in whole)
    return part.startswith("sel") and part not in whole


def _is_setup(sql: str) -> bool:
    return bool(_SETUP.match(code_of(sql[:10_000]))) and not re.search(
        r"(?i)(?:;|\bas)\s*+(?:select|with)\b", sql[:10_000]
    )


def _is_complete(sql: str) -> bool:
    """Whether it is more than a lone clause."""
    return bool(re.search(r"(?i)\bfrom\b|\A(?:with|pivot|drop|update|insert)\b", sql))


def _squeezed(sql: str) -> str:
    """Bounded, or many small blocks after a huge one would take quadratic time."""
    return "".join(code_of(sql[:10_000]).lower().split()).rstrip(";")
