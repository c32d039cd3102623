"""A database's tables and columns."""

from rich.text import Text

from sqljury.core.domain.database import TableInfo
from sqljury.tui.render.console import plain


def table_lines(table: TableInfo) -> list[Text]:
    name = ".".join(filter(None, (table.namespace, table.name)))
    lines = [Text.assemble(plain(name, "bold"), " (view)" * table.is_view, "  ", plain(table.comment, "dim"))]
    targets = {
        column: "→ " + ".".join(filter(None, (key.namespace, key.table, target)))
        for key in table.foreign_keys
        for column, target in zip(key.columns, key.references, strict=False)
    }
    for column in table.columns:
        notes = [
            column.type,
            "primary key" if column.name in table.primary_key else "not null" if column.not_null else "",
            targets.get(column.name, ""),
            column.comment,
        ]
        lines.append(Text.assemble("  ", plain(column.name), "  ", plain("  ".join(filter(None, notes)), "dim")))
    return [*lines, Text()]
