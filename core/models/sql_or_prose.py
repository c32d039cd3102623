"""Tells SQL from prose by its look. Each test reads a bounded stretch, however long the reply."""

import re

WINDOW = 400

_CLAUSES = (
    "select|from|where|group|order|having|qualify|window|limit|offset|fetch|union|except|intersect"
    "|join|inner|left|right|full|cross|natural|on|using|and|or|case|when|then|else|end"
)
_KEYWORDS = frozenset(
    f"{_CLAUSES}|with|recursive|as|by|distinct|all|top|not|null|is|in|like|ilike|between|exists|asc|desc|nulls"
    "|first|last|outer|over|partition|rows|range|preceding|following|unbounded|current|row|interval|at|time|zone"
    "|insert|into|values|update|set|delete|create|table|view|drop|alter|if|primary|key|references".split("|")
)
_EVERYDAY_WORD = re.compile(
    r"\b(?![A-Z]{2})(?i:the|this|that|these|those|your?|i|we|its?|will|would|should|can|cannot|could|are|was"
    r"|has|have|which|to|of|for|please|because|but|sorry|t?here)\b"
)
_NAME = r"""(?:[\w.]++|"[^"\n]++"|`[^`\n]++`|'[^'\n]++'|\[[^\]\n]++\])"""
_STATEMENT = re.compile(
    rf"""[(\s]*+(?:
        (?P<select>select\b\s*+[^\s:.,])
      | with\s++(?:recursive\s++)?{_NAME}\s*+(?:\([^()]*+\)\s*+)?
        (?:as\s*+(?:not\s++)?(?:materialized\s*+)?\(|using\s+key)
      | (?P<from>from\s++(?:{_NAME}|\())
      | (?:un)?pivot\s++(?:{_NAME}\s++on\b|\()
      | values\s*+\( | insert\s++(?:or\s++\w++\s++)?into\b | (?:merge|replace)\s++into\b | delete\s++from\b
      | update\s++{_NAME}(?:\s++\w++){{0,2}}?\s++set\b
      | (?:create|drop|alter|truncate)\s++(?:or\s++replace\s++)?(?:temp\w*+\s++|unique\s++)?
        (?:table|view|index|schema|database|macro|function)\b
      | (?-i:(?:WITH|EXPLAIN|DESCRIBE|SHOW|SUMMARIZE|PRAGMA|SET|USE|COPY|ATTACH|CALL|INSTALL|LOAD
        |BEGIN|TRUNCATE)[\s;])
    )""",
    re.I | re.X,
)
# The words that _STATEMENT can begin with, for finding the places worth a closer look.
OPENING_WORDS = (
    "select|with|from|pivot|unpivot|values|insert|merge|replace|delete|update|create|drop|alter|truncate"
    "|explain|describe|show|summarize|pragma|set|use|copy|attach|call|install|load|begin"
)
CLAUSE = re.compile(rf"\s*+(?:{_CLAUSES})\b", re.I)
COMMENTS = re.compile(r"(?:\s++|--[^\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+")
_QUOTED = re.compile(r"""(?<!\w)'[^']*+'?|"[^"]*+"?|`[^`]*+`?|--.*|/\*.*?(?:\*/|$)""")
_WORD_OR_SIGN = re.compile(r"\w+(?:['’]\w+)?|\S")
_SENTENCE_END = re.compile(r"[^\W\d][)*]*[.!?]$|(?<!:):\**$|[。！？：]|[ぁ-ん]、|(?:です|ます|ません|ください)$")
_MARKUP = re.compile(r"#|\*\*|\|[^|].*\|$|\+-[-+]*\+$|[┌※•]")
_BULLET = re.compile(r"(?:[-*]|\d+[.)]) +")  # or a minus, a star or a number that begins a line of SQL


def is_prose(line: str) -> bool:
    """Whether a line surely is not SQL. Broken SQL must not pass for prose, or it would be cut away."""
    line = line.strip()[:WINDOW]
    if _MARKUP.match(line) or (_BULLET.match(line) and not is_plain_sql(line)):
        return True
    bare = _QUOTED.sub("x", line) if not line.startswith(("--", "/*")) else ""
    words = _WORD_OR_SIGN.findall(bare)
    if _longest_run(words) >= 3 and _EVERYDAY_WORD.search(bare):
        return True
    if CLAUSE.match(line) and (not words[0].istitle() or re.search("[=<>(]", bare)):
        return False
    return bool(_SENTENCE_END.search(bare))


def is_plain_sql(line: str) -> bool:
    """Whether a line surely is SQL, with no words of explanation in it."""
    bare = _QUOTED.sub("x", line.strip()[:WINDOW])
    return _longest_run(_WORD_OR_SIGN.findall(bare)) < 3 and not re.search(r"(?<!:): |[.。：]$| [-–—] \w+ \w", bare)


def opens_statement(text: str, start: int = 0) -> bool:
    head = text[start : start + WINDOW]
    if not (match := _STATEMENT.match(head)):
        return False
    line = head.lstrip("( \t\r\n").partition("\n")[0].partition(";")[0]
    if is_prose(line):
        return False
    if match["from"]:
        return is_plain_sql(line) and not (line.startswith("From") and "," in line)
    if match["select"]:
        has_substance = re.search(r"""\bfrom\b|[(*'"=\d]""", head, re.I)
        return bool(has_substance) or (is_plain_sql(line) and not line.startswith("Select"))
    return line[:4].isupper() and is_plain_sql(line) if match[0].strip(" ;\n").isalpha() else True


def _longest_run(words: list[str]) -> int:
    """SQL puts at most two names in a row, as in `users u`. Sentences put more."""
    longest = run = 0
    for word in words:
        is_name = word[0].isalpha() and (word.lower() not in _KEYWORDS or word == "table")
        run = run + 1 if is_name else 0
        longest = max(longest, run)
    return longest
