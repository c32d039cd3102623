"""Imports Spider 2.0-lite's local cases, whose golds are tables."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from sqljury.core.domain.gold import GoldTable
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError, error_on_line
from sqljury.core.files.text import read_text
from sqljury.core.gold_tables.read import Sheet, csv_sheet
from sqljury.core.messages import msg
from sqljury.suites.importers.output import Databases, Imported, complete_rows, relative_location
from sqljury.suites.records.readers import json_table
from sqljury.suites.records.table import Row

_FIELDS = {"id": "instance_id", "database": "db", "question": "question", "document": "external_knowledge"}
_LAYOUT_HINT = msg("Keep Spider 2.0's folders evaluation_suite and resource beside the file, as they are published.")


class _Standard(msgspec.Struct):
    """How one case is scored."""

    instance_id: str
    condition_cols: list[Any] | None = None
    ignore_order: bool = False


def spider2_cases(path: Path, databases: Databases, output: Path, encoding: str | None = None) -> Imported:
    """The cases that run on SQLite. A table from outside the folder of `output` is among the files to copy."""
    table = json_table(read_text(path, encoding), path)
    columns = {field: table.spelt(name, field) for field, name in _FIELDS.items()}
    rows, left_out = complete_rows(table.rows(columns), "id", "database", "question")
    local = [row for _, row in rows if row.cells["id"].startswith("local")]
    if others := len(rows) - len(local):
        left_out.append(
            msg("{path}: {others} of its questions, which run on BigQuery or Snowflake.", path=path, others=others)
        )
    gold_folder = path.parent / "evaluation_suite" / "gold"
    standards = _standards(gold_folder / "spider2lite_eval.jsonl") if local else {}
    files = sorted((gold_folder / "exec_result").glob("*.csv"))
    cases, copies = [], dict[Path, Path]()
    for row in local:
        name = row.cells["id"]
        database = databases.locate(row.cells["database"], row.place)
        own = [file for file in files if name in (file.stem, file.stem.rpartition("_")[0])]
        if not own or name not in standards:
            left_out.append(
                msg(
                    "{place}: {name} has no gold in {gold_folder}.", place=row.place, name=name, gold_folder=gold_folder
                )
            )
            continue
        golds = []
        for file, positions in zip(own, _counted(standards[name], len(own)), strict=True):
            copy = _name_in_suite(file, output)
            try:
                golds.append(_gold(csv_sheet(file), copy, positions))
            except SqlJuryError as error:
                left_out.append(error.message)
                continue
            if (output.parent / copy).resolve() != file.resolve():
                copies[output.parent / copy] = file
        ordered = None if standards[name].ignore_order else True
        if golds:
            question, evidence = row.cells["question"], _document(row, path)
            cases.append(Case(name, question, tuple(golds), database, evidence, ordered=ordered))
    return Imported(cases, left_out, copies=copies)


def _standards(path: Path) -> dict[str, _Standard]:
    if not path.is_file():
        raise SqlJuryError(msg("{path} is missing.", path=path), _LAYOUT_HINT)
    found = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                standard = msgspec.json.decode(line, type=_Standard)
                found[standard.instance_id] = standard
        except msgspec.MsgspecError as error:
            raise error_on_line(path, number, str(error), msg("Use the file as it is published.")) from None
    return found


def _counted(standard: _Standard, golds: int) -> Iterator[list[Any]]:
    """For each gold, the positions of the columns that count. None of them means all."""
    given = [each for each in standard.condition_cols or [] if each is not None]
    is_nested = bool(given) and all(isinstance(each, list) for each in given)
    for number in range(golds):
        yield (given[number] if number < len(given) else []) if is_nested else given


def _gold(sheet: Sheet, file: str, positions: list[Any]) -> GoldTable:
    everything = range(len(sheet.names))
    if strays := [position for position in positions if position not in everything]:
        raise SqlJuryError(
            msg("{place}: condition_cols names column {strays}, which it lacks.", place=sheet.place, strays=strays[0])
        )
    labels = [name if name and sheet.names.count(name) == 1 else str(n) for n, name in enumerate(sheet.names, 1)]
    columns = [labels[position] for position in positions]
    # A query wrote these cells, so what reads as no one number or date was text in its result.
    text = [labels[position] for position in positions or everything if _is_ambiguous(sheet, position)]
    entry = {"file": file} | {key: names for key, names in (("columns", columns), ("text", text)) if names}
    return GoldTable((), file, json.dumps(entry if len(entry) > 1 else file))


def _is_ambiguous(sheet: Sheet, position: int) -> bool:
    try:
        sheet.column(position)
    except SqlJuryError:
        return True
    return False


def _name_in_suite(file: Path, output: Path) -> str:
    if file.resolve().is_relative_to(output.resolve().parent):
        return relative_location(output, str(file))
    return f"{output.stem}-gold/{file.name}"


def _document(row: Row, path: Path) -> str:
    if not (name := row.cells.get("document")):
        return ""
    folder = path.parent / "resource" / "documents"
    # Its text is sent to a model, so the name must not lead elsewhere.
    if not (folder / name).is_file() or not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise SqlJuryError(
            msg("{place}: there is no document {name} in {folder}.", place=row.place, name=repr(name), folder=folder),
            _LAYOUT_HINT,
        )
    return read_text(folder / name).strip()
