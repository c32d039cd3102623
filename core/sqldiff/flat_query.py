"""A query with its CTEs and subqueries resolved: its joins, filters, groupings and outputs over base tables.

A term is an expression whose columns are those of base tables. Their qualifier is the number of a `Use`,
so that two readings of one table stay apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from sqlglot import exp

from sqljury.core.domain.database import ColumnInfo, TableInfo
from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sqldiff.conditions import MIRRORED

Term = exp.Expr
EITHER = "ONE_OF"  # the function that stands for a column of a UNION
_MOST_NODES = 60_000  # a CTE is read again at each use, which can double the work at each level
_MOST_GROWTH = 1_000  # nodes by which one term may exceed its whole query, since it can double in the same way
RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)


class TooLargeError(Exception):
    pass


class JoinKind(StrEnum):
    INNER = "inner"
    LEFT = "left"
    FULL = "full"
    SEMI = "semi"
    ANTI = "anti"
    NOT_IN = "not_in"  # an anti-join that gives no row at all if the other side holds a NULL


@dataclass(eq=False)
class Use:
    """One reading of a table, or of rows that the query makes itself."""

    name: str
    table: TableInfo | None
    node: exp.Expr
    is_generated: bool = False


@dataclass(eq=False)
class Join:
    kind: JoinKind
    left: frozenset[str]
    right: frozenset[str]  # the side that may have no match
    node: exp.Expr
    conditions: list[Term] = field(default_factory=list)
    was_outer: bool = False  # a later condition drops the rows with no match


@dataclass(eq=False)
class Filter:
    condition: Term
    node: exp.Expr
    after: Sequence[Term] = ()  # windows that are computed before it, and would change if it came first
    after_limit: bool = False
    after_join: Join | None = None  # an outer join whose unmatched rows it sees
    only_matches: bool = False  # it stands in the ON of an outer join, and drops no row of its table


@dataclass(eq=False)
class Grouping:
    keys: list[Term]
    node: exp.Expr
    has_totals: bool = False


@dataclass(eq=False)
class Top:
    """The first rows in an order, overall or for each value of `within`."""

    count: str
    order: list[Term]
    node: exp.Expr
    within: Sequence[Term] = ()
    rank: str = ""  # the function that lets ties in, if any
    skipped: str = ""


@dataclass(eq=False)
class Aggregated:
    """The rows that an aggregate is taken over. The aggregate's meta holds this record's number."""

    uses: frozenset[str]
    filters: list[Filter]
    per: list[Term]
    repeated_by: frozenset[str] = frozenset()


@dataclass(eq=False)
class Part:
    """A table or a grouped query among those that are joined."""

    uses: frozenset[str]
    keys: list[list[Term]]  # each tells its rows apart
    is_grouped: bool = False


@dataclass(eq=False)
class Rows:
    outputs: list[tuple[str, Term]] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    equal: list[tuple[Term, Term]] = field(default_factory=list)
    outer: list[Join] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    windows: list[Term] = field(default_factory=list)
    grain: list[Term] = field(default_factory=list)  # the keys of the last grouping
    order: list[Term] = field(default_factory=list)
    is_limited: bool = False

    @property
    def uses(self) -> frozenset[str]:
        return frozenset().union(*(part.uses for part in self.parts))


class FlatQuery:
    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self.uses: dict[str, Use] = {}
        self.joins: list[Join] = []
        self.filters: list[Filter] = []
        self.groupings: list[Grouping] = []
        self.tops: list[Top] = []
        self.aggregated: list[Aggregated] = []
        self.twins: set[str] = set()  # uses that are joined to another use of their table
        self.dates_are_text = dialect_named(lineage.schema.dialect).loose_types
        self._nodes = 0
        self._largest_term = _size(lineage.tree) + _MOST_GROWTH
        self.result = Rows()

    def column_info(self, term: Term) -> ColumnInfo | None:
        use = self.uses.get(term.table) if isinstance(term, exp.Column) else None
        return next((c for c in use.table.columns if c.name == term.name), None) if use and use.table else None

    def uses_in(self, term: Term) -> frozenset[str]:
        found = {column.table for column in term.find_all(exp.Column) if column.table}
        return frozenset(found).union(*(rows.uses for node in term.walk() if (rows := self.rows_under(node))))

    def rows_under(self, node: Term) -> Aggregated | None:
        number = node.meta_get("rows")
        return None if number is None else self.aggregated[number]

    def is_aggregated(self, term: Term) -> bool:
        return any(map(self.rows_under, term.walk()))

    def is_implied(self, found: Filter) -> bool:
        """Whether it only says that a column is not NULL, which a join on that column says too."""
        test = found.condition.this
        if not isinstance(found.condition, exp.Not) or not isinstance(test, exp.Is) or test.expression != exp.null():
            return False
        joins = [
            j for j in self.joins if j.kind in (JoinKind.INNER, JoinKind.SEMI) or self._is_looked_for(test.this, j)
        ]
        comparisons = [one for join in joins for one in join.conditions if type(one) in MIRRORED]
        return any(test.this in (one.this, one.expression) for one in comparisons)

    def _is_looked_for(self, term: Term, join: Join) -> bool:
        return join.kind in (JoinKind.LEFT, JoinKind.ANTI) and self.uses_in(term) <= join.right

    def is_never_null(self, term: Term, rows: Rows) -> bool:
        if not (column := self.column_info(term)) or not isinstance(term, exp.Column):
            return False
        if any(found.condition == term.is_(exp.null()).not_() for found in rows.filters):
            return True
        table = self.uses[term.table].table
        is_required = column.not_null or bool(table and column.name in table.primary_key)
        return is_required and not any(term.table in join.right for join in rows.outer)

    def type_of(self, term: Term) -> type[date] | type[int] | None:
        if isinstance(term, exp.Count) or isinstance(term.this, (exp.Count, *RANKS)):
            return int if isinstance(term, exp.Count | exp.Filter | exp.Window) else None
        if isinstance(term, exp.Anonymous) and term.name in ("YEAR", "QUARTER", "MONTH", "DAY"):
            return int
        if self.dates_are_text or not (column := self.column_info(term)):
            return None
        name = column.type.upper()
        return date if name == "DATE" else int if name.endswith(("INT", "INTEGER", "INT64")) else None

    def copy(self, term: Term) -> Term:
        if (size := _size(term)) > self._largest_term:
            raise TooLargeError
        self.spend(size)
        return term.copy()

    def spend(self, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > _MOST_NODES:
            raise TooLargeError


def _size(term: Term) -> int:
    return sum(1 for _ in term.walk())


def column_of(name: str, use: str) -> exp.Column:
    return exp.column(name, use or None, quoted=False)
