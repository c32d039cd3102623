"""The same day or instant as DATE, TIMESTAMP, TIMESTAMPTZ or year-first text."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.conversions import as_datetimes, datetimes_in, parsed
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.values import WrittenTime
from sqljury.core.messages import Words, msg

_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")


class DateFormat(Rule):
    name = "date_format"
    stage = 1

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        gold = pair.gold.derived(as_datetimes, settings.timezone)
        answer = pair.answer.derived(as_datetimes, settings.timezone)
        if gold and answer:
            use = RuleUse(self.name, _effect(_form(pair.answer), _form(pair.gold)), answer)
            yield pair.then(use, gold, answer)
            for timed, days in ((gold, answer), (answer, gold)):
                if timed.derived(_has_times) and not days.derived(_has_times):
                    refusal = msg(
                        "{column} lacks the time of day that {other} has",
                        column=pair.label(days),
                        other=pair.label(timed),
                    )
                    yield pair.then(use._replace(refusal=refusal), timed.derived(_days), days)
        elif dates := gold or answer:
            text = pair.answer if gold else pair.gold
            refusal = msg(
                "{column} is day-first or month-first text, which can be read two ways", column=pair.label(text)
            )
            for parse in (_day_first, _month_first):
                if guessed := text.derived(parsed, parse):
                    yield pair.then(RuleUse(self.name, refusal=refusal), dates, guessed)


def _effect(answer: Words, gold: Words) -> Words:
    if answer == gold:
        return msg("has the same dates written in another way")
    return msg("has the same dates as the gold, in {type} rather than {gold_type}", type=answer, gold_type=gold)


def _form(column: Column) -> Words:
    sample = next(value for value in column.values if isinstance(value, str | date | WrittenTime))
    if isinstance(sample, WrittenTime):
        return sample.kind.upper()
    if isinstance(sample, datetime):
        return "TIMESTAMPTZ" if sample.tzinfo else "TIMESTAMP"
    return msg("text") if isinstance(sample, str) else "DATE"


def _has_times(column: Column) -> bool:
    return any(moment.time() != time() for moment in datetimes_in(column))


def _days(column: Column) -> Column:
    return column.rewritten([datetime.combine(v, time()) if isinstance(v, datetime) else v for v in column.values])


def _day_first(text: str) -> Any:
    return _year_last(text, day=1, month=2)


def _month_first(text: str) -> Any:
    return _year_last(text, day=2, month=1)


def _year_last(text: str, day: int, month: int) -> Any:
    found = _YEAR_LAST.fullmatch(text)
    try:
        return datetime(int(found[3]), int(found[month]), int(found[day])) if found else text
    except ValueError:
        return text


RULE = DateFormat()
