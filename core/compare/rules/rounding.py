"""Values half a unit apart, at a place that one of the queries rounds to."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.conversions import parsed, percent_number, plain_number
from sqljury.core.compare.nested import plain_columns
from sqljury.core.compare.reruns import differing, differing_in_doubles
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.compare.rules.float_noise import with_four_byte_noise
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import NOISE, Tolerance
from sqljury.core.domain.cells import contrasted
from sqljury.core.messages import Words, msg, plural
from sqljury.core.sql.precision import without_roundings

_MOST_PLACES = 15
_SURE_DIGITS = 14


class Rounding(Rule):
    name = "rounding"
    stage = 3

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        gold, answer = pair.gold, pair.answer
        if not gold.numbers or not answer.numbers or not _are_near(gold, answer):
            return
        asked = [(places, column) for column in (answer, gold) if (places := column.origin.places) is not None]
        if asked:
            places, column = min(asked, key=lambda pair: pair[0] - pair[1].scale)
            # Exact decimals are compared as doubles here, which cannot tell a cent among trillions.
            if gold.floating or answer.floating or column.largest < 10.0 ** min(300, _SURE_DIGITS - places):
                refusal = _too_coarse(pair.label(column), column, places) or _cuts_off(pair)
                yield (rounded := self._at(pair, column, places, refusal))
                yield from with_four_byte_noise(rounded)
        elif gold.floating or answer.floating:
            places, column = min(((_visible_places(side), side) for side in (answer, gold)), key=lambda pair: pair[0])
            if places < _MOST_PLACES and not _too_coarse("", column, places):
                one, other = contrasted(answer.numbers[-1], gold.numbers[-1])
                refusal = msg(
                    "{column} is close to the gold's ({one} and {other}), but no rounding is seen",
                    column=pair.label(answer),
                    one=one,
                    other=other,
                )
                yield self._at(pair, column, places, _cuts_off(pair) or refusal)

    def _at(self, pair: ColumnPair, column: Column, places: int, refusal: Words) -> ColumnPair:
        if places:
            effect = plural(places, "is rounded to {count} place", "is rounded to {count} places")
            brief = plural(places, "rounded to {count} place", "rounded to {count} places")
        else:
            effect, brief = msg("is rounded to a whole number"), msg("rounded to a whole number")
        # After "has 0 where the gold's is NULL", the short form would seem to speak of the NULL.
        use = RuleUse(self.name, effect, column, refusal, "" if "null_fill" in pair.rules else brief)
        half_unit = 0.5 * 10.0 ** max(-300, min(300, column.scale - places))
        tolerance = Tolerance(half_unit, noise=pair.gold.floating or pair.answer.floating)
        return pair.then(use, tolerance=tolerance)

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        doubted = [pair for pair in match.column_pairs if self.name in pair.rules]
        if not doubted or match.refused:
            return None
        refusal = _differs_unrounded(match, doubted, context) or _cuts_where_gold_rounds(doubted, context)
        return RuleUse(self.name, refusal=refusal) if refusal else None

    def flag(self, match: Match, context: MatchContext) -> Words:
        """Flags values that differ once the gold is unrounded: a forgotten filter can hide in its tolerance."""
        rounded = [pair for pair in match.column_pairs if self.name in pair.rules]
        if not context.gold.sql:
            return next(filter(None, map(_has_few_digits, rounded)), "")
        positions = _rounding_positions(context.gold, [pair.gold for pair in rounded])
        if not positions or match.expected.gold is not context.gold:
            return ""
        own = _rounding_positions(context.answer, [pair.answer for pair in rounded])
        gold = context.gold.derived(_unrounded, positions)
        answer = context.answer.derived(_unrounded, own) if own else None
        expected = replace(match.expected, gold=gold or context.gold, answer=answer or context.answer, places=None)
        if not gold or not expected.possible:
            return ""
        for pair in rounded:
            rules = (pair.rules | {"float_noise"}) - {self.name}
            columns = expected.gold.columns[pair.gold.position], expected.answer.columns[pair.answer.position]
            if not context.agreeing_pair(*columns, expected, rules):
                return msg(
                    "{column} matches only as far as the gold rounds; unrounded, they differ",
                    column=pair.label(pair.answer),
                )
        return ""


def _has_few_digits(pair: ColumnPair) -> Words:
    """The flag for a gold table's column that has under three digits, and cannot be run again for more."""
    gold, places = pair.gold, pair.gold.origin.places
    if places is None or gold.largest * 10.0 ** min(300, places - gold.scale) >= 99.5:
        return ""
    return msg("{column} is stored with so few digits that a real difference could hide", column=pair.label(gold))


