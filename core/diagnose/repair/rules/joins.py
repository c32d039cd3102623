"""Edits of what a SELECT reads: a join's type and keys, a join that repeats rows, and which tables there are."""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query, may_join
from sqljury.core.diagnose.repair.rules.filters import conditions_of, is_link
from sqljury.core.diagnose.repair.rules.making import (
    and_also,
    deletion,
    edit,
    fault,
    insertion,
    shown,
    table_behind,
    table_fault,
    with_condition,
    without_condition,
)
from sqljury.core.diagnose.repair.rules.windows import group_keys
from sqljury.core.diagnose.repair.wording import added, instead, removed
from sqljury.core.domain.verdict import Change, Mistake
from sqljury.core.messages import msg
from sqljury.core.sql.conditions import conjuncts
from sqljury.core.sql.dialects import written
from sqljury.core.sql.layout import Span
from sqljury.core.sql.lineage import Source

_OTHER_TYPES = {
    "JOIN": (("LEFT JOIN", 0.5), ("FULL JOIN", 0.05), ("RIGHT JOIN", 0.06)),
    "LEFT JOIN": (("JOIN", 0.45), ("FULL JOIN", 0.1)),
    "RIGHT JOIN": (("JOIN", 0.4), ("LEFT JOIN", 0.3)),
    "FULL JOIN": (("LEFT JOIN", 0.4), ("JOIN", 0.3)),
}


def change_join_type(query: Query, join: exp.Expr) -> Iterator[Edit]:
    if not isinstance(join, exp.Join):
        return
    word, source = query.join(join).keyword, query.joined(join)
    name = join.this.name or join.this.alias
    for new, likelihood in _OTHER_TYPES.get(word.key, ()):
        keeps_more = word.key == "JOIN" or new == "FULL JOIN"
        kind = MistakeKind.JOIN_DROPS_ROWS if keeps_more else MistakeKind.JOIN_KEEPS_ROWS
        if query.other and not keeps_more and not _optional_tables(query.other):
            likelihood *= 1.3
        if new == "LEFT JOIN" and _conditions_on(query, join, source) != _conditions_on(
            query, join, source, in_where=False
        ):
            likelihood *= 0.3  # WHERE would drop the unmatched rows again
        if new == "RIGHT JOIN" and table_behind(query, query.sources(join.parent)[0]) in _optional_tables(query.other):
            likelihood = 0.6
        old = "INNER JOIN" if word.key == "JOIN" else word.key
        wording = msg("{new} instead of {old} to {table}", new=new, old=old, table=name) if name else instead(new, old)
        unmatched_in = query.sources(join.parent)[0] if new in ("RIGHT JOIN", "FULL JOIN") else source
        yield edit(
            join,
            table_fault(query, kind, unmatched_in, word.key, new),
            wording,
            likelihood,
            Change(word.start, word.end, new),
        )


def add_join_key(query: Query, join: exp.Expr) -> Iterator[Edit]:
    """Joins on one more pair of columns: two that mean the same, or that the other query joins on."""
    if not isinstance(join, exp.Join) or not (source := query.joined(join)) or not (select := join.parent):
        return
    on, clause = join.args.get("on"), query.join(join)
    present = {query.meaning(side) for one in conjuncts(on) if is_link(query, one) for side in one.iter_expressions()}
    earlier = query.sources(select)[: query.sources(select).index(source)]
    theirs = {((one,), (other,)) for one, other in query.other.links} if query.other else set()
    for ours in (one for one in query.readable(select) if one.source is source and one.meaning not in present):
        for partner in (one for one in query.readable(select) if one.source in earlier):
            is_theirs = (ours.meaning, partner.meaning) in theirs
            is_alike = ours.meaning == partner.meaning or ours.name == partner.name
            if is_theirs or (is_alike and may_join(query, ours.meaning, partner.meaning)):
                sql = f"{ours.sql} = {partner.sql}"
                if on:
                    changes = and_also(query, on, sql)
                elif join.args.get("using"):
                    changes = (insertion(clause.words[-1].start, f", {ours.name}"),)
                else:
                    changes = with_condition(query, select, "WHERE", sql)
                is_measure = query.type_of(ours.definition) == "number" and not query.is_key(ours.definition)
                likelihood = (
                    0.6 if is_theirs else 0.05 if is_measure else 0.3 if not source.table or not query.other else 0.1
                )
                found = fault(
                    query, MistakeKind.JOIN_KEY, query.subject(ours.definition), right=f"{ours.name} = {partner.name}"
                )
                yield edit(join, found, msg("{sql} added to the join", sql=sql), likelihood, *changes)


