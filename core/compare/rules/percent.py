"""A ratio on one side, and the same as a percentage on the other."""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.conversions import parsed, percent_number, plain_number
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.unit_words import quantities_of
from sqljury.core.compare.values import NOISE, NUMBER_TYPES
from sqljury.core.messages import Words, msg
from sqljury.core.sql.column_names import names_a_percentage, names_a_ratio
from sqljury.core.sql.literals import power_of_ten
from sqljury.core.sql.origin import ValueKind


class Percent(Rule):
    name = "percent"
    stage = 2

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        if "value_type" in pair.rules:
            return  # this rule changes types by itself
        gold, answer = (one.derived(parsed, percent_number) for one in (pair.gold, pair.answer))
        if gold and answer:
            yield pair.then(RuleUse(self.name, msg("has a percent sign"), pair.answer), gold, answer, tolerance=NOISE)
        for large, small in pair.both_ways():
            signed = large.derived(parsed, percent_number)
            percentages = signed or large.derived(parsed, plain_number) or large
            ratios = small.derived(parsed, plain_number) or small
            if not percentages.numbers or not ratios.numbers:
                continue
            label, other = pair.label(large), pair.label(small)
            if signed:
                unscaled = msg("{column} puts a percent sign on a ratio without multiplying it by 100", column=label)
                refusal: Words = unscaled if _is_plain_ratio(ratios) else ""
                if large is pair.answer and _is_an_amount(ratios, signed, settings.question):
                    refusal = msg("{column} puts a percent sign on a figure that is no percentage", column=label)
                use = RuleUse(self.name, msg("has a percent sign"), large, refusal)
                yield pair.then(use, signed, ratios, tolerance=NOISE)
            if _could_be_hundredfold(percentages, ratios):
                said = bool(signed) or names_a_percentage(large.given_name)
                refusal = _refusal(label, other, percentages, ratios, said)
                if not refusal and _is_undivided(percentages, ratios):
                    refusal = msg(
                        "{column} lacks the division in {other}, whose divisor is 100", column=label, other=other
                    )
                use = RuleUse(self.name, msg("is {other} × 100", other=other), large, refusal)
                yield pair.then(use, percentages, ratios.derived(_hundredfold), tolerance=NOISE)

    def flag(self, match: Match, context: MatchContext) -> Words:
        for pair in (part for whole in match.column_pairs for part in whole.plain_parts):
            for column in (pair.gold, pair.answer):
                kind = column.origin.kind
                if column.scale and kind in (ValueKind.AVERAGE, ValueKind.STORED) and column.largest > 100:
                    what = msg("an average") if kind is ValueKind.AVERAGE else msg("a stored value")
                    return msg(
                        "{column} is {what} above 1, and only a name or a sign makes it a ratio",
                        column=pair.label(column),
                        what=what,
                    )
            has_only_a_sign = self.name in pair.rules and not (pair.gold.scale or pair.answer.scale)
            if has_only_a_sign and not names_a_ratio(pair.gold.given_name) and not pair.gold.origin.hundredfold:
                return msg("nothing but a percent sign makes {column} a percentage", column=pair.label(pair.gold))
        return ""


def _could_be_hundredfold(percentages: Column, ratios: Column) -> bool:
    """Whether the sizes allow it: a loose test, since rounding may follow, that spares parsing the queries."""
    large, small = percentages.largest, ratios.largest
    if len(percentages.values) != len(ratios.values):
        return ratios.floating or int not in ratios.types or small <= 1 or large >= 45 * small
    return 0 < 45 * small <= large <= 220 * small


def _refusal(large: Words, small: Words, percentages: Column, ratios: Column, said_percent: bool) -> Words:
    # A gold table has no query, so the answer's may show what its figures are.
    is_shown = not ratios.result.sql and percentages.origin.ratio and percentages.origin.hundredfold
    if not _is_ratio(ratios) and not is_shown:
        why = msg("neither its query nor its name shows that to be a ratio")
    elif ratios.origin.hundredfold:
        why = msg("that is a percentage already")
    elif not _within_one(ratios) and not said_percent:
        why = msg("that goes beyond 1 and nothing calls it a percentage")
    else:
        return ""
    return msg("{column} is {other} × 100, but {objection}", column=large, other=small, objection=why)


def _is_undivided(percentages: Column, ratios: Column) -> bool:
    """Whether the larger side is the other's figure as it was before a division, which only happens to be by 100."""
    if ratios.origin.kind is not ValueKind.RATIO or percentages.origin.exponent:
        return False
    stored = percentages.stored
    reads_data = bool(stored) or percentages.origin.kind is ValueKind.TOTAL
    if not reads_data or not stored <= ratios.stored or any(names_a_ratio(one.name) for one in stored):
        return False
    return _divisions(percentages) < _divisions(ratios) and not any(map(_is_hundred, percentages.nodes))


def _divisions(column: Column) -> int:
    return sum(isinstance(node, exp.Div | exp.SafeDivide) for node in column.nodes)


def _is_hundred(node: exp.Expr) -> bool:
    return power_of_ten(node) == 2 and not isinstance(node.parent, exp.Predicate)


def _is_an_amount(gold: Column, answer: Column, question: str) -> bool:
    """Whether it is a plain total or has a unit of its own, and nothing speaks of a ratio."""
    names = [gold.given_name, *(one.name for one in gold.stored | answer.stored)]
    if any(map(names_a_ratio, names)) or gold.origin.kind is ValueKind.RATIO or gold.origin.hundredfold:
        return False
    if names_a_ratio(question) or names_a_percentage(question):
        return bool(gold.result.sql and quantities_of(gold, "")) and gold.origin.kind is ValueKind.TOTAL
    source = gold if gold.result.sql else answer
    return source.origin.kind is ValueKind.TOTAL or bool(quantities_of(gold, question))


def _is_ratio(column: Column) -> bool:
    return names_a_ratio(column.given_name) or column.origin.ratio


def _within_one(column: Column) -> bool:
    return column.largest <= 1 + 1e-10


def _is_plain_ratio(column: Column) -> bool:
    if column.origin.hundredfold or not _is_ratio(column):
        return False
    is_said = names_a_percentage(column.given_name)
    if column.origin.kind is not ValueKind.RATIO:
        return _within_one(column) and not is_said
    # A division shows its own scale, unless what it divides may be percentages already.
    return _within_one(column) or not (is_said or any(names_a_ratio(one.name) for one in column.stored))


def _hundredfold(column: Column) -> Column:
    values = [value * 100 if type(value) in NUMBER_TYPES else value for value in column.values]
    return column.rewritten(values, floating=True, scale=2)


RULE = Percent()