def _differs_unrounded(match: Match, doubted: list[ColumnPair], context: MatchContext) -> Words:
    """The refusal for an answer that differs without its rounding: it may not choose its own tolerance."""
    if not (positions := _rounding_positions(context.answer, [pair.answer for pair in doubted])):
        return ""
    rounded = [pair for pair in doubted if pair.answer.position in positions]
    if (exact := context.answer.derived(_unrounded, positions)) is None:
        return msg("{column} could not be checked without its rounding", column=rounded[0].label(rounded[0].answer))
    found = differing(match, match.expected.gold, exact, doubted, context)
    if not found or not differing_in_doubles(match, exact, doubted, context):
        return ""
    found = found if found in rounded else rounded[0]
    return msg(
        "{column} matches only because the answer rounds it; unrounded, it differs", column=found.label(found.answer)
    )


def _cuts_where_gold_rounds(doubted: list[ColumnPair], context: MatchContext) -> Words:
    """The refusal for digits cut off, seen in the values, since queries can cut in too many ways to list."""
    positions = _rounding_positions(context.gold, [pair.gold for pair in doubted])
    if not positions or (gold := context.gold.derived(_unrounded, positions)) is None:
        return ""
    own = _rounding_positions(context.answer, [pair.answer for pair in doubted])
    answer = (context.answer.derived(_unrounded, own) if own else None) or context.answer
    for part in (part for pair in doubted if pair.gold.position in positions for part in pair.plain_parts):
        if Rounding.name in part.rules and _is_cut(_numbers(answer, part.answer), _numbers(gold, part.gold)):
            return msg("{column} cuts digits off rather than rounding them", column=part.label(part.answer))
    return ""


def _numbers(result: Result, like: Column) -> list[float]:
    """The sorted numbers that another run has in place of this column's, on the same scale."""
    if not (column := plain_columns(result.columns[like.position]).get(like.path)):
        return []
    column = parsed(column, percent_number) or parsed(column, plain_number) or column
    return [number * 10**like.scale for number in column.numbers]


def _is_cut(short: list[float], exact: list[float]) -> bool:
    """Whether `short` is `exact` but for the digits past some place."""
    if len(short) != len(exact) or NOISE.allows_all(short, exact):
        return False
    places = next((n for n in range(_MOST_PLACES) if all(NOISE.allows(round(one, n), one) for one in short)), None)
    return places is not None and all(abs(one - other) < 10.0**-places for one, other in zip(short, exact, strict=True))


def _rounding_positions(result: Result, columns: list[Column]) -> tuple[int, ...]:
    return tuple(column.position for column in columns if _roundings(result.columns[column.position]))


def _roundings(column: Column) -> list[exp.Expr]:
    return list({id(node): node for part in plain_columns(column).values() for node in part.origin.roundings}.values())


def _are_near(gold: Column, answer: Column) -> bool:
    """Whether an accepted rounding could explain the gap. It spares parsing most wrong answers."""
    sizes = gold.largest, answer.largest
    if len(gold.numbers) != len(answer.numbers):
        return gold.floating or answer.floating or not gold.types | answer.types <= {int, type(None)}
    return gold.numbers != answer.numbers and abs(sizes[0] - sizes[1]) <= max(0.5, 0.51 * max(sizes))


def _cuts_off(pair: ColumnPair) -> Words:
    cutting = next((column for column in (pair.answer, pair.gold) if column.origin.cut), None)
    return msg("{column} cuts digits off rather than rounding them", column=pair.label(cutting)) if cutting else ""


def _too_coarse(label: Words, column: Column, places: int) -> Words:
    largest = column.largest / 10.0**column.scale
    if places < 0:
        return msg("{column} is rounded to tens or coarser, which could hide a real difference", column=label)
    if largest == 0:
        return msg("rounding turns all of {column} to zero", column=label)
    if places < 2 and largest * 10**places < 9.5:
        return msg(
            "rounding leaves {column} with one significant digit, which could hide a real difference", column=label
        )
    return ""


def _visible_places(column: Column) -> int:
    sample = column.numbers[:: 1 + len(column.numbers) // 20]
    return next((n for n in range(_MOST_PLACES) if all(round(value, n) == value for value in sample)), _MOST_PLACES)


def _unrounded(result: Result, positions: tuple[int, ...]) -> Result | None:
    if not result.lineage:
        return None
    nodes = [node for position in positions for node in _roundings(result.columns[position])]
    return result.again(without_roundings(result.lineage.tree, nodes, result.schema.dialect), result.run)


RULE = Rounding()
