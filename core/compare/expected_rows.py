"""Which rows an answer must have, and where each may stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.result import Result
from sqljury.core.compare.rows.matching import PairedValues, agree_in_place, match_rows, row_keys
from sqljury.core.domain import bulk
from sqljury.core.domain.table import ByColumn

RowPairs = ByColumn  # (answer row, gold row)


@dataclass(frozen=True)
class ExpectedRows:
    gold: Result  # the rows that the answer's may be
    answer: Result
    places: Sequence[int] | None  # rows may trade positions that have the same number; None is any order
    required: int  # how many of the first gold rows must be there
    as_sets: bool = False
    uses: tuple[RuleUse, ...] = ()

    @property
    def possible(self) -> bool:
        return self.as_sets or self.required <= len(self.answer) <= len(self.gold)

    def holds_column(self, pair: ColumnPair) -> bool:
        """Whether the pair's values can agree in some order of rows: a quick test before whole rows are matched."""
        gold, answer, tolerance = pair.gold, pair.answer, pair.tolerance
        if not self.as_sets and len(answer.values) < len(gold.values):
            return replace(self, places=None).admits([pair.paired])
        if not self.as_sets:
            return same_values(pair)
        if tolerance is None:
            return bulk.have_same_distinct(gold.values, answer.values)
        return gold.non_numbers.keys() == answer.non_numbers.keys() and tolerance.allows_all(gold.ends, answer.ends)

    def admits(self, columns: list[PairedValues]) -> bool:
        """Whether these columns, which are only some of the table's, leave a match possible."""
        if self.as_sets:
            exact = [column for column in columns if column.tolerance is None]
            return not exact or bulk.have_same_distinct(*row_keys(exact))
        if len(self.answer) == len(self.gold) and not any(column.tolerance for column in columns):
            places = [] if self.places is None else [PairedValues(self.places, self.places)]
            return bulk.have_same_values(*row_keys([*places, *columns]))
        return self._match(columns) is not None

    def match(self, columns: list[PairedValues]) -> RowPairs | None:
        return self._match_sets(columns) if self.as_sets else self._match(columns)

    def _match(self, columns: list[PairedValues]) -> RowPairs | None:
        if len(self.answer) == len(self.gold) and agree_in_place(columns):
            return RowPairs(range(len(self.gold)), range(len(self.gold)))
        if self.places is not None:
            columns = [PairedValues(self.places[: len(self.answer)], self.places), *columns]
        partners = match_rows(columns)
        if None in partners:
            return None
        if 0 < self.required < len(self.gold):
            # If one matching covers the answer and another the required rows, a third covers both.
            reverse = [PairedValues(gold[: self.required], answer, tolerance) for answer, gold, tolerance in columns]
            if None in match_rows(reverse):
                return None
        return RowPairs(range(len(partners)), partners)

    def _match_sets(self, columns: list[PairedValues]) -> RowPairs | None:
        answer_rows, gold_rows = map(bulk.first_rows, row_keys(columns))
        if len(answer_rows) != len(gold_rows):
            return None
        distinct = [
            PairedValues(bulk.taken(left, answer_rows), bulk.taken(right, gold_rows), tolerance)
            for left, right, tolerance in columns
        ]
        if self.places is not None:
            places = bulk.taken(self.places, gold_rows)
            distinct.append(PairedValues(places, places))
        partners = match_rows(distinct)
        return None if None in partners else RowPairs(answer_rows, bulk.taken(gold_rows, partners))


def same_values(pair: ColumnPair) -> bool:
    """Whether the two columns hold the same values, in any order."""
    gold, answer, tolerance = pair.gold, pair.answer, pair.tolerance
    if tolerance is None:
        return gold.has_values_of(answer)
    return gold.non_numbers.keys() == answer.non_numbers.keys() and tolerance.allows_all(gold.numbers, answer.numbers)
