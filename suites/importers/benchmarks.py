"""Imports the questions of Spider and defog's sql-eval, and reads those of BIRD, whose files are alike."""

from itertools import combinations, product
from pathlib import Path

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text
from sqljury.core.messages import Words, msg
from sqljury.core.sql import lexer
from sqljury.core.sql.parse import parse
from sqljury.suites.importers.output import Databases, Imported, case_in, complete_rows
from sqljury.suites.records.readers import json_table, read_sheet
from sqljury.suites.records.table import Table

MAX_CHOICES = 8
_REQUIRED = ("database", "question", "gold")
_SPIDER = {"database": "db_id", "question": "question", "gold": "query"}
BIRD = _SPIDER | {"gold": "SQL", "id": "question_id", "evidence": "evidence", "difficulty": "difficulty"}
_DEFOG = _SPIDER | {"database": "db_name", "type": "query_category", "evidence": "instructions"}


def spider_cases(path: Path, databases: Databases, encoding: str | None = None) -> Imported:
    found, left_out = _cases(json_table(read_text(path, encoding), path), _SPIDER, databases)
    return Imported([replace(case, difficulty=hardness(case.queries[0])) for case, _ in found], left_out)


def defog_cases(path: Path, databases: Databases, encoding: str | None = None) -> Imported:
    table = read_sheet(path, {field: [_DEFOG[field]] for field in _REQUIRED}, encoding)
    found, left_out = _cases(table, _DEFOG, databases)
    return Imported([replace(case, golds=_golds(case.queries[0], place)) for case, place in found], left_out)


def _cases(table: Table, names: dict[str, str], databases: Databases) -> tuple[list[tuple[Case, Words]], list[Words]]:
    found, left_out = named_cases(table, names)
    return [(replace(case, database=databases.locate(case.database, place)), place) for case, place in found], left_out


def named_cases(table: Table, names: dict[str, str]) -> tuple[list[tuple[Case, Words]], list[Words]]:
    """Each case with its place, and why other rows are left out.

    A case has the benchmark's name for its database. One with no id goes by its position.
    """
    columns = {field: table.spelt(name, field) for field, name in names.items()}
    for field in _REQUIRED:
        if table.records and columns[field] is None:
            hint = msg("For columns with other names, use `sqljury import sheet`.")
            raise SqlJuryError(msg("{place}: `{names}` is missing.", place=table.place, names=names[field]), hint)
    rows, left_out = complete_rows(table.rows(columns), *_REQUIRED)
    found = [(case_in(row, row.cells.get("id") or str(n), row.cells["database"]), row.place) for n, row in rows]
    return found, left_out


def hardness(gold: str) -> str | None:
    """Spider's level for a query: easy, medium, hard or extra."""
    query: object = parse(gold, "sqlite")
    nested = int(isinstance(query, exp.SetOperation))
    while isinstance(query, exp.SetOperation | exp.Subquery):
        query = query.this
    if not isinstance(query, exp.Select):
        return None
    where, group, having, order = map(query.args.get, ("where", "group", "having", "order"))
    joins = query.args.get("joins") or []
    conditions = [node for part in (where, having, *(join.args.get("on") for join in joins)) for node in _outer(part)]
    nested += _count(conditions, exp.Select, exp.SetOperation)
    clauses = sum(map(bool, (where, group, order, query.args.get("limit"))))
    clauses += len(joins) + _count(conditions, exp.Or, exp.Like)
    counts = _aggregates(query), len(query.expressions), 1 + _count(_outer(where), exp.And, exp.Or)
    many = sum(count > 1 for count in (*counts, len(group.expressions) if group else 0))
    return _level(clauses, nested, many)


def _level(clauses: int, nested: int, others: int) -> str:
    if clauses <= 1 and not nested and not others:
        return "easy"
    if not nested and ((clauses <= 1 and others <= 2) or (clauses <= 2 and others < 2)):
        return "medium"
    if not nested and ((clauses <= 2 and others > 2) or (clauses == 3 and others <= 2)):
        return "hard"
    return "hard" if clauses <= 1 and nested <= 1 and not others else "extra"


def _aggregates(query: exp.Select) -> int:
    """The aggregates as the published labels count them: in a condition, each NOT is one and an aggregate is not."""
    listed = [node for part in (*query.expressions, query.args.get("order")) for node in _outer(part)]
    where, having = _outer(query.args.get("where")), _outer(query.args.get("having"))
    negated = sum(isinstance(node, exp.Not) or bool(node.args.get("negate")) for node in where + having)
    return _count(listed, exp.AggFunc) + negated + _count(having, exp.And, exp.Or)


def _outer(part: exp.Expr | None) -> list[exp.Expr]:
    """The nodes of a clause, down to its subqueries but not inside them."""
    return list(part.walk(prune=lambda node: isinstance(node, exp.Select | exp.SetOperation))) if part else []


def _count(nodes: list[exp.Expr], *kinds: type) -> int:
    return sum(isinstance(node, kinds) for node in nodes)


def _tokens(sql: str) -> list[str]:
    """Splits the code into characters. Quoted text and comments stay whole, so the marks inside them mean nothing."""
    return [token for kind, text in lexer.pieces(sql) for token in ([text] if kind else text)]


def _golds(cell: str, place: Words) -> tuple[str, ...]:
    """Every alternative gold in one of defog's cells."""
    queries = _split(_tokens(cell), ";")
    golds = tuple(dict.fromkeys(gold for query in queries for gold in _expand(query, place)))
    if not golds:
        raise SqlJuryError(msg("{place}: the query is empty.", place=place), msg("Fill it in, or remove this row."))
    return golds


def _expand(query: str, place: Words) -> list[str]:
    """The queries meant: {a, b} stands for each non-empty subset, and a later {} for the same subset."""
    pieces: list[list[str]] = [[]]  # by turns outside and inside braces
    for token in _tokens(query):
        if token == ("{" if len(pieces) % 2 else "}"):
            pieces.append([])
        else:
            pieces[-1].append(token)
    groups = [_split(piece, ",") for piece in pieces[1::2]]
    if len(pieces) % 2 == 0 or (groups and not groups[0]):
        raise SqlJuryError(
            msg("{place}: the braces do not pair up.", place=place), msg("Write {a, b} first, and {} after it.")
        )
    if sum(map(len, groups)) > MAX_CHOICES:
        raise SqlJuryError(
            msg("{place}: braces hold over {max_choices} columns.", place=place, max_choices=MAX_CHOICES),
            msg("List the golds, separated by `;`."),
        )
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
