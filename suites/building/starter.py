"""Writes the two files that a new suite begins with, from what was found in its database and what the user chose."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlglot import exp

from sqljury.core.config.url_secrets import without_sign_in
from sqljury.core.domain.database import Database
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.text import write_text
from sqljury.core.messages import Words, msg
from sqljury.core.printable import printable
from sqljury.core.sql.lineage import table_node
from sqljury.suites.building.joins import Join
from sqljury.suites.building.survey import MOST_VALUES, Survey
from sqljury.suites.checks.deleted_rows import Deletion
from sqljury.suites.checks.time_zone import is_zoned, machine_zone
from sqljury.suites.editing.suite_text import yaml_text
from sqljury.suites.importers.output import relative_location, require_yaml

# Not the calendar module's, which follow the locale: these go to a model.
_MONTHS = "January February March April May June July August September October November December"
_EXAMPLES = """\
# descriptions: {orders.amount: In yen and before tax}
# semantic_model: semantic_model.yaml
"""


@dataclass
class Choices:
    """What goes into a new suite."""

    zone: str = "UTC"
    fiscal_month: int | None = None  # in which the fiscal year begins
    joins: list[Join] = field(default_factory=list)
    deletions: list[Deletion] = field(default_factory=list)
    samples: dict[str, tuple[str, ...]] = field(default_factory=dict)


def safe_choices(found: Survey) -> Choices:
    """Returns only what the data itself shows: no value of any row, and no business rule."""
    return Choices(found.zone.name if found.zone else "UTC", joins=[join for join in found.joins if join.tried])


def proposed_choices(found: Survey) -> Choices:
    """Returns what a person is shown first: the safe choices, with this machine's zone if the data shows none."""
    return replace(safe_choices(found), zone=found.zone.name if found.zone else machine_zone())


def context_path(suite: Path) -> Path:
    return suite.with_name("context.yaml" if suite.stem == "suite" else f"{suite.stem}.context.yaml")


def free_path(location: str) -> Path:
    """Returns a name in this folder, after the database's, that neither file of a new suite has yet."""
    stem = _stem(location) or "suite"
    paths = (Path(f"{stem}-{number}.yaml" if number > 1 else f"{stem}.yaml") for number in range(1, 1 << 30))
    return next(path for path in paths if not path.exists() and not context_path(path).exists())


def refuse_taken(suite: Path) -> None:
    require_yaml(suite)
    for path in (suite, context_path(suite)):
        if path.exists():
            hint = msg("Give the suite another name with -o.")
            raise SqlJuryError(msg("{path} already exists, and nothing was written.", path=path), hint)


def require_tables(database: Database) -> None:
    if not database.schema.tables:
        cause = msg("{location} holds no table.", location=database.source.location)
        raise SqlJuryError(cause, msg("Check that it is the database you meant."))


def write_starter(suite: Path, database: Database, found: Survey, chosen: Choices, dbt: Path | None = None) -> None:
    source = database.source
    settings = {
        "id": _stem(source.location) if suite.stem == "suite" else suite.stem,
        "version": 0,
        "database": relative_location(suite, without_sign_in(source.location)),
        **({"encoding": source.encoding} if source.encoding else {}),
        **({"timezone": chosen.zone} if chosen.zone != "UTC" else {}),
        "context": context_path(suite).name,
        "cases": (),
    }
    parts = [
        _comment(
            msg("What a model is told beside the schema. All of this file but its comments goes to its provider.")
        ),
        _section(
            msg("Business rules, such as “Revenue leaves out cancelled orders.” The golds must follow them too."),
            "notes",
            [*_time_notes(database, found, chosen), *map(_deletion_note, chosen.deletions)],
            [_deletion_note(one) for one in found.deletions if one not in chosen.deletions],
        ),
        _section(
            msg("How the tables are joined, such as orders.user_id = users.id."),
            "relationships",
            [str(join) for join in found.joins if join in chosen.joins],
            [str(join) for join in found.joins if join not in chosen.joins],
        ),
    ]
    if chosen.samples:
        head = _comment(msg("Values copied from the database. Delete any that must not leave it."))
        parts.append(head + yaml_text({"samples": chosen.samples}))
    else:
        head = _comment(msg("Values that a model may be shown, so that it spells its filters rightly."))
        parts.append(head + "# samples: {orders.status: [paid, cancelled]}\n")
    if dbt:
        head = _comment(msg("What this dbt project says of the database's tables is sent too."))
        parts.append(head + yaml_text({"dbt": relative_location(suite, str(dbt))}))
    parts.append(_comment(msg("More that you can add:")) + _EXAMPLES)
    refuse_taken(suite)
    write_text(context_path(suite), "\n".join(parts))
    write_text(suite, yaml_text(settings))


def sample_values(database: Database, asked: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """In a worker: the commonest values of each `table.column` that the user named."""
    columns = {
        f"{table.full_name}.{c.name}": (table, c.name) for table in database.schema.tables for c in table.columns
    }
    spelt = {name.lower(): name for name in columns}
    samples = {}
    for given in asked:
        if (name := given if given in columns else spelt.get(given.lower())) is None:
            hint = msg("Name a column as TABLE.COLUMN. {suggestion}", suggestion=suggestion(given, columns))
            raise SqlJuryError(msg("The database has no column {name}, and nothing was written.", name=given), hint)
        table, column = columns[name][0], exp.column(columns[name][1], quoted=True)
        query = exp.select(column).from_(table_node(table)).where(column.is_(exp.null()).not_()).group_by(column)
        query = query.order_by("COUNT(*) DESC", column).limit(MOST_VALUES)
        found = connect(database.source).run(query.sql(database.schema.dialect))
        if not isinstance(found, Table):
            cause = msg("{name} could not be read: {error}", name=name, error=found.first_line)
            raise SqlJuryError(cause, msg("Leave this column out."))
        samples[name] = tuple(sorted(str(value) for (value,) in found.rows))
    return samples


def _stem(location: str) -> str:
    return Path(location.partition("?")[0]).resolve().stem


def _time_notes(database: Database, found: Survey, chosen: Choices) -> list[str]:
    notes = []
    has_zones = found.zone or any(is_zoned(c.type) for table in database.schema.tables for c in table.columns)
    if has_zones and chosen.zone != "UTC":
        # The zone is not named, so that the note stays true when the suite's zone is changed.
        if database.schema.dialect == "sqlite":
            notes.append("For times that end in an offset, count days and months with the 'localtime' modifier.")
        else:
            notes.append("Days and months are counted in the session's time zone, which is already the local one.")
    if chosen.fiscal_month:
        notes.append(f"The fiscal year begins on 1 {_MONTHS.split()[chosen.fiscal_month - 1]}.")
    return notes


def _deletion_note(deletion: Deletion) -> str:
    return f"Unless a question says otherwise, use only the rows of {deletion.table.full_name} where {deletion.kept}."


def _section(about: Words, key: str, chosen: list[str], others: list[str]) -> str:
    """Returns a list of the context file, with what was proposed and not chosen as comments."""
    text = _comment(about) + (yaml_text({key: chosen}) if chosen else "")
    if others:
        text += _comment(msg("Proposed, and not sent. To use a line, remove the # before it and before its key."))
    if not chosen:
        text += f"#{key}:\n"  # with no space, which would indent it once the # is gone
    return text + "".join(f"#  {line}\n" for line in yaml_text(list(map(printable, others))).splitlines() if others)


def _comment(words: Words) -> str:
    return f"# {words}\n"
