"""Finds patterns in `tables` and `exclude_tables` that do nothing or hide too much."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Database, Schema
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_file import Location, error_at
from sqljury.core.files.yaml_values import parse_values
from sqljury.core.messages import Words, msg
from sqljury.core.prompt.scope import matching, visible_schema


class PatternFault(NamedTuple):
    cause: Words
    fix: Words
    at: Location  # within the context, or within the case
    case: int | None = None  # its position in the suite


def pattern_faults(
    context: Context, cases: Sequence[Case], databases: Mapping[str, Database]
) -> Iterator[PatternFault]:
    """A pattern of the context has to match in only one of the databases."""
    faults = list(_unmatched(context, [database.schema for database in databases.values()], None))
    yield from faults
    for position, case in enumerate(cases):
        if case.database not in databases:
            continue
        schema = databases[case.database].schema
        own = list(_unmatched(case, [schema], position))
        yield from own
        if not faults and not own and schema.tables and not visible_schema(context, case, schema).tables:
            cause = msg("`tables` and `exclude_tables` hide every table from question {id}.", id=case.id)
            fix = msg("Leave it a table to read.")
            if case.tables or case.exclude_tables:
                yield PatternFault(cause, fix, (), position)
            else:
                faults.append(PatternFault(cause, fix, ("tables" if context.tables else "exclude_tables",)))
                yield faults[0]


def require_patterns(
    suite: Suite, context: Context, file: Path | None, databases: Mapping[str, Database], encoding: str | None
) -> None:
    """Raises at the first faulty pattern. `file` holds the context, unless it is the suite's own or in no file."""
    for fault in pattern_faults(context, suite.cases, databases):
        path, at = Path(suite.path), fault.at
        if fault.case is not None:
            at = ("cases", fault.case, *at)
        elif file:
            path = file
        elif context is not suite.context:
            raise SqlJuryError(fault.cause, fault.fix)
        else:
            values = parse_values(read_text(path, encoding), path)
            named = values.get("context") if isinstance(values, dict) else None
            path, at = (path.parent / named, at) if isinstance(named, str) else (path, ("context", *at))
        raise error_at(read_text(path, encoding), path, at, fault.cause, fault.fix)


def _unmatched(owner: Context | Case, schemas: Sequence[Schema], case: int | None) -> Iterator[PatternFault]:
    for key, patterns in (("tables", owner.tables), ("exclude_tables", owner.exclude_tables)):
        for position, pattern in enumerate(patterns):
            if not any(matching(pattern, schema) for schema in schemas):
                cause = msg("{pattern} in `{key}` matches no table.", pattern=repr(pattern), key=key)
                names = [table.full_name for schema in schemas for table in schema.tables]
                hint = suggestion(pattern, names) if names else msg("The database has no tables.")
                yield PatternFault(cause, hint, (key, position), case)
