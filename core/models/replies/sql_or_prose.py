"""Tells SQL from prose. The parser can vouch for SQL, but not against it: engines know more, and models err."""

import re
from difflib import get_close_matches

WINDOW = 400
_LONGEST_PARSED = 20_000

_CLAUSES = (
    "select|from|where|group|order|having|qualify|window|limit|offset|fetch|union|except|intersect"
    "|join|inner|left|right|full|cross|natural|on|using|and|or|case|when|then|else|end"
)
_KEYWORD = re.compile(
    f"{_CLAUSES}|with|recursive|as|by|distinct|all|top|not|null|is|in|like|ilike|between|exists|asc|desc|nulls"
    "|first|last|outer|over|partition|rows|range|preceding|following|unbounded|current|row|interval|at|time|zone"
    "|insert|into|values|update|set|delete|create|view|drop|alter|if|primary|key|references|similar|year|day",
    re.I,
)
_EVERYDAY_WORD = re.compile(
    r"\b(?![A-Z]{2})(?i:the|this|that|these|those|your?|(?-i:I)|we|its?|will|would|should|can|cannot|could|are|was"
    r"|has|have|which|to|of|for|please|because|but|sorry|t?here|me)\b"
)
_NAME = r"""(?:[\w.]++|"[^"\n]++"|`[^`\n]++`|'[^'\n]++'|\[[^\]\n]++\])"""
OPENING = rf"""(?:select\b(?=\s*+[^\s:.,`]|\s++`|\s*+\Z)
  | with\s++(?:recursive\s++)?{_NAME}\s*+(?:\([^()]*+\)\s*+)?as\s*+(?:not\s++)?(?:materialized\s*+)?\(
  | from\s++(?={_NAME}|\() | (?:un)?pivot\s++(?:{_NAME}\s++on\b|\() | values\s*+\(
  | (?:insert|merge|replace)\s++(?:or\s++\w++\s++)?into\b | delete\s++from\b
  | update\s++{_NAME}(?:\s++\w++){{0,2}}?\s++set\b
  | (?:create|drop|alter|truncate)\s++(?:or\s++replace\s++)?(?:temp\w*+\s++|unique\s++)?
    (?:table|view|index|schema|database|macro|function)\b
  | (?-i:SE?LE?[CT]{{1,2}}|WITH|EXPLAIN|DESCRIBE|SHOW|SUMMARIZE|PRAGMA|SET|USE|COPY|ATTACH|CALL|INSTALL|LOAD|BEGIN
    |TRUNCATE)[\s;])"""
_OPENING = re.compile(rf"[(\s]*+{OPENING}", re.I | re.X)
_COMMENT = r"--[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_COMMENTS = re.compile(rf"(?:\s++|{_COMMENT})*+")
QUOTED = rf"""'[^']*+'?|"[^"]*+"?|{_COMMENT}"""
_MASKED = re.compile(rf"(?<![a-zA-Z])(?:{QUOTED})|`[^`]*+`?")
CLAUSE = re.compile(rf"\s*+(?:{_CLAUSES})\b", re.I)
_MARKUP = re.compile(r"#|\*\*|\|[^|].*\|$|\+-[-+]*\+$|[┌※•【]|こ[のれ]|上記|```|~~~|\"{3}|</?[a-zA-Z][^<>]*>|\[/?SQL\]")
_BULLET = re.compile(r"(?:[-*]|\d+[.)]) +")  # or a minus, a star or a number that begins a line of SQL
_CAPITALISED = re.compile(r"[(*_]*(?:[A-Z][a-z]|I\b|A |SQL|[A-Z]+: |`)")
_SENTENCE_END = re.compile(r"[^\W\d][)*]*[.!?][)*]*(?: [A-Z]|$)|(?<!:):\**(?: |$)")
_JAPANESE_SENTENCE = re.compile(r"[。！？：]|[ぁ-ん]、|(?:です|ます|ません|ください):?$")
_SQL_BEFORE_JAPANESE = re.compile(r"[,)]|[ -~]+(?:です|[とに]な[りる]|を実行)|[ -~]*[=<>;]|[\w.]+ ?[=<>;]")


