"""Finds out whether a gold's filters allow a group that it has no row for, by running them on that group's keys."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from sqlglot import exp

from sqljury.core.compare.conversions import as_datetimes
from sqljury.core.compare.forms.keys import figures_of
from sqljury.core.compare.forms.name_for_id import is_a_name, referred_to
from sqljury.core.compare.forms.periods import first_day, period_named
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import comparable
from sqljury.core.domain.database import ColumnInfo, TableInfo
from sqljury.core.domain.table import Row, Table
from sqljury.core.sql.lineage import BaseColumn, Definition, Lineage, table_node
from sqljury.core.sql.ties import outermost, row_limit

Base = tuple[TableInfo, ColumnInfo]
_MOST_STEPS = 200
_ROWS_PER_QUERY = 200
_MOST_PROBES = 4000
_MOST_GROUPS = 50_000


class _Spelt(NamedTuple):
    """An expression written in tables' columns, with no qualifiers."""

    node: exp.Expr | None  # None if it cannot be written so
    bases: frozenset[Base]


def allows(gold: Result, keys: dict[int, list[Any]], settings: Settings) -> list[bool | None]:
    """For each group, given as a list of values for each key column: allowed, left out, or None if unknown."""
    count, lineage = len(next(iter(keys.values()))), gold.lineage
    if not lineage or not gold.run:
        return [None] * count
    tree = lineage.tree
    conditions = [_spelt(one, lineage) for one in _conditions(tree)]
    is_cut = (row_limit(outermost(tree)) or len(gold) + 1) <= len(gold)
    if is_cut or any(_is_on_a_figure(one, lineage) for one in _conditions(tree)):
        return [False] * count
    # A running total does not fall to 0 in an empty month.
    windows = (node for n in figures_of(gold) for node in gold.columns[n].nodes if isinstance(node, exp.Window))
    is_unsure = any(window.args.get("order") for window in windows) or bool(tree.find(exp.SetOperation, exp.Offset))
    is_unsure = is_unsure or any(limit.parent is not outermost(tree) for limit in tree.find_all(exp.Limit))
    found: list[list[bool | None]] = [[None if is_unsure else True] * count]
    together: dict[frozenset[Base], dict[int, exp.Expr | None]] = {}
    for key in keys:
        definitions = gold.definitions[key]
        spelt = _spelt(definitions[0], lineage) if len(definitions) == 1 else _Spelt(None, frozenset())
        together.setdefault(spelt.bases, {})[key] = spelt.node
    for bases, nodes in together.items():
        groups = list(zip(*([_plain(value, gold, settings) for value in keys[key]] for key in nodes), strict=True))
        known = {tuple(_plain(row[key], gold, settings) for key in nodes): True for row in gold.table.rows}
        if (unseen := [group for group in groups if group not in known]) and len(bases) == 1:
            known = _probed(gold, next(iter(bases)), list(nodes.values()), conditions, unseen, settings) | known
        found.append([known.get(group) for group in groups])
    return [False if False in each else None if None in each else True for each in zip(*found, strict=True)]


def _conditions(tree: exp.Query) -> Iterator[exp.Expr]:
    for clause in tree.find_all(exp.Where, exp.Having, exp.Qualify, exp.Join):
        condition = clause.args.get("on") if isinstance(clause, exp.Join) else clause.this
        if condition and not isinstance(clause.parent, exp.Filter):
            for part in condition.flatten() if isinstance(condition, exp.And) else [condition.unnest()]:
                if not (
                    isinstance(part, exp.EQ) and all(isinstance(side, exp.Column) for side in part.iter_expressions())
                ):
                    yield part


def _is_on_a_figure(condition: exp.Expr, lineage: Lineage) -> bool:
    """Whether it chooses among groups by an aggregate or a rank. One in a subquery is only a bound."""
    own = [
        node
        for node in condition.walk(prune=lambda node: isinstance(node, exp.Query))
        if not isinstance(node, exp.Query)
    ]
    nodes = own + lineage.nodes_in(node for node in own if isinstance(node, exp.Column))
    return any(isinstance(node, exp.AggFunc | exp.Window) for node in nodes)


