"""Tables and columns that the context names and no database has."""

from collections.abc import Collection, Iterator

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Database
from sqljury.core.errors import suggestion
from sqljury.core.prompt.schema_text import context_keys
from sqljury.suites.checks.gold import Finding


def unknown_names(context: Context, databases: Collection[Database], line: int) -> Iterator[Finding]:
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
    if context.semantic and databases:
        from sqljury.suites.checks.semantic_names import semantic_faults

        for cause, fix in semantic_faults(context.semantic, list(databases)):
            yield Finding("unknown name", cause, fix, line=line)
