"""A CSV, Excel or JSON list of questions and SQL, with English or Japanese names for its columns."""

from collections.abc import Mapping
from pathlib import Path

from sqljury.core.domain.suite import Case
from sqljury.core.engines.local_files import WORKBOOKS
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text
from sqljury.core.messages import either, msg
from sqljury.suites.importers.output import Databases, Imported, case_in, complete_rows, database_location
from sqljury.suites.records.readers import is_json, json_table, read_sheet
from sqljury.suites.records.table import ANSWER, EITHER, GOLD, ID, QUESTION, Table, bare

HEADERS = {
    "gold": (*GOLD, *EITHER),
    "question": (*QUESTION, "query", "prompt", "input", "instruction", "text"),
    "id": ("id", *ID),
    "evidence": ("evidence", "hint", "ヒント", "補足"),
    "difficulty": ("difficulty", "level", "難易度"),
    "type": ("type", "category", "種類", "種別", "分類", "カテゴリ"),
    "tags": ("tags", "tag", "タグ"),
    "database": ("database", "db", "db_id", "db_name", "データベース"),
}
_REQUIRED = ("question", "gold")


def sheet_cases(
    path: Path, database: str | None, databases: Databases | None, encoding: str | None, choices: Mapping[str, str]
) -> Imported:
    """The sheet's cases. `database` serves rows that name none, and `choices` names columns by field."""
    shared = database_location(database) if database else None
    if path.suffix.lower() not in WORKBOOKS and is_json(path, text := read_text(path, encoding)):
        table = json_table(text, path)
    else:
        wanted = {field: [choices[field]] if field in choices else HEADERS[field] for field in _REQUIRED}
        table = read_sheet(path, wanted, encoding)
    columns = _columns(table, choices) if table.records else {}
    rows = table.rows(columns)
    named = {row.cells.get("database") for row in rows} - {None, ""}
    if not databases and len(named) > 1:
        raise SqlJuryError(
            msg("{path}: its rows name several databases.", path=path), msg("Give their folder with --databases.")
        )
    if rows and not shared and not (databases and named):
        hint = msg("Give it with --database, or add a `database` column and give --databases.")
        raise SqlJuryError(msg("{place}: this question has no database.", place=rows[0].place), hint)
    complete, left_out = complete_rows(rows, *_REQUIRED, *([] if shared else ["database"]))
    cases: dict[str, Case] = {}
    for position, row in complete:
        name = row.cells.get("database")
        location = databases.locate(name, row.place) if databases and name else str(shared)
        case = case_in(row, row.cells.get("id") or f"q{position + 1:02}", location)
        if cases.setdefault(case.id, case) is not case:
            raise SqlJuryError(
                msg("{place}: the id {case} is repeated.", place=row.place, case=repr(case.id)),
                msg("Give each row an id of its own."),
            )
    return Imported(list(cases.values()), left_out, {field: table.names[at] for field, at in columns.items()})


def _columns(table: Table, choices: Mapping[str, str]) -> dict[str, int]:
    columns = table.chosen(choices)
    for field, names in HEADERS.items():
        if field not in columns:
            free = [column for column in table.called(names) if column not in columns.values()]
            columns[field] = table.first(_golds(table, free) if field == "gold" else free, field)
        if field in _REQUIRED and columns[field] is None:
            raise table.missing(field, names)
    found = {field: column for field, column in columns.items() if column is not None}
    if "gold" not in choices:
        _refuse_other_golds(table, found)
    for _, record in table.records:
        if (column := columns["tags"]) is not None and isinstance(tags := record.get(column), list):
            record[column] = ",".join(map(str, tags))
    return found


def _refuse_other_golds(table: Table, columns: Mapping[str, int]) -> None:
    """Raise if another column holds other SQL, and has as good a claim by its name to be the gold."""
    gold, named = columns["gold"], table.called(GOLD)
    others = set(named if gold in named else range(len(table.names))) - {*columns.values(), *table.called(ANSWER)}
    golds = [value or "" for value in table.values(gold)]
    if rivals := [at for at in sorted(others) if table.holds_sql(at) and [v or "" for v in table.values(at)] != golds]:
        names = either(f"`{table.names[at]}`" for at in [gold, *rivals][:10])
        raise SqlJuryError(
            msg("{place}: the gold could be in {names}.", place=table.place, names=names),
            msg("Choose with --column gold=NAME."),
        )


def _golds(table: Table, columns: list[int]) -> list[int]:
    """The columns that hold SQL, since `expected` may hold a result and `query` the question."""
    named_sql = [column for column in columns if "sql" in bare(table.names[column])]
    return list(filter(table.holds_sql, columns)) or named_sql
