"""A result laid out as a `View` says, and a form's proposal of one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from sqljury.core.compare.column_pair import RuleUse
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.rule import Match
from sqljury.core.domain.bulk import pair_equal
from sqljury.core.domain.cells import shown
from sqljury.core.domain.table import Row, Table
from sqljury.core.domain.view import NO_ROW, View, ViewColumn
from sqljury.core.messages import Words
from sqljury.core.sql.lineage import Definition
from sqljury.core.sql.origin import Origin


class Reshaped(Result):
    def __init__(self, base: Result, view: View, read: Mapping[int, Sequence[Any]] | None = None) -> None:
        """`read` has the values that stand in place of some of the view's columns."""
        self.base, self.view, self.read = base, view, read or {}
        self.written = [_cells(base, view, column) for column in view.columns]
        self.all_rows: list[Row] = list(
            zip(*(self.read.get(n, one) for n, one in enumerate(self.written)), strict=True)
        )
        aside = set(view.set_aside)
        self.kept = [row for row in range(len(self.all_rows)) if row not in aside]
        table = Table(tuple(column.name for column in view.columns), [self.all_rows[row] for row in self.kept])
        super().__init__(base.sql, table, base.schema, is_check=base.is_check)
        self.lineage, self.origins, self.is_ordered = base.lineage, base.origins, base.is_ordered

    @cached_property
    def definitions(self) -> list[tuple[Definition, ...]]:
        found = []
        for column in self.view.columns:
            own = tuple(one for source in column.sources for one in self.base.definitions[source])
            if column.kind == "headings":
                own = ()
            found.append(own if column.branch is None else own[column.branch : column.branch + 1])
        return found

    def stated_origin(self, position: int) -> Origin:
        return self.base.stated_origin(self.view.columns[position].sources[0])

    def again(self, sql: str, run: Run | None) -> Result | None:
        other = self.base.again(sql, run or self.base.run)
        if other is None or len(other) != len(self.base):
            return None
        # The view goes by position, and an engine may return the rows in another order this time.
        same = [
            (new.values, old.values)
            for new, old in zip(other.columns, self.base.columns, strict=True)
            if new.bag == old.bag
        ]
        if any(new != old for new, old in same):
            news, olds = (list(zip(*side, strict=True)) for side in zip(*same, strict=True))
            rows = [other.table.rows[row] for row in pair_equal(olds, news) if row is not None]
            other = Result(sql, Table(other.table.columns, rows), other.schema, is_check=True)
        if len(other) != len(self.base):
            return None
        read = {}
        for position, values in self.read.items():
            column = self.view.columns[position]
            cells = zip(column.read_as, values, _cells(other, self.view, column), strict=True)
            read[position] = [new if row == NO_ROW else old for row, old, new in cells]
        return Reshaped(other, self.view, read)


def _cells(base: Result, view: View, column: ViewColumn) -> list[Any]:
    table, sources = base.table, column.sources
    rows = column.rows or view.rows or range(len(base))
    if column.kind == "headings":
        return [table.columns[sources[n % len(sources)]] for n in range(len(rows))]
    if column.kind == "stacked":
        return [table.rows[row][sources[n % len(sources)]] for n, row in enumerate(rows)]
    if len(sources) > 1:
        return [" ".join(shown(table.rows[row][source]) for source in sources) for row in rows]
    return [None if row == NO_ROW else table.rows[row][sources[0]] for row in rows]


def as_stored(gold: Result, answer: Result, view: View) -> Reshaped:
    """The answer as the view in its verdict has it."""
    read = {}
    for position, column in enumerate(view.columns):
        if column.read_as:
            cells = zip(column.read_as, _cells(answer, view, column), strict=True)
            read[position] = [cell if row == NO_ROW else gold.table.rows[row][column.gold] for row, cell in cells]
    return Reshaped(answer, view, read)


def view_of(result: Result) -> View:
    if isinstance(result, Reshaped):
        return result.view
    return View(tuple(ViewColumn(name, (position,)) for position, name in enumerate(result.table.columns)))


def base_of(result: Result) -> Result:
    return result.base if isinstance(result, Reshaped) else result


def with_columns(result: Result, positions: Iterable[int]) -> Reshaped:
    """A result that is as its query gave it, with only these columns."""
    columns = view_of(result).columns
    return Reshaped(result, View(tuple(columns[position] for position in positions)))


def with_rows_aside(result: Result, rows: Iterable[int]) -> Reshaped:
    view = replace(view_of(result), set_aside=tuple(sorted(rows)))
    return Reshaped(base_of(result), view, result.read if isinstance(result, Reshaped) else None)


class Proposal(NamedTuple):
    """The two results as the forms so far would have them compared."""

    gold: Result
    answer: Result
    uses: tuple[RuleUse, ...] = ()
    proofs: tuple[Callable[[Match], RuleUse], ...] = ()  # uses that can be judged only once the rest matches
    is_guess: bool = False  # whether only a match would show that the answer has this form
    is_pivoted: bool = False

    def then(self, answer: Result, *uses: RuleUse) -> "Proposal":
        return self._replace(answer=answer, uses=(*self.uses, *uses))


def doubted(rule: str, doubt: Words) -> RuleUse:
    """A use that only a person can accept."""
    return RuleUse(rule, doubt, refusal=doubt, needs_review=True)
