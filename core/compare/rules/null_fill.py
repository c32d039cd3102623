"""NULL on one side, where the other fills in a zero for a total, or a text of its own."""

from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.conversions import as_datetimes, percent_number, plain_number
from sqljury.core.compare.label_words import names_a_total
from sqljury.core.compare.nested import Path, plain_columns
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import Sentinel
from sqljury.core.domain.cells import quoted
from sqljury.core.messages import Words, msg
from sqljury.core.sql.literals import with_marked_fill
from sqljury.core.sql.origin import ValueKind

_MISSING = {
    ValueKind.TOTAL: msg("total"),
    ValueKind.AVERAGE: msg("average"),
    ValueKind.RATIO: msg("ratio"),
    ValueKind.EXTREME: msg("minimum or maximum"),
    ValueKind.STORED: msg("stored value"),
    ValueKind.OTHER: msg("value"),
}


class NullFill(Rule):
    name = "null_fill"
    stage = 0

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        for filled, bare in pair.both_ways():
            if type(None) not in bare.types:
                continue
            label, other = pair.label(filled), pair.label(bare)
            if 0 in filled.values:
                refusal = _zero_refusal(label, filled, bare) or _nothing_agrees(label, filled, bare, 0)
                use = RuleUse(self.name, _effect(0, other), filled, refusal)
                yield pair.then(use, filled.derived(_swapped, None, 0), bare.derived(_swapped, None, 0))
            for fill in sorted(_fills(filled)):
                use = RuleUse(self.name, _effect(fill, other), filled)
                if fill in bare.bag:
                    refusal = msg(
                        "{column} fills NULL with {fill}, which is also a real value of {other}",
                        column=label,
                        fill=quoted(fill),
                        other=other,
                    )
                    yield pair.then(use._replace(refusal=refusal), bare.derived(_swapped, None, fill))
                else:
                    refusal = _made_up(label, filled, bare, fill) or _nothing_agrees(label, filled, bare, fill)
                    yield pair.then(use._replace(refusal=refusal), filled.derived(_swapped, fill, None))

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        """Refuses a fill that the data holds too, since the side with the NULLs has then lost real values."""
        if match.refused:
            return None
        for pair in match.column_pairs:
            for column, fill in _fills_read_as_null(pair):
                whole = (context.gold if pair.is_gold(column) else context.answer).columns[column.position]
                if refusal := whole.derived(_in_the_data, pair.label(column), column.path, fill):
                    return RuleUse(self.name, refusal=refusal)
        return None


def _effect(fill: Any, other: Words) -> Words:
    return msg("has {fill} where {other} is NULL", fill=quoted(fill), other=other)


def _fills_read_as_null(pair: ColumnPair) -> Iterator[tuple[Column, str]]:
    for step in pair.history():
        if step.earlier and step.use and step.use.rule == NullFill.name:
            for before, after in ((step.earlier.gold, step.gold), (step.earlier.answer, step.answer)):
                yield from ((after, fill) for fill in _fills(before) - after.bag.keys())


def _fills(column: Column) -> set[str]:
    return column.bag.keys() & column.origin.fills if str in column.types else set()


def _in_the_data(column: Column, label: Words, path: Path, fill: str) -> Words:
    result, marked = column.result, None
    if result.lineage:
        marked = result.again(with_marked_fill(result.lineage.tree, fill, result.schema.dialect), result.run)
    values = None if marked is None else plain_columns(marked.columns[column.position]).get(path)
    if values is None:
        return msg(
            "{column} fills NULL with {fill}, which could not be told from its real values",
            column=label,
            fill=quoted(fill),
        )
    if fill not in values.bag:
        return ""
    return msg("{column} fills NULL with {fill}, which is also one of its real values", column=label, fill=quoted(fill))


def _made_up(label: Words, filled: Column, bare: Column, fill: str) -> Words:
    """The refusal for a fill that reads as one of the column's numbers, booleans or dates, or as a total."""
    if names_a_total(fill) and not _may_have_totals(bare.result):
        return msg("{column} calls the group of NULLs {fill}, but it is no total", column=label, fill=quoted(fill))
    number = percent_number(fill) if fill.endswith(("%", "％")) else plain_number(fill)
    is_measure = bool(bare.numbers) or bare.origin.kind in (ValueKind.AVERAGE, ValueKind.RATIO, ValueKind.TOTAL)
    if is_measure and number == 0:
        return _zero_refusal(label, filled, bare)
    is_boolean = Sentinel in bare.types and fill.lower() in ("true", "false")
    if (is_measure and not isinstance(number, str)) or is_boolean or as_datetimes(filled.rewritten([fill]), "UTC"):
        return msg("{column} fills NULL with {fill}, which reads as a real value", column=label, fill=quoted(fill))
    return ""


def _may_have_totals(result: Result) -> bool:
    """Whether a NULL key may stand for all groups. Without the SQL, that cannot be ruled out."""
    return not result.lineage or bool(result.lineage.tree.find(exp.Rollup, exp.Cube, exp.GroupingSets, exp.Union))


def _zero_refusal(label: Words, filled: Column, bare: Column) -> Words:
    # A sum over no rows is 0 to any reader; an average over no rows is not.
    if filled.origin.kind is ValueKind.TOTAL and bare.origin.kind in (ValueKind.TOTAL, ValueKind.OTHER):
        return ""
    if not filled.result.sql and bare.origin.kind is ValueKind.TOTAL:  # a gold table does not say what it holds
        return ""
    kind = bare.origin.kind if filled.origin.kind is ValueKind.TOTAL else filled.origin.kind
    return msg(
        "{column} has 0 for a missing {kind}; only a missing sum or count is 0", column=label, kind=_MISSING[kind]
    )


def _nothing_agrees(label: Words, filled: Column, bare: Column, fill: Any) -> Words:
    """The refusal for a column of nothing but NULL and the fill: finding nothing is not finding zeros."""
    unused = filled.bag.get(None, 0)
    if bare.bag.keys() - {None, fill} or bare.bag.get(fill, 0) > unused:
        return ""
    return msg(
        "{column} has {fill} for NULL, and no other value shows that the two agree", column=label, fill=quoted(fill)
    )


def _swapped(column: Column, old: Any, new: Any) -> Column:
    return column.translated({old: new}) if old in column.values else column


RULE = NullFill()
