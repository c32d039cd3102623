"""Reads a query's ORDER BY and LIMIT, and rewrites it to show which of its rows tie."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.domain.table import QueryFailure, Row, Table
from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sql.lexer import code_only
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import parse

_ORDER = re.compile(r"\border\b", re.IGNORECASE)


def has_outer_order(sql: str, dialect: str) -> bool:
    if not _ORDER.search(sql):
        return False
    if tree := parse(sql, dialect):
        return outermost(tree).args.get("order") is not None
    # The engine took what sqlglot cannot. To miss an ORDER BY would pass answers in the wrong order.
    return bool(_ORDER.search(code_only(sql, dialect)))


def outermost(tree: exp.Query) -> exp.Query:
    """Returns the query inside any parentheses that only enclose it."""
    while isinstance(tree, exp.Subquery) and isinstance(tree.this, exp.Query) and not tree.args.get("order"):
        tree = tree.this
    return tree


class KeyedQuery(NamedTuple):
    """A copy of a query that also returns its hidden sort keys."""

    tree: exp.Query
    keys: list[int]  # positions of the sort keys among its columns

    @property
    def has_limit(self) -> bool:
        return self.tree.args.get("limit") is not None

    def sql(self, limit: int, dialect: str) -> str:
        return (self.tree.limit(limit) if self.has_limit else self.tree).sql(dialect)

    def fits(self, table: Table, rows: int) -> bool:
        """Whether its result has at least this many rows, and every sort key."""
        return len(table.rows) >= rows and max(self.keys) < len(table.columns)

    def tie_groups(self, rows: Sequence[Row], ranks: Mapping[Row, object] | None = None) -> list[int]:
        """Returns a number for each row of its result, counting from 0. Rows that tie share one.

        Sort keys tie if they are equal, or if `ranks` gives them one rank.
        """
        keys: Iterable[object] = map(itemgetter(*self.keys), rows)
        if ranks:
            keys = (ranks.get(key, key) for key in (tuple(row[at] for at in self.keys) for row in rows))
        return list(accumulate((before != after for before, after in pairwise(keys)), initial=0))

    def ranks_sql(self, limit: int, table: Table, dialect: str) -> str | None:
        """Returns a query for the sort keys of its result `table`, each with its rank as the server sorts it.

        It is None where equal keys tell the ties, and where a COLLATE in ORDER BY overrides that of a column.
        """
        if not dialect_named(dialect).collates_text or self.tree.args["order"].find(exp.Collate):
            return None
        if not any(isinstance(row[at], str | float) for row in table.rows for at in self.keys):
            return None
        columns, keys = (", ".join(f"c{at}" for at in places) for places in (range(len(table.columns)), self.keys))
        ranked = f"SELECT {keys}, DENSE_RANK() OVER (ORDER BY {keys}) FROM sorted_rows"
        return f"WITH sorted_rows ({columns}) AS ({self.sql(limit, dialect)}) {ranked}"

    def from_the_top(self) -> tuple["KeyedQuery", int]:
        """Returns it without its OFFSET, since a tie can begin before that, and how many rows were skipped."""
        offset = self.tree.args.get("offset")
        if not offset or not self.has_limit or not offset.expression.is_int:
            return self, 0
        tree = self.tree.copy()
        tree.set("offset", None)
        return KeyedQuery(tree, self.keys), int(offset.expression.to_py())


def with_sort_keys(lineage: Lineage, names: tuple[str, ...], *, may_repeat: bool = False) -> KeyedQuery | None:
    """Returns the query with its sort keys shown, or None if it has no ORDER BY or that could change its rows.

    With `may_repeat`, a key is shown even where that can make DISTINCT keep a row twice.
    """
    query = outermost(lineage.tree)
    order = query.args.get("order")
    if order is None or (query is not lineage.tree and lineage.tree.args.get("limit")):
        return None
    keys: list[int] = []
    hidden: list[exp.Expr] = []
    for key in (_bare(ordered.this) for ordered in order.expressions):
        if key.is_star or key.find(exp.Columns):
            return None  # one key that stands for several
        if isinstance(key, exp.Var) and key.name.upper() == "ALL":
            keys += range(len(names))
        elif (shown := _shown_at(key, query, names)) is not None:
            keys.append(shown)
        else:
            keys.append(len(names) + len(hidden))
            hidden.append(_with_aliases_spelled_out(key, lineage))
    if not hidden:
        return KeyedQuery(query, keys)
    if not isinstance(query, exp.Select) or (is_distinct(query) and not may_repeat):
        return None
    return KeyedQuery(query.select(*(key.as_(f"sort_key_{n}") for n, key in enumerate(hidden))), keys)


def standing_alone(query: exp.Query) -> exp.Query:
    """Returns a copy of a subquery that can be run by itself, with the CTEs of the whole query."""
    alone, ctes = query.copy(), query.root().args.get("with_")
    if ctes and not alone.ctes:
        alone.set("with_", ctes.copy())
    return alone


def row_limit(query: exp.Query) -> int | None:
    """Returns the number in the query's LIMIT or FETCH, if it is written as one."""
    limit = query.args.get("limit")
    count = limit and (limit.args.get("count") or limit.expression)
    return int(count.to_py()) if count and count.is_int else None


