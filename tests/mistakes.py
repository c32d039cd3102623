"""The usual mistakes in analytic SQL, each made at every place in a query where it can be."""

from collections import Counter

import sqlglot
from sqlglot import exp

# For each table, a join that repeats its rows: the other table, its column, and this table's column.
FAN_OUTS = {
    "users": ("orders", "user_id", "id"),
    "orders": ("order_items", "order_id", "order_id"),
    "order_items": ("order_items", "order_id", "order_id"),
    "products": ("inventory_items", "product_id", "id"),
    "inventory_items": ("order_items", "product_id", "product_id"),
    "distribution_centers": ("products", "distribution_center_id", "id"),
    "events": ("events", "session_id", "session_id"),
}


def mutants(sql):
    """Yield (label, SQL). The label is unique within the query."""
    tree = sqlglot.parse_one(sql, "duckdb")
    seen = Counter()
    for mistake, (sites, make) in MISTAKES.items():
        for position in range(len(sites(tree))):
            copy = tree.copy()
            node = sites(copy)[position]
            label = f"{mistake}: {_place(node)}"
            seen[label] += 1
            make(node)
            yield label + "'" * (seen[label] - 1), copy.sql("duckdb")


def _place(node):
    if isinstance(node, exp.Join):
        return node.this.name
    if isinstance(node, exp.Select):
        return node.args["from_"].this.name
    return node.sql("duckdb")[:50]


def _all(kind, test=lambda node: True):
    return lambda tree: [node for node in tree.find_all(kind) if test(node)]


def _terms(condition):
    return list(condition.flatten()) if isinstance(condition, exp.Connector) else [condition]


def _is_key(term):
    return isinstance(term, exp.EQ) and all(isinstance(side, exp.Column) for side in (term.left, term.right))


def _join_filters(tree, side=None):
    joins = [join for join in tree.find_all(exp.Join) if side in (None, join.side)]
    return [term for join in joins for term in _terms(join.args["on"])[1:] if not _is_key(term)]


def _filters(tree):
    clauses = tree.find_all(exp.Where, exp.Having, exp.Qualify)
    return [term for clause in clauses for term in _terms(clause.this)] + _join_filters(tree)


def _forget(term):
    term.replace(exp.false() if isinstance(term.parent, exp.Or) else exp.true())


def _move_to_where(term):
    term.parent_select.where(term.copy(), copy=False)
    _forget(term)


def _sums_a_table(select):
    aggregates = any(node.parent_select is select for node in select.find_all(exp.AggFunc))
    return aggregates and select.args["from_"].this.name in FAN_OUTS


def _fan_out(select):
    table = select.args["from_"].this
    other, theirs, ours = FAN_OUTS[table.name]
    select.join(
        f"(SELECT {theirs} AS fan_key FROM {other})",
        on=f"fan_key = {table.alias_or_name}.{ours}",
        join_type="left",
        copy=False,
    )


def _drop_distinct(node):
    return node.replace(node.expressions[0]) if node.expressions else node.pop()


def _is_complete(node):
    return node.right == exp.Literal.string("Complete")


def _is_word(literal):
    return literal.is_string and literal.name.isalpha() and isinstance(literal.parent, exp.EQ | exp.NEQ | exp.In)


def _is_id_beside_a_name(column):
    return isinstance(column.parent, exp.Group) and column.name == "id" and len(column.parent.expressions) > 1


def _group_by_name(column):
    select = column.parent_select
    column.pop()
    for shown in select.selects:
        if shown == column:
            shown.replace(exp.Min(this=shown.copy()))


MISTAKES = {
    "forgotten filter": (_filters, _forget),
    "not cancelled for complete": (
        _all(exp.EQ, _is_complete),
        lambda node: node.replace(node.left.neq("Cancelled")),
    ),
    "letter case": (_all(exp.Literal, _is_word), lambda node: node.set("this", node.name.swapcase())),
    "inner for left": (_all(exp.Join, lambda join: join.side), lambda join: join.set("side", None)),
    "left for inner": (_all(exp.Join, lambda join: not join.side), lambda join: join.set("side", "LEFT")),
    "WHERE for ON": (lambda tree: _join_filters(tree, "LEFT"), _move_to_where),
    "fan-out": (_all(exp.Select, _sums_a_table), _fan_out),
    "no DISTINCT": (_all(exp.Distinct), _drop_distinct),
    "counts NULLs": (
        _all(exp.Count, lambda count: isinstance(count.this, exp.Column)),
        lambda count: count.set("this", exp.Star()),
    ),
    "grouped by name": (_all(exp.Column, _is_id_beside_a_name), _group_by_name),
    "no PARTITION BY": (
        _all(exp.Window, lambda window: window.args.get("partition_by")),
        lambda window: window.set("partition_by", None),
    ),
    "wrong direction": (_all(exp.Ordered), lambda key: key.set("desc", not key.args.get("desc"))),
    "no LIMIT": (_all(exp.Limit), lambda limit: limit.pop()),
}
