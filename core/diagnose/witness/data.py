"""The rows of a small database, the changes that keep its keys, and its SQL. No change alters its input."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from sqljury.core.diagnose.witness.foreign_keys import Field, Link
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.samples import TableSample, sql_value
from sqljury.core.diagnose.witness.values import unused
from sqljury.core.domain.table import Row
from sqljury.core.engines.base import identifier, literal
from sqljury.core.sql.dialects import dialect_named

_MANY_ROWS = 100
_BETWEEN_CELLS, _NULL = "\x1f", "\x1e"


class WitnessRow(NamedTuple):
    values: Row
    real: Row  # the user's row that it was made from


Data = dict[TableSample, list[WitnessRow]]


def is_child(link: Link, child: Sequence[Any], parent: Row) -> bool:
    return all(child[own] == parent[other] and child[own] is not None for own, other in link.key)


def is_unlinked(link: Link, child: Row) -> bool:
    return any(child[own] is None for own, _ in link.key)


def with_parent(link: Link, child: Row, parent: Row) -> Row:
    values = list(child)
    for own, other in link.pairs:
        values[own] = parent[other]
    return tuple(values)


def is_valid(inputs: QueryInputs, data: Data) -> bool:
    for sample, entries in data.items():
        rows = [entry.values for entry in entries]
        if any(row[n] is None for n, required in enumerate(sample.required) if required for row in rows):
            return False
        for key in inputs.keys[sample]:
            whole = [cells for row in rows if None not in (cells := tuple(row[n] for n in key))]
            if len(set(whole)) < len(whole):
                return False
        for one, other in inputs.dependencies[sample]:
            if len({row[one] for row in rows}) < len({(row[one], row[other]) for row in rows}):
                return False
    for link in inputs.links:
        parents = [tuple(entry.values[other] for _, other in link.pairs) for entry in data[link.parent]]
        for row, _ in data[link.child]:
            if parents.count(tuple(row[own] for own, _ in link.pairs)) != 1 and not is_unlinked(link, row):
                return False
    return all(data[sample] for sample in inputs.read)  # an empty table convinces nobody


def without(inputs: QueryInputs, data: Data, sample: TableSample, start: int, end: int) -> Data:
    """The data without the rows from `start` to `end`, and without their descendants."""
    return without_orphans(inputs, data | {sample: data[sample][:start] + data[sample][end:]})


def without_orphans(inputs: QueryInputs, data: Data) -> Data:
    for link in inputs.links:
        parents = {link.key_of_parent(row) for row, _ in data[link.parent]}
        kept = [
            entry for entry in data[link.child] if (key := link.key_of_child(entry.values)) in parents or None in key
        ]
        if len(kept) < len(data[link.child]):
            return without_orphans(inputs, data | {link.child: kept})
    return data


def with_row(inputs: QueryInputs, data: Data, sample: TableSample, index: int, values: Row) -> Data:
    """The data with one row changed, and its descendants changed to match."""
    entries = list(data[sample])
    before, real = entries[index]
    entries[index] = WitnessRow(values, real)
    data = data | {sample: entries}
    for link in inputs.links:
        if link.parent is sample and any(before[other] != values[other] for _, other in link.pairs):
            for n in range(len(data[link.child])):
                if is_child(link, child := data[link.child][n].values, before):
                    data = with_row(inputs, data, link.child, n, with_parent(link, child, values))
    return data


def with_cell(inputs: QueryInputs, data: Data, field: Field, index: int, value: Any) -> Data:
    """The data with one cell changed. A column that is taken from a parent is changed there."""
    row = data[field.sample][index].values
    for _ in inputs.tables:
        if (link := inputs.link_of(field)) and not is_unlinked(link, row):
            parents = [n for n, parent in enumerate(data[link.parent]) if is_child(link, row, parent.values)]
            if not parents:
                break
            index = parents[0]
            field, row = Field(link.parent, dict(link.pairs)[field.column]), data[link.parent][index].values
    return with_row(inputs, data, field.sample, index, (*row[: field.column], value, *row[field.column + 1 :]))


def with_own_keys(inputs: QueryInputs, sample: TableSample, row: Row, others: list[WitnessRow]) -> Row | None:
    """The row, with a new value in each key that another row has. None if its parents fix that key."""
    values = list(row)
    for key in inputs.keys[sample]:
        cells = itemgetter(*key)
        if cells(values) in [cells(other) for other, _ in others] and all(values[n] is not None for n in key):
            free = next((n for n in reversed(key) if not inputs.link_of(Field(sample, n))), None)
            if free is None:
                return None
            values[free] = unused(Field(sample, free), {other.values[free] for other in others})
            if values[free] is None:
                return None
    return tuple(values)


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
        if len(data[sample]) > _MANY_ROWS and inputs.engine_dialect == "duckdb":
            statements.append(f"INSERT INTO {sample.sql_name} SELECT {_as_lists(data[sample], columns)}")
        elif data[sample]:
            statements.append(f"INSERT INTO {sample.sql_name} VALUES {','.join(_rows(data[sample], columns))}")
    return _joined(statements + _views(inputs))


def _declaration(inputs: QueryInputs, sample: TableSample, position: int) -> str:
    column = sample.info.columns[position]
    is_any_text = dialect_named(inputs.engine_dialect).loose_types and column.type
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
    return [f"({', '.join([sql_value(entry.values[n]) for n in columns])})" for entry in entries]


def _as_lists(entries: list[WitnessRow], columns: Sequence[int]) -> str:
    """A select list with each column as one string, which DuckDB reads many times as fast as VALUES."""
    texts = (_BETWEEN_CELLS.join([_NULL if row[n] is None else str(row[n]) for row, _ in entries]) for n in columns)
    return ", ".join(f"nullif(unnest(string_split({literal(text)}, '{_BETWEEN_CELLS}')), '{_NULL}')" for text in texts)


def _joined(statements: list[str]) -> str:
    """The statements as a script. After a final comment, the semicolon gets a line of its own."""
    return "".join(
        text.removesuffix(";") + ("\n;\n" if "--" in text.rpartition("\n")[2] else ";\n") for text in statements
    )
