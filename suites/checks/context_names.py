"""A description or a sample for a table or column that no database has, which no model is ever told."""

from collections.abc import Iterable, Iterator

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Database
from sqljury.core.prompt.schema_text import context_keys
from sqljury.core.suggestion import suggestion
from sqljury.suites.checks.finding import Finding


def unknown_names(context: Context, databases: Iterable[Database], line: int) -> Iterator[Finding]:
    known = dict.fromkeys(
        key
        for database in databases
        for table in database.schema.tables
        for column in [(), *((column.name,) for column in table.columns)]
        for key in context_keys(table, *column)
    )
    for part, names in (("descriptions", context.descriptions), ("samples", context.samples)):
        for name in names:
            if name.casefold() not in known:
                cause = f"{name} in the context's `{part}` is no table or column, so it is never sent."
                yield Finding("unknown name", cause, suggestion(name, known), line=line)
