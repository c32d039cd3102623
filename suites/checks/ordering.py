"""Finds a LIMIT that lets the engine choose the rows, an order that nobody asked for, and numbers sorted as text."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from sqlglot import exp

from sqljury.core.compare.judge import passes
from sqljury.core.compare.rows.ties import ties_of
from sqljury.core.compare.settings import Settings
from sqljury.core.messages import msg
from sqljury.core.sql.ties import break_ties, outermost, row_limit, standing_alone, with_sort_keys
from sqljury.suites.checks.gold import UNASKED_ORDER, Finding, Gold


def unasked_order(gold: Gold) -> Iterator[Finding]:
    """Finds an ORDER BY that makes order count, and that no LIMIT needs. The caller knows if the question asks it."""
    if len(gold.result) < 2 or not gold.result.is_ordered or not (queries := gold.nodes(exp.Query)):
        return
    query = outermost(queries[0])
    if (order := query.args.get("order")) and not (query.args.get("limit") or query.args.get("offset")):
        cause = msg(
            "{sql} makes order count, but the question does not seem to ask for one.", sql=gold.text(order).strip()
        )
        fix = msg("Write `ordered: false`, or say the order in the question. Until then, another order needs review.")
        yield Finding(UNASKED_ORDER, cause, fix, is_advice=True)


def unordered_limit(gold: Gold) -> Iterator[Finding]:
    for query in gold.nodes(exp.Query):
        limit = query.args.get("limit")
        if limit and not _is_ordered(query) and not isinstance(query.parent, exp.Exists) and _may_cut(gold, query):
            cause = msg("{sql} has no ORDER BY, so the engine chooses the rows.", sql=gold.text(limit).strip())
            yield Finding("unordered limit", cause, msg("Order by what the question ranks by, or drop the limit."))


def _is_ordered(query: exp.Expr) -> bool:
    return bool(query.args.get("order")) or (isinstance(query, exp.Subquery) and _is_ordered(query.this))


def _may_cut(gold: Gold, query: exp.Query) -> bool:
    """Whether the query, run alone, may have a row past its limit."""
    if (most := row_limit(query)) is None or query.args.get("offset"):
        return True
    if most <= 0:
        return False  # no rows, or in SQLite no limit
    found = gold.run(standing_alone(query).limit(most + 1))
    return found is None or len(found) > most


_FIX = msg("Break the tie in ORDER BY and say how in the question, or return every tied row.")
_SAME_ROWS = Settings(frozenset({"float_noise"}), ordered=False)


def cut_tie(gold: Gold) -> Iterator[Finding]:
    queries = gold.nodes(exp.Query)
    for query in queries:
        limit = query.args.get("limit") or query.args.get("offset")
        if not limit or not query.args.get("order"):
            continue
        clause, is_outer = gold.text(limit).strip(), query is outermost(queries[0])
        ties = gold.result.derived(ties_of) if is_outer and not query.args.get("offset") else None
        if ties is None:
            if _choice_matters(gold, query):
                place = clause if is_outer else msg("{clause} in a subquery", clause=clause)
                cause = msg("{place} cuts through a tie, and the result depends on which rows stay.", place=place)
                yield Finding("cut tie", cause, _FIX)
        # Tied rows that look the same leave nothing to choose.
        elif ties.cut and len(set(tied := ties.extended.rows[ties.above :])) > 1:
            kept = len(gold.result) - ties.above
            yield Finding(
                "cut tie",
                msg(
                    "{clause} keeps {kept} of {tied} rows that tie.",
                    clause=clause,
                    kept=format(kept, ","),
                    tied=format(len(tied), ","),
                ),
                _FIX,
            )


def _choice_matters(gold: Gold, query: exp.Query) -> bool:
    """Whether the result differs when ties are broken one way and then the other."""
    width = len(gold.result.lineage.outputs(query)) if gold.result.lineage else 0
    first, last = (gold.run_changed(query, partial(break_ties, width=width, descending=way)) for way in (False, True))
    return first is not None and last is not None and not passes([first], last, _SAME_ROWS)


# A leading zero marks a code, which is meant to sort as text.
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?", re.ASCII)
_NO_VALUE = {"", "null", "none", "nan", "n/a", "na", "-", "?"}
_TEXT_TYPE = re.compile(r"char|text|string|clob|^$", re.IGNORECASE)
_SAME_VALUES = Settings(frozenset({"value_type", "float_noise"}))
_ROWS_READ = 1000


def text_sort(gold: Gold) -> Iterator[Finding]:
    reported: set[str] = set()
    for node in _ordered_values(gold):
        meant = _meant_by(gold, node)
        name, values = _values_of(gold, node, meant)
        if name not in reported and (pair := _out_of_order(values)) and _changes_result(gold, node, meant):
            reported.add(name)
            cause = msg(
                "{name} holds numbers as text ('{pair}' < '{other_pair}'), which changes the result.",
                name=name,
                pair=pair[0],
                other_pair=pair[1],
            )
            yield Finding("text sort", cause, msg("Write {sql}.", sql=gold.text(exp.cast(_uncast(meant), "double"))))


def _ordered_values(gold: Gold) -> Iterator[exp.Expr]:
    for node in gold.nodes(exp.Expr):
        if isinstance(node, exp.Ordered | exp.Min | exp.Max | exp.Between):
            yield node.this
        elif isinstance(node, exp.GT | exp.GTE | exp.LT | exp.LTE):
            yield from (node.this, node.expression)


def _meant_by(gold: Gold, node: exp.Expr) -> exp.Expr:
    """Returns the item of the select list that a sort key names by its number or alias, or else the node."""
    select, item = node.parent_select, None
    if isinstance(node.parent, exp.Ordered) and select and node.parent.parent is select.args.get("order"):
        if isinstance(node, exp.Column) and gold.result.lineage:
            item = gold.result.lineage.refers_to(node).item
        elif node.is_int and not select.is_star:
            item = dict(enumerate(select.selects, 1)).get(int(node.to_py()))
    return item.unalias() if item else node


def _uncast(node: exp.Expr) -> exp.Expr:
    inner: exp.Expr = node.this if isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEXT_TYPES) else node
    return inner


def _values_of(gold: Gold, node: exp.Expr, meant: exp.Expr) -> tuple[str, Sequence[object]]:
    if column := gold.stored(meant):
        return str(column), gold.some_values(column) if _TEXT_TYPE.search(column.info.type) else ()
    if column := gold.stored(_uncast(meant)):
        return gold.text(meant), [str(value) for value in gold.some_values(column)]
    # The values of a computed key are known only where the query can be made to show them.
    lineage, key = gold.result.lineage, node.parent
    if not lineage or not key or key.parent is not outermost(lineage.tree).args.get("order") or key.index is None:
        return "", ()
    keyed = with_sort_keys(lineage, gold.result.table.columns)
    if not keyed or isinstance(meant, exp.Count | exp.Sum | exp.Avg):
        return "", ()
    position, shown = keyed.keys[key.index], gold.result.table
    if position < len(shown.columns) and not any(isinstance(row[position], str) for row in shown.rows):
        return "", ()
    found = gold.run(keyed.tree.limit(_ROWS_READ))
    return gold.text(meant), found.columns[position].values if found and position < len(found.columns) else ()


def _out_of_order(values: Sequence[object]) -> tuple[str, str] | None:
    """Returns two numbers that sort the wrong way round as text, if all the values are numbers as text."""
    texts = sorted({value for value in values if isinstance(value, str) and value.strip().lower() not in _NO_VALUE})
    if not all(_NUMBER.fullmatch(text.strip()) for text in texts):
        return None
    return next(((one, other) for one, other in pairwise(texts) if float(one) > float(other)), None)


def _changes_result(gold: Gold, node: exp.Expr, meant: exp.Expr) -> bool:
    as_number = gold.run_changed(node, lambda _: exp.TryCast(this=meant.copy(), to=exp.DataType.build("double")))
    return as_number is None or not passes([gold.result], as_number, _SAME_VALUES)
