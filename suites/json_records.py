"""The objects of a JSON array or of a JSON Lines file, as rows of text."""

from collections.abc import Sequence
from pathlib import Path

from sqljury.core.errors import SqlJuryError
from sqljury.core.yaml_values import parse_json
from sqljury.suites.sheets import Headers, Row


def json_rows(text: str, path: Path, headers: Headers, required: Sequence[str]) -> list[Row]:
    """Numbers stay as they were typed, and null is empty text."""
    if text.lstrip().startswith("["):
        items = parse_json(text, path, str)
        assert isinstance(items, list)
        records = [(f"{path}, item {number}", item) for number, item in enumerate(items, 1)]
    else:
        lines = enumerate(text.split("\n"), 1)
        records = [(f"{path}, line {n}", parse_json(line, path, str, line=n)) for n, line in lines if line.strip()]
    return [_row(place, record, headers, required) for place, record in records]


def json_text(value: object, place: str, name: str) -> str:
    if not isinstance(value, str | None):
        raise SqlJuryError(f"{place}: `{name}` must be text.", "Write it as a JSON string.")
    # Half of a surrogate pair, as in a reply that was cut off, could not be stored.
    return (value or "").encode(errors="replace").decode().strip()


def _row(place: str, record: object, headers: Headers, required: Sequence[str]) -> Row:
    shape = f"Each record is an object with {', '.join(headers[field][0] for field in required)}."
    if not isinstance(record, dict):
        raise SqlJuryError(f"{place}: this is not an object.", shape)
    given = {key.strip().lower(): value for key, value in record.items()}
    cells = {}
    for field, names in headers.items():
        if name := next((name for name in names if name.lower() in given), None):
            cells[field] = json_text(given[name.lower()], place, name)
        elif field in required:
            raise SqlJuryError(f"{place}: `{names[0]}` is missing.", shape)
    return Row(place, cells)
