"""Reads labels, dates and numbers as the periods of the calendar that they name."""

import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from sqlglot import exp

from sqljury.core.compare.conversions import as_datetimes
from sqljury.core.compare.result import Column
from sqljury.core.domain.cells import normal

Period = dict[str, int]  # such as {"year": 2024, "month": 4}
Periods = dict[Any, Period]  # for each value of a column

# From the coarsest. A year that is called fiscal is a field of its own, since it may begin in any month.
_RANGES = {
    "fiscal": (1900, 2199),
    "year": (1900, 2199),
    "half": (1, 2),
    "quarter": (1, 4),
    "month": (1, 12),
    "week": (0, 53),
    "weekday": (0, 7),
    "day": (1, 31),
    "hour": (0, 23),
}
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"]
_JAPANESE_WEEKDAYS = "日月火水木金土"
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "r": 2018}
_NAMES = {name[:length]: ("month", n + 1) for n, name in enumerate(_MONTHS) for length in (3, 4, 9)}
_NAMES |= {name[:length]: ("weekday", n) for n, name in enumerate(_WEEKDAYS) for length in (3, 4, 5, 9)}
_YEAR = r"(?:19|20|21)\d\d"
_PART = re.compile(
    "|".join(
        (
            r"(?P<era>令和|平成|昭和|r(?=\d+年))(?P<era_year>\d{1,2}|元)年(?P<era_fiscal>度)?",
            rf"fy ?(?P<fiscal>{_YEAR}|\d\d)(?!\d)|(?P<fiscal_>{_YEAR})年度",
            rf"(?P<year_>{_YEAR})[-/](?P<month_>\d\d?)(?:[-/](?P<day_>\d\d?))?(?![\dq月])",
            rf"(?P<year___>{_YEAR})(?:\.|-?m)?(?P<month___>\d\d)$",
            rf"(?P<month__>\d\d?)[-/](?=(?:{_YEAR})$)",
            rf"(?P<year>{_YEAR})年?|'(?P<year__>\d\d)|(?P<year____>\d\d)年(?=\d+月)",
            r"q(?P<quarter>\d)|第?(?P<quarter_>\d)(?:四半期|q)|quarter (?P<quarter__>\d)",
            r"h(?P<half>\d)|(?P<half_name>[上下])半?期",
            r"(?:w|week )(?P<week>\d\d?)|第(?P<week_>\d\d?)週",
            r"(?P<month>\d\d?)月[度分]?|(?P<day>\d\d?)(?:日|st|nd|rd|th)",
            r"(?P<hour>\d\d?)(?:時台?|:00)|(?P<clock>\d\d?) ?(?P<noon>[ap])m",
            rf"(?P<weekday_name>[{_JAPANESE_WEEKDAYS}])(?:曜日?)?",
            r"week (?:of|starting)|の?週",
            r"(?P<name>[a-z]+)|(?P<number>\d\d?)(?!\d)",
            r"[-\s,._/():]+",
        )
    )
)
_KANJI_MONTH = re.compile("(十[一二]?|[一二三四五六七八九])(?=月|四半期)")
_KANJI = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_LONGEST_LABEL = 32
_MOST_UNREAD = 3


def grain(period: Period) -> str:
    finest = next(field for field in reversed(_RANGES) if field in period)
    return "year" if finest == "fiscal" else finest


@lru_cache(maxsize=4096)
def period_named(label: str) -> Period | None:
    """The period that the whole text names. The result is shared: do not change it."""
    if len(label) > _LONGEST_LABEL:
        return None
    text = _KANJI_MONTH.sub(lambda found: str(_KANJI.index(found[0]) + 1), normal(label))
    period: Period = {}
    at = 0
    while at < len(text):
        found = _PART.match(text, at)
        fields = found and _fields({name.rstrip("_"): part for name, part in found.groupdict().items() if part})
        if not found or fields is None or any(period.get(field, value) != value for field, value in fields.items()):
            return None
        if "number" in period.keys() & fields.keys():
            return None
        period, at = period | fields, found.end()
    if (number := period.pop("number", None)) is not None:
        if not any(map(str.isalpha, text)):
            return None  # 01/04/2022 may put the day or the month first
        if period.keys() >= {"month", "year"} and "day" not in period:
            period["day"] = number  # Jan 5, 2024
        elif period.keys() == {"month"} and text[0].isalpha():
            period["day"] = number
        elif (
            period.keys() not in ({"weekday"}, {"month"})
            or not text[0].isdigit()
            or period.get("month", number) != number
        ):
            return None
    if not period or any(not _RANGES[field][0] <= value <= _RANGES[field][1] for field, value in period.items()):
        return None
    return in_the_calendar(period, is_japanese="年度" in text)


