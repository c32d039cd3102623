"""Writes a small database as SQL."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from sqljury.core.diagnose.witness.data import Data, Entry, is_child
from sqljury.core.diagnose.witness.plan import Plan
from sqljury.core.diagnose.witness.stock import Stock
from sqljury.core.domain.cells import shown
from sqljury.core.engines.base import identifier, literal


def full_script(plan: Plan, data: Data) -> str:
    """The tables as the user defined them, so that the engine itself holds the rows to every constraint."""
    statements = _namespaces(plan)
    for stock in plan.tables:
        statements += [statement for statement in stock.definition if statement not in statements]
    for stock in plan.tables:
        columns = [n for n, column in enumerate(stock.info.columns) if column.name not in stock.generated]
        names = ", ".join(identifier(stock.info.columns[n].name) for n in columns)
        statements += [
            f"INSERT INTO {stock.sql_name} ({names}) VALUES\n  " + ",\n  ".join(_rows(batch, columns))
            for batch in _batches(plan, stock, data[stock])
        ]
    return _joined(statements + _views(plan))


def draft_script(plan: Plan, data: Data) -> str:
    """Only what the queries can see. It is quick to load, and with no keys its rows are read in the order given."""
    statements = _namespaces(plan)
    for stock, columns in plan.seen.items():
        declared = ", ".join(_declaration(plan, stock, n) for n in columns)
        statements.append(f"CREATE TABLE {stock.sql_name} ({declared})")
        statements.append(f"INSERT INTO {stock.sql_name} VALUES {','.join(_rows(data[stock], columns))}")
    return _joined(statements + _views(plan))


def _declaration(plan: Plan, stock: Stock, position: int) -> str:
    column = stock.info.columns[position]
    is_any_text = plan.dialect == "sqlite" and column.type
    return f"{identifier(column.name)} {identifier(column.type) if is_any_text else column.type}"


def _batches(plan: Plan, stock: Stock, entries: list[Entry]) -> Iterable[list[Entry]]:
    """DuckDB wants a row's parent in place before the statement that inserts the row."""
    own = [link for link in plan.links_from[stock] if link.parent is stock]
    while entries:
        ready = [
            entry
            for entry in entries
            if not any(is_child(link, entry.values, other.values) for link in own for other in entries)
        ]
        yield ready or entries
        entries = [entry for entry in entries if ready and entry not in ready]


def _namespaces(plan: Plan) -> list[str]:
    names = dict.fromkeys(stock.info.namespace for stock in plan.tables + plan.views)
    return [f"CREATE SCHEMA {identifier(name)}" for name in names if name]


def _views(plan: Plan) -> list[str]:
    return [statement for view in plan.views for statement in view.definition]


def _rows(entries: Iterable[Entry], columns: Sequence[int]) -> list[str]:
    return [f"({', '.join([_value(entry.values[n]) for n in columns])})" for entry in entries]


def _value(value: Any) -> str:
    return literal(str(value)) if isinstance(value, str | date) else shown(value)


def _joined(statements: list[str]) -> str:
    """A definition may end in a comment, which would swallow the semicolon."""
    return "".join(
        text.removesuffix(";") + ("\n;\n" if "--" in text.rpartition("\n")[2] else ";\n") for text in statements
    )
