"""defog's sql-eval questions, with every alternative gold spelt out."""

from itertools import combinations, product
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.errors import SqlJuryError
from sqljury.core.sql import lexer
from sqljury.suites.importers.output import Databases, Imported, benchmark_rows, case_in, complete_rows
from sqljury.suites.records.sheets import read_sheet

MAX_CHOICES = 8
_HEADERS = {
    "question": "question",
    "gold": "query",
    "database": "db_name",
    "type": "query_category",
    "evidence": "instructions",
}
_REQUIRED = ("question", "gold", "database")


def defog_cases(path: Path, databases: Databases, encoding: str | None = None) -> Imported:
    table = read_sheet(path, {field: [_HEADERS[field]] for field in _REQUIRED}, encoding)
    rows, left_out = complete_rows(benchmark_rows(table, _HEADERS, _REQUIRED), *_REQUIRED)
    cases = []
    for position, row in rows:
        golds = _golds(row.cells["gold"], row.place)
        case = case_in(row, str(position), databases.locate(row.cells["database"], row.place))
        cases.append(replace(case, golds=golds))
    return Imported(cases, left_out)


def _tokens(sql: str) -> list[str]:
    """Splits the code into characters. Quoted text and comments stay whole, so the marks inside them mean nothing."""
    return [token for kind, text in lexer.pieces(sql) for token in ([text] if kind else text)]


def _golds(cell: str, place: str) -> tuple[str, ...]:
    queries = _split(_tokens(cell), ";")
    golds = tuple(dict.fromkeys(gold for query in queries for gold in _expand(query, place)))
    if not golds:
        raise SqlJuryError(f"{place}: the query is empty.", "Fill it in, or remove this row.")
    return golds


def _expand(query: str, place: str) -> list[str]:
    """{a, b} stands for each non-empty subset, and a later {} for the same subset."""
    pieces: list[list[str]] = [[]]  # by turns outside and inside braces
    for token in _tokens(query):
        if token == ("{" if len(pieces) % 2 else "}"):
            pieces.append([])
        else:
            pieces[-1].append(token)
    groups = [_split(piece, ",") for piece in pieces[1::2]]
    if len(pieces) % 2 == 0 or (groups and not groups[0]):
        raise SqlJuryError(f"{place}: the braces do not pair up.", "Write {a, b} first, and {} after it.")
    if sum(map(len, groups)) > MAX_CHOICES:
        raise SqlJuryError(f"{place}: braces hold over {MAX_CHOICES} columns.", "List the golds, separated by `;`.")
    golds = []
    for choice in product(*(_subsets(group) or [""] for group in groups)):
        text, latest = "".join(pieces[0]), ""
        for chosen, following in zip(choice, pieces[2::2], strict=True):
            latest = chosen or latest
            text += latest + "".join(following)
        golds.append(text)
    return golds


def _subsets(columns: list[str]) -> list[str]:
    return [", ".join(some) for size in range(1, len(columns) + 1) for some in combinations(columns, size)]


def _split(tokens: list[str], separator: str) -> list[str]:
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == separator and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return [text for part in parts if (text := "".join(part).strip())]