def _fields(parts: dict[str, str]) -> Period | None:
    if "era" in parts:
        year = _ERAS[parts["era"]] + int(parts["era_year"].replace("元", "1"))
        return {"fiscal" if "era_fiscal" in parts else "year": year}
    if "name" in parts:
        return dict([_NAMES[parts["name"]]]) if parts["name"] in _NAMES else None
    if "weekday_name" in parts:
        return {"weekday": _JAPANESE_WEEKDAYS.index(parts["weekday_name"])}
    if "half_name" in parts:
        return {"half": 1 + "上下".index(parts["half_name"])}
    if "clock" in parts:
        return {"hour": int(parts["clock"]) % 12 + 12 * (parts["noon"] == "p")}
    return {name: int(part) + 2000 * (name in ("year", "fiscal") and len(part) == 2) for name, part in parts.items()}


def in_the_calendar(period: Period, *, is_japanese: bool) -> Period | None:
    """The period if the calendar has it. A 年度 begins in April."""
    if is_japanese and "month" in period:
        year = period.pop("fiscal")
        period["year"] = year + (period["month"] < 4)
    if period.keys() >= {"year", "month", "day"}:
        try:
            weekday = date(period["year"], period["month"], period["day"]).isoweekday() % 7
        except ValueError:
            return None
        return period if period.pop("weekday", weekday) == weekday else None
    return period


def labelled_periods(column: Column) -> Periods:
    """The periods that a column's texts name, if all but a few, such as 'Total', name one of the same kind."""
    found: Periods = {}
    unread = 0
    for text in (value for value in column.bag if isinstance(value, str)):
        if period := period_named(text):
            found[text] = period
        elif (unread := unread + 1) > _MOST_UNREAD + len(found):
            return {}
    finest = max(found.values(), key=len, default={}).keys()
    return {text: period for text, period in found.items() if period.keys() == finest}


def periods_of(column: Column, timezone: str) -> list[Periods]:
    """Each way to read the column as periods, the coarsest first. Call it through `column.derived`."""
    if dates := _days(column, timezone):
        return _dated(column, dates)
    if str in column.types and (labels := column.derived(labelled_periods)):
        if all(period.keys() == {"month", "day"} and text[0].isalpha() for text, period in labels.items()):
            # Jan-24 is a day, or a month of 2024.
            return [{text: {"year": 2000 + one["day"], "month": one["month"]} for text, one in labels.items()}, labels]
        return [labels, *_numbered(column)] if all(map(str.isdigit, labels)) else [labels]
    if column.types == {int} and 190001 <= column.numbers[0] <= column.numbers[-1] <= 219912:
        months = {value: period for value in column.bag if (period := period_named(str(value)))}
        is_meant = re.search("month|period|ym|yyyymm|年月", normal(column.given_name))
        return [months] if is_meant and len(months) == len(column.bag) else []
    return _numbered(column)


def _days(column: Column, timezone: str) -> dict[Any, datetime]:
    read = column.derived(as_datetimes, timezone)
    pairs = zip(column.values, read.values, strict=True) if read else ()
    days = {value: day for value, day in pairs if isinstance(day, datetime)}
    return days if all(day.time() == time() for day in days.values()) else {}


def _dated(column: Column, days: dict[Any, datetime]) -> list[Periods]:
    found: list[Periods] = []
    truncated = column.origin.period
    are_starts = all(day.day == 1 for day in days.values())
    are_ends = all(day.year < 9999 and (day + timedelta(1)).day == 1 for day in days.values())
    # One real date is no period, though it may fall on a first or last day.
    is_meant = len(days) > 1 or truncated or any(isinstance(node, exp.LastDay) for node in column.nodes)
    if (are_starts or are_ends) and is_meant:
        for field, months in (("year", 12), ("half", 6), ("quarter", 3), ("month", 1)):
            fits = all((day.month - are_starts) % months == 0 for day in days.values())
            if fits and truncated in (None, field):
                found.append({value: _period_at(day.year, day.month, field, months) for value, day in days.items()})
    if len(days) > 1 and all(day.weekday() == 0 for day in days.values()):
        found.append(
            {value: dict(zip(("year", "week"), day.isocalendar(), strict=False)) for value, day in days.items()}
        )
    if not truncated:
        found.append({value: {"year": day.year, "month": day.month, "day": day.day} for value, day in days.items()})
    return found


