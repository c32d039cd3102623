"""Splits SQL into strings, quoted names, comments and words, whether or not it parses.

sqlglot's tokenizer refuses broken SQL and forgets where comments stood, so only its tables of quotes are used.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from sqljury.core.sql.dialects import dialect_named


class WordKind(StrEnum):
    KEYWORD = "keyword"
    FUNCTION = "function"
    TABLE = "table"
    NAME = "name"
    ALIAS = "alias"
    STRING = "string"
    NUMBER = "number"
    OPERATOR = "operator"
    PUNCTUATION = "punctuation"
    COMMENT = "comment"
    SPACE = "space"


@dataclass(slots=True, eq=False)
class Word:
    kind: WordKind
    text: str  # as it is shown
    key: str  # as it is compared; empty for what is never a difference
    start: int = -1
    end: int = -1
    # Of a column, its table; of a table, itself. Spelled as `key` and `text` are.
    table: str = ""
    table_text: str = ""
    qualified: bool = False  # a reader needs the table to tell which column this is
    stands_for: int | None = None  # an alias's place in the SELECT list
    folds_to: "Word | None" = None  # the alias that was written for the expression that this is part of

    @property
    def shown(self) -> str:
        return f"{self.table_text}.{self.text}" if self.qualified and self.table_text else self.text


def plain(text: str, kind: WordKind = WordKind.KEYWORD, start: int = -1, end: int = -1) -> Word:
    return Word(kind, text, text, start, end)


_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """ALL AND ANY AS ASC BETWEEN BY CASE CROSS DESC DISTINCT ELSE END EXCEPT EXISTS FALSE FILTER FROM
        FULL GROUP HAVING ILIKE IN INNER INTERSECT INTERVAL IS JOIN LATERAL LIKE LIMIT MATERIALIZED NATURAL
        NOT NULL OFFSET ON OR ORDER OUTER OVER PARTITION QUALIFY RECURSIVE SELECT THEN TRUE UNION USING
        VALUES WHEN WHERE WINDOW WITH""",
    )
)
_BEFORE_SIGN = _KEYWORDS - {"END", "NULL", "TRUE", "FALSE"}
_PHRASES = r"""(?:(?:NATURAL|LEFT|RIGHT|FULL|INNER|OUTER|CROSS|SEMI|ANTI|ASOF|POSITIONAL)\s+){1,3}JOIN
    |(?:GROUP|ORDER|PARTITION)\s+BY|(?:UNION|EXCEPT|INTERSECT)(?:\s+(?:ALL|DISTINCT))?(?:\s+BY\s+NAME)?
    |IS\s+(?:NOT\s+)?DISTINCT\s+FROM|IS\s+NOT|NOT\s+(?:IN|I?LIKE|BETWEEN|EXISTS)|NULLS\s+(?:FIRST|LAST)"""
_SYNONYMS = {"<>": "!=", "==": "="}


def _quoted_or_comment(dialect: str) -> str:
    """Returns a pattern with the groups comment, string and name.

    With no dialect it knows what most dialects share, and a quote that is never closed hides nothing.
    """
    line_comments, names = ["--"], [r"`[^`]*`", r'"(?:""|[^"])*+"']
    strings = [r"'[^']*+'", r"\$\$.*?\$\$"]
    if dialect:
        from sqlglot import Dialect  # slow to import, and loading a suite needs no dialect

        tokenizer = Dialect.get_or_raise(dialect).tokenizer_class
        line_comments = [re.escape(mark) for mark in tokenizer.COMMENTS if isinstance(mark, str)]
        if dialect_named(dialect).space_after_dashes:
            line_comments[line_comments.index(re.escape("--"))] += r"(?![^\x00-\x20\x7f])"
        if not dialect_named(dialect).dollar_quotes:
            strings.pop()
        escape = r"\\.|" if "\\" in tokenizer.STRING_ESCAPES else ""
        quotes = sorted((mark for mark in tokenizer.QUOTES if isinstance(mark, str)), key=len, reverse=True)
        strings[:1] = [rf"(?:\b[ebxnr])?{q}(?:{escape}{q}{q}|(?!{q}).)*+(?:{q}|\Z)" for q in quotes]
        if ("e'", "'") in tokenizer.BYTE_STRINGS:
            strings.insert(0, r"\be'(?:\\.|''|[^'])*+(?:'|\Z)")
        if ("[", "]") in tokenizer.IDENTIFIERS:
            names.append(r"\[[^\[\]]*\]")
    comment = rf"(?:{'|'.join(line_comments)})[^\n]*|/\*.*?(?:\*/|\Z)"
    return f"(?P<comment>{comment})|(?P<string>{'|'.join(strings)})|(?P<name>{'|'.join(names)})"


@cache
def _piece_pattern(dialect: str) -> re.Pattern[str]:
    return re.compile(_quoted_or_comment(dialect), re.IGNORECASE | re.DOTALL)


def pieces(sql: str, dialect: str = "") -> Iterator[tuple[WordKind | None, str]]:
    """Yields each string, quoted name and comment with its kind, and the code between them with None."""
    end = 0
    for match in _piece_pattern(dialect).finditer(sql):
        yield None, sql[end : match.start()]
        yield WordKind(match.lastgroup or ""), match[0]
        end = match.end()
    yield None, sql[end:]


def code_only(sql: str, dialect: str = "") -> str:
    """Returns the text with strings, quoted names and comments blanked, so that positions stay the same."""
    return "".join(" " * len(text) if kind else text for kind, text in pieces(sql, dialect))


def without_comments(sql: str, dialect: str = "") -> str:
    """Returns the text with comments blanked, so that positions stay the same."""
    return "".join(" " * len(text) if kind is WordKind.COMMENT else text for kind, text in pieces(sql, dialect))


def replace_in_code(pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str], sql: str, dialect: str) -> str:
    """Replaces the pattern everywhere but in strings, quoted names and comments."""
    return "".join(text if kind else pattern.sub(new, text) for kind, text in pieces(sql, dialect))


@cache
def _word_pattern(dialect: str) -> re.Pattern[str]:
    return re.compile(
        rf"""{_quoted_or_comment(dialect)}|(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(?!\w))
        |(?P<keyword>(?:{_PHRASES})\b)|(?P<bare>[@$]?(?:[\w$]|[^\x00-\x7f\s])+)
        |(?P<punctuation>::|[(),.;\[\]{{}}])
        |(?P<operator>->>?|\#>>?|<=>|[<>!=:]=|<>|=>|\|\||//|\*\*|<<|>>|&&|@>|<@|!?~+\*?|\S)""",
        re.VERBOSE | re.IGNORECASE | re.DOTALL,
    )


