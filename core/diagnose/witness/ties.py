"""Rewrites of a query that show whether its result rests on a choice among equal rows."""

from functools import cached_property
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.compare.result import Run
from sqljury.core.domain.table import Table
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.order import with_sort_keys

_TAKE_A_NEIGHBOUR = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue, exp.Ntile)


class _Cut(NamedTuple):
    sql: str  # a query with a LIMIT, made to show its sort keys and one more row
    keys: list[int]
    limit: int


class Choices:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._dialect = lineage.schema.dialect

    def cuts_a_tie(self, run: Run) -> bool:
        """Whether any LIMIT falls between rows that tie, even rows that look the same."""
        for cut in self._cuts:
            table = run(cut.sql)  # a correlated subquery fails here, and is left to `extremes`
            if isinstance(table, Table) and len(table.rows) > cut.limit and max(cut.keys) < len(table.columns):
                last, following = table.rows[-2:]
                if all(last[key] == following[key] for key in cut.keys):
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
        root = self._lineage.tree
        for limit in root.find_all(exp.Limit):
            query, count = limit.parent, limit.expression
            if not isinstance(query, exp.Query) or not count or not count.is_int or int(count.to_py()) < 1:
                continue
            alone = query.copy()
            if root.ctes and not alone.ctes:
                alone.set("with_", root.args["with_"].copy())
            lineage = Lineage(alone, self._lineage.schema)
            if keyed := with_sort_keys(lineage, tuple(output.name for output in lineage.outputs(alone))):
                rows = int(count.to_py())
                cuts.append(_Cut(keyed.sql(rows + 1, self._dialect), keyed.keys, rows))
        return cuts

    def _decided(self, descending: bool) -> exp.Expr:
        def key(node: exp.Expr) -> exp.Ordered:
            return exp.Ordered(this=node, desc=descending, nulls_first=not descending)

        tree = self._lineage.tree.copy()
        lineage = Lineage(tree, self._lineage.schema)
        widths = [(query, len(lineage.outputs(query))) for query in tree.find_all(exp.Select, exp.SetOperation)]
        for query, width in widths:
            if isinstance(query, exp.Select) and self._dialect == "sqlite":
                _decide_bare_columns(query, exp.Max if descending else exp.Min)
            order = query.args.get("order")
            is_by_all = order and isinstance(order.expressions[0].this, exp.Var)
            if width and not is_by_all and (query.args.get("limit") or (order and query is tree)):
                query.order_by(*(key(exp.Literal.number(n + 1)) for n in range(width)), copy=False)
        for window in list(tree.find_all(exp.Window)):
            order = window.args.get("order")
            if isinstance(window.this, exp.RowNumber):
                window.set("this", exp.Rank())  # the same, unless rows tie
            elif order and (window.this.find(*_TAKE_A_NEIGHBOUR) or _counts_rows(window)):
                # The engines restart random() for each query, so the two orders are opposite.
                order.append("expressions", key(exp.Anonymous(this="random")))
        return tree


def _counts_rows(window: exp.Window) -> bool:
    frame = window.args.get("spec")
    return frame is not None and frame.text("kind").upper() == "ROWS"


def _decide_bare_columns(select: exp.Select, pick: type[exp.Min | exp.Max]) -> None:
    """SQLite takes a column that is neither grouped nor aggregated from any row of its group."""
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
    for part in filter(None, [*select.expressions, select.args.get("order")]):
        for column in list(part.find_all(exp.Column)):
            is_bare = column.find_ancestor(exp.AggFunc, exp.Filter, exp.Select) is select
            if is_bare and not column.is_star and column.name.lower() not in fixed:
                picked = pick(this=column.copy())
                column.replace(picked.as_(column.name, quoted=True) if column.parent is select else picked)
