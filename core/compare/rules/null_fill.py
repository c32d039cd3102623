"""NULL on one side, where the other fills in a zero for a total, or a text of its own."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.compare.numerals import percent_number, plain_number
from sqljury.core.compare.query.fills import with_marked_fills
from sqljury.core.compare.query.origin import Kind
from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Court, Match, Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import Token
from sqljury.core.domain.cells import quoted
from sqljury.core.domain.table import Table


class NullFill(Rule):
    name = "null_fill"
    stage = 0

    def read(self, reading: Reading, settings: Settings) -> Iterator[Reading]:
        for filled, bare in reading.both_ways():
            if type(None) not in bare.types:
                continue
            label, other = reading.label(filled), reading.label(bare)
            if 0 in filled.bag:
                refusal = _zero_refusal(label, filled, bare) or _nothing_agrees(label, filled, bare, 0)
                use = Use(self.name, label, f"has 0 where {other} is NULL", refusal)
                yield reading.then(use, filled.derived(_swapped, None, 0), bare.derived(_swapped, None, 0))
            for fill in sorted(_fills(filled)):
                use = Use(self.name, label, f"has {quoted(fill)} where {other} is NULL")
                if fill in bare.bag:
                    refusal = f"{label} fills NULL with {quoted(fill)}, which is also a real value of {other}"
                    yield reading.then(use._replace(refusal=refusal), bare.derived(_swapped, None, fill))
                else:
                    refusal = _made_up(label, filled, bare, fill) or _nothing_agrees(label, filled, bare, fill)
                    yield reading.then(use._replace(refusal=refusal), filled.derived(_swapped, fill, None))

    def review(self, match: Match, court: Court) -> Use | None:
        """Where the data holds the fill too, the side with the NULLs has lost real values."""
        for reading in (one for last in match.readings for one in last.history()) if not match.refused else ():
            if reading.earlier and reading.use and reading.use.rule == self.name:
                for before, after, result in zip(
                    reading.earlier[:2], reading[:2], (court.gold, court.answer), strict=True
                ):
                    for fill in _fills(before) - after.bag.keys():
                        if result.columns[before.position].derived(_is_in_the_data, fill):
                            refusal = (
                                f"{quoted(fill)} is a real value of {reading.label(after)}, not only a fill for NULL"
                            )
                            return Use(self.name, "", "", refusal)
        return None


def _fills(column: Column) -> set[str]:
    return {fill.name for fill in column.origin.fills} & column.bag.keys() if str in column.types else set()


def _is_in_the_data(column: Column, fill: str) -> bool:
    result = column.result
    if not result.lineage or not result.run:
        return True
    table = result.run(with_marked_fills(result.lineage.tree, column.origin.fills, result.schema.dialect))
    return not isinstance(table, Table) or any(row[column.position] == fill for row in table.rows)


def _made_up(label: str, filled: Column, bare: Column, fill: str) -> str:
    """A text that reads as one of the column's numbers or booleans is no sign of a gap."""
    number = percent_number(fill) if fill.endswith(("%", "％")) else plain_number(fill)
    is_measure = bool(bare.numbers) or bare.origin.kind in (Kind.AVERAGE, Kind.RATIO, Kind.TOTAL)
    if is_measure and number == 0:
        return _zero_refusal(label, filled, bare)
    if (is_measure and not isinstance(number, str)) or (Token in bare.types and fill.lower() in ("true", "false")):
        return f"{label} fills NULL with {quoted(fill)}, which reads as a real value"
    return ""


def _zero_refusal(label: str, filled: Column, bare: Column) -> str:
    # A sum over no rows is 0 to any reader; an average over no rows is not.
    if filled.origin.kind is Kind.TOTAL and bare.origin.kind in (Kind.TOTAL, Kind.OTHER):
        return ""
    kind = bare.origin.kind if filled.origin.kind is Kind.TOTAL else filled.origin.kind
    return f"{label} has 0 for a missing {kind.value}; only a missing sum or count is 0"


def _nothing_agrees(label: str, filled: Column, bare: Column, fill: Any) -> str:
    """A query that found nothing at all must not pass for one that found zeros."""
    unused = filled.bag.get(None, 0)
    if bare.bag.keys() - {None, fill} or bare.bag.get(fill, 0) > unused:
        return ""
    return f"{label} has {quoted(fill)} for NULL, and no other value shows that the two agree"


def _swapped(column: Column, old: Any, new: Any) -> Column:
    if old not in column.bag:
        return column
    return column.rewritten([new if value == old else value for value in column.values])


RULE = NullFill()
