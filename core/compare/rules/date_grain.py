"""A period's label for another label of that period, or for its first day."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from typing import Any, NamedTuple

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.conversions import as_datetimes, datetimes_in, parsed, plain_number
from sqljury.core.compare.result import Column, as_number
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.messages import Words, msg
from sqljury.core.sql.column_names import names_a_year
from sqljury.core.sql.origin import ValueKind, takes_a_year

_LABELS = {
    "year": re.compile(r"([12][0-9]{3})年?()"),
    "quarter": re.compile(r"([12][0-9]{3})[- ]?Q([1-4])"),
    "month": re.compile(r"([12][0-9]{3})(?:[-/]|年(?=.*月))(0?[1-9]|1[0-2])月?"),
}
_MEASURES = (ValueKind.TOTAL, ValueKind.AVERAGE, ValueKind.RATIO)
_PERIODS = {"year": msg("year"), "quarter": msg("quarter"), "month": msg("month")}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}


class _Labels(NamedTuple):
    period: str
    first_days: Column


class DateGrain(Rule):
    name = "date_grain"
    stage = 1

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        for one, other in pair.both_ways():
            if not (labels := one.derived(_as_labels)):
                yield from self._month_numbers(pair, one, other, settings)
                continue
            period = labels.period
            if (others := other.derived(_as_labels)) and others.period == period:
                if one is pair.answer and str in one.types | other.types:
                    effect = msg("labels the same {period} in another way", period=_PERIODS[period])
                    use = RuleUse(self.name, effect, one, _no_year(pair))
                    yield pair.then(use, labels.first_days, others.first_days)
            elif dates := other.derived(as_datetimes, settings.timezone):
                effect = msg(
                    "names the {period}, where {other} has its first day",
                    period=_PERIODS[period],
                    other=pair.label(other),
                )
                refusal = _no_year(pair)
                if len(datetimes_in(dates)) < 2 and dates.origin.period != period:
                    starts = dates.origin.period
                    what = msg("the start of a {period}", period=_PERIODS[starts]) if starts else msg("one real date")
                    refusal = msg(
                        "{column} names a {period}, but {other} is {what}",
                        column=pair.label(one),
                        period=_PERIODS[period],
                        other=pair.label(other),
                        what=what,
                    )
                yield pair.then(RuleUse(self.name, effect, one, refusal), labels.first_days, dates)

    def _month_numbers(self, pair: ColumnPair, one: Column, other: Column, settings: Settings) -> Iterator[ColumnPair]:
        if one.numbers and one.numbers[0] >= 1 and one.numbers[-1] <= 12 and not other.numbers:
            labels = other.derived(_as_labels)
            if dates := labels.first_days if labels else other.derived(as_datetimes, settings.timezone):
                months = dates.rewritten([day.month if isinstance(day, datetime) else day for day in dates.values])
                refusal = msg("{column} is a month's number without its year", column=pair.label(one))
                yield pair.then(RuleUse(self.name, refusal=refusal), months)


def _no_year(pair: ColumnPair) -> Words:
    """The refusal for four digits that no query or name shows to be a year: they may be a price or a count."""
    for bare, other in pair.both_ways():
        if (bare.numbers or parsed(bare, plain_number)) and not _is_a_year(bare, other):
            return msg(
                "{column} is a number, and neither a query nor its name shows it to be a year", column=pair.label(bare)
            )
    return ""


def _is_a_year(bare: Column, other: Column) -> bool:
    if _takes_a_year(bare):
        return True
    if bare.origin.kind in _MEASURES:
        return False
    # A constant has no meaning of its own, so the other side may give it one.
    return _is_named_a_year(bare) or (
        not bare.stored and (_takes_a_year(other) or bool(other.types & {date, datetime}))
    )


def _takes_a_year(column: Column) -> bool:
    return column.origin.kind is not ValueKind.TOTAL and any(map(takes_a_year, column.nodes))


def _is_named_a_year(column: Column) -> bool:
    return any(map(names_a_year, (column.given_name, *(one.name for one in column.stored))))


def _as_labels(column: Column) -> _Labels | None:
    if not _shows_a_label(column):
        return None
    period = next(period for value in column.values for period in _LABELS if _first_day(value, period))
    read = {value: day for value in column.bag if (day := _first_day(value, period))}
    # One grain holds for the whole column: only texts such as 'Total' may stand among the labels.
    if any(_is_label(value) or not isinstance(value, str | None) for value in column.bag.keys() - read):
        return None
    return _Labels(period, column.translated(read))


def _shows_a_label(column: Column) -> bool:
    # Looking at a few values is enough, as nearly all have to be labels.
    values = column.bag if str in column.types else filter(None, column.values)
    return any(map(_is_label, islice(values, 4)))


def _is_label(value: Any) -> bool:
    return any(_first_day(value, period) for period in _LABELS)


def _first_day(value: Any, period: str) -> datetime | None:
    if not isinstance(value, str):
        number = as_number(value)
        value = str(int(number)) if number is not None and number == int(number) else ""
    found = _LABELS[period].fullmatch(value)
    return found and datetime(int(found[1]), 1 + (int(found[2] or 1) - 1) * _MONTHS[period], 1)


RULE = DateGrain()
