"""Writes the two files that a new suite begins with, and shows what its database holds."""

from pathlib import Path

from sqlglot import exp

from sqljury.core.config.url_secrets import without_sign_in
from sqljury.core.domain.cells import counted
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect
from sqljury.core.engines.loaders.build import skipped_titles
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.text import write_text
from sqljury.core.workers.pool import Pool
from sqljury.suites.editing.suite_text import yaml_text
from sqljury.suites.importers.output import relative_location, require_yaml

_CONTEXT_HEAD = """\
# What a model is told beside the schema. All of this file but its comments goes to the model's provider.

# notes: Revenue leaves out cancelled orders. The fiscal year begins in April.
# relationships: [orders.user_id = users.id]
# descriptions: {orders.amount: In yen and before tax}
# samples: {orders.status: [paid, cancelled]}
# semantic_model: semantic_model.yaml
"""
_DBT_HEAD = "\n# What this dbt project says of the database's tables is sent too.\n"
_SAMPLES_HEAD = "\n# Values copied from the database. Delete any that must not leave it.\n"


def context_path(suite: Path) -> Path:
    return suite.with_name("context.yaml" if suite.stem == "suite" else f"{suite.stem}.context.yaml")


def refuse_taken(suite: Path) -> None:
    require_yaml(suite)
    for path in (suite, context_path(suite)):
        if path.exists():
            hint = "Give the suite another name with -o."
            raise SqlJuryError(f"{path} already exists, and nothing was written.", hint)


def write_starter(
    suite: Path, database: Database, pool: Pool, sampled: tuple[str, ...] = (), dbt: Path | None = None
) -> list[str]:
    """Write both files, with values of the `sampled` columns and of no other. Returns those columns' names."""
    source = database.source
    if not database.schema.tables:
        raise SqlJuryError(f"{source.location} holds no table.", "Check that it is the database you meant.")
    samples = pool.submit(sample_values, database, sampled).result() if sampled else {}
    settings = {
        "id": Path(source.location.partition("?")[0]).resolve().stem if suite.stem == "suite" else suite.stem,
        "version": 0,
        "database": relative_location(suite, without_sign_in(source.location)),
        **({"encoding": source.encoding} if source.encoding else {}),
        "context": context_path(suite).name,
        "cases": (),
    }
    listed = _SAMPLES_HEAD + yaml_text({"samples": samples}) if samples else ""
    listed += _DBT_HEAD + yaml_text({"dbt": relative_location(suite, str(dbt))}) if dbt else ""
    refuse_taken(suite)
    write_text(context_path(suite), _CONTEXT_HEAD + listed)
    write_text(suite, yaml_text(settings))
    return list(samples)


def overview(database: Database) -> list[str]:
    """In a worker: lines that show each table as it was loaded, so that a wrong header or type is seen at once."""
    titles, lines = skipped_titles(database.source), []
    for table in database.schema.tables:
        name, size = name_of(table), _size(table, database)
        lines += [f"{name}: {size}", "  " + ", ".join(f"{c.name} {c.type}".strip() for c in table.columns)]
        lines += [f"  Skipped above the header: {title}" for title in titles.get(name, ())]
    return lines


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


def _size(table: TableInfo, database: Database) -> str:
    """Counts a table's rows, but not those of a view or on a server, where counting may be slow or billed."""
    if not table.is_view and not database.source.is_url:
        found = connect(database.source).run(_from(table, "COUNT(*)").sql(database.schema.dialect))
        if isinstance(found, Table):
            return counted(int(str(found.rows[0][0])), "row")
    return "view" if table.is_view else "table"


def name_of(table: TableInfo) -> str:
    return ".".join(filter(None, (table.namespace, table.name)))


def _from(table: TableInfo, item: exp.Expr | str) -> exp.Select:
    return exp.select(item).from_(exp.table_(table.name, table.namespace or None, quoted=True))
