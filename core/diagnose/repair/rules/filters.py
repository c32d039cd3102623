"""Edits of which rows are kept: a condition dropped, added, moved or replaced."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.borrow import Borrowed, borrowed, borrowed_from
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query, Readable, foreign_keys, is_grouped, own_nodes
from sqljury.core.diagnose.repair.rules.dates import shifts_zone
from sqljury.core.diagnose.repair.rules.making import (
    CLAUSE_KEYS,
    and_also,
    brevity,
    deletion,
    edit,
    fault,
    insertion,
    likeness,
    shown,
    suspicion,
    swap,
    with_change,
    with_condition,
    without_condition,
)
from sqljury.core.diagnose.repair.rules.windows import dividing_keys
from sqljury.core.diagnose.repair.wording import added, instead, removed
from sqljury.core.domain.database import ColumnInfo, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.domain.verdict import Change
from sqljury.core.messages import msg
from sqljury.core.sql.conditions import conjuncts
from sqljury.core.sql.dialects import dialect_named, written
from sqljury.core.sql.lineage import BaseColumn, base_column_of

_MOST_STATES = 5  # values of a column that is taken for a status


def conditions_of(select: exp.Expr) -> list[exp.Expr]:
    """What a SELECT's rows must satisfy, in any of its clauses."""
    clauses = [
        *(join.args.get("on") for join in select.args.get("joins") or ()),
        *map(select.args.get, CLAUSE_KEYS.values()),
    ]
    return [condition for clause in clauses for condition in conjuncts(clause)]


def is_link(query: Query, node: exp.Expr) -> bool:
    """Whether the condition says that two columns are equal, as a join does."""
    sides = node.iter_expressions()
    return isinstance(node, exp.EQ) and all(isinstance(c, exp.Column) and not query.lineage.is_string(c) for c in sides)


def _inner_conditions(node: exp.Expr) -> list[exp.Expr]:
    """The conditions of a CASE branch, a FILTER or a COUNT_IF."""
    if isinstance(node, exp.Filter):
        return conjuncts(node.expression)
    is_simple_case = isinstance(node.parent, exp.Case) and node.parent.this
    return conjuncts(node.this) if isinstance(node, exp.If | exp.CountIf) and not is_simple_case else []


def _all_conditions(query: Query) -> list[exp.Expr]:
    found = [one for select in query.selects for one in conditions_of(select)]
    return found + [one for node in query.nodes for one in _inner_conditions(node)]


def _filters(query: Query) -> list[exp.Expr]:
    """One condition for each meaning, leaving out those that only join."""
    found = [one for one in query.derived(_all_conditions) if not is_link(query, one)]
    return list({query.meaning(one): one for one in reversed(found)}.values())


def _filtered_columns(query: Query) -> set[BaseColumn]:
    return {column for one in query.derived(_filters) for column in query.stored_in(one)}


def _disputed_columns(query: Query) -> set[BaseColumn]:
    """The columns in conditions that the other query does not have."""
    return {column for one in query.derived(_filters) if suspicion(query, one) == 1 for column in query.stored_in(one)}


def drop_condition(query: Query, node: exp.Expr) -> Iterator[Edit]:
    own = conditions_of(node) if isinstance(node, exp.Select) else _inner_conditions(node)
    for condition in [node.this, node.expression] if isinstance(node, exp.Or) else own:
        if not isinstance(condition.parent, exp.Join | exp.If | exp.CountIf):
            stored = query.stored_in(condition)
            is_unmatched = query.other and not query.other.derived(_filtered_columns).issuperset(stored)
            likelihood = 0.1 if is_link(query, condition) else 0.8 if is_unmatched else 0.4 if query.other else 0.5
            kind = MistakeKind.JOIN_KEY if is_link(query, condition) else MistakeKind.EXTRA_FILTER
            kind = MistakeKind.WRONG_CONDITION if isinstance(node, exp.Or) else kind
            found, wording = (
                fault(query, kind, query.subject(condition), query.plain(condition)),
                removed(shown(query, condition)),
            )
            likelihood *= max(suspicion(query, condition), 0.5)
            yield edit(condition, found, wording, likelihood, without_condition(query, condition))


