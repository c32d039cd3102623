"""Makes a case's golds from what the suite says: queries as they are, and tables with their cells read."""

from collections.abc import Mapping

from sqljury.core.domain.gold import Gold, GoldTable
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.yaml_file import Location
from sqljury.core.gold_tables.read import csv_sheet, given_sheet, is_a_figure, names_a_table
from sqljury.core.messages import msg
from sqljury.suites.format.file import TableEntry
from sqljury.suites.format.opened_file import OpenedFile


def gold_from(said: str | TableEntry, file: OpenedFile, at: Location) -> Gold:
    if isinstance(said, TableEntry):
        return _table(said, said.model_dump(exclude_defaults=True), file, at)
    if names_a_table(said):
        return _table(TableEntry.model_validate({"file": said}), said, file, at)
    return _table(TableEntry.model_validate({"value": said}), said, file, at) if is_a_figure(said) else said


def _table(entry: TableEntry, said: object, file: OpenedFile, at: Location) -> GoldTable:
    if entry.file:
        sheet = csv_sheet(file.within(entry.file, at, "A gold's file"), file.encoding)
        return sheet.gold(entry.columns, entry.text, file=entry.file, entry=said)
    rows = [entry.value] if entry.rows is None else entry.rows
    try:
        sheet = given_sheet(rows, entry.columns, msg("in the gold"))
        # Rows that are lists take their names from `columns`, and so all of them count.
        return sheet.gold(entry.columns if isinstance(rows[0], Mapping) else (), entry.text, entry=said)
    except SqlJuryError as error:
        raise file.error(at, error.words, error.hint_words) from None
