"""A number or a boolean as its plain text, and a boolean as 1 or 0."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.conversions import decorated_number, parsed, plain_number
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.rules.units import amounts
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import FALSE, TRUE, Sentinel
from sqljury.core.domain.cells import quoted
from sqljury.core.messages import msg


class ValueType(Rule):
    name = "value_type"
    stage = 1

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        for one, other in pair.both_ways():
            if str in one.types and (other.numbers or Sentinel in other.types):
                yield from self._from_text(pair, one, other, settings)
            if Sentinel in one.types and other.numbers and (bits := one.derived(_as_bits)):
                yield pair.then(RuleUse(self.name, msg("has 1 and 0 for {other}", other=pair.label(one)), other), bits)

    def _from_text(self, pair: ColumnPair, text: Column, other: Column, settings: Settings) -> Iterator[ColumnPair]:
        if Sentinel in other.types and (booleans := text.derived(parsed, _boolean)):
            yield pair.then(RuleUse(self.name, msg("is a boolean written as text"), text), booleans)
        if other.numbers and (numbers := text.derived(parsed, plain_number)):
            yield pair.then(RuleUse(self.name, msg("is a number written as text"), text), numbers)
        if "units" in settings.rules and text.derived(amounts):
            return  # that rule gives the reason
        if other.numbers and (numbers := text.derived(parsed, decorated_number)):
            odd = (old for old in text.bag if isinstance(old, str) and plain_number(old) != decorated_number(old))
            example = quoted(next(odd, ""))
            refusal = msg(
                "{column} is text such as {example}: leading zeros and stored units count",
                column=pair.label(text),
                example=example,
            )
            yield pair.then(RuleUse(self.name, refusal=refusal), numbers)


def _boolean(text: str) -> Any:
    return {"true": TRUE, "false": FALSE, "1": TRUE, "0": FALSE}.get(text.lower(), text)


def _as_bits(column: Column) -> Column | None:
    bits = {TRUE: 1, FALSE: 0}
    return None if bits.keys().isdisjoint(column.bag) else column.translated(bits)


RULE = ValueType()
