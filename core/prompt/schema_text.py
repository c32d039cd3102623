"""A database's schema as the CREATE statements that a model reads."""

import re
from collections.abc import Iterable

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Schema, TableInfo

_BARE = re.compile(r"[^\W\d]\w*")
_RESERVED = re.compile(
    "all|and|as|by|case|check|column|default|desc|distinct|end|from|group|having|in|index|is|join|limit|not"
    "|null|on|or|order|primary|references|select|table|then|to|union|unique|user|values|when|where|window|with",
    re.IGNORECASE,
)


def schema_text(schema: Schema, context: Context) -> str:
    remarks = {name.casefold(): text for name, text in context.descriptions.items()}
    samples = {name.casefold(): values for name, values in context.samples.items()}
    return "\n\n".join(_table_text(table, schema.dialect, context, remarks, samples) for table in schema.tables)


def table_name(table: TableInfo, dialect: str) -> str:
    return ".".join(_quoted(part, dialect) for part in (table.namespace, table.name) if part)


def context_keys(table: TableInfo, *column: str) -> list[str]:
    """What a context may call a table or its column, the most exact first."""
    name = ".".join((table.name, *column)).casefold()
    return [f"{table.namespace.casefold()}.{name}", name] if table.namespace else [name]


def sample_text(values: Iterable[str]) -> str:
    return "e.g. " + ", ".join(map(repr, values))


def one_line(text: str) -> str:
    return " ".join(text.split())


def _table_text(
    table: TableInfo,
    dialect: str,
    context: Context,
    remarks: dict[str, str],
    samples: dict[str, tuple[str, ...]],
) -> str:
    def comment(own: str, *column: str) -> str:
        keys = context_keys(table, *column)
        described = next((remarks[key] for key in keys if key in remarks), own) if context.comments else ""
        values = next((samples[key] for key in keys if key in samples), ())
        said = "; ".join(filter(None, [one_line(described), sample_text(values) if values else ""]))
        return f"  -- {said}" if said else ""

    parts = [
        (
            f"{_quoted(column.name, dialect)} {column.type}".strip() + (" NOT NULL" if column.not_null else ""),
            comment(column.comment, column.name),
        )
        for column in table.columns
    ]
    if context.keys:
        parts += [(key, "") for key in _keys(table, dialect)]
    lines = [f"  {part}{',' if n < len(parts) else ''}{said}" for n, (part, said) in enumerate(parts, 1)]
    kind = "VIEW" if table.is_view else "TABLE"
    head = f"CREATE {kind} {table_name(table, dialect)} ({comment(table.comment)}"
    return "\n".join([head, *lines, ");"])


def _keys(table: TableInfo, dialect: str) -> list[str]:
    def listed(names: tuple[str, ...]) -> str:
        return f" ({', '.join(_quoted(name, dialect) for name in names)})" if names else ""

    keys = [f"PRIMARY KEY{listed(table.primary_key)}"] if table.primary_key else []
    keys += [f"UNIQUE{listed(columns)}" for columns in table.unique if columns != table.primary_key]
    for key in table.foreign_keys:
        target = ".".join(_quoted(part, dialect) for part in key.table.split("."))
        keys.append(f"FOREIGN KEY{listed(key.columns)} REFERENCES {target}{listed(key.references)}")
    return keys


def _quoted(name: str, dialect: str) -> str:
    """As a query would have to write it."""
    folded_away = dialect == "postgres" and name != name.lower()
    if _BARE.fullmatch(name) and not _RESERVED.fullmatch(name) and not folded_away:
        return name
    mark = "`" if dialect in ("bigquery", "mysql") else '"'
    return mark + name.replace(mark, mark * 2) + mark