def _spelt(definition: Definition, lineage: Lineage) -> _Spelt:
    found = map(lineage.base_column, lineage.stored_in([definition]))
    bases, steps = frozenset(base for base in found if base), iter(range(_MOST_STEPS))

    def spell(node: Definition) -> exp.Expr | None:
        if base := lineage.base_column(node):
            return exp.column(base[1].name, quoted=True)
        if isinstance(node, BaseColumn | exp.Query | exp.AggFunc | exp.Window) or next(steps, None) is None:
            return None
        if isinstance(node, exp.Alias):
            return spell(node.this)
        if isinstance(node, exp.Column):
            meant = lineage.resolve(node)
            inner = spell(meant[0]) if len(meant) == 1 else None
            return inner and exp.paren(inner)
        if node.find(exp.Query, exp.AggFunc, exp.Window):
            return None
        copy = node.copy()
        for old, new in list(zip(node.find_all(exp.Column), copy.find_all(exp.Column), strict=True)):
            if (inner := spell(old)) is None:
                return None
            new.replace(inner)
        return copy

    return _Spelt(spell(definition), bases)


def _plain(value: Any, gold: Result, settings: Settings) -> Any:
    """One value for all the ways to write a day, a period or a number."""
    value = comparable(value)
    if isinstance(value, str) and value.isdecimal():
        return int(value)
    if dated := as_datetimes(gold.columns[0].rewritten([value]), settings.timezone):
        return dated.values[0]
    period = period_named(value) if isinstance(value, str) else None
    return (first_day(period) or tuple(sorted(period.items()))) if period else value


def _probed(
    gold: Result,
    base: Base,
    keys: list[exp.Expr | None],
    conditions: list[_Spelt],
    groups: list[Row],
    settings: Settings,
) -> dict[Row, bool]:
    """Whether the conditions on this column hold, for each group that some value of it falls into."""
    table, column = base
    is_stored = len(keys) == 1 and keys[0] is not None and isinstance(keys[0].unnest(), exp.Column)
    parent = referred_to(table, column.name, gold.schema) if is_stored else None
    # A name or an id stands for one row, so every filter on that row's table bears on it.
    is_entity = is_stored and (bool(parent) or _identifies(base))
    if parent:
        table, keys = parent[0], [exp.column(parent[1], quoted=True)]
    if is_stored and _is_filtered_from_afar(table, conditions, gold):
        return {}
    tests = []
    for node, bases in conditions:
        names = {
            one: _name_in(table, one, gold) if is_entity else one[1].name if one == base else None for one in bases
        }
        if any(names.values()):
            if node is None or not all(names.values()):
                return {}
            tests.append(_renamed(node, {one[1].name: name or "" for one, name in names.items()}))
    if None in keys:
        return {}
    if is_stored and not is_entity and not re.search("date|time", column.type, re.IGNORECASE):
        own = [one for one in conditions if one.node and one.bases and all(its[0] is table for its in one.bases)]
        if any(_identifies(its) for one in own for its in one.bases):
            return {}
        tests += [one.node for one in own if one.node and _is_decided_by(column, one.node, table, gold)]
    holds = exp.case().when(exp.and_(*tests), "1").else_("0") if tests else exp.Literal.number(1)
    query = exp.select(*filter(None, keys), holds).distinct()
    dialect = gold.schema.dialect
    queries = [query.from_(table_node(table)).limit(_MOST_GROUPS).sql(dialect)]
    days = [] if is_entity else _days(groups, tests, column)[:_MOST_PROBES]
    for start in range(0, len(days), _ROWS_PER_QUERY):
        cells = (
            _cell(day, column, dialect).as_(column.name, quoted=True).sql(dialect)
            for day in days[start : start + _ROWS_PER_QUERY]
        )
        queries.append(f"{query.sql(dialect)} FROM (SELECT {' UNION ALL SELECT '.join(cells)}) AS days")
    found: dict[Row, bool] = {}
    for sql in queries:
        result = gold.run(sql) if gold.run else None
        if not isinstance(result, Table):
            return {}
        for *values, held in result.rows:
            group = tuple(_plain(value, gold, settings) for value in values)
            found[group] = found.get(group, False) or bool(held)
    if not tests and not is_stored:
        labels = (node.name for key in filter(None, keys) for node in key.find_all(exp.Literal) if node.is_string)
        found |= {(_plain(label, gold, settings),): True for label in labels}
    return found


