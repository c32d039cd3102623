"""Pulls the SQL out of a model's reply, as it was written, in time linear in the reply's length."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from sqljury.core.models.replies import remarks, unfenced
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.models.replies.sql_or_prose import (
    OPENING,
    WINDOW,
    code_of,
    is_plain_sql,
    is_prose,
    opens_statement,
    parses,
)

# Past these a reply is a runaway, and searching all of it would hold up the screen.
_LONGEST_SEARCHED = 200_000
_MOST_PARTS = 2000

_FENCE = r"""(?<!['%`~])(?P<marks>`{3,}+|~{3,}+)[ \t]*+
    (?: (?P<dialect>\w{0,8}sql\w{0,3}|duckdb|postgres|bigquery|snowflake|trino|presto)\b(?:[:{][^\n]{0,80}\n)?
      | json\b | (?!select\b|from\b|with\b)[\w+-]++[ \t\r]*+\n )?"""
_FIELD = r"""[{,(]\s*+"?(?P<key>(?:\w{1,12}_)?sql(?:_?query)?|query|answer)"?\s*+[:=]\s*+
    (?P<value>"(?!"")(?:[^"\\]++|\\.)*+")(?=\s*+(?:[,})`]|\Z))"""
_FENCES = re.compile(_FENCE, re.I | re.X)
_FIELDS = re.compile(_FIELD, re.I | re.S | re.X)
_IN_BRACES = r"(?:'[^'\n]*+'|[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+"
_LATEX = rf"\\boxed\{{{_IN_BRACES}\}} | \$\$(?:[^$`]|\$(?!\$)|`(?!``))*+\$\$"
_PARTS = re.compile(
    rf"""{_FENCE} | {_FIELD} | \{{(?=\s*+") | (?P<latex>{_LATEX}) | \(?(?<![a-z0-9_]){OPENING}""", re.I | re.S | re.X
)
_WRAPPED = re.compile(rf"\$\$(.*)\$\$|\\(?:boxed|text\w*|math\w+)\{{({_IN_BRACES})\}}", re.S)
_CLOSING_TAGS = re.compile(r"(?:\s*+(?:</[\w:]+>|\[/SQL\]))++\Z")
_CLOSING = {mark: re.compile(rf"^[ \t]*+({mark}{{3,}}+)|(?<!{mark})({mark}{{3,}}+)(?!['%\"])", re.M) for mark in "`~"}
_TAG = re.compile(r"(?:<[^<>/]*(?:sql|query|answer|solution|arg_value)[^<>]*>|\[SQL\])\Z", re.I)
_LAST_COMMENTS = re.compile(r"(?:--[^\n]*+\s++)++\Z")
_OPENING_QUOTE = re.compile(r"""(?:(?<![A-Za-z0-9)])([`"'「“])|^([`"])\n)\Z""", re.M)
_TABLE_CALL_OR_LABEL = re.compile(r"""[{\[|+┌<]|[\w.]+\(\s*(?:\w+\s*=|["'{])|\w+: """)

_SETUP = re.compile(r"(?:create\s+(?:table|(?:unique\s+)?index)|insert\s+into|explain)\b", re.I)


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
    position = floor = json_end = latex_end = 0
    while part := parts.search(text, position):
        position, sql = part.end(), None
        if part[0][0] == "{" and position > json_end:
            json_end = _end_of_json_answer(text, part.start())
        if part[0] == "{" or (position <= json_end and not part["key"]):
            continue
        if marks := part["marks"]:
            closings = _CLOSING[marks[0]].finditer(text, position)
            closing = next((mark for mark in closings if len(mark[1] or mark[2]) >= min(len(marks), 4)), None)
            sql = _marked(text[position : closing.start() if closing else None], bool(part["dialect"]), parts)
            position = floor = closing.end() if closing else len(text)
        elif part["key"]:
            with suppress(ValueError):
                sql = _marked(json.loads(part["value"], strict=False), "sql" in part["key"].lower(), parts)
        elif part["latex"]:
            if part.start() >= latex_end:  # or else this $$ closes a formula
                sql, latex_end = _marked(part["latex"], False, parts), position
            position = position if sql else part.start() + 2
        elif found := _unmarked(text, part.start(), floor):
            yield found
            if found.form is not Form.DOUBTFUL:
                position = floor = found.end
        if sql:
            yield Found(part.start(), position, sql, Form.MARKED)


def _end_of_json_answer(text: str, start: int) -> int:
    """Where the JSON object ends, if it is valid and has a field of SQL, or 0. Its other fields are only remarks."""
    with suppress(ValueError, RecursionError):
        end = json.JSONDecoder(strict=False).raw_decode(text, start)[1]
        values = (json.loads(field["value"], strict=False) for field in _FIELDS.finditer(text, start, end))
        return end if any(map(opens_statement, values)) else 0
    return 0


def _marked(body: str, is_declared: bool, parts: re.Pattern[str]) -> str | None:
    """The SQL in a fence or a field. What is declared to be SQL is taken whole, however broken."""
    body = body.strip()
    body = body[:-WINDOW] + _CLOSING_TAGS.sub("", body[-WINDOW:]) if body[:1] not in "<[" else body
    for _ in range(3):  # as in $$\boxed{\text{...}}$$
        if wrapped := _WRAPPED.fullmatch(body):
            body = (wrapped[1] or wrapped[2] or "").strip()
    code = code_of(body)
    is_broken_sql = is_declared and not all(map(is_prose, code[:WINDOW].splitlines()))
    if opens_statement(code) or (is_broken_sql and not _TABLE_CALL_OR_LABEL.match(code)):
        return body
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
    """Returns the last query of the model's turn, unless it only sets up, explains or varies the one before."""
    best, position, is_step = None, 0, False
    for one in found:
        between = text[max(position, one.start - 5 * WINDOW) : one.start].strip()
        if best and not _is_setup(best.sql) and remarks.begins_another_turn(between):
            break
        if one.form is Form.DOUBTFUL:
            is_like_sql = best and (one.sql[:2].isupper() or _squeezed(one.sql)[:12] == _squeezed(best.sql)[:12])
            if not (is_like_sql and _is_complete(one.sql)):
                continue
        position = one.end
        if not best or _replaces(one, best, between, is_step):
            best, is_step = one, remarks.announces_a_step(between)
    return best.sql if best else None


def _replaces(later: Found, earlier: Found, between: str, earlier_is_step: bool) -> bool:
    if _is_setup(later.sql) != _is_setup(earlier.sql):
        return _is_setup(earlier.sql)
    if remarks.warns_against_next(between):
        return False
    part, whole = _squeezed(later.sql), _squeezed(earlier.sql)
    is_concluded = remarks.concludes(between) and (later.form >= Form.OWN_LINE or part not in whole)
    # A revision keeps its columns or builds on what it revises. A query for another purpose seldom does.
    asks_for_more = part.partition("from")[0] != whole.partition("from")[0] and f"({whole})" not in part
    is_aside = remarks.offers_a_variant(between) or (
        asks_for_more and not earlier_is_step and remarks.gives_another_purpose(between)
    )
    if remarks.retracts(between) or is_concluded or (later.form > earlier.form and not is_aside):
        return _is_complete(later.sql) or part not in whole or (later.form is Form.MARKED and part.startswith("sel"))
    if is_aside or ("..." in part and not parses(later.sql)):
        return False
    if later.form < earlier.form:
        is_offered = later.form is Form.OWN_LINE or remarks.offers_next(between)
        return is_offered and part not in whole and _is_an_attempt(later, whole)
    if _is_complete(later.sql):
        return f"({part})" not in whole and not (part.startswith("from") and part in whole)
    return part.startswith("sel") and part not in whole


def _is_an_attempt(found: Found, earlier: str) -> bool:
    """Whether the text is a query, even a broken one, and does not merely explain a part of the earlier one."""
    if _is_complete(found.sql) and parses(found.sql):
        return True
    head, word, _ = _squeezed(found.sql).partition("from")
    is_gloss = bool(word) and earlier.startswith(head + word) and not is_plain_sql(found.sql.partition("\n")[0])
    has_clauses = re.match(r"(?s)(?:SELECT|WITH)\b.*\b(?:FROM|FORM|WHERE)\b|(?:select|with)\b.*\bfrom\b", found.sql)
    return bool(has_clauses) and not is_gloss and found.form is not Form.DOUBTFUL


def _is_setup(sql: str) -> bool:
    head = sql[:10_000]
    return bool(_SETUP.match(code_of(head))) and not re.search(r"(?i)(?:;|\bas)\s*+(?:select|with)\b", head)


def _is_complete(sql: str) -> bool:
    """Whether it is more than a lone clause."""
    return bool(re.search(r"(?i)\bfrom\b|\A(?:with|pivot|drop|update|insert)\b", sql))


def _squeezed(sql: str) -> str:
    """Returns the start in lower case without spaces. All of it would make the search quadratic."""
    return "".join(code_of(sql[:10_000]).lower().split()).rstrip(";")
