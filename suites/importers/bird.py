"""BIRD's questions, with their evidence, from a JSON array or JSON Lines."""

from pathlib import Path

from sqljury.core.files.text import read_text
from sqljury.suites.importers.output import Databases, Imported, benchmark_rows, case_in, complete_rows, with_unique_ids
from sqljury.suites.records.json import json_table

_HEADERS = {
    "id": "question_id",
    "database": "db_id",
    "question": "question",
    "evidence": "evidence",
    "gold": "SQL",
    "difficulty": "difficulty",
}
_REQUIRED = ("database", "question", "gold")


def bird_cases(path: Path, databases: Databases, encoding: str | None = None) -> Imported:
    table = json_table(read_text(path, encoding), path)
    rows, left_out = complete_rows(benchmark_rows(table, _HEADERS, _REQUIRED), *_REQUIRED)
    cases = []
    for position, row in rows:
        case_id = row.cells.get("id") or str(position)  # the training set has no ids
        cases.append(case_in(row, case_id, databases.locate(row.cells["database"], row.place)))
    return Imported(with_unique_ids(cases), left_out)