def break_ties(query: exp.Query, width: int, descending: bool) -> exp.Query:
    """Adds each of the query's `width` columns to its ORDER BY, in place."""
    return query.order_by(*(_sort_key(exp.Literal.number(n + 1), descending) for n in range(width)), copy=False)


def _sort_key(node: exp.Expr, descending: bool) -> exp.Ordered:
    return exp.Ordered(this=node, desc=descending, nulls_first=not descending)


def is_distinct(query: exp.Query) -> bool:
    distinct = query.args.get("distinct")
    return isinstance(distinct, exp.Distinct) and not distinct.args.get("on")


def _bare(key: exp.Expr) -> exp.Expr:
    """Unwraps a sort key, since engines read (1), #1 and 1 COLLATE NOCASE as the first column too."""
    while isinstance(key, exp.Paren | exp.Collate | exp.PositionalColumn):
        key = key.this
    return key


def _shown_at(key: exp.Expr, query: exp.Query, names: tuple[str, ...]) -> int | None:
    if key.is_int:
        return int(key.to_py()) - 1
    lowered = [name.lower() for name in names]
    if isinstance(key, exp.Column) and not key.table and lowered.count(key.name.lower()) == 1:
        return lowered.index(key.name.lower())
    if len(query.selects) == len(names):
        for position, item in enumerate(query.selects):
            if item.unalias() == key:
                return position
    return None


def _with_aliases_spelled_out(key: exp.Expr, lineage: Lineage) -> exp.Expr:
    """Returns the key with each alias replaced by its expression, so that it can stand in the select list."""
    select = key.find_ancestor(exp.Select)
    copy = exp.Paren(this=key.copy())
    for column, twin in list(zip(key.find_all(exp.Column), copy.find_all(exp.Column), strict=False)):
        found = lineage.resolve(column)
        if found and isinstance(found[0], exp.Alias) and found[0].parent is select:
            twin.replace(exp.Paren(this=found[0].this.copy()))
    return copy


_TAKE_A_NEIGHBOUR = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue, exp.Ntile)


class _Cut(NamedTuple):
    sql: str  # a query with a LIMIT, made to show its sort keys and one more row
    keyed: KeyedQuery
    limit: int


