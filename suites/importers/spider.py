"""Spider's questions, with its hardness as the difficulty."""

from pathlib import Path

from msgspec.structs import replace

from sqljury.core.text_file import read_text
from sqljury.suites.importers.output import Databases, Imported, benchmark_rows, case_in, complete_rows
from sqljury.suites.importers.spider_hardness import hardness
from sqljury.suites.json_records import json_table

_HEADERS = {"database": "db_id", "question": "question", "gold": "query"}


def spider_cases(path: Path, databases: Databases, encoding: str | None = None) -> Imported:
    table = json_table(read_text(path, encoding), path)
    rows, left_out = complete_rows(benchmark_rows(table, _HEADERS, list(_HEADERS)), *_HEADERS)
    cases = []
    for position, row in rows:
        case = case_in(row, str(position), databases.locate(row.cells["database"], row.place))
        cases.append(replace(case, difficulty=hardness(row.cells["gold"])))
    return Imported(cases, left_out)
