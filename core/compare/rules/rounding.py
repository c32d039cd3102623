"""Values half a unit apart, at a place that one of the queries rounds to."""

from collections.abc import Iterator
from dataclasses import replace

from sqljury.core.compare.query.roundings import without_roundings
from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.rows.matching import agree_in_place
from sqljury.core.compare.rows.tolerance import Tolerance
from sqljury.core.compare.rule import Court, Match, Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import contrasted, counted
from sqljury.core.domain.table import Table

_MOST_PLACES = 15
_SURE_DIGITS = 14


class Rounding(Rule):
    name = "rounding"
    stage = 3

    def read(self, reading: Reading, settings: Settings) -> Iterator[Reading]:
        gold, answer = reading.gold, reading.answer
        if not gold.numbers or not answer.numbers or not _are_near(gold, answer):
            return
        asked = [(places, column) for column in (answer, gold) if (places := column.origin.places) is not None]
        if asked:
            places, column = min(asked, key=lambda pair: pair[0] - pair[1].scale)
            # Exact decimals are compared as doubles here, which cannot tell a cent among trillions.
            if gold.floating or answer.floating or column.largest < 10.0 ** min(300, _SURE_DIGITS - places):
                refusal = _too_coarse(reading.label(column), column, places) or _cuts_off(reading)
                yield self._at(reading, column, places, refusal)
        elif gold.floating or answer.floating:
            places, column = min(((_visible_places(side), side) for side in (answer, gold)), key=lambda pair: pair[0])
            if places < _MOST_PLACES and not _too_coarse("", column, places):
                one, other = contrasted(answer.numbers[-1], gold.numbers[-1])
                refusal = f"{reading.label(answer)} is close to the gold's ({one} and {other}), but no rounding is seen"
                yield self._at(reading, column, places, _cuts_off(reading) or refusal)

    def _at(self, reading: Reading, column: Column, places: int, refusal: str) -> Reading:
        predicate = f"is rounded to {counted(places, 'place') if places else 'a whole number'}"
        half_unit = 0.5 * 10.0 ** max(-300, min(300, column.scale - places))
        tolerance = Tolerance(half_unit, noise=reading.gold.floating or reading.answer.floating)
        return reading.then(Use(self.name, reading.label(column), predicate, refusal), tolerance=tolerance)

    def review(self, match: Match, court: Court) -> Use | None:
        """The answer does not get to choose its own tolerance: unrounded, it must still match."""
        rounded = [one for one in match.readings if self.name in one.rules and one.answer.origin.roundings]
        if not rounded or match.refused:
            return None
        exact = court.answer.derived(_unrounded, tuple(reading.answer.position for reading in rounded))
        label = rounded[0].label(rounded[0].answer)
        if exact is None:
            return Use(self.name, "", "", f"{label} could not be checked without its rounding")
        if not (differing := _differs_unrounded(match, exact, court)):
            return None
        label = differing.label(differing.answer) if differing in rounded else label
        return Use(self.name, "", "", f"{label} matches only because the answer rounds it; unrounded, it differs")

    def doubt(self, match: Match, court: Court) -> str:
        """A gold that rounds sets the tolerance, but a forgotten filter can hide inside it."""
        rounded = [reading for reading in match.readings if self.name in reading.rules]
        positions = tuple(r.gold.position for r in rounded if court.gold.columns[r.gold.position].origin.roundings)
        if not positions or match.frame.gold is not court.gold:
            return ""
        own = tuple(reading.answer.position for reading in rounded if reading.answer.origin.roundings)
        gold = court.gold.derived(_unrounded, positions)
        answer = court.answer.derived(_unrounded, own) if own else None
        frame = replace(match.frame, gold=gold or court.gold, answer=answer or court.answer, places=None)
        for reading in rounded if gold and frame.possible else ():
            rules = (reading.rules | {"float_noise"}) - {self.name}
            columns = frame.gold.columns[reading.gold.position], frame.answer.columns[reading.answer.position]
            if not court.read(*columns, frame, rules):
                return f"{reading.label(reading.answer)} matches only as far as the gold rounds; unrounded, they differ"
        return ""


def _differs_unrounded(match: Match, exact: Result, court: Court) -> Reading | None:
    """A column that no longer matches in `exact`, which is the answer's result without its roundings."""
    frame = replace(match.frame, answer=exact, places=None)
    if not frame.possible:
        return match.readings[0]
    columns, changed = [], []
    for reading in match.readings:
        rules = reading.rules | {"float_noise"}
        answer = exact.columns[reading.answer.position]
        if "rounding" not in rules and answer.values == court.answer.columns[answer.position].values:
            columns.append(reading.paired)
        elif again := court.read(frame.gold.columns[reading.gold.position], answer, frame, rules):
            columns.append(again.paired)
            changed.append(again.paired)
        else:
            return reading
    # The rows usually come back in the same order, which spares matching them again.
    if len(match.rows) == len(frame.gold) == len(court.answer) == len(exact):
        partners = [gold for _, gold in match.rows]
        if agree_in_place([one._replace(right=list(map(one.right.__getitem__, partners))) for one in changed]):
            return None
    return match.readings[0] if frame.match(columns) is None else None


def _are_near(gold: Column, answer: Column) -> bool:
    """Spares parsing the queries for most wrong answers. No accepted rounding moves a value this far."""
    sizes = gold.largest, answer.largest
    if len(gold.numbers) != len(answer.numbers):
        return gold.floating or answer.floating or not gold.types | answer.types <= {int, type(None)}
    return gold.numbers != answer.numbers and abs(sizes[0] - sizes[1]) <= max(0.5, 0.51 * max(sizes))


def _cuts_off(reading: Reading) -> str:
    cutting = next((column for column in (reading.answer, reading.gold) if column.origin.cut), None)
    return f"{reading.label(cutting)} cuts digits off rather than rounding them" if cutting else ""


def _too_coarse(label: str, column: Column, places: int) -> str:
    largest = column.largest / 10.0**column.scale
    if places < 0:
        return f"{label} is rounded to tens or coarser, which could hide a real difference"
    if largest == 0:
        return f"rounding turns all of {label} to zero"
    if places < 2 and largest * 10**places < 9.5:
        return f"rounding leaves {label} with one significant digit, which could hide a real difference"
    return ""


def _visible_places(column: Column) -> int:
    sample = column.numbers[:: 1 + len(column.numbers) // 20]
    return next((n for n in range(_MOST_PLACES) if all(round(value, n) == value for value in sample)), _MOST_PLACES)


def _unrounded(result: Result, positions: tuple[int, ...]) -> Result | None:
    if not result.lineage or not result.run:
        return None
    nodes = [node for position in positions for node in result.columns[position].origin.roundings]
    sql = without_roundings(result.lineage.tree, nodes, result.schema.dialect)
    table = result.run(sql)
    if not isinstance(table, Table) or len(table.columns) != len(result.columns):
        return None
    # Without `run`, and with its names, since a name can be what makes a column a percentage.
    return Result(sql, Table(result.table.columns, table.rows), result.schema)


RULE = Rounding()
