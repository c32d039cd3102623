"""Edits of a SELECT's shape: DISTINCT, its grouping, its order, its limit, its columns and set operations."""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.borrow import borrowed
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query, is_grouped, is_outermost
from sqljury.core.diagnose.repair.rules.making import (
    deletion,
    edit,
    fault,
    insertion,
    shown,
    support,
    table_fault,
    unqualified,
    without_item,
)
from sqljury.core.diagnose.repair.rules.windows import group_keys, selected
from sqljury.core.diagnose.repair.wording import added, instead, removed
from sqljury.core.domain.verdict import Change, Mistake
from sqljury.core.messages import msg
from sqljury.core.sql.layout import SET_OPERATORS, Span


def toggle_distinct(query: Query, select: exp.Expr) -> Iterator[Edit]:
    if not isinstance(select, exp.Select):
        return
    clause = query.clauses(select)[0]
    stored = query.subject(select.expressions[0]) if len(select.expressions) == 1 else []
    if select.args.get("distinct"):
        first = clause.words[0]
        found = fault(query, MistakeKind.EXTRA_DISTINCT, stored, "DISTINCT")
        yield edit(select, found, removed("DISTINCT"), 0.4, deletion(query, Span(first.start, first.end)))
    else:
        likelihood = 0.1 if is_grouped(select) else 0.55 if len(select.expressions) <= 2 else 0.3
        found = fault(query, MistakeKind.MISSING_DISTINCT, stored, right="DISTINCT")
        likelihood *= support(query, exp.Distinct) ** 0.5
        yield edit(select, found, added("DISTINCT"), likelihood, insertion(clause.keyword.end, " DISTINCT"))


