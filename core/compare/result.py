"""A query's result, with all that is worked out about it on demand and then kept."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from sqlglot import exp

from sqljury.core.compare.values import NUMBER_TYPES, comparable_column
from sqljury.core.domain import bulk
from sqljury.core.domain.database import Schema
from sqljury.core.domain.table import QueryFailure, Row, Table, column_of, rows_of
from sqljury.core.sql.containers import Step, inside
from sqljury.core.sql.lineage import BaseColumn, Definition, Lineage, is_unnamed
from sqljury.core.sql.origin import Origin, Origins
from sqljury.core.sql.parse import parse
from sqljury.core.sql.ties import has_outer_order

T = TypeVar("T")
Run = Callable[[str], Table | QueryFailure]


class Caching:
    """Keeps what functions have computed from this object."""

    @cached_property
    def _derived(self) -> dict[tuple[object, ...], Any]:
        return {}

    def derived(self, function: Callable[..., T], *arguments: object) -> T:
        key = (function, *arguments)
        if key not in self._derived:
            self._derived[key] = function(self, *arguments)
        found: T = self._derived[key]
        return found


class Result(Caching):
    """A query with its rows. `run` executes the further queries that some rules need, or they forgive nothing."""

    def __init__(
        self, sql: str, table: Table, schema: Schema, run: Run | None = None, *, is_check: bool = False
    ) -> None:
        self.is_check = is_check  # whether a rule ran it to check a match, which nothing will check again
        self.sql = sql
        self.table = table
        self.schema = schema
        self.run = run

    def __len__(self) -> int:
        return len(self.table.rows)

    @cached_property
    def columns(self) -> list["Column"]:
        columns = []
        for position in range(len(self.table.columns)):
            raw = column_of(self.table.rows, position)
            types = bulk.types_of(raw)
            columns.append(column := Column(self, position, comparable_column(raw, types), floating=float in types))
            if column.values is raw:
                column.types = types
        return columns

    @cached_property
    def rows(self) -> Sequence[Row]:
        return rows_of([column.values for column in self.columns])

    @cached_property
    def bag(self) -> dict[Row, int]:
        return dict(Counter(self.rows))  # a plain dict compares much faster than a Counter

    @cached_property
    def has_distinct_rows(self) -> bool:
        return bulk.are_distinct(*(column.values for column in self.columns))

    def read_beside(self, answer: "Result") -> "Result":
        """The gold to hold this answer against. Only a stored table, whose cells have no types, depends on it."""
        return self

    def stated_origin(self, position: int) -> Origin:
        """What is known of a column without a query to read."""
        return Origin()

    def again(self, sql: str, run: Run | None) -> "Result | None":
        """The result of a more exact form of its query, or None if that fails."""
        table = run(sql) if run else None
        if not isinstance(table, Table) or len(table.columns) != len(self.columns):
            return None
        # With its names, since a name can be what makes a column a percentage.
        return Result(sql, Table(self.table.columns, table.rows), self.schema, is_check=True)

    def has_rows_in_order_of(self, other: "Result") -> bool:
        return [column.values for column in self.columns] == [column.values for column in other.columns]

    def has_rows_of(self, other: "Result") -> bool:
        """Whether both have the same rows, each as often, in any order."""
        if len(self) != len(other) or len(self.columns) != len(other.columns):
            return False
        alike = all(one.checksum == two.checksum for one, two in zip(self.columns, other.columns, strict=True))
        return alike and bulk.have_same_values(
            *bulk.row_keys([column.values for column in self.columns], [column.values for column in other.columns])
        )

    @cached_property
    def is_ordered(self) -> bool:
        return has_outer_order(self.sql, self.schema.dialect)

    @cached_property
    def lineage(self) -> Lineage | None:
        tree = parse(self.sql, self.schema.dialect)
        return Lineage(tree, self.schema) if tree else None

    @cached_property
    def tables(self) -> set[str]:
        return self.lineage.tables_read() if self.lineage else set()

    @cached_property
    def origins(self) -> Origins | None:
        return Origins(self.lineage) if self.lineage else None

    @cached_property
    def definitions(self) -> list[tuple[Definition, ...]]:
        return self.lineage.result_columns(self.table.columns) if self.lineage else [()] * len(self.columns)


@dataclass(eq=False)
class Column(Caching):
    """A result's column, as returned or as a rule has rewritten it."""

    result: Result = field(repr=False)
    position: int
    values: Sequence[Any]
    floating: bool  # whether it came from floating-point arithmetic
    scale: int = 0  # the power of ten that a rule has multiplied it by
    path: tuple[Step, ...] = ()  # where its values stand inside the nested values of the result's column

    def rewritten(self, values: Sequence[Any], *, floating: bool = False, scale: int = 0) -> "Column":
        values = bulk.compact(values)
        return Column(self.result, self.position, values, self.floating or floating, self.scale + scale, self.path)

    def translated(self, new_for_old: Mapping[Any, Any]) -> "Column":
        """The column with values replaced. Those that the mapping lacks stay as they are."""
        return self.rewritten(bulk.replaced(self.values, new_for_old))

    def has_values_of(self, other: "Column") -> bool:
        """Whether both have the same values, each as often, in any order."""
        if self.checksum != other.checksum:
            return False
        return bulk.have_same_values(self.values, other.values) if bulk.is_long(self.values) else self.bag == other.bag

    @property
    def name(self) -> str:
        name = self.result.table.columns[self.position]
        return ".".join([name, *self._fields]) if self.path else name

    @property
    def _fields(self) -> list[str]:
        return [step for step in self.path if isinstance(step, str)]

    @cached_property
    def definitions(self) -> tuple[Definition, ...]:
        found, lineage = self.result.definitions[self.position], self.result.lineage
        for step in self.path:
            found = inside(lineage, found, step) if lineage else ()
        return found

    @cached_property
    def given_name(self) -> str:
        """The name that the query gave it, or nothing if the engine made one up from the expression."""
        is_made_up = any(map(is_unnamed, self.result.definitions[self.position][:1]))
        return ".".join(self._fields) if is_made_up else self.name

    @cached_property
    def origin(self) -> Origin:
        origins = self.result.origins
        return origins.of(self.definitions) if origins else self.result.stated_origin(self.position)

    @cached_property
    def stored(self) -> set[BaseColumn]:
        lineage = self.result.lineage
        return lineage.stored_in(self.definitions) if lineage else set()

    @cached_property
    def nodes(self) -> list[exp.Expr]:
        """Every part of the query that it is made of."""
        lineage = self.result.lineage
        return lineage.nodes_in(self.definitions) if lineage else []

    @cached_property
    def is_as_stored(self) -> bool:
        """Whether it is a table's column, unchanged."""
        lineage = self.result.lineage
        return bool(lineage and self.definitions) and all(
            lineage and lineage.base_column(one) for one in self.definitions
        )

    @property
    def has_stored_name(self) -> bool:
        """Whether it is a table's column, unchanged and under its own name."""
        return any(self.source == (hash(one),) and one.name == self.name.lower() for one in self.stored)

    @cached_property
    def source(self) -> tuple[int, ...]:
        """Equal for columns made by the same expression; empty when that is unknown."""
        origins = self.result.origins
        return tuple(map(origins.source, self.definitions)) if origins else ()

    @cached_property
    def types(self) -> set[type]:
        return bulk.types_of(self.values)

    @cached_property
    def bag(self) -> dict[Any, int]:
        return bulk.counts(self.values)

    @cached_property
    def checksum(self) -> int:
        """A number that is equal for columns that hold the same values in any order."""
        return bulk.checksum(self.values)

    @cached_property
    def numbers(self) -> Sequence[float]:
        """Its finite numbers, sorted."""
        if not self.types & NUMBER_TYPES:
            return []
        if self.types <= {int, float} and not bulk.is_long(self.values):
            return sorted(filter(math.isfinite, self.values))
        return bulk.sorted_numbers(self.values, as_number)

    @cached_property
    def largest(self) -> float:
        """The size of its number that is furthest from zero."""
        return max(map(abs, self.ends), default=0)

    @property
    def ends(self) -> list[float]:
        """Its least and its greatest number."""
        return [*self.numbers[:1], *self.numbers[-1:]]

    @cached_property
    def mean(self) -> float:
        return sum(self.numbers) / len(self.numbers) if self.numbers else 0

    @cached_property
    def non_numbers(self) -> dict[Any, int]:
        if len(self.numbers) == len(self.values):
            return {}
        bag = bulk.counts(bulk.split(self.values, as_number)[1]) if bulk.is_long(self.values) else self.bag
        return {value: count for value, count in bag.items() if as_number(value) is None}


def as_number(value: Any) -> float | None:
    if type(value) not in NUMBER_TYPES or not math.isfinite(value):
        return None
    return value if isinstance(value, int) else float(value)
