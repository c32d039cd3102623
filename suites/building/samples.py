"""In a worker: what `init` reads from a database's rows."""

from sqlglot import exp

from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect
from sqljury.core.errors import SqlJuryError, suggestion

MOST_VALUES = 20


def sample_values(database: Database, asked: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The commonest values of each `table.column` that the user named."""
    columns = {f"{name_of(table)}.{c.name}": (table, c.name) for table in database.schema.tables for c in table.columns}
    spelt = {name.lower(): name for name in columns}
    samples = {}
    for given in asked:
        if (name := given if given in columns else spelt.get(given.lower())) is None:
            hint = f"Name a column as TABLE.COLUMN. {suggestion(given, columns).strip()}".strip()
            raise SqlJuryError(f"The database has no column {given}, and nothing was written.", hint)
        table, column = columns[name][0], exp.column(columns[name][1], quoted=True)
        query = _from(table, column).where(column.is_(exp.null()).not_()).group_by(column)
        query = query.order_by("COUNT(*) DESC", column).limit(MOST_VALUES)
        found = connect(database.source).run(query.sql(database.schema.dialect))
        if not isinstance(found, Table):
            raise SqlJuryError(f"{name} could not be read: {found.first_line}", "Leave it out of --sample.")
        samples[name] = tuple(sorted(str(value) for (value,) in found.rows))
    return samples


def row_counts(database: Database) -> dict[str, int]:
    """By table. Views and a server's tables are left out, since counting them may be slow or be billed."""
    counts = {}
    for table in database.schema.tables:
        if not table.is_view and not database.source.is_url:
            found = connect(database.source).run(_from(table, "COUNT(*)").sql(database.schema.dialect))
            if isinstance(found, Table):
                counts[name_of(table)] = int(str(found.rows[0][0]))
    return counts


def name_of(table: TableInfo) -> str:
    return ".".join(filter(None, (table.namespace, table.name)))


def _from(table: TableInfo, item: exp.Expr | str) -> exp.Select:
    return exp.select(item).from_(exp.table_(table.name, table.namespace or None, quoted=True))
