"""Every way in which the rules can read one pair of columns."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqljury.core.compare.nested import Parts, parts
from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column, as_number
from sqljury.core.compare.rows.frame import same_values
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.rules import RULES
from sqljury.core.compare.settings import Settings

_READERS = sorted((rule for rule in RULES if type(rule).read is not Rule.read), key=lambda rule: rule.stage)


def readings(plain: Reading, rules: frozenset[str], settings: Settings) -> Iterator[Reading]:
    yield from _plain_readings(plain, rules, settings)
    if (gold := parts(plain.gold)) and (answer := parts(plain.answer)):
        yield from _nested_readings(plain, gold, answer, rules, settings)


def with_presumed(reading: Reading, rules: frozenset[str], settings: Settings) -> Reading:
    for rule in _READERS:
        if rule.name in rules and rule.is_presumed(reading):
            reading = next(rule.read(reading, settings), reading)
    return reading


def _plain_readings(plain: Reading, rules: frozenset[str], settings: Settings) -> Iterator[Reading]:
    """Those with fewer rules come first. Rules of one stage exclude each other."""
    yield plain
    level = [(plain, -1)]
    while level:
        previous, level = level, []
        for reading, stage in previous:
            for rule in _READERS:
                if rule.stage > stage and rule.name in rules:
                    for further in rule.read(reading, settings):
                        if further.use and further.use.rule in rules:
                            level.append((further, rule.stage))
                            yield further


def _nested_readings(
    plain: Reading, gold: Parts, answer: Parts, rules: frozenset[str], settings: Settings
) -> Iterator[Reading]:
    """Reads the values at each place as a column of their own, if all of them can agree."""
    if gold.columns.keys() != answer.columns.keys():
        return
    read = {}
    for path, column in gold.columns.items():
        if not (found := _agreeing(Reading(column, answer.columns[path]), rules, settings)):
            return
        read[path] = found
    settled = {path: _settled(reading) for path, reading in read.items()}
    columns = (
        plain.gold.rewritten(gold.joined({path: both[0] for path, both in settled.items()})),
        plain.answer.rewritten(answer.joined({path: both[1] for path, both in settled.items()})),
    )
    used = tuple(reading for reading in read.values() if reading.use)
    if gold.from_text or answer.from_text:
        if "value_type" not in rules:
            return
        use = Use("value_type", plain.label(plain.answer if answer.from_text else plain.gold), "is read as JSON")
        used = (plain.then(use, columns[answer.from_text]), *used)
    if used:
        yield Reading(*columns, use=used[0].use, parts=used)


def _agreeing(plain: Reading, rules: frozenset[str], settings: Settings) -> Reading | None:
    """The reading with the fewest rules under which the two hold the same values, or else a refused one."""
    if len(plain.gold.values) != len(plain.answer.values):
        return None
    refused = None
    for reading in filter(same_values, _plain_readings(plain, rules, settings)):
        if not reading.is_refused:
            return with_presumed(reading, rules, settings)
        refused = refused or reading
    return refused


def _settled(reading: Reading) -> tuple[Sequence[Any], Sequence[Any]]:
    """Both columns, with one value for each run of numbers in which every gold is close to every answer."""
    gold, answer, tolerance = reading.gold, reading.answer, reading.tolerance
    if tolerance is None:
        return gold.values, answer.values
    for_gold: dict[float, float] = {}
    for_answer: dict[float, float] = {}
    first = None
    for one, other in zip(gold.numbers, answer.numbers, strict=True):
        if first is None or not (tolerance.allows(first[0], other) and tolerance.allows(one, first[1])):
            first = one, other
        for_gold.setdefault(one, first[0])
        for_answer.setdefault(other, first[0])
    return _replaced(gold, for_gold), _replaced(answer, for_answer)


def _replaced(column: Column, numbers: dict[float, float]) -> list[Any]:
    return [value if (number := as_number(value)) is None else numbers[number] for value in column.values]
