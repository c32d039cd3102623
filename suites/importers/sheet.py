"""A CSV or Excel sheet of questions and SQL, with English or Japanese headers."""

from pathlib import Path

from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.suites.importers.output import Databases, case_in, database_location, require
from sqljury.suites.sheets import Row, read_sheet

HEADERS = {
    "id": ("id", "case", "case_id", "question_id", "no", "番号", "項番"),
    "question": ("question", "questions", "質問", "質問文", "問題", "設問"),
    "gold": ("gold", "gold_sql", "expected_sql", "正解SQL", "sql", "query", "正解", "SQL文", "クエリ"),
    "evidence": ("evidence", "hint", "ヒント", "補足"),
    "difficulty": ("difficulty", "level", "難易度"),
    "type": ("type", "category", "種類", "種別", "分類", "カテゴリ"),
    "tags": ("tags", "tag", "タグ"),
    "database": ("database", "db", "db_id", "db_name", "データベース"),
}


def sheet_cases(
    path: Path, database: str | None, databases: Databases | None, encoding: str | None = None
) -> list[Case]:
    """`database` serves the rows that name none, and `databases` those that do."""
    shared = database_location(database) if database else None
    rows = read_sheet(path, HEADERS, ("question", "gold"), encoding)
    if not databases and len({row.cells.get("database") for row in rows} - {None, ""}) > 1:
        raise SqlJuryError(f"{path}: its rows name several databases.", "Give their folder with --databases.")
    cases: dict[str, Case] = {}
    for position, row in enumerate(rows, 1):
        require(row, "question", "gold", *(["id"] if "id" in row.cells else []))
        case = case_in(row, row.cells.get("id") or f"q{position:02}", _database(row, shared, databases))
        if cases.setdefault(case.id, case) is not case:
            raise SqlJuryError(f"{row.place}: the id {case.id!r} is repeated.", "Give each row an id of its own.")
    return list(cases.values())


def _database(row: Row, shared: str | None, databases: Databases | None) -> str:
    if databases and (name := row.cells.get("database")):
        return databases.locate(name, row.place)
    if not shared:
        hint = "Give it with --database, or add a `database` column and give --databases."
        raise SqlJuryError(f"{row.place}: this question has no database.", hint)
    return shared