def sum_before_joining(query: Query, table: exp.Expr) -> Iterator[Edit]:
    """Reduces a table's rows to one for each key, so that the rows they are joined to are not repeated."""
    select = table.parent_select if isinstance(table, exp.Table) else None
    source = next((one for one in query.sources(select) if one.node is table), None)
    if not select or not source or not (joins := select.args.get("joins")):
        return
    join = table.parent if isinstance(table.parent, exp.Join) else joins[0]
    links = {id(one) for one in conditions_of(select) if is_link(query, one)}
    used = query.columns_from(source)
    keys = [query.text(key) for key in join.args.get("using") or ()]
    keys = list(dict.fromkeys(keys + [query.text(column.this) for column in used if id(column.parent) in links]))
    if not keys or _is_unique(source, keys):
        return
    own = _conditions_on(query, join, source)
    filtering = {id(column) for one in own for column in one.find_all(exp.Column)}
    values = [_widest_from(query, source, c) for c in used if query.text(c.this) not in keys and id(c) not in filtering]
    alias, items = query.qualifier(source), dict[str, str]()
    changes = [without_condition(query, one) for one in own]
    for value in {id(one): one for one in values}.values():
        call = value.parent.key.upper() if isinstance(value.parent, exp.Min | exp.Max | exp.Count) else "SUM"
        if call == "SUM" and (query.type_of(value) not in ("number", "") or query.is_key(value)):
            return
        own_name = query.text(value.this) if isinstance(value, exp.Column) else ""
        sql = f"{call}({own_name or shown(query, value)})"
        name = items.setdefault(
            sql, own_name if own_name and own_name not in items.values() else f"total_{len(items) + 1}"
        )
        if call == "COUNT" and value.parent:
            changes.append(Change(*query.span(value.parent), f"COALESCE(SUM({alias}.{name}), 0)"))
        elif name != own_name:
            changes.append(Change(*query.span(value), f"{alias}.{name}"))
    needs_alias = own or not all(isinstance(value, exp.Column) for value in values)
    rows = query.text(table) + (f" {alias}" if needs_alias and table.alias else "")
    rows += f" WHERE {' AND '.join(shown(query, one) for one in own)}" if own else ""
    listed = ", ".join([*keys, *(f"{sql} AS {name}" for sql, name in items.items())])
    inner = f"(SELECT {listed} FROM {rows} GROUP BY {', '.join(keys)})"
    changes.append(Change(*query.span(table), inner if table.alias else f"{inner} {alias}"))
    wording = msg("{table} summed for each {key} before the join", table=table.name, key=", ".join(keys))
    found = table_fault(query, MistakeKind.JOIN_MULTIPLIES_ROWS, source)
    if items:
        yield edit(table.parent if isinstance(table.parent, exp.Join) else table, found, wording, 0.75, *changes)


def _widest_from(query: Query, source: Source, column: exp.Column) -> exp.Expr:
    """The product or CASE around a column that reads only its source: a sum of those is not one of sums."""
    widest: exp.Expr = column
    node = column.parent
    while isinstance(node, exp.Binary | exp.Paren | exp.Case | exp.If | exp.Coalesce | exp.Cast | exp.In | exp.Not):
        if any(query.source_of(one) is not source for one in node.find_all(exp.Column)):
            break
        is_product = isinstance(node, exp.Mul | exp.Div) and len(list(node.find_all(exp.Column))) > 1
        widest = node if is_product or isinstance(node, exp.Case) else widest
        node = node.parent
    return widest