class TieProbe:
    """Tests whether a query's result rests on a choice among rows that tie, on any data."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._dialect = lineage.schema.dialect

    def cuts_a_tie(self, run: Callable[[str], Table | QueryFailure]) -> bool:
        """Whether any LIMIT falls between rows that tie, even rows that look the same."""
        for cut in self._cuts:
            table = run(cut.sql)  # a correlated subquery fails here, and is left to `extremes`
            if (
                isinstance(table, Table)
                and cut.keyed.fits(table, cut.limit + 1)
                and cut.keyed.tie_groups(table.rows[-2:]) == [0, 0]
            ):
                return True
        return False

    @cached_property
    def extremes(self) -> list[str]:
        """The query with each open choice made one way, and then the other. Empty if it leaves none open."""
        trees = [self._decided(descending) for descending in (False, True)]
        return [tree.sql(self._dialect) for tree in trees if tree != self._lineage.tree]

    @cached_property
    def _cuts(self) -> list[_Cut]:
        cuts = []
        for query in self._lineage.tree.find_all(exp.Query):
            if (rows := row_limit(query) or 0) > 0:
                lineage = Lineage(standing_alone(query), self._lineage.schema)
                if keyed := with_sort_keys(lineage, tuple(output.name for output in lineage.outputs(lineage.tree))):
                    cuts.append(_Cut(keyed.sql(rows + 1, self._dialect), keyed, rows))
        return cuts

    def _decided(self, descending: bool) -> exp.Expr:
        tree = self._lineage.tree.copy()
        lineage = Lineage(tree, self._lineage.schema)
        widths = [(query, len(lineage.outputs(query))) for query in tree.find_all(exp.Select, exp.SetOperation)]
        for query, width in widths:
            if isinstance(query, exp.Select) and dialect_named(self._dialect).ungrouped_columns:
                _decide_bare_columns(query, exp.Max if descending else exp.Min)
            order = query.args.get("order")
            is_by_all = order and isinstance(order.expressions[0].this, exp.Var)
            if width and not is_by_all and (query.args.get("limit") or (order and query is tree)):
                break_ties(query, width, descending)
        for window in list(tree.find_all(exp.Window)):
            order = window.args.get("order")
            if isinstance(window.this, exp.RowNumber):
                window.set("this", exp.Rank())  # the same, unless rows tie
            elif order and (window.this.find(*_TAKE_A_NEIGHBOUR) or _counts_rows(window)):
                # The engines restart random() for each query, so the two orders are opposite.
                order.append("expressions", _sort_key(exp.Anonymous(this="random"), descending))
        return tree


def _counts_rows(window: exp.Window) -> bool:
    frame = window.args.get("spec")
    return frame is not None and frame.text("kind").upper() == "ROWS"


def _decide_bare_columns(select: exp.Select, pick: type[exp.Min | exp.Max]) -> None:
    """Wraps in `pick` each column that is neither grouped nor aggregated, which SQLite takes from any row."""
    own = [
        node
        for node in select.find_all(exp.AggFunc)
        if node.parent_select is select and not node.find_ancestor(exp.Window)
    ]
    group = select.args.get("group")
    # Beside a lone MIN or MAX it takes the row that has it. A tie there shows when the rows are shuffled.
    if not (own or group) or len({node for node in own if isinstance(node, exp.Min | exp.Max)}) == 1:
        return
    fixed = {item.alias.lower() for item in select.expressions}
    fixed |= {column.name.lower() for column in group.find_all(exp.Column)} if group else set()
    keys = {key.name.lower() for key in group.expressions if key.is_int or isinstance(key, exp.Column)} if group else ()
    items = [
        item for n, item in enumerate(select.expressions, 1) if str(n) not in keys and item.alias.lower() not in keys
    ]
    fixed |= {item.name.lower() for item in select.expressions if item not in items and isinstance(item, exp.Column)}
    for part in filter(None, [*items, select.args.get("order")]):
        for column in list(part.find_all(exp.Column)):
            is_bare = column.find_ancestor(exp.AggFunc, exp.Filter, exp.Select) is select
            if is_bare and not column.is_star and column.name.lower() not in fixed:
                picked = pick(this=column.copy())
                column.replace(picked.as_(column.name, quoted=True) if column.parent is select else picked)
