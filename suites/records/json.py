"""The objects of a JSON array or of a JSON Lines file, as a table."""

import re
from collections import Counter
from pathlib import Path

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.yaml_values import parse_json
from sqljury.suites.records.column_names import ID, QUESTION
from sqljury.suites.records.table import Table, bare


def is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(re.match(r'\s*+(\[\s*+)?\{\s*+"', text))


def json_table(text: str, path: Path) -> Table:
    """Numbers stay as they were typed. Keys that differ only in spelling are one column, unless a record has both."""
    records: list[tuple[str, dict[str, object]]] = []
    for place, record in _records(text, path):
        if not isinstance(record, dict):
            raise SqlJuryError(f"{place}: this is not an object.", 'Write each record as {"key": "value"}.')
        records.append((place, record))
    shapes = dict.fromkeys(tuple(record) for _, record in records)
    twins = {name for keys in shapes for name, count in Counter(map(bare, keys)).items() if count > 1}
    first: dict[str, str] = {}
    names = {key: key if bare(key) in twins else first.setdefault(bare(key), key) for keys in shapes for key in keys}
    columns = {name: column for column, name in enumerate(dict.fromkeys(names.values()))}
    values = [(place, {columns[names[key]]: value for key, value in record.items()}) for place, record in records]
    return Table(str(path), list(columns), values)


def _records(text: str, path: Path) -> list[tuple[str, object]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines or (len(lines) > 1 and re.match(r'\s*\{\s*"', lines[0][1]) and not lines[0][1].rstrip().endswith("[")):
        return [(f"{path}, line {n}", parse_json(line, path, str, line=n)) for n, line in lines]
    whole = parse_json(text, path, str)
    if isinstance(whole, dict):
        # A list under a key, as in {"questions": [...]}, unless the object is itself a record.
        lists = [value for value in whole.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
        own = {bare(key) for key, value in whole.items() if isinstance(value, str)}
        if len(lists) == 1 and own.isdisjoint(map(bare, (*QUESTION, ID[0], "sql"))):
            whole = lists[0]
    if not isinstance(whole, list):
        return [(f"{path}, line {lines[0][0]}", whole)]
    return [(f"{path}, item {number}", item) for number, item in enumerate(whole, 1)]