def drop_join(query: Query, join: exp.Expr) -> Iterator[Edit]:
    """Drops a join that adds no column, or makes it an EXISTS, which keeps each row once."""
    if not isinstance(join, exp.Join) or not (source := query.joined(join)) or not (select := join.parent):
        return
    clause, own = query.join(join), _conditions_on(query, join, source)
    in_where = [one for one in own if one.find_ancestor(exp.Join, exp.Where) is not join]
    spans = [clause.span, *map(query.span, in_where)]
    outside = [c for c in query.columns_from(source) if not any(s.start <= query.span(c).start < s.end for s in spans)]
    # A key of the dropped table can be read from the table that it was joined to.
    partners = {
        query.meaning(one): query.text(other)
        for link in conjuncts(join.args.get("on"))
        if is_link(query, link)
        for one, other in ((link.this, link.expression), (link.expression, link.this))
        if query.source_of(one) is source
    }
    if any(query.meaning(column) not in partners for column in outside):
        return
    changes = [deletion(query, clause.span), *(Change(*query.span(c), partners[query.meaning(c)]) for c in outside)]
    name = join.this.name or join.this.alias
    is_theirs = query.other and table_behind(query, source).lower() in query.other.lineage.tables_read()
    if not in_where:
        found = table_fault(query, MistakeKind.EXTRA_JOIN, source)
        yield edit(join, found, removed(f"JOIN {name}"), 0.3 if is_theirs else 0.7, *changes)
    if (on := join.args.get("on")) and not join.side:
        table = Span(clause.body.start, query.before(query.before(query.span(on).start).start).end)
        tests = " AND ".join(shown(query, one) for one in (on, *in_where))
        test = f"EXISTS (SELECT 1 FROM {shown(query, table)} WHERE {tests})"
        if in_where:
            changes += [
                Change(*query.span(in_where[0]), test),
                *(without_condition(query, one) for one in in_where[1:]),
            ]
        else:
            changes += with_condition(query, select, "WHERE", test)
        wording = msg("EXISTS instead of the join to {table}", table=name)
        is_unique = _is_unique(source, [c.name for c in query.columns_from(source) if c.parent is on])
        yield edit(
            join,
            table_fault(query, MistakeKind.JOIN_MULTIPLIES_ROWS, source),
            wording,
            0.02 if is_unique else 0.45,
            *changes,
        )


