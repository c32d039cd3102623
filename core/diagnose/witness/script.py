"""Writes a small database as SQL."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from sqljury.core.diagnose.witness.data import Data, WitnessRow, is_child
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.samples import TableSample
from sqljury.core.domain.cells import shown
from sqljury.core.engines.base import identifier, literal
from sqljury.core.sql.dialects import dialect_named


def full_script(inputs: QueryInputs, data: Data) -> str:
    """SQL with the tables as the user defined them, so that the engine holds the rows to every constraint."""
    statements = _namespaces(inputs)
    for sample in inputs.tables:
        statements += [statement for statement in sample.definition if statement not in statements]
    for sample in inputs.tables:
        columns = [n for n, column in enumerate(sample.info.columns) if column.name not in sample.generated]
        names = ", ".join(identifier(sample.info.columns[n].name) for n in columns)
        statements += [
            f"INSERT INTO {sample.sql_name} ({names}) VALUES\n  " + ",\n  ".join(_rows(batch, columns))
            for batch in _batches(inputs, sample, data[sample])
        ]
    return _joined(statements + _views(inputs))


def draft_script(inputs: QueryInputs, data: Data) -> str:
    """SQL with only what the queries can see. It loads quickly, and with no keys its rows are read in order."""
    statements = _namespaces(inputs)
    for sample, columns in inputs.seen.items():
        declared = ", ".join(_declaration(inputs, sample, n) for n in columns)
        statements.append(f"CREATE TABLE {sample.sql_name} ({declared})")
        statements.append(f"INSERT INTO {sample.sql_name} VALUES {','.join(_rows(data[sample], columns))}")
    return _joined(statements + _views(inputs))


def _declaration(inputs: QueryInputs, sample: TableSample, position: int) -> str:
    column = sample.info.columns[position]
    is_any_text = dialect_named(inputs.dialect).loose_types and column.type
    return f"{identifier(column.name)} {identifier(column.type) if is_any_text else column.type}"


def _batches(inputs: QueryInputs, sample: TableSample, entries: list[WitnessRow]) -> Iterable[list[WitnessRow]]:
    """The rows in batches, parents first, since DuckDB wants a parent inserted by an earlier statement."""
    own = [link for link in inputs.links_from[sample] if link.parent is sample]
    while entries:
        ready = [
            entry
            for entry in entries
            if not any(is_child(link, entry.values, other.values) for link in own for other in entries)
        ]
        yield ready or entries
        entries = [entry for entry in entries if ready and entry not in ready]


def _namespaces(inputs: QueryInputs) -> list[str]:
    names = dict.fromkeys(sample.info.namespace for sample in inputs.tables + inputs.views)
    return [f"CREATE SCHEMA {identifier(name)}" for name in names if name]


def _views(inputs: QueryInputs) -> list[str]:
    return [statement for view in inputs.views for statement in view.definition]


def _rows(entries: Iterable[WitnessRow], columns: Sequence[int]) -> list[str]:
    return [f"({', '.join([_value(entry.values[n]) for n in columns])})" for entry in entries]


def _value(value: Any) -> str:
    return literal(str(value)) if isinstance(value, str | date) else shown(value)


def _joined(statements: list[str]) -> str:
    """The statements as a script. After a final comment, the semicolon gets a line of its own."""
    return "".join(
        text.removesuffix(";") + ("\n;\n" if "--" in text.rpartition("\n")[2] else ";\n") for text in statements
    )
