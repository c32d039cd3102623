"""A file of past SQL, as the queries that show what people ask of a database."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text
from sqljury.core.messages import msg
from sqljury.core.models.replies.extract import statements

_CHARACTERS_READ = 5_000_000
_CHARACTERS_IN_A_PROMPT = 6000
_LONGEST_QUERY = 2000
# Other statements carry rows and passwords.
_QUERY = re.compile(r"[\s(]*+(select|with)\b", re.IGNORECASE)
# Comments name customers and tickets. A quote ends with its line here, so that a stray one hides no comment below.
_COMMENT = re.compile(
    r"""('[^'\n]*+'|"[^"\n]*+"|`[^`\n]*+`)|(?:--|(?<![^\s;])#(?![>a-zA-Z])|^[ \t]*+//)[^\n]*+|/\*.*?(?:\*/|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_WRITE = re.compile(r"\b(insert\s+into|delete\s+from|update\s+\S+\s+set|(create|alter)\s+\w+)\b", re.IGNORECASE)
_UP_TO_A_SEMICOLON = re.compile(r"(?:'[^']*+'|[^;])++")
_CONSTANT = re.compile(r"'[^']*'|\b\d+\b")


def read_history(path: Path, encoding: str | None) -> list[str]:
    """One query of each shape, the most frequent first."""
    text = read_text(path, encoding)[:_CHARACTERS_READ]
    try:
        is_csv = path.suffix.lower() == ".csv"
        cells = (cell for row in csv.reader(io.StringIO(text)) for cell in row)
        parts = list(map(_without_comments, cells)) if is_csv else _parts(_without_comments(text))
    except csv.Error as error:
        cause = msg("{path} cannot be read as CSV: {error}.", path=path, error=error)
        raise SqlJuryError(cause, msg("Export it again, or as a .sql file.")) from None
    examples: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for sql in (sql for part in parts for sql in statements(part)):
        if len(sql) <= _LONGEST_QUERY and _QUERY.match(sql) and not _WRITE.search(sql):
            shape = " ".join(_CONSTANT.sub("?", sql).lower().rstrip(";").split())
            examples.setdefault(shape, sql)
            counts[shape] += 1
    if not counts:
        raise SqlJuryError(
            msg("{path} holds no SELECT query.", path=path),
            msg("Give a .sql file, or a CSV file with a column of SQL."),
        )
    return [examples[shape] for shape, _ in counts.most_common()]


def _without_comments(text: str) -> str:
    return _COMMENT.sub(lambda match: match[1] or " ", text)


def _parts(text: str) -> list[str]:
    """Queries end with a semicolon, or each has a line."""
    lines = [line for line in text.split("\n") if line.strip()]
    one_to_a_line = 2 * sum(bool(_QUERY.match(line)) for line in lines) > len(lines) and ";" not in text
    return lines if one_to_a_line else _UP_TO_A_SEMICOLON.findall(text)


def excerpt(queries: Sequence[str], turn: int) -> list[str]:
    """As many as fit a prompt. Each turn goes on from the one before."""
    pages: list[list[str]] = [[]]
    room = _CHARACTERS_IN_A_PROMPT
    for query in queries:
        if len(query) > room:
            pages.append([])
            room = _CHARACTERS_IN_A_PROMPT
        pages[-1].append(query)
        room -= len(query)
    return pages[turn % len(pages)]
