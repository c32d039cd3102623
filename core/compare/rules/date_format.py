"""The same day or instant as DATE, TIMESTAMP, TIMESTAMPTZ or year-first text."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any

from sqljury.core.compare.moments import as_moments, moments_in
from sqljury.core.compare.numerals import parsed
from sqljury.core.compare.reading import Reading, Use
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.values import WrittenTime

_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")


class DateFormat(Rule):
    name = "date_format"
    stage = 1

    def read(self, reading: Reading, settings: Settings) -> Iterator[Reading]:
        gold = reading.gold.derived(as_moments, settings.timezone)
        answer = reading.answer.derived(as_moments, settings.timezone)
        if gold and answer:
            predicate = f"has the same dates {_contrast(_form(reading.answer), _form(reading.gold))}"
            use = Use(self.name, reading.label(answer), predicate)
            yield reading.then(use, gold, answer)
            for timed, days in ((gold, answer), (answer, gold)):
                if timed.derived(_has_times) and not days.derived(_has_times):
                    refusal = f"{reading.label(days)} lacks the time of day that {reading.label(timed)} has"
                    yield reading.then(use._replace(refusal=refusal), timed.derived(_days), days)
        elif dates := gold or answer:
            text = reading.answer if gold else reading.gold
            refusal = f"{reading.label(text)} is day-first or month-first text, which can be read two ways"
            for parse in (_day_first, _month_first):
                if guessed := text.derived(parsed, parse):
                    yield reading.then(Use(self.name, "", "", refusal), dates, guessed)


def _contrast(answer: str, gold: str) -> str:
    return "written in another way" if answer == gold else f"as the gold, in {answer} rather than {gold}"


def _form(column: Column) -> str:
    sample = next(value for value in column.values if isinstance(value, str | date | WrittenTime))
    if isinstance(sample, WrittenTime):
        return sample.kind.upper()
    if isinstance(sample, datetime):
        return "TIMESTAMPTZ" if sample.tzinfo else "TIMESTAMP"
    return "text" if isinstance(sample, str) else "DATE"


def _has_times(column: Column) -> bool:
    return any(moment.time() != time() for moment in moments_in(column))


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
