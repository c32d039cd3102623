"""The last digits of floating-point arithmetic."""

import math
from collections.abc import Iterator
from itertools import pairwise
from operator import sub

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.reruns import differing_in_doubles
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import NOISE
from sqljury.core.domain.cells import contrasted
from sqljury.core.messages import listed, msg
from sqljury.core.sql.precision import four_byte_nodes


class FloatNoise(Rule):
    name = "float_noise"
    stage = 3

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        gold, answer = pair.gold, pair.answer
        if pair.tolerance is None and (gold.floating or answer.floating) and gold.numbers and answer.numbers:
            use = RuleUse(self.name, msg("differs only in floating-point noise"), answer)
            yield pair.then(use, tolerance=NOISE)
        # Where a query rounds, the rule for that comes first and adds this noise to its own tolerance.
        for noisy in with_four_byte_noise(pair):
            if gold.origin.places is None and answer.origin.places is None:
                yield noisy

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        """Refuses four-byte floats that differ when computed in doubles: seven digits can hide a real difference."""
        noisy = [one for one in match.column_pairs if any(_has_four_byte_noise(part) for part in one.plain_parts)]
        if not noisy or match.refused or not (found := differing_in_doubles(match, context.answer, noisy, context)):
            return None
        part = next(filter(_has_four_byte_noise, found.plain_parts), None)
        pairs = zip(part.answer.numbers, part.gold.numbers, strict=True) if part else ()
        widest = max(pairs, key=lambda pair: abs(pair[0] - pair[1]), default=None)
        example = msg(" ({values})", values=listed(contrasted(*widest))) if widest else ""
        refusal = msg(
            "{column} is close to the gold's{example}, but does not match it in doubles",
            column=found.label(found.answer),
            example=example,
        )
        return RuleUse(self.name, refusal=refusal)

    def is_presumed(self, pair: ColumnPair) -> bool:
        # Both sides can hold 0.3 and 0.30000000000000004, in different rows.
        return pair.gold.floating and pair.gold.derived(_has_near_twins)


def with_four_byte_noise(pair: ColumnPair) -> Iterator[ColumnPair]:
    """The pair with a wider tolerance, if a side computes with four-byte floats and `review` is still to come."""
    gold, answer = pair.gold, pair.answer
    if not gold.numbers or not answer.numbers or gold.result.is_check or answer.result.is_check:
        return
    tolerance = (pair.tolerance or NOISE)._replace(four_byte=True)
    is_near = tolerance.allows_all(gold.numbers, answer.numbers)
    if is_near and (gold.derived(_has_four_bytes) or answer.derived(_has_four_bytes)):
        use = RuleUse(FloatNoise.name, msg("differs only in the noise of four-byte floats"), answer)
        yield pair.then(use, tolerance=tolerance)


def _has_four_byte_noise(pair: ColumnPair) -> bool:
    return pair.tolerance is not None and pair.tolerance.four_byte


def _has_four_bytes(column: Column) -> bool:
    lineage = column.result.lineage
    return bool(lineage and four_byte_nodes(lineage, column.result.definitions[column.position]))


def _has_near_twins(column: Column) -> bool:
    reach = NOISE.reach(column.largest)
    numbers = column.numbers
    if min(filter(None, map(sub, numbers[1:], numbers)), default=math.inf) > reach:
        return False
    return any(low != high and NOISE.allows(low, high) for low, high in pairwise(numbers))


RULE = FloatNoise()