def add_join(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """Joins a table as the other query does, and reads from it what only the other query selects."""
    if not (other := query.other) or not isinstance(select, exp.Select):
        return
    read = [source.table for source in query.sources(select)]
    for key, target in other.links:
        own = next((one for one in query.readable(select) if one.meaning == (key,)), None)
        if not own or not (table := query.table_named(target)) or table in read:
            continue
        name = written(query.schema, table.name)
        on = f"{name}.{query.plain(target)} = {query.qualifier(own.source)}.{own.name}"
        sql = f"JOIN {written(query.schema, table.namespace, table.name)} ON {on}"
        names = {column.name.lower() for column in table.columns}
        clashing = [
            (c, s)
            for s in query.sources(select)
            for c in query.columns_from(s)
            if not c.table and c.name.lower() in names
        ]
        qualified = {id(c): insertion(query.span(c).start, f"{query.qualifier(s)}.") for c, s in clashing}
        joined = insertion(query.place_for(select, "WHERE"), f" {sql}")
        found = Mistake(MistakeKind.MISSING_JOIN.value, table.name, right=f"{query.plain(key)} = {query.plain(target)}")
        likelihood = 0.08 if table.name.lower() in query.lineage.tables_read() else 0.5
        yield edit(select, found, added(sql), likelihood, joined, *qualified.values())
        for wanted in (
            one for one in sorted(other.stored - query.stored) if one.table == target.table and one != target
        ):
            new = f"{name}.{query.plain(wanted)}"
            for uses in _replaceable(query, select):
                kept = [change for at, change in qualified.items() if at not in map(id, uses)]
                swapped = [Change(*query.span(column), new) for column in uses]
                wrong = fault(
                    query,
                    MistakeKind.WRONG_COLUMN,
                    query.subject(uses[0]),
                    query.full_name(uses[0]) or query.text(uses[0]),
                    new,
                )
                wording = msg(
                    "{new} instead of {old}, by a join to {table}", new=new, old=query.text(uses[0]), table=table.name
                )
                is_likely = query.meaning(uses[0]) == (key,) or uses[0].name.lower() == wanted.name
                yield edit(select, wrong, wording, likelihood * (0.9 if is_likely else 0.2), joined, *kept, *swapped)


def _replaceable(query: Query, select: exp.Select) -> list[list[exp.Column]]:
    """The uses of each column in a SELECT, apart from those that join."""
    uses: dict[str, list[exp.Column]] = {}
    for source in query.sources(select):
        for column in query.columns_from(source):
            if column.parent and not is_link(query, column.parent) and not column.is_star:
                uses.setdefault(f"{source.alias}.{column.name}".lower(), []).append(column)
    return list(uses.values())


def read_another_table(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Reads another CTE, or a table that only the other query reads, if it has all the columns that are used."""
    source = (
        next((one for one in query.sources(node.parent_select) if one.node is node), None)
        if isinstance(node, exp.Table)
        else None
    )
    if not source:
        return
    needed = {column.name.lower() for column in query.columns_from(source)}
    options = {
        query.text(cte.args["alias"].this): ({output.name for output in query.lineage.outputs(cte.this)}, 0.25)
        for cte in query.tree.find_all(exp.CTE)
        if query.span(cte.args["alias"].this).start < query.span(node).start and cte is not node.find_ancestor(exp.CTE)
    }
    theirs = query.other.lineage.tables_read() if query.other else set()
    for table in query.schema.tables:
        if table.name.lower() in theirs or (not query.other and needed):
            likelihood = 0.5 if query.other and node.name.lower() not in theirs and source.table else 0.12
            options[written(query.schema, table.namespace, table.name)] = (
                {c.name.lower() for c in table.columns},
                likelihood,
            )
    for name, (columns, likelihood) in options.items():
        if needed <= columns and name.strip('"`').lower() != node.name.lower():
            is_named = not node.alias and any(column.table for column in query.columns_from(source))
            new = f"{name} AS {query.qualifier(source)}" if is_named else name
            found = table_fault(query, MistakeKind.WRONG_TABLE, source, node.name, name)
            yield edit(
                node,
                found,
                instead(f"FROM {name}", f"FROM {query.text(node)}"),
                likelihood,
                Change(*query.span(node), new),
            )


def _optional_tables(query: Query | None) -> set[str]:
    """The tables that a query keeps rows without."""
    joins = query.tree.find_all(exp.Join) if query else ()
    return {table_behind(query, query.joined(join)) for join in joins if query and join.side == "LEFT"}


def _conditions_on(query: Query, join: exp.Join, source: Source | None, in_where: bool = True) -> list[exp.Expr]:
    """The conditions in ON and WHERE that read only the joined source."""
    where = join.parent.args.get("where") if join.parent and in_where and not join.side else None
    conditions = conjuncts(join.args.get("on")) + conjuncts(where)
    return [one for one in conditions if {query.source_of(c) for c in one.find_all(exp.Column)} - {None} == {source}]


def _is_unique(source: Source, keys: list[str]) -> bool:
    """Whether the source is known to have one row at most for these columns."""
    names = {key.strip('"`[]').lower() for key in keys}
    if source.table:
        declared = (source.table.primary_key, *source.table.unique)
        return any(key and {name.lower() for name in key} <= names for key in declared)
    grouped = group_keys(source.query) if source.query else []
    return bool(grouped) and {key.name.lower() for key in grouped} <= names
