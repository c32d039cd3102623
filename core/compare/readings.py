"""Every way in which the rules can read one pair of columns."""

from collections.abc import Iterator

from sqljury.core.compare.reading import Reading
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.rules import RULES
from sqljury.core.compare.settings import Settings

_READERS = sorted((rule for rule in RULES if type(rule).read is not Rule.read), key=lambda rule: rule.stage)


def readings(plain: Reading, rules: frozenset[str], settings: Settings) -> Iterator[Reading]:
    """Those with fewer rules come first. Rules of one stage exclude each other."""
    yield plain
    level = [(plain, -1)]
    while level:
        previous, level = level, []
        for reading, stage in previous:
            for rule in _READERS:
                if rule.stage > stage and rule.name in rules:
                    for further in rule.read(reading, settings):
                        level.append((further, rule.stage))
                        yield further


def with_presumed(reading: Reading, rules: frozenset[str], settings: Settings) -> Reading:
    for rule in _READERS:
        if rule.name in rules and rule.is_presumed(reading):
            reading = next(rule.read(reading, settings), reading)
    return reading
