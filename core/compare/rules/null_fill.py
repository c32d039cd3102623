"""NULL on one side, where the other fills in a zero for a total, or a text of its own."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.compare.numerals import plain_number
from sqljury.core.compare.query.origin import Kind
from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import quoted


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
            for fill in sorted(filled.origin.fills & filled.bag.keys()) if str in filled.types else ():
                use = Use(self.name, label, f"has {quoted(fill)} where {other} is NULL")
                if fill in bare.bag:
                    refusal = f"{label} fills NULL with {quoted(fill)}, which is also a real value of {other}"
                    yield reading.then(use._replace(refusal=refusal), bare.derived(_swapped, None, fill))
                else:
                    is_zero = bare.numbers and plain_number(fill) == 0
                    refusal = _zero_refusal(label, filled, bare) if is_zero else ""
                    refusal = refusal or _nothing_agrees(label, filled, bare, fill)
                    yield reading.then(use._replace(refusal=refusal), filled.derived(_swapped, fill, None))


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
