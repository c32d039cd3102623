"""Spider's questions, with its hardness as the difficulty."""

from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.suite import Case
from sqljury.core.text_file import read_text
from sqljury.suites.importers.output import Databases, case_in, require
from sqljury.suites.importers.spider_hardness import hardness
from sqljury.suites.json_records import json_rows

_HEADERS = {"database": ("db_id",), "question": ("question",), "gold": ("query",)}


def spider_cases(path: Path, databases: Databases, encoding: str | None = None) -> list[Case]:
    cases = []
    for position, row in enumerate(json_rows(read_text(path, encoding), path, _HEADERS, list(_HEADERS))):
        require(row, *_HEADERS)
        case = case_in(row, str(position), databases.locate(row.cells["database"], row.place))
        cases.append(replace(case, difficulty=hardness(row.cells["gold"])))
    return cases
