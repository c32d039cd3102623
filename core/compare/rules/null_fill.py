"""NULL on one side, where the other fills in a zero for a total, or a text of its own."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.conversions import as_datetimes, percent_number, plain_number
from sqljury.core.compare.nested import Path, plain_columns
from sqljury.core.compare.reruns import rerun
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import Sentinel
from sqljury.core.domain.cells import quoted
from sqljury.core.sql.literals import with_marked_fill
from sqljury.core.sql.origin import ValueKind


class NullFill(Rule):
    name = "null_fill"
    stage = 0

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        for filled, bare in pair.both_ways():
            if type(None) not in bare.types:
                continue
            label, other = pair.label(filled), pair.label(bare)
            if 0 in filled.bag:
                refusal = _zero_refusal(label, filled, bare) or _nothing_agrees(label, filled, bare, 0)
                use = RuleUse(self.name, label, f"has 0 where {other} is NULL", refusal)
                yield pair.then(use, filled.derived(_swapped, None, 0), bare.derived(_swapped, None, 0))
            for fill in sorted(_fills(filled)):
                use = RuleUse(self.name, label, f"has {quoted(fill)} where {other} is NULL")
                if fill in bare.bag:
                    refusal = f"{label} fills NULL with {quoted(fill)}, which is also a real value of {other}"
                    yield pair.then(use._replace(refusal=refusal), bare.derived(_swapped, None, fill))
                else:
                    refusal = _made_up(label, filled, bare, fill) or _nothing_agrees(label, filled, bare, fill)
                    yield pair.then(use._replace(refusal=refusal), filled.derived(_swapped, fill, None))

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        """Where the data holds the fill too, the side with the NULLs has lost real values."""
        if match.refused:
            return None
        for pair in match.column_pairs:
            for column, fill in _fills_read_as_null(pair):
                whole = (context.gold if pair.is_gold(column) else context.answer).columns[column.position]
                if doubt := whole.derived(_in_the_data, column.path, fill):
                    return RuleUse(self.name, "", "", f"{pair.label(column)} fills NULL with {quoted(fill)}, {doubt}")
        return None


def _fills_read_as_null(pair: ColumnPair) -> Iterator[tuple[Column, str]]:
    for step in pair.history():
        if step.earlier and step.use and step.use.rule == NullFill.name:
            for before, after in ((step.earlier.gold, step.gold), (step.earlier.answer, step.answer)):
                yield from ((after, fill) for fill in _fills(before) - after.bag.keys())


def _fills(column: Column) -> set[str]:
    return column.bag.keys() & column.origin.fills if str in column.types else set()


def _in_the_data(column: Column, path: Path, fill: str) -> str:
    result, marked = column.result, None
    if result.lineage:
        marked = rerun(result, with_marked_fill(result.lineage.tree, fill, result.schema.dialect), result.run)
    values = None if marked is None else plain_columns(marked.columns[column.position]).get(path)
    if values is None:
        return "which could not be told from its real values"
    return "which is also one of its real values" if fill in values.bag else ""


def _made_up(label: str, filled: Column, bare: Column, fill: str) -> str:
    """A text that reads as one of the column's numbers, booleans or dates is no sign of a gap."""
    number = percent_number(fill) if fill.endswith(("%", "％")) else plain_number(fill)
    is_measure = bool(bare.numbers) or bare.origin.kind in (ValueKind.AVERAGE, ValueKind.RATIO, ValueKind.TOTAL)
    if is_measure and number == 0:
        return _zero_refusal(label, filled, bare)
    is_boolean = Sentinel in bare.types and fill.lower() in ("true", "false")
    if (is_measure and not isinstance(number, str)) or is_boolean or as_datetimes(filled.rewritten([fill]), "UTC"):
        return f"{label} fills NULL with {quoted(fill)}, which reads as a real value"
    return ""


def _zero_refusal(label: str, filled: Column, bare: Column) -> str:
    # A sum over no rows is 0 to any reader; an average over no rows is not.
    if filled.origin.kind is ValueKind.TOTAL and bare.origin.kind in (ValueKind.TOTAL, ValueKind.OTHER):
        return ""
    kind = bare.origin.kind if filled.origin.kind is ValueKind.TOTAL else filled.origin.kind
    return f"{label} has 0 for a missing {kind.value}; only a missing sum or count is 0"


def _nothing_agrees(label: str, filled: Column, bare: Column, fill: Any) -> str:
    """A query that found nothing at all must not pass for one that found zeros."""
    unused = filled.bag.get(None, 0)
    if bare.bag.keys() - {None, fill} or bare.bag.get(fill, 0) > unused:
        return ""
    return f"{label} has {quoted(fill)} for NULL, and no other value shows that the two agree"


def _swapped(column: Column, old: Any, new: Any) -> Column:
    return column.translated({old: new}) if old in column.bag else column


RULE = NullFill()
