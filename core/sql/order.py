"""A query's outermost ORDER BY and LIMIT, and the query that reveals its sort keys."""

import re
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import parse

_ORDER = re.compile(r"\border\b", re.IGNORECASE)
_NOT_CODE = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)


def has_outer_order(sql: str, dialect: str) -> bool:
    if not _ORDER.search(sql):
        return False
    if tree := parse(sql, dialect):
        return outermost(tree).args.get("order") is not None
    # The engine took what sqlglot cannot. To miss an ORDER BY would pass answers in the wrong order.
    return bool(_ORDER.search(_NOT_CODE.sub(" ", sql)))


def outermost(tree: exp.Query) -> exp.Query:
    """The query inside any parentheses that only enclose it."""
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

    def from_the_top(self) -> tuple["KeyedQuery", int]:
        """Without its OFFSET, since a tie can begin before it, and how many rows that skipped."""
        offset = self.tree.args.get("offset")
        if not offset or not self.has_limit or not offset.expression.is_int:
            return self, 0
        tree = self.tree.copy()
        tree.set("offset", None)
        return KeyedQuery(tree, self.keys), int(offset.expression.to_py())


def with_sort_keys(lineage: Lineage, names: tuple[str, ...], *, may_repeat: bool = False) -> KeyedQuery | None:
    """None when there is no ORDER BY, or showing a key could change the rows.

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


def is_distinct(query: exp.Query) -> bool:
    distinct = query.args.get("distinct")
    return isinstance(distinct, exp.Distinct) and not distinct.args.get("on")


def _bare(key: exp.Expr) -> exp.Expr:
    """Engines read (1), #1 and 1 COLLATE NOCASE as the first column, too."""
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
    """ORDER BY may use the select list's aliases where the select list itself may not."""
    select = key.find_ancestor(exp.Select)
    copy = exp.Paren(this=key.copy())
    for column, twin in list(zip(key.find_all(exp.Column), copy.find_all(exp.Column), strict=False)):
        found = lineage.resolve(column)
        if found and isinstance(found[0], exp.Alias) and found[0].parent is select:
            twin.replace(exp.Paren(this=found[0].this.copy()))
    return copy