def parses(sql: str) -> bool:
    """Whether it is one query in any of the main dialects."""
    from sqljury.core.sql.parse import parse

    return len(sql) <= _LONGEST_PARSED and any(parse(sql, dialect) for dialect in ("duckdb", "sqlite", "snowflake"))


def code_of(sql: str) -> str:
    """The text from its first word that is no comment."""
    comments = _COMMENTS.match(sql)
    return sql[comments.end() :] if comments else sql


def opens_statement(text: str) -> bool:
    """Whether it begins as a statement does, be the rest right or broken."""
    code = code_of(text)
    if not _OPENING.match(code[:WINDOW]):
        return False
    line = _masked(code.lstrip("( \t\r\n").partition("\n")[0]).partition(";")[0]
    if _is_wordy(line) or _JAPANESE_SENTENCE.search(line):
        return line[:2].isupper() and "from" in code.lower() and parses(code)
    if line[:2].istitle():  # "Select a table" parses too
        return bool(re.search(r"(?i)\sfrom\b|[(*=]", code[:WINDOW])) and not _EVERYDAY_WORD.search(line)
    return True


def is_prose(line: str) -> bool:
    """Whether a line surely is not SQL. Broken SQL must not pass for prose, or it would be cut away."""
    line = line.strip()
    masked = _masked(line)
    if _MARKUP.match(line[:WINDOW]) or (_BULLET.match(line) and not is_plain_sql(line)):
        return True
    first = re.split(r"(?<=[.!?]) ", masked)[0]
    if _begins_like_a_clause(first):
        has_words = _EVERYDAY_WORD.search(first) or (", " in first and _longest_run(first) >= 3)
        return bool(line[:2].istitle() and has_words and _SENTENCE_END.search(first) and not re.search("[=<>]", first))
    if _JAPANESE_SENTENCE.search(masked):
        return not _SQL_BEFORE_JAPANESE.match(masked)
    has_condition = re.search("[=<>]", first) and not _EVERYDAY_WORD.search(first)
    is_sentence = _is_wordy(masked) or bool(_SENTENCE_END.search(masked))
    return bool(_CAPITALISED.match(line) and is_sentence and not has_condition)


def is_plain_sql(line: str) -> bool:
    """Whether a line has no words of explanation in it."""
    masked = _masked(line.strip())
    return _longest_run(masked) < 3 and not re.search(r"(?<!:): |[.。：]$| [-–—] \w+ \w", masked)


def _begins_like_a_clause(sentence: str) -> bool:
    """Whether its first word is a clause's, even cut short or misspelt."""
    if CLAUSE.match(sentence):
        return not re.match("[A-Z ]+句", sentence)
    words = sentence.lower().rstrip(".")
    is_misspelt = get_close_matches(words.partition(" ")[0], ("where", "order", "limit"), cutoff=0.75)
    is_cut_short = f"|{words}" in _KEYWORD.pattern
    return is_cut_short or bool(is_misspelt and not _EVERYDAY_WORD.search(sentence))


def _masked(line: str) -> str:
    """The start of a line without its strings and comments. Where it is cut short, no sentence seems to end."""
    return _MASKED.sub("x", line[:WINDOW]).rstrip() + " ," * (len(line) > WINDOW)


def _is_wordy(masked: str) -> bool:
    return bool(_EVERYDAY_WORD.search(masked)) and _longest_run(masked) >= 3


def _longest_run(masked: str) -> int:
    """SQL puts at most two names in a row, as in `users u`. Sentences put more."""
    longest = run = 0
    for word in re.findall(r"\w+(?:['’]\w+)?|\S", masked):
        run = run + 1 if word[0].isalpha() and not _KEYWORD.fullmatch(word) else 0
        longest = max(longest, run)
    return longest
