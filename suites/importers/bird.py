"""BIRD's questions, with their evidence, from a JSON array or JSON Lines."""

from pathlib import Path

from sqljury.core.domain.suite import Case
from sqljury.core.text_file import read_text
from sqljury.suites.importers.output import Databases, case_in, require, with_unique_ids
from sqljury.suites.json_records import json_rows

_HEADERS = {
    "id": ("question_id",),
    "database": ("db_id",),
    "question": ("question",),
    "evidence": ("evidence",),
    "gold": ("SQL",),
    "difficulty": ("difficulty",),
}
_REQUIRED = ("database", "question", "gold")


def bird_cases(path: Path, databases: Databases, encoding: str | None = None) -> list[Case]:
    cases = []
    for position, row in enumerate(json_rows(read_text(path, encoding), path, _HEADERS, _REQUIRED)):
        require(row, *_REQUIRED)
        case_id = row.cells.get("id") or str(position)  # the training set has no ids
        cases.append(case_in(row, case_id, databases.locate(row.cells["database"], row.place)))
    return with_unique_ids(cases)
