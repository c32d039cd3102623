"""Imports BIRD's questions with their column descriptions, over many databases or over one that holds every table."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.database import Schema
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError, os_cause
from sqljury.core.files.text import read_text
from sqljury.core.messages import Words, msg
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import parse
from sqljury.suites.importers.benchmarks import BIRD, named_cases
from sqljury.suites.importers.output import Databases, Imported, database_location, relative_location, with_unique_ids
from sqljury.suites.records.readers import json_table, read_sheet
from sqljury.suites.records.table import Table, bare

_FOLDER = "database_description"
# The second is how the first reads after a BOM, in a file that is otherwise Windows-1252.
_COLUMN = ("original_column_name", "ï»¿original_column_name")
_SAID = ("column_name", "column_description", "value_description")
_KANA = re.compile("[ぁ-ヿ]")


class _Listing(msgspec.Struct):
    """An entry of dev_tables.json."""

    db_id: str
    table_names_original: list[str]


def bird_cases(
    path: Path,
    output: Path,
    databases: str | None,
    database: str | None = None,
    encoding: str | None = None,
    *,
    described: bool = True,
) -> Imported:
    """With `database`, every question runs on it, and `databases` only tells which tables are whose."""
    if not (databases or database):
        hint = msg("Give --databases with their folder, or --database with one that holds every table.")
        raise SqlJuryError(msg("The import needs to know where the databases are."), hint)
    found, left_out = named_cases(json_table(read_text(path, encoding), path), BIRD)
    places = {case.database: place for case, place in reversed(found)}
    cases = [case for case, _ in found]
    where = databases or str(path.parent / "dev_databases")
    if database:
        locations = dict.fromkeys(places, database_location(database))
    else:
        folder = Databases(where)
        locations = {case.database: folder.locate(case.database, places[case.database]) for case in cases}
    files = {name: _description_files(_home(where, name)) for name in places}
    warnings: list[Words] = []
    if database:
        tables = _tables(cases, files, [path.parent, Path(where), Path(where).parent], warnings)
        cases = [replace(case, tables=tables.get(case.database, ()), tags=(case.database,)) for case in cases]
    usual = None if encoding or any(_KANA.search(case.question) for case in cases) else "cp1252"
    descriptions: dict[str, dict[str, str]] = {}
    for name in sorted(files) if described else ():
        for file in files[name]:
            try:
                said = dict(_descriptions(_sheet(file, encoding, usual), file.stem))
            except SqlJuryError as error:
                warnings.append(msg("Descriptions left out: {cause} {hint}", cause=error.words, hint=error.hint_words))
                continue
            descriptions.setdefault(relative_location(output, locations[name]), {}).update(said)
    context: dict[str, object] = {"descriptions_by_database": descriptions}
    if len(set(locations.values())) == 1:
        context = {"descriptions": next(iter(descriptions.values()), {})}
    cases = with_unique_ids([replace(case, database=locations[case.database]) for case in cases])
    return Imported(cases, left_out, context=context if any(descriptions.values()) else {}, warnings=warnings)


def _home(where: str, name: str) -> Path | None:
    """The folder of one of BIRD's databases, which holds its descriptions."""
    if "://" in where or Path(name).name != name or name == "..":
        return None
    if "{name}" not in where:
        return Path(where) / name
    path = Path(where.replace("{name}", name))
    return path if path.is_dir() else path.parent if "{name}" in str(Path(where).parent) else None


def _description_files(home: Path | None) -> list[Path]:
    """Leaves out hidden files, such as the ._TABLE.csv of an archive made on macOS."""
    try:
        files = sorted((home / _FOLDER).iterdir()) if home else []
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise SqlJuryError(msg("{path} cannot be read: {cause}.", path=error.filename, cause=os_cause(error))) from None
    return [file for file in files if file.suffix.lower() == ".csv" and not file.name.startswith(".")]


def _sheet(file: Path, encoding: str | None, usual: str | None) -> Table:
    """`usual` is the encoding that BIRD publishes in, for a file with too few accents to tell."""
    if not file.resolve().is_relative_to(file.parent.resolve()):  # its text is sent to a model
        raise SqlJuryError(msg("{path} is a link that leaves its folder.", path=file), msg("Copy the file there."))
    try:
        read_text(file, encoding)
    except SqlJuryError:
        if usual is None:
            raise
        encoding = usual
    try:
        return read_sheet(file, {_COLUMN[0]: _COLUMN}, encoding, ragged=True)
    except SqlJuryError as error:  # a sheet's hints name options that this import lacks
        raise SqlJuryError(error.words, msg("Mend the file, and import again with --force.")) from None


def _descriptions(sheet: Table, table: str) -> Iterator[tuple[str, str]]:
    columns = {name: sheet.spelt(name, name) for name in _SAID} | {"column": sheet.called(_COLUMN)[0]}
    for row in sheet.rows(columns):
        column = row.cells["column"]
        parts = {bare(text): text for name in _SAID if (text := " ".join(row.cells.get(name, "").split()))}
        parts.pop(bare(column), None)  # the column's own name says nothing new
        if column and parts:
            yield f"{table.strip()}.{column}", "; ".join(parts.values())


def _tables(
    cases: Sequence[Case], files: dict[str, list[Path]], folders: list[Path], warnings: list[Words]
) -> dict[str, tuple[str, ...]]:
    """The tables of each of BIRD's databases, from dev_tables.json or else from its description files."""
    listing = next((file for folder in folders if (file := folder / "dev_tables.json").is_file()), None)
    listed = _listed(listing) if listing else {}
    tables = {}
    for name in sorted(files):
        # A table may have no description file, and the questions that read it must still see it.
        read = (table for case in cases if case.database == name for table in _tables_read(case.queries[0]))
        names = listed.get(name) or ([*(file.stem.strip() for file in files[name]), *read] if files[name] else [])
        # A run refuses a name that matches no table, and SQLite's own tables are in no copy.
        names = [table for table in names if not table.startswith("sqlite_")]
        tables[name] = tuple({table.casefold(): table for table in names}.values())
        if not names:
            warnings.append(
                msg(
                    "Questions on {name} see every table, as no dev_tables.json or descriptions name its own.",
                    name=name,
                )
            )
    return tables


def _listed(path: Path) -> dict[str, list[str]]:
    try:
        return {
            one.db_id: one.table_names_original for one in msgspec.json.decode(read_text(path), type=list[_Listing])
        }
    except msgspec.MsgspecError as error:
        cause = msg("{path} is not BIRD's list of tables: {cause}.", path=path, cause=error)
        raise SqlJuryError(cause, msg("Use the file as it is published, or move it away.")) from None


def _tables_read(gold: str) -> list[str]:
    query = parse(gold, "sqlite") or parse(gold, "postgres") or parse(gold, "mysql")
    return [table.name for table in Lineage(query, Schema("sqlite")).table_nodes()] if query else []