def reverse_order(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if not isinstance(node, exp.Ordered) or not (order := node.parent) or not order.parent:
        return
    key, stored = query.span(node.this), query.subject(selected(order.parent, node.this))
    word = query.after(key.end)
    end = word.end if word and word.key in ("ASC", "DESC") else key.end
    old, new = ("DESC", "ASC") if node.args.get("desc") else ("ASC", "DESC")
    decides_rows = not isinstance(order.parent, exp.Query) or order.parent.args.get("limit")
    likelihood = (0.5 if decides_rows else 0.2) / (1 + (node.index or 0))
    wording = instead(f"ORDER BY {shown(query, key)} {new}", old)
    yield edit(
        node,
        fault(query, MistakeKind.DIRECTION, stored, old, new),
        wording,
        likelihood,
        Change(key.end, end, f" {new}"),
    )
    if decides_rows and not ((following := query.after(end)) and following.key.startswith("NULLS")):
        nulls = "NULLS LAST" if node.args.get("nulls_first") else "NULLS FIRST"
        yield edit(
            node, fault(query, MistakeKind.NULLS, stored, right=nulls), added(nulls), 0.05, insertion(end, f" {nulls}")
        )


def borrow_order(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """Sorts as the other query does, and keeps as many rows."""
    if not (other := query.other) or not isinstance(select, exp.Select):
        return
    own = query.clause(select, "ORDER BY")
    for theirs in other.selects:
        likelihood = 0.4 if is_outermost(select) == is_outermost(theirs) else 0.1
        limit = other.clause(theirs, "LIMIT") if not select.args.get("limit") else None
        tail = shown(other, limit.span) if limit else ""
        if tail and own:
            found = Mistake(MistakeKind.LIMIT.value, right=tail)
            yield edit(
                select, found, added(tail), likelihood * 1.5, insertion(query.place_for(select, "LIMIT"), f" {tail}")
            )
        keys = theirs.args["order"].expressions if theirs.args.get("order") else []
        ways = [borrowed(query, select, other, selected(theirs, key.this)) for key in keys]
        if not keys or not all(ways):
            continue
        sql = "ORDER BY " + ", ".join(
            way[0].sql + (" DESC" if key.args.get("desc") else "") for way, key in zip(ways, keys, strict=True)
        )
        found = fault(query, MistakeKind.SORT_KEY, other.subject(selected(theirs, keys[0].this)), right=sql)
        if own:
            first = selected(select, select.args["order"].expressions[0].this) if select.args.get("order") else select
            is_same_key = query.meaning(first) == other.meaning(selected(theirs, keys[0].this))
            yield edit(
                select,
                found,
                instead(sql, shown(query, own.span)),
                likelihood * (0.3 if is_same_key else 0.7),
                Change(*own.span, sql),
            )
        else:
            sql = f"{sql} {tail}".strip()
            yield edit(select, found, added(sql), likelihood, insertion(query.place_for(select, "ORDER BY"), f" {sql}"))


def drop_limit(query: Query, select: exp.Expr) -> Iterator[Edit]:
    for keyword in ("LIMIT", "OFFSET") if isinstance(select, exp.Select) else ():
        if clause := query.clause(select, keyword):
            sql = shown(query, clause.span)
            likelihood = 0.8 if query.other and not query.other.tree.find(exp.Limit) else 0.3
            yield edit(
                select,
                Mistake(MistakeKind.LIMIT.value, wrong=sql),
                removed(sql),
                likelihood,
                deletion(query, clause.span),
            )


def drop_group_key(query: Query, select: exp.Expr) -> Iterator[Edit]:
    if not isinstance(select, exp.Select) or not (clause := query.clause(select, "GROUP BY")):
        return
    keys, items = group_keys(select), clause.items
    theirs = (
        {query.other.meaning(key) for one in query.other.selects for key in group_keys(one)} if query.other else set()
    )
    shown_keys = [query.meaning(item) for item in select.expressions]
    for index, key in enumerate(keys if len(keys) == len(items) else ()):
        likelihood = 0.25 if query.meaning(key) in theirs else 0.5
        changes = [without_item(items, index) if len(items) > 1 else deletion(query, clause.span)]
        if query.meaning(key) in shown_keys:
            at = shown_keys.index(query.meaning(key))
            if _is_needed(query, select, select.expressions[at]):
                likelihood *= 0.2
            else:
                changes = _without_key(query, select, index, at)
        found = fault(query, MistakeKind.GRAIN, query.subject(key), query.plain(key))
        yield edit(select, found, removed(f"GROUP BY {shown(query, key)}"), likelihood, *changes)


def _is_needed(query: Query, select: exp.Select, item: exp.Expr) -> bool:
    """Whether the result, or a later step, may read this item of a select list."""
    if is_outermost(select) or len(select.expressions) < 2 or len(group_keys(select)) < 2:
        return True
    readers = [source for one in query.selects for source in query.sources(one) if source.query is select]
    names = {column.name.lower() for source in readers for column in query.columns_from(source)}
    is_starred = any(one.is_star for source in readers for one in source.scope.expression.expressions)
    return not readers or is_starred or item.output_name.lower() in names


def _without_key(query: Query, select: exp.Select, index: int, at: int) -> list[Change]:
    """Deletes a grouping key and the item that shows it, and renumbers the keys that are given by position."""
    keys, clause = select.args["group"].expressions, query.clause(select, "GROUP BY")
    later = [key for key in keys if key.is_int and int(key.name) > at + 1]
    return [
        without_item(query.clauses(select)[0].items, at),
        *([without_item(clause.items, index)] if clause else ()),
        *(Change(*query.span(key), str(int(key.name) - 1)) for key in later),
    ]


def add_group_key(query: Query, select: exp.Expr) -> Iterator[Edit]:
    """Groups by one of the other query's keys, or by a table's own key, which keeps namesakes apart."""
    if not isinstance(select, exp.Select):
        return
    clause, present = query.clause(select, "GROUP BY"), set(map(query.meaning, group_keys(select)))
    keys = [(key, changes) for key, changes in query.keys_within_reach(select) if clause and key.meaning not in present]
    options = {key.sql: (query.subject(key.definition), 0.2) for key, _ in keys}
    passing_on = {key.sql: changes for key, changes in keys}
    for other in filter(None, [query.other]):
        for key in (key for theirs in other.selects for key in group_keys(theirs) if other.meaning(key) not in present):
            for way in borrowed(query, select, other, key):
                options[way.sql] = other.subject(key), 0.45 if is_grouped(select) else 0.12
    for sql, (stored, likelihood) in options.items():
        found = fault(query, MistakeKind.GRAIN, stored, right=unqualified(query, sql))
        if not clause:
            change = insertion(query.place_for(select, "GROUP BY"), f" GROUP BY {sql}")
        elif select.args["group"].args.get("all"):
            change = Change(*clause.body, ", ".join([*(shown(query, key) for key in group_keys(select)), sql]))
        else:
            change = insertion(clause.span.end, f", {sql}")
        yield edit(select, found, added(f"GROUP BY {sql}"), likelihood, change, *passing_on.get(sql, ()))


def add_column(query: Query, select: exp.Expr) -> Iterator[Edit]:
    if not (other := query.other) or not isinstance(select, exp.Select) or not is_outermost(select):
        return
    theirs = next((one for one in other.selects if is_outermost(one)), None)
    present = set(map(query.meaning, select.expressions))
    items = [item.unalias() for item in theirs.expressions if not item.is_star] if theirs else []
    is_narrow = len(query.lineage.outputs(select)) < len(items)
    missing = [
        (item, ways[0].sql)
        for item in items
        if other.meaning(item) not in present and (ways := borrowed(query, select, other, item))
    ]
    # Setting the right column beside a wrong one would pass too, but hides the mistake.
    for group in [[one] for one in missing] + [missing] * (len(missing) > 1) if is_narrow else ():
        sql = ", ".join(text for _, text in group)
        found = fault(query, MistakeKind.MISSING_COLUMN, other.subject(group[0][0]), right=unqualified(query, sql))
        change = insertion(query.clauses(select)[0].span.end, f", {sql}")
        likelihood = 0.9 if len(select.expressions) + len(group) <= len(items) else 0.1
        yield edit(select, found, msg("the column {sql} added", sql=sql), likelihood, change)


def change_set_operator(query: Query, node: exp.Expr) -> Iterator[Edit]:
    if not isinstance(node, exp.SetOperation):
        return
    word = query.before(query.span(node.expression).start)
    kinds = {"UNION": exp.Union, "UNION ALL": exp.Union, "INTERSECT": exp.Intersect, "EXCEPT": exp.Except}
    for new, kind in kinds.items() if word.key.startswith(SET_OPERATORS) else ():
        if new != word.key:
            likelihood = 0.5 if isinstance(node, kind) else 0.15 * support(query, kind) ** 2
            found = Mistake(MistakeKind.SET_OPERATION.value, wrong=word.key, right=new)
            yield edit(node, found, instead(new, word.key), likelihood, Change(word.start, word.end, new))


def drop_branch(query: Query, node: exp.Expr) -> Iterator[Edit]:
    """Drops the last SELECT of a UNION, an INTERSECT or an EXCEPT."""
    if isinstance(node, exp.SetOperation) and isinstance(node.expression, exp.Select):
        start = query.before(query.span(node.expression).start).start
        later = [clause for clause in query.clauses(node.expression) if clause.keyword.key in ("ORDER BY", "LIMIT")]
        span = Span(start, query.before(later[0].span.start).end if later else query.span(node.expression).end)
        source = next(iter(query.sources(node.expression)), None)
        found = table_fault(query, MistakeKind.SET_OPERATION, source, node.key.upper())
        is_theirs = query.other and found.table.lower() in query.other.lineage.tables_read()
        yield edit(
            node,
            found,
            removed(shown(query, span)),
            0.1 if is_theirs else 0.5,
            deletion(query, span),
        )
