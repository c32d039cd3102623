"""What the importers share: finding databases, making cases of rows, and writing them as a suite file."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.config.url_secrets import holds_secret
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text, write_text
from sqljury.core.messages import Words, msg
from sqljury.suites.editing.suite_text import case_values, suite_text
from sqljury.suites.records.table import Row
from sqljury.suites.sources import URL_HINT

_SUFFIXES = (".sqlite", ".duckdb", ".db", ".sqlite3", ".sql")


class Imported(NamedTuple):
    cases: Sequence[Case]
    left_out: Sequence[Words]  # for each entry that gave no case, its place and the reason
    columns: Mapping[str, str] = {}  # of a sheet, the column that each field was read from
    copies: Mapping[Path, Path] = {}  # files that the suite needs in its folder, each with its original
    context: Mapping[str, object] = {}  # the keys of the suite's context
    warnings: Sequence[Words] = ()  # about what was imported all the same


class Databases:
    """A folder that holds databases by name, or a path or URL with {name} in it."""

    def __init__(self, where: str) -> None:
        self._where = where
        self._found: dict[str, str] = {}

    def locate(self, name: str, place: Words) -> str:
        if name not in self._found:
            self._found[name] = self._search(name, place)
        return self._found[name]

    def _search(self, name: str, place: Words) -> str:
        if "://" in self._where and "{name}" not in self._where:
            hint = msg(
                "End it with /{name}. For BIRD in one database that holds every table, use --database.", name="{name}"
            )
            raise SqlJuryError(msg("The URL must say where a database's name goes."), hint)
        if "{name}" in self._where:
            return database_location(self._where.replace("{name}", name))
        folder = Path(self._where)
        files = [base / f"{name}{suffix}" for suffix in _SUFFIXES for base in (folder / name, folder)]
        for path in [*files, folder / name]:
            if os.path.exists(path):  # noqa: PTH110  # Path.exists raises on a name that is too long
                return str(path.absolute())
        hint = msg("--databases names the folder that holds NAME/NAME.sqlite, or NAME.duckdb and the like.")
        raise SqlJuryError(
            msg("{place}: there is no database {name} in {folder}.", place=place, name=repr(name[:80]), folder=folder),
            hint,
        )


def database_location(given: str) -> str:
    if holds_secret(given):
        raise SqlJuryError(msg("The database's URL holds a password, a key or a plugin."), URL_HINT)
    if "://" in given:
        return given
    if not os.path.exists(given):  # noqa: PTH110
        raise SqlJuryError(msg("There is no database at {given}.", given=given), msg("Check the path."))
    return str(Path(given).absolute())


def complete_rows(rows: Sequence[Row], *required: str) -> tuple[list[tuple[int, Row]], list[Words]]:
    """The rows that have every required cell, each with its position among all, and why the others are left out."""
    complete, left_out = [], list[Words]()
    for position, row in enumerate(rows):
        if empty := next((field for field in required if not row.cells.get(field)), None):
            left_out.append(msg("{place}: the {empty} is empty.", place=row.place, empty=empty))
        else:
            complete.append((position, row))
    return complete, left_out


def case_in(row: Row, case_id: str, database: str) -> Case:
    cells = row.cells
    return Case(
        id=case_id,
        question=cells["question"],
        golds=(cells["gold"],),
        database=database,
        evidence=cells.get("evidence", ""),
        difficulty=cells.get("difficulty") or None,
        type=cells.get("type") or None,
        tags=tuple(filter(None, map(str.strip, re.split("[,;、，\n]", cells.get("tags", ""))))),
    )


def with_unique_ids(cases: Sequence[Case]) -> list[Case]:
    """The cases, with a suffix on each repeated id: 137, 137-2."""
    given = {case.id for case in cases}
    last: dict[str, int] = {}
    unique = []
    for case in cases:
        number = last[case.id] = last.get(case.id, 0) + 1
        while number > 1 and f"{case.id}-{number}" in given:
            number = last[case.id] = number + 1
        unique.append(case if number == 1 else replace(case, id=f"{case.id}-{number}"))
    return unique


def require_yaml(output: Path) -> None:
    if output.suffix.lower() not in (".yaml", ".yml"):
        raise SqlJuryError(
            msg("{output}: the suite is written as YAML.", output=output), msg("Give -o a name that ends in .yaml.")
        )


def refuse_existing(output: Path, force: bool) -> None:
    require_yaml(output)
    if output.exists() and not force:
        raise SqlJuryError(
            msg("{output} already exists.", output=output), msg("Choose another name, or replace it with --force.")
        )


def write_suite(
    output: Path, suite_id: str, cases: Sequence[Case], settings: Mapping[str, object] | None = None
) -> None:
    """Write the suite file, with each database's absolute path made relative to it."""
    names = {location: relative_location(output, location) for location in {case.database for case in cases}}
    shared = next(iter(names.values())) if len(names) == 1 else None
    head = {"id": suite_id, "version": 1, **({"database": shared} if shared else {}), **(settings or {})}
    listed = [case_values(replace(case, database=names[case.database]), shared) for case in cases]
    write_text(output, suite_text(head, listed))


def copy_beside(output: Path, file: Path, text: str, force: bool) -> str:
    """The name that the suite gives a prompt file. One from elsewhere is copied into the suite's folder."""
    if file.resolve().is_relative_to(output.resolve().parent):
        return relative_location(output, str(file))
    copy = output.with_name(file.name)
    if copy == output or (copy.exists() and not force and read_text(copy) != text):
        raise SqlJuryError(
            msg("{copy} is in the way of a copy of {file}.", copy=copy, file=file),
            msg("Write the suite to another folder."),
        )
    write_text(copy, text)
    return copy.name


def copy_files(copies: Mapping[Path, Path], force: bool) -> None:
    texts = {copy: read_text(original) for copy, original in copies.items()}
    for copy, text in texts.items():
        if copy.exists() and not force and read_text(copy) != text:
            raise SqlJuryError(
                msg("{copy} is in the way of a copy of {copies}.", copy=copy, copies=copies[copy]),
                msg("Move it, or add --force."),
            )
    for copy, text in texts.items():
        write_text(copy, text)


def relative_location(output: Path, location: str) -> str:
    if "://" in location:
        return location
    try:
        return Path(os.path.relpath(Path(location).resolve(), output.resolve().parent)).as_posix()
    except ValueError:  # on another Windows drive
        return location