def add_condition(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """Adds a condition that the other query has, or that this one has only in another step."""
    if not isinstance(select, exp.Select):
        return
    present = {query.meaning(one) for one in conditions_of(select)}
    for lender in filter(None, (query.other, query)):
        for condition in lender.derived(_filters):
            meaning, stored = lender.meaning(condition), lender.stored_in(condition)
            ways = borrowed(query, select, lender, condition)
            if meaning in present and len(ways) < 2:
                continue
            is_new_column = not query.derived(_filtered_columns).issuperset(stored)
            likelihood = 0.2 if lender is query else 0.9 if is_new_column else 0.3 if meaning in query.meanings else 0.5
            if lender is not query and query.derived(_disputed_columns).intersection(stored):
                likelihood *= 0.7  # it might only hide a wrong condition
            if not any(condition is one for one in conditions_of(condition.parent_select or condition)):
                likelihood *= 0.4
            found = fault(query, MistakeKind.MISSING_FILTER, lender.subject(condition), right=lender.plain(condition))
            for way in ways:
                if way.sql not in (shown(query, one) for one in conditions_of(select)) and (way.sources or not stored):
                    for where, changes, share in _places(query, select, way):
                        yield edit(
                            select, found, added(f"{where} {way.sql}"), likelihood * share * brevity(way.sql), *changes
                        )
            present.add(meaning)


def _places(query: Query, select: exp.Expr, way: Borrowed) -> Iterator[tuple[str, tuple[Change, ...], float]]:
    """Where in a SELECT a condition could go, with how likely each place is."""
    keyword = "QUALIFY" if way.has_window else "HAVING" if way.aggregates else "WHERE"
    if (keyword == "HAVING" and not select.args.get("group")) or (keyword == "QUALIFY" and not _has_qualify(query)):
        return
    share = 1 if all(source.table for source in way.sources) else 0.7
    word = "AND" if select.args.get(CLAUSE_KEYS[keyword]) else keyword
    for join in select.args.get("joins") or () if keyword == "WHERE" else ():
        if join.side and join.args.get("on") and query.joined(join) in way.sources:
            yield "AND", and_also(query, join.args["on"], way.sql), share
    yield word, with_condition(query, select, keyword, way.sql), share * 0.95


def add_condition_to_aggregate(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Adds one of the other query's conditions to a CASE branch, a FILTER or a COUNT_IF."""
    if query.other and (own := _inner_conditions(node)):
        for condition in query.other.derived(_filters):
            if query.other.meaning(condition) not in map(query.meaning, own):
                found = fault(
                    query, MistakeKind.MISSING_FILTER, query.other.subject(condition), "", query.other.plain(condition)
                )
                likelihood = 0.08 if query.other.meaning(condition) in query.meanings else 0.3
                for way in borrowed(query, node.parent_select, query.other, condition):
                    yield edit(node, found, added(f"AND {way.sql}"), likelihood, *and_also(query, own[-1], way.sql))


def add_condition_on_another_table(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """Adds the other query's conditions on a table that this SELECT does not read, by way of a key that it does."""
    if not (other := query.other) or not isinstance(select, exp.Select):
        return
    read = [source.table for source in query.sources(select)]
    for key, target in dict.fromkeys([*other.links, *query.derived(foreign_keys)]):
        own = next((one for one in query.readable(select) if one.meaning == (key,)), None)
        if not own or not (table := query.table_named(target)) or table in read:
            continue
        bases = [base_column_of(table, column) for column in table.columns]
        columns = [Readable(query.plain(base), query.plain(base), base, (base,), own.source) for base in bases]
        wanted = [
            (condition, way.sql if not isinstance(condition, exp.Or) else f"({way.sql})")
            for condition in other.derived(_filters)
            if other.meaning(condition) not in query.meanings and set(bases) >= set(other.stored_in(condition)) > set()
            if (way := borrowed_from(query, columns, other, condition)) and not way.aggregates and not way.has_window
        ]
        for group in [[one] for one in wanted] + [wanted] * (len(wanted) > 1):
            name, tests = written(query.schema, table.namespace, table.name), " AND ".join(sql for _, sql in group)
            sql = f"{own.sql} IN (SELECT {query.plain(target)} FROM {name} WHERE {tests})"
            right = " AND ".join(other.plain(condition) for condition, _ in group)
            found = fault(query, MistakeKind.MISSING_FILTER, other.subject(group[0][0]), right=right)
            likelihood = 0.3 if table.name.lower() in query.lineage.tables_read() else 0.7
            wording = msg("only the rows whose {table} has {condition}", table=table.name, condition=tests)
            yield edit(select, found, wording, likelihood, *with_condition(query, select, "WHERE", sql))


def guess_condition(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """With no other query to borrow from, filters on what looks like a flag, a deletion date or a status."""
    for column in query.readable(select) if isinstance(select, exp.Select) and not query.other else ():
        stored = query.lineage.base_column(column.definition) if column.source.table else None
        if not stored or query.is_key(column.definition):
            continue
        kind = query.type_of(column.definition)
        tests = {"boolean": ["= FALSE", "= TRUE"], "date": ["IS NULL"], "timestamp": ["IS NULL"]}.get(kind, [])
        values = query.derived(_few_values, *stored) if kind in ("text", "number") else []
        tests = [test for test in tests if test != "IS NULL" or not stored[1].not_null]
        for test in tests or [f"{operator} {value}" for value in values for operator in ("=", "<>")]:
            found = fault(
                query, MistakeKind.MISSING_FILTER, query.subject(column.definition), right=f"{column.name} {test}"
            )
            way = Borrowed(f"{column.sql} {test}", (column.source,), aggregates=False, has_window=False)
            for where, changes, share in _places(query, select, way):
                made = edit(
                    select, found, added(f"{where} {way.sql}"), share * (0.4 / len(values) if values else 0.2), *changes
                )
                yield replace(made, quotes_rows=bool(values))


def _few_values(query: Query, table: TableInfo, column: ColumnInfo) -> list[str]:
    """A column's values as SQL, if it has only a few. A server is not asked, since it may bill for each column."""
    if not query.run or query.dialect not in ("duckdb", "sqlite"):
        return []
    name, source = written(query.schema, column.name), written(query.schema, table.namespace, table.name)
    found = query.run(f"SELECT DISTINCT {name} FROM {source} WHERE {name} IS NOT NULL LIMIT {_MOST_STATES + 1}")
    values = [row[0] for row in found.rows if isinstance(row[0], str | int)] if isinstance(found, Table) else []
    return sorted(exp.convert(value).sql(query.dialect) for value in values) if 1 < len(values) <= _MOST_STATES else []


def replace_condition(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Puts one of the other query's conditions in the place of one that it does not have."""
    own = conditions_of(node) if isinstance(node, exp.Select) else _inner_conditions(node)
    for condition in own if (other := query.other) else ():
        assert other
        meaning, stored = query.meaning(condition), set(query.stored_in(condition))
        if meaning in other.meanings:
            continue
        is_aggregated = isinstance(
            condition.find_ancestor(exp.Having, exp.Qualify, exp.Select), exp.Having | exp.Qualify
        )
        same_column = []
        for theirs in other.derived(_all_conditions):
            is_related = not stored.isdisjoint(other.stored_in(theirs))
            if is_link(other, theirs) != is_link(query, condition) or other.meaning(theirs) == meaning:
                continue
            likelihood = (0.5 if is_related else 0.2) + 0.2 * likeness(meaning, other.meaning(theirs))

            likelihood *= 0.3 if other.meaning(theirs) in query.meanings else 1
            kind = MistakeKind.JOIN_KEY if is_link(other, theirs) else condition_kind(query, condition)
            kind = MistakeKind.TIME_ZONE if shifts_zone(query, condition) != shifts_zone(other, theirs) else kind
            found = fault(query, kind, query.subject(condition), query.plain(condition), other.plain(theirs))
            for way in borrowed(query, condition.parent_select, other, theirs):
                if not (way.aggregates or way.has_window) or is_aggregated or not isinstance(node, exp.Select):
                    yield swap(query, condition, way.sql, found, likelihood * brevity(way.sql))
                    same_column += [way.sql] * (is_related and not isinstance(theirs, exp.Or))
        if len(same_column := list(dict.fromkeys(same_column))) == 2:
            yield swap(query, condition, " AND ".join(same_column), condition_kind(query, condition), 0.3)


def _is_linked(other: Query, query: Query, link: exp.Expr) -> bool:
    """Whether the other query joins on the same two columns."""
    return tuple(query.stored_in(link)) in other.links


def condition_kind(query: Query, condition: exp.Expr) -> MistakeKind:
    is_on_dates = any(query.type_of(column) in ("date", "timestamp") for column in query.stored_in(condition))
    is_range = condition.find(exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
    return (
        MistakeKind.DATE_BOUNDARY
        if is_on_dates and is_range and condition.find(exp.Literal)
        else MistakeKind.WRONG_CONDITION
    )


def borrow_join_key(query: Query, link: exp.Expr) -> Iterator[Edit]:
    """Joins the same table on the columns that the other query joins it on, whether with ON, USING or IN."""
    if not (other := query.other) or not is_link(query, link) or _is_linked(other, query, link):
        return
    sources = set(map(query.source_of, link.find_all(exp.Column)))
    readable = query.readable(link.parent_select)
    for one, two in combinations(readable, 2):
        if one.source is not two.source and (*one.meaning, *two.meaning) in other.links:
            shared = len(sources & {one.source, two.source})
            if shared:
                yield swap(query, link, f"{two.sql} = {one.sql}", MistakeKind.JOIN_KEY, 0.6 if shared == 2 else 0.25)


def move_between_where_and_on(query: Query, join: exp.Expr) -> Iterator[Edit]:
    """In WHERE, a condition on an outer-joined table drops the unmatched rows. In ON, it drops no row at all."""
    if not isinstance(join, exp.Join) or not join.side or not (on := join.args.get("on")) or not join.parent:
        return
    select, source = join.parent, query.joined(join)
    in_where = [
        c for c in conjuncts(select.args.get("where")) if source in map(query.source_of, c.find_all(exp.Column))
    ]
    in_where = [c for c in in_where if not isinstance(c, exp.Is) or c.args.get("negate")]  # IS NULL finds the unmatched
    for condition in in_where:
        sql, found = (
            shown(query, condition),
            fault(query, MistakeKind.MISPLACED_FILTER, query.subject(condition), "WHERE", "ON"),
        )
        wording = msg("{sql} moved from WHERE to the LEFT JOIN's ON", sql=sql)
        if len(in_where) == 1:
            yield edit(condition, found, wording, 0.8, *and_also(query, on, sql), without_condition(query, condition))
        elif condition is in_where[0] and (clause := query.clause(select, "WHERE")):
            moved = " AND ".join(shown(query, one) for one in in_where)
            kept = [query.text(one) for one in conjuncts(select.args["where"]) if not any(one is it for it in in_where)]
            rest = Change(*clause.body, " AND ".join(kept)) if kept else deletion(query, clause.span)
            wording = msg("{sql} moved from WHERE to the LEFT JOIN's ON", sql=moved)
            yield edit(condition, found, wording, 0.8, *and_also(query, on, moved), rest)
    for condition in conjuncts(on) if isinstance(on, exp.And) else ():
        if not is_link(query, condition):
            sql, found = (
                shown(query, condition),
                fault(query, MistakeKind.MISPLACED_FILTER, query.subject(condition), "ON", "WHERE"),
            )
            changes = without_condition(query, condition), *with_condition(query, select, "WHERE", sql)
            yield edit(condition, found, msg("{sql} moved from ON to WHERE", sql=sql), 0.5, *changes)


def move_after_window(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """A filter that comes before a window hides the rows that the window should look back on or rank against."""
    if not isinstance(select, exp.Select) or not _has_qualify(query):
        return
    if not any(isinstance(node, exp.Window) for node in own_nodes(select)):
        return
    for step in (select, *(source.query for source in query.sources(select) if source.query)):
        for condition in conjuncts(step.args.get("where")):
            sql = _after_grouping(query, select, condition) if not is_grouped(select) else ""
            if sql:
                found = fault(query, MistakeKind.MISPLACED_FILTER, query.subject(condition), "WHERE", "QUALIFY")
                wording = msg("{sql} applied after the window, not before", sql=shown(query, condition))
                changes = without_condition(query, condition), *with_condition(query, select, "QUALIFY", sql)
                yield edit(condition, found, wording, 0.35, *changes)


def _after_grouping(query: Query, select: exp.Select, condition: exp.Expr) -> str:
    """The condition as a later step can test it. A lower bound on a date becomes one on its month or week."""
    if ways := borrowed(query, select, query, condition):
        return ways[0].sql
    if not isinstance(condition, exp.GTE) or not (bound := condition.expression.find(exp.Literal)):
        return ""
    for one in query.readable(select):
        period = one.definition.unalias() if isinstance(one.definition, exp.Expr) else None
        if period and not period.find(exp.AggFunc) and query.stored_in(period) == query.stored_in(condition):
            for column in list(period.find_all(exp.Column))[:1]:
                start = with_change(query, query.span(period), Change(*query.span(column), f"DATE {query.text(bound)}"))
                return f"{one.sql} >= {start}"
    return ""


def correlate_subquery(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """Ties a subquery in a condition or a select list to the row that it is worked out for."""
    scope = query.lineage.scopes.get(id(select))
    if not scope or not scope.is_subquery or isinstance(select.find_ancestor(exp.In, exp.Select), exp.In):
        return
    for inner, outer in product(query.readable(select), query.readable(select.parent_select)):
        if inner.meaning != outer.meaning and (*inner.meaning, *outer.meaning) not in query.derived(foreign_keys):
            continue
        column, changes = inner.sql, []
        if inner.source.alias == outer.source.alias:  # the inner table hides the outer one until it has an alias
            if inner.source.node.alias or inner.sql != inner.name:
                continue
            column, changes = f"peer.{inner.name}", [insertion(query.span(inner.source.node).end, " peer")]
        sql = f"{column} = {query.qualifier(outer.source)}.{outer.name}"
        found = fault(query, MistakeKind.PARTITION, query.subject(inner.definition), right=inner.name)
        likelihood = 0.2 if not query.other else 0.55 if inner.meaning in query.other.derived(dividing_keys) else 0.03
        yield edit(select, found, added(sql), likelihood, *changes, *with_condition(query, select, "WHERE", sql))


def move_to_having(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """Tests a group's total, where the query tests each of its rows."""
    for condition in conjuncts(select.args.get("where")) if select.args.get("group") else ():
        if isinstance(condition, exp.GT | exp.GTE | exp.LT | exp.LTE) and condition.expression.is_number:
            value = Change(*query.span(condition.this), f"SUM({query.text(condition.this)})")
            sql = with_change(query, query.span(condition), value)
            found = fault(query, MistakeKind.MISPLACED_FILTER, query.subject(condition), "WHERE", "HAVING")
            wording = instead(f"HAVING {sql}", f"WHERE {shown(query, condition)}")
            changes = without_condition(query, condition), *with_condition(query, select, "HAVING", sql)
            yield edit(condition, found, wording, 0.4 * suspicion(query, condition), *changes)


def _has_qualify(query: Query) -> bool:
    return "qualify" in dialect_named(query.dialect).reserved and query.dialect not in ("postgres", "mysql")