def read_words(sql: str, dialect: str) -> list[Word]:
    """Returns every word and comment, with names told from keywords as well as can be done without parsing."""
    words = []
    for match in _word_pattern(dialect).finditer(sql):
        raw, group, (start, end) = match[0], match.lastgroup or "", match.span()
        if group == "keyword":
            text = re.sub(r"INNER |OUTER |(?<=UNION) DISTINCT", "", " ".join(raw.upper().split()))
            word = plain(text)
        elif group == "bare" and raw.upper() in _KEYWORDS:
            word = plain(raw.upper())
        elif group == "bare" and sql[end : end + 2].lstrip().startswith("("):
            word = plain(raw.upper(), WordKind.FUNCTION)
        elif group in ("bare", "name"):
            word = Word(WordKind.NAME, raw, (raw if group == "bare" else raw[1:-1]).lower())
        else:
            word = plain(_SYNONYMS.get(raw, raw), WordKind(group))
        word.start, word.end = start, end
        words.append(word)
    return words


def spaced(words: Iterable[Word]) -> Iterator[tuple[bool, Word]]:
    """Yields each word, and whether a space goes before it."""
    last: Word | None = None
    is_sign = False
    for word in words:
        tight = (
            last is None
            or (is_sign and word.kind is not WordKind.OPERATOR)
            or (last.kind is WordKind.PUNCTUATION and last.text in ("(", "[", "{", ".", "::"))
            or (word.kind is WordKind.PUNCTUATION and word.text in (")", "]", "}", ",", ".", "::", ";"))
            or (word.text == "(" and last.kind is WordKind.FUNCTION)
            or (word.text == "[" and (last.kind is WordKind.NAME or last.text in (")", "]")))
        )
        is_sign = word.text == "-" and (
            last is None or last.text in ("(", ",") or last.kind is WordKind.OPERATOR or last.text in _BEFORE_SIGN
        )
        yield not tight, word
        last = word


def keys_of(words: Iterable[Word]) -> tuple[str, ...]:
    return tuple(word.key for word in words if word.key)


def text_of(words: Iterable[Word]) -> str:
    return "".join(" " * space + word.shown for space, word in spaced(word for word in words if word.text))
