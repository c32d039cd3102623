"""What a check is given, a gold that ran, and what it gives back, a finding."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from sqlglot import exp

from sqljury.core.compare.result import Result
from sqljury.core.domain.database import ColumnInfo, TableInfo
from sqljury.core.domain.record import Record
from sqljury.core.messages import Words
from sqljury.core.sql.lineage import Definition, table_node
from sqljury.core.tasks.sql.results import QueryRunner

UNASKED_ORDER = "unasked order"


class Finding(Record, frozen=True):
    kind: str
    cause: Words
    fix: Words
    case: str = ""  # empty when it is about the suite, or about a draft
    line: int = 1
    is_advice: bool = False  # worth a look, but no reason for `check` to fail


N = TypeVar("N", bound=exp.Expr)

_VALUES_READ = 1000


class StoredColumn(NamedTuple):
    table: TableInfo
    info: ColumnInfo

    def __str__(self) -> str:
        return f"{self.table.name}.{self.info.name}"

    @property
    def node(self) -> exp.Column:
        return exp.column(self.info.name, quoted=True)

    def select(self, condition: exp.Expr) -> exp.Select:
        return exp.select(self.node).from_(table_node(self.table)).where(condition)


class Gold:
    def __init__(self, result: Result, results: QueryRunner) -> None:
        self.result = result
        self.database = results.database
        self.dialect = result.schema.dialect
        self._results = results

    def nodes(self, *kinds: type[N]) -> list[N]:
        """Returns the gold's nodes of these kinds, or none if the engine takes it and the parser does not."""
        return list(self.result.lineage.tree.find_all(*kinds)) if self.result.lineage else []

    def uses_of(self, table: TableInfo) -> list[exp.Table]:
        """Returns each place where the gold reads the table."""
        lineage = self.result.lineage
        return [node for node in lineage.table_nodes() if lineage.table_of(node) == table] if lineage else []

    def text(self, node: exp.Expr) -> str:
        return node.sql(self.dialect, comments=False)

    def run(self, query: exp.Expr) -> Result | None:
        found = self._results.get(self.text(query))
        return found if isinstance(found, Result) else None

    def run_changed(self, node: N, change: Callable[[N], exp.Expr]) -> Result | None:
        """Returns the result of the whole query, with `change` applied to a copy of one of its nodes."""
        tree = node.root()
        copy = tree.copy()
        twin = next(twin for own, twin in zip(tree.walk(), copy.walk(), strict=True) if own is node)
        changed = change(node.copy())
        twin.replace(changed)
        return self.run(changed if twin is copy else copy)

    def run_filtered(self, use: exp.Table, condition: str) -> Result | None:
        """Returns the result of the whole query, where one use of a table gives only the rows that meet a condition."""

        def kept_rows(table: exp.Table) -> exp.Expr:
            bare = exp.Table(this=table.this, db=table.args.get("db"), catalog=table.args.get("catalog"))
            alias = table.args["alias"].this if table.alias else table.this.copy()
            return exp.select("*").from_(bare).where(condition, dialect=self.dialect).subquery(alias)

        return self.run_changed(use, kept_rows)

    def stored(self, node: Definition) -> StoredColumn | None:
        """Returns the table's column that the node stands for unchanged."""
        found = self.result.lineage and self.result.lineage.base_column(node)
        return StoredColumn(*found) if found else None

    def some_values(self, column: StoredColumn) -> list[object]:
        found = self.run(column.select(column.node.is_(exp.null()).not_()).distinct().limit(_VALUES_READ))
        return [row[0] for row in found.table.rows] if found else []
