"""A name where the gold has an id, proven by looking the id up in the table that it is the key of."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from sqlglot import exp

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.forms.keys import names_an_id
from sqljury.core.compare.forms.reading import Reading
from sqljury.core.compare.forms.reshaped import base_of, doubted
from sqljury.core.compare.forms.split_columns import joined_up
from sqljury.core.compare.question import asks_for_id
from sqljury.core.compare.result import Column, Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import quoted
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.messages import listed, msg
from sqljury.core.sql.lineage import table_node

_RULE = "name_for_id"
_NAME = re.compile(r"name|title|label|^(family|given)$|名|姓|タイトル", re.IGNORECASE)
_MOST_PARTS = 3
_MOST_ROWS = 50_000


def is_a_name(column: str) -> bool:
    return bool(_NAME.search(column))


def readings(gold: Column, answer: Result, settings: Settings) -> Iterator[Reading]:
    run = base_of(answer).run
    if not run or not gold.types <= {int, str, type(None)} or not any(str in one.types for one in answer.columns):
        return
    if not (found := gold.derived(keyed_table)):
        return
    table, key = found
    if table.name.isalnum() and table.name.lower() not in base_of(answer).sql.lower():
        return  # as `_names_in` would find, but without parsing the answer
    columns = [column for column in answer.columns if str in column.types and _names_in(column, table, key)]
    is_id_asked = asks_for_id(settings.question)
    if is_id_asked:  # then a name that the gold gives as well cannot stand for both
        columns = [column for column in columns if all(column.stored != one.stored for one in gold.result.columns)]
    columns = [column for column in columns if all(map(is_a_name, _names_in(column, table, key)))] or columns
    for sources in [(column,) for column in columns] + ([tuple(columns)] if 1 < len(columns) <= _MOST_PARTS else []):
        parts = tuple(sorted({name for source in sources for name in _names_in(source, table, key)}))
        is_named = all(map(is_a_name, parts))
        # The rest of the table is needed for rows beyond the gold's, and to see that other texts tell its rows apart.
        ids = gold.derived(_ids_by_name, table, key, parts, len(answer) > len(gold.values) or not is_named, run)
        if not is_named and any(len(found) > 1 for found in ids.values()):
            continue
        names = list(map(joined_up, *(source.values for source in sources)))
        if reading := _reading(gold, sources, [ids.get(name, []) for name in names], table):
            if not is_named or is_id_asked:
                doubt = msg(
                    "each {gold} is identified by {column}, but the id itself may be wanted",
                    column=listed([named(one) for one in sources]),
                    gold=named(gold),
                )
                reading = reading._replace(use=doubted(_RULE, doubt))
            yield reading


def keyed_table(gold: Column) -> tuple[TableInfo, str] | None:
    """The table whose rows the column identifies, with its key. Where no key is declared, names decide."""
    lineage, schema = gold.result.lineage, gold.result.schema
    base = lineage.base_column(gold.definitions[0]) if lineage and gold.definitions else None
    if lineage and not base:
        return None
    name = base[1].name if base else gold.name
    if base and (parent := referred_to(base[0], name, schema)):
        return parent
    if base and base[0].primary_key == (name,):
        return (base[0], name) if names_an_id(name) else None
    if not names_an_id(name):
        return None
    stem = re.sub(r"_?(id|code|cd|no|key|番号|コード)$", "", name.lower())
    for table in schema.tables:
        is_its_table = bool(stem) and table.name.lower() in (stem, f"{stem}s", f"{stem}es", f"{stem[:-1]}ies")
        for column in table.columns:
            is_same = column.name.lower() == name.lower()
            if (is_same and table.primary_key == (column.name,) and stem) or (
                is_its_table and (is_same or column.name.lower() == "id")
            ):
                return table, column.name
    return (base[0], name) if base and not stem else None


def referred_to(table: TableInfo, column: str, schema: Schema) -> tuple[TableInfo, str] | None:
    for key in table.foreign_keys:
        if key.columns == (column,):
            for other in schema.tables:
                referred = key.references or other.primary_key
                if (other.name.lower(), other.namespace) == (key.table.lower(), key.namespace) and referred:
                    return other, referred[0]
    return None


def _names_in(column: Column, table: TableInfo, key: str) -> list[str]:
    """The table's columns that this column is made of, if it is made of nothing else."""
    own = {one.name.lower(): one.name for one in table.columns if one.name != key}
    stored = column.stored
    is_own = all(one.table == table.name.lower() and one.name in own for one in stored)
    return [own[one.name] for one in stored] if is_own and len(stored) <= _MOST_PARTS else []


def _ids_by_name(
    gold: Column, table: TableInfo, key: str, parts: tuple[str, ...], is_whole: bool, run: Run
) -> dict[str, list[Any]]:
    columns = [exp.column(name, quoted=True) for name in (key, *parts)]
    query = exp.select(*columns).from_(table_node(table)).limit(_MOST_ROWS)
    if not is_whole:
        query = query.where(columns[0].isin(*(value for value in gold.bag if value is not None)))
    found = run(query.sql(gold.result.schema.dialect))
    ids: dict[str, list[Any]] = {}
    for value, *words in found.rows if isinstance(found, Table) else ():
        for name in {joined_up(*order) for order in permutations(words)} - {""}:
            ids.setdefault(name, []).append(value)
    return ids


def _reading(gold: Column, sources: tuple[Column, ...], ids: list[list[Any]], table: TableInfo) -> Reading | None:
    source, values, shared_name = sources[0], [], None
    left = dict(gold.bag)
    for row, candidates in enumerate(ids):
        listed_ids = [value for value in candidates if value in gold.bag]
        if len(listed_ids) > 1:
            shared_name = source.values[row]
            listed_ids.sort(key=lambda value: (left[value] <= 0, -_in_common(gold, value, source.result, row)))
            left[listed_ids[0]] -= 1
        values.append(listed_ids[0] if listed_ids else candidates[0] if candidates else source.values[row])
    if gold.bag.keys().isdisjoint(value for value, candidates in zip(values, ids, strict=True) if candidates):
        return None
    words = {"column": listed([named(one) for one in sources]), "gold": named(gold), "table": table.name}
    use = RuleUse(_RULE, msg("{column} gives the name that {table} has for each {gold}", **words))
    if shared_name is not None:
        doubt = msg(
            "{column} stands for the gold's {gold}, but several are called {name}", name=quoted(shared_name), **words
        )
        use = doubted(_RULE, doubt)
    return Reading(gold, sources, values, use)


def _in_common(gold: Column, value: Any, answer: Result, row: int) -> int:
    """How many cells the answer's row shares with a row of the gold's that has this id."""
    cells = set(answer.rows[row])
    return max(len(cells.intersection(other)) for other in gold.result.rows if other[gold.position] == value)
