"""BIRD's questions, with their evidence, from a JSON array or JSON Lines."""

from pathlib import Path

from sqljury.core.domain.suite import Case
from sqljury.core.text_file import read_text
from sqljury.suites.importers.output import Databases, require, with_unique_ids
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
        cases.append(
            Case(
                id=row.cells.get("id") or str(position),  # the training set has no ids
                question=row.cells["question"],
                golds=(row.cells["gold"],),
                database=databases.locate(row.cells["database"], row.place),
                evidence=row.cells.get("evidence", ""),
                difficulty=row.cells.get("difficulty") or None,
            )
        )
    return with_unique_ids(cases)