def _period_at(year: int, month: int, field: str, months: int) -> Period:
    return {field: (month - 1) // months + 1} | {"year": year}


def in_japanese_fiscal_years(periods: Periods) -> Periods:
    """Calendar quarters, counted in years that begin in April."""
    return {
        value: {"fiscal": period["year"] - (period["quarter"] == 1), "quarter": (period["quarter"] - 2) % 4 + 1}
        for value, period in periods.items()
        if period.keys() == {"year", "quarter"}
    }


_FUNCTIONS = {"year": "year", "quarter": "quarter", "month": "month", "hour": "hour", "week": "week"}
_FUNCTIONS |= {"day": "day", "dayofmonth": "day", "weekofyear": "week"}
_FUNCTIONS |= dict.fromkeys(("dayofweek", "dayofweekiso", "dow", "isodow", "%w", "%u"), "weekday")
_FUNCTIONS |= {"%Y": "year", "%m": "month", "%-m": "month", "%H": "hour", "%d": "day"}
_FIELD_NAMES = {
    "fiscal": r"(^|_)(fiscal_?year|fy)$|年度$",
    "year": r"(^|_)(year|yr)$|年$",
    "half": r"(^|_)half$|(?<!四)半期$",
    "quarter": r"(^|_)(quarter|qtr|f?q)(_?(no|num|number))?$|四半期$",
    "month": r"(^|_)(month|mo|mon)(_?(no|num|number))?$|(?<![かヶカ年])月$",
    "hour": r"(^|_)hour(_of_day)?$|時(間帯|台)?$",
    "weekday": r"(^|_)(iso_?dow)$",
}
_SUNDAY_IS_ONE = ("bigquery", "mysql")


def _numbered(column: Column) -> list[Periods]:
    """Whole numbers as periods, where the query or else the column's name says of what."""
    numbers = {}
    for value in column.bag:
        if isinstance(value, int) or (isinstance(value, str) and value.isdecimal() and len(value) <= 4):
            numbers[value] = int(value)
        elif not isinstance(value, str | None):
            return []
    if not numbers or not 0 <= min(numbers.values()) <= max(numbers.values()) <= _RANGES["year"][1]:
        return []
    function = _function(column)
    named = (field for field, pattern in _FIELD_NAMES.items() if re.search(pattern, normal(column.given_name)))
    name = next(named, None)
    # The year of a date that is moved back three months is a fiscal one.
    field = name if name == "fiscal" else _FUNCTIONS.get(function) or name
    if not field or not all(_RANGES[field][0] <= number <= _RANGES[field][1] for number in numbers.values()):
        return []
    if field == "weekday":
        shift = function == "dayofweek" and column.result.schema.dialect in _SUNDAY_IS_ONE
        numbers = {value: (number - shift) % 7 for value, number in numbers.items()}
    return [{value: {field: number} for value, number in numbers.items()}]


def _function(column: Column) -> str:
    """The part of a date that the column's query takes, as the query spells it."""
    lineage = column.result.lineage
    node = column.definitions[0] if column.definitions else None
    for _ in column.nodes:
        if isinstance(node, exp.Alias | exp.Paren | exp.Cast):
            node = node.this
        elif lineage and isinstance(node, exp.Column):
            node = next(iter(lineage.resolve(node)), None)
    if isinstance(node, exp.Extract):
        return node.name.lower()
    if isinstance(node, exp.TimeToStr):
        return node.text("format")
    if isinstance(node, exp.Anonymous):
        is_part = node.name.lower() in ("date_part", "datepart") and node.expressions
        return str((node.expressions[0] if is_part else node).name.lower())
    return node.key if isinstance(node, exp.Func) else ""


def first_day(period: Period) -> datetime | None:
    if "year" not in period or "week" in period:
        return None
    month = period.get("month") or 3 * period.get("quarter", 0) or 6 * period.get("half", 0) or 1
    month -= 0 if "month" in period else 2 * ("quarter" in period) + 5 * ("half" in period and "quarter" not in period)
    return datetime(period["year"], month, period.get("day", 1))