def _is_filtered_from_afar(table: TableInfo, conditions: list[_Spelt], gold: Result) -> bool:
    """Whether a filter on another table may choose among this one's rows, and not just among what is counted."""
    counted = {one.table for position in figures_of(gold) for one in gold.columns[position].stored}
    filtered = {its.name.lower() for one in conditions for its, _ in one.bases} - counted - {table.name.lower()}
    parents = {one.name.lower(): {key.table.lower() for key in one.foreign_keys} for one in gold.schema.tables}
    if table.name.lower() in counted:
        return False
    if not any(parents.values()):
        return bool(filtered) and len(gold.tables) > 2
    above = [table.name.lower()]
    for name in above:
        above += parents.get(name, set()).difference(above)
    below = {name for name in gold.tables if above[0] in parents.get(name, ())}
    return bool(below and filtered.intersection(above)) or (len(below) > 1 and bool(filtered & below))


def _identifies(base: Base) -> bool:
    table, column = base
    return is_a_name(column.name) or (column.name,) in (table.primary_key, *table.unique)


def _is_decided_by(key: ColumnInfo, test: exp.Expr, table: TableInfo, gold: Result) -> bool:
    """Whether the test is the same for all rows with one key, as a filter on the region is for a prefecture."""
    holds = exp.case().when(test, "1").else_("0")
    groups = exp.select("1").from_(table_node(table)).group_by(exp.column(key.name, quoted=True))
    mixed = groups.having(exp.Min(this=holds.copy()) < exp.Max(this=holds)).limit(1)
    found = gold.run(mixed.sql(gold.schema.dialect)) if gold.run else None
    return isinstance(found, Table) and not found.rows


def _name_in(table: TableInfo, base: Base, gold: Result) -> str | None:
    """What the table calls this column, if it is its own or refers to its key."""
    parent = referred_to(base[0], base[1].name, gold.schema)
    if base[0] is table:
        return base[1].name
    if (base[1].name,) == table.primary_key and base[1].name.lower() != "id":
        return base[1].name
    return parent[1] if parent and parent[0] is table else None


def _renamed(node: exp.Expr, names: dict[str, str]) -> exp.Expr:
    return node.transform(lambda one: exp.column(names[one.name], quoted=True) if isinstance(one, exp.Column) else one)


def _days(groups: list[Row], tests: Sequence[exp.Expr], column: ColumnInfo) -> list[datetime]:
    """Moments that fall into these groups, if the column holds dates: the data may have none."""
    starts = [value for group in groups for value in group if isinstance(value, datetime) and value.year < 9999]
    if starts:
        return list(dict.fromkeys(start + timedelta(days) for start in starts for days in (0, 6, 27)))
    if not re.search("date|time", column.type, re.IGNORECASE):
        return []
    said = " ".join([*(test.sql() for test in tests), *map(str, groups)])
    years = sorted(set(map(int, re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", said)))) or [2000]
    first, last = datetime(years[0], 1, 1), datetime(years[-1], 12, 31)
    return [first + timedelta(days=n, hours=n % 24) for n in range((last - first).days + 1)]


def _cell(day: datetime, column: ColumnInfo, dialect: str) -> exp.Expr:
    kind = column.type.lower()
    moment: date = day if "time" in kind else day.date()
    text = exp.Literal.string(str(moment))
    is_typed = dialect != "sqlite" and ("time" in kind or "date" in kind)
    return exp.cast(text, "timestamp" if "time" in kind else "date") if is_typed else text
