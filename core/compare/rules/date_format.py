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

_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")


class DateFormat(Rule):
    name = "date_format"
    stage = 1

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        gold = pair.gold.derived(as_datetimes, settings.timezone)
        answer = pair.answer.derived(as_datetimes, settings.timezone)
        if gold and answer:
            predicate = f"has the same dates {_contrast(_form(pair.answer), _form(pair.gold))}"
            use = RuleUse(self.name, pair.label(answer), predicate)
            yield pair.then(use, gold, answer)
            for timed, days in ((gold, answer), (answer, gold)):
                if timed.derived(_has_times) and not days.derived(_has_times):
                    refusal = f"{pair.label(days)} lacks the time of day that {pair.label(timed)} has"
                    yield pair.then(use._replace(refusal=refusal), timed.derived(_days), days)
        elif dates := gold or answer:
            text = pair.answer if gold else pair.gold
            refusal = f"{pair.label(text)} is day-first or month-first text, which can be read two ways"
            for parse in (_day_first, _month_first):
                if guessed := text.derived(parsed, parse):
                    yield pair.then(RuleUse(self.name, "", "", refusal), dates, guessed)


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
