"""Spider's questions, with its hardness as the difficulty."""

from pathlib import Path

from sqljury.core.domain.suite import Case
from sqljury.core.text_file import read_text
from sqljury.suites.importers.output import Databases, require
from sqljury.suites.importers.spider_hardness import hardness
from sqljury.suites.json_records import json_rows

_HEADERS = {"database": ("db_id",), "question": ("question",), "gold": ("query",)}


def spider_cases(path: Path, databases: Databases, encoding: str | None = None) -> list[Case]:
    cases = []
    for position, row in enumerate(json_rows(read_text(path, encoding), path, _HEADERS, list(_HEADERS))):
        require(row, *_HEADERS)
        cases.append(
            Case(
                id=str(position),
                question=row.cells["question"],
                golds=(row.cells["gold"],),
                database=databases.locate(row.cells["database"], row.place),
                difficulty=hardness(row.cells["gold"]),
            )
        )
    return cases
