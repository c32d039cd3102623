"""A database's schema as the CREATE statements that a model reads."""

from collections.abc import Iterable

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.sql.dialects import written


def schema_text(schema: Schema, context: Context) -> str:
    remarks = {name.casefold(): text for name, text in context.descriptions.items()}
    samples = {name.casefold(): values for name, values in context.samples.items()}
    return "\n\n".join(_table_text(table, schema, context, remarks, samples) for table in schema.tables)


def context_keys(table: TableInfo, *column: str) -> list[str]:
    """What a context may call a table or its column, the most exact first."""
    name = ".".join((table.name, *column)).casefold()
    return [f"{table.namespace.casefold()}.{name}", name] if table.namespace else [name]


def sample_text(values: Iterable[str]) -> str:
    return "e.g. " + ", ".join(map(repr, values))


def one_line(text: str) -> str:
    return " ".join(text.split())


def _table_text(
    table: TableInfo, schema: Schema, context: Context, remarks: dict[str, str], samples: dict[str, tuple[str, ...]]
) -> str:
    def comment(own: str, *column: str) -> str:
        keys = context_keys(table, *column)
        described = next((remarks[key] for key in keys if key in remarks), own) if context.comments else ""
        values = next((samples[key] for key in keys if key in samples), ())
        said = "; ".join(filter(None, [one_line(described), sample_text(values) if values else ""]))
        return f"  -- {said}" if said else ""

    parts = []
    for column in table.columns:
        declared = f"{written(schema, column.name)} {column.type}".strip() + (" NOT NULL" if column.not_null else "")
        parts.append((declared, comment(column.comment, column.name)))
    if context.keys:
        parts += [(key, "") for key in _keys(table, schema)]
    lines = [f"  {part}{',' if n < len(parts) else ''}{said}" for n, (part, said) in enumerate(parts, 1)]
    kind = "VIEW" if table.is_view else "TABLE"
    head = f"CREATE {kind} {written(schema, table.namespace, table.name)} ({comment(table.comment)}"
    return "\n".join([head, *lines, ");"])


def _keys(table: TableInfo, schema: Schema) -> list[str]:
    def listed(names: tuple[str, ...]) -> str:
        return f" ({', '.join(written(schema, name) for name in names)})" if names else ""

    keys = [f"PRIMARY KEY{listed(table.primary_key)}"] if table.primary_key else []
    keys += [f"UNIQUE{listed(columns)}" for columns in table.unique if columns != table.primary_key]
    for key in table.foreign_keys:
        target = written(schema, key.namespace, key.table)
        keys.append(f"FOREIGN KEY{listed(key.columns)} REFERENCES {target}{listed(key.references)}")
    return keys
