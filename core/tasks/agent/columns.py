"""The tables as an analyst knows them: with only the columns that its semantic model uses."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.domain.context import LogicalTable, Relationship
from sqljury.core.domain.database import TableInfo
from sqljury.core.sql.parse import parse


def visible(
    tables: Sequence[tuple[LogicalTable, TableInfo]], joins: Sequence[Relationship], dialect: str
) -> tuple[TableInfo, ...]:
    used: dict[TableInfo, set[str]] = {}
    for logical, physical in tables:
        used.setdefault(physical, set()).update(_used(logical, joins, dialect))

    def shown(table: str, columns: tuple[str, ...]) -> bool:
        wanted = set(map(str.casefold, columns))
        return any(found.name == table.rpartition(".")[2] and wanted <= names for found, names in used.items())

    return tuple(
        replace(
            table,
            columns=tuple(column for column in table.columns if column.name.casefold() in names),
            primary_key=table.primary_key if shown(table.name, table.primary_key) else (),
            unique=tuple(key for key in table.unique if shown(table.name, key)),
            foreign_keys=tuple(
                key for key in table.foreign_keys if shown(table.name, key.columns) and shown(key.table, key.references)
            ),
        )
        for table, names in used.items()
    )


def _used(table: LogicalTable, joins: Sequence[Relationship], dialect: str) -> Iterator[str]:
    own = {table.name.casefold(), table.table.casefold()}
    for term in table.terms:
        # Semantic models are often written for Snowflake. What parses neither way is taken for a column's name.
        tree = parse(f"SELECT ({term.expr})", dialect) or parse(f"SELECT ({term.expr})", "snowflake")
        yield term.expr.casefold()
        for column in tree.find_all(exp.Column) if tree else ():
            first, *rest = (part.name.casefold() for part in column.parts)
            yield rest[0] if rest and first in own else first
    keys = list(table.primary_key)
    for join in joins:
        for side, name in enumerate((join.left, join.right)):
            keys += [pair[side] for pair in join.columns if name.casefold() == table.name.casefold()]
    # A key that names a term stands for that term's expression, and not for a column of the same name.
    yield from set(map(str.casefold, keys)) - {term.name.casefold() for term in table.terms}
