"""A number or a boolean as its plain text, and a boolean as 1 or 0."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.compare.numerals import decorated_number, parsed, plain_number
from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import FALSE, TRUE, Token
from sqljury.core.domain.cells import quoted


class ValueType(Rule):
    name = "value_type"
    stage = 1

    def read(self, reading: Reading, settings: Settings) -> Iterator[Reading]:
        for one, other in reading.both_ways():
            label = reading.label(one)
            if str in one.types and (other.numbers or Token in other.types):
                yield from self._from_text(reading, one, other)
            if Token in one.types and other.numbers and (bits := one.derived(_as_bits)):
                yield reading.then(Use(self.name, reading.label(other), f"has 1 and 0 for {label}"), bits)

    def _from_text(self, reading: Reading, text: Column, other: Column) -> Iterator[Reading]:
        label = reading.label(text)
        if Token in other.types and (booleans := text.derived(parsed, _boolean)):
            yield reading.then(Use(self.name, label, "is a boolean written as text"), booleans)
        if other.numbers and (numbers := text.derived(parsed, plain_number)):
            yield reading.then(Use(self.name, label, "is a number written as text"), numbers)
        if other.numbers and (numbers := text.derived(parsed, decorated_number)):
            odd = (old for old in text.bag if isinstance(old, str) and plain_number(old) != decorated_number(old))
            example = quoted(next(odd, ""))
            refusal = f"{label} is text such as {example}: spaces, leading zeros, units and currency signs count"
            yield reading.then(Use(self.name, label, "is a number written as text", refusal), numbers)


def _boolean(text: str) -> Any:
    return {"true": TRUE, "false": FALSE, "1": TRUE, "0": FALSE}.get(text.lower(), text)


def _as_bits(column: Column) -> Column | None:
    bits = {TRUE: 1, FALSE: 0}
    return None if bits.keys().isdisjoint(column.bag) else column.translated(bits)


RULE = ValueType()
