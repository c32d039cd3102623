"""Spider's questions, with its four levels of hardness as the difficulty."""

from pathlib import Path

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.files.text import read_text
from sqljury.core.sql.parse import parse
from sqljury.suites.importers.output import Databases, Imported, benchmark_rows, case_in, complete_rows
from sqljury.suites.records.json import json_table


def hardness(gold: str) -> str | None:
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
    many = [
        _aggregates(query) > 1,
        len(query.expressions) > 1,
        _count(_outer(where), exp.And, exp.Or) > 0,
        bool(group and len(group.expressions) > 1),
    ]
    return _level(clauses, nested, sum(many))


def _level(clauses: int, nested: int, others: int) -> str:
    if clauses <= 1 and not nested and not others:
        return "easy"
    if not nested and ((clauses <= 1 and others <= 2) or (clauses <= 2 and others < 2)):
        return "medium"
    if not nested and ((clauses <= 2 and others > 2) or (clauses == 3 and others <= 2)):
        return "hard"
    return "hard" if clauses <= 1 and nested <= 1 and not others else "extra"


def _aggregates(query: exp.Select) -> int:
    """As the published labels count them: in a condition, each NOT does and an aggregate does not."""
    listed = [node for part in (*query.expressions, query.args.get("order")) for node in _outer(part)]
    where, having = _outer(query.args.get("where")), _outer(query.args.get("having"))
    negated = sum(isinstance(node, exp.Not) or bool(node.args.get("negate")) for node in where + having)
    return _count(listed, exp.AggFunc) + negated + _count(having, exp.And, exp.Or)


def _outer(part: exp.Expr | None) -> list[exp.Expr]:
    """The nodes of a clause, down to its subqueries but not inside them."""
    return list(part.walk(prune=lambda node: isinstance(node, exp.Select | exp.SetOperation))) if part else []


def _count(nodes: list[exp.Expr], *kinds: type) -> int:
    return sum(isinstance(node, kinds) for node in nodes)


_HEADERS = {"database": "db_id", "question": "question", "gold": "query"}


def spider_cases(path: Path, databases: Databases, encoding: str | None = None) -> Imported:
    table = json_table(read_text(path, encoding), path)
    rows, left_out = complete_rows(benchmark_rows(table, _HEADERS, list(_HEADERS)), *_HEADERS)
    cases = []
    for position, row in rows:
        case = case_in(row, str(position), databases.locate(row.cells["database"], row.place))
        cases.append(replace(case, difficulty=hardness(row.cells["gold"])))
    return Imported(cases, left_out)
