"""Labels that name the gold's periods: Jan 2024, 月曜日, a month's last day, or a year and a month apart."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.forms.periods import (
    Period,
    Periods,
    first_day,
    grain,
    in_japanese_fiscal_years,
    in_the_calendar,
    periods_of,
)
from sqljury.core.compare.forms.reading import Reading
from sqljury.core.compare.forms.reshaped import doubted
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import normal, quoted
from sqljury.core.messages import listed, msg

_YEARS = {"year", "fiscal"}
_DATED = {str, date, datetime}


def readings(gold: Column, answer: Result, settings: Settings) -> Iterator[Reading]:
    if float in gold.types or not any(one.types & _DATED for one in (gold, *answer.columns)):
        return
    for wanted in gold.derived(periods_of, settings.timezone):
        for source in answer.columns:
            for found in source.derived(periods_of, settings.timezone) if float not in source.types else ():
                if (gold.numbers and source.numbers) or (gold.is_as_stored and source.is_as_stored):
                    continue
                cells = [found.get(value) for value in source.values]
                # Where the answer gives the year apart, it has to be right too.
                has_years = _YEARS & next(iter(wanted.values())).keys()
                dated = list(_with_years(source, cells, settings)) if has_years else []
                for sources, periods in dated or [((source,), cells)]:
                    if reading := _reading(gold, wanted, sources, periods, settings):
                        yield reading


def _with_years(
    source: Column, cells: list[Period | None], settings: Settings
) -> Iterator[tuple[tuple[Column, ...], list[Period | None]]]:
    """The periods with the year that another column gives them."""
    if any(cell and _YEARS & cell.keys() for cell in cells):
        return
    for other in source.result.columns:
        for years in other.derived(periods_of, settings.timezone)[:1] if float not in other.types else ():
            if all(year.keys() <= _YEARS for year in years.values()):
                pairs = zip(cells, map(years.get, other.values), strict=True)
                is_japanese = "年度" in f"{other.name}{other.values[0]}" and "fiscal" in next(iter(years.values()))
                yield (
                    (other, source),
                    [cell and year and in_the_calendar(cell | year, is_japanese=is_japanese) for cell, year in pairs],
                )


def _reading(
    gold: Column, wanted: Periods, sources: tuple[Column, ...], cells: list[Period | None], settings: Settings
) -> Reading | None:
    own = next(filter(None, cells), None)
    if not own:
        return None
    source, theirs = sources[-1], next(iter(wanted.values()))
    is_fiscal = "fiscal" in own and "year" in theirs and not gold.numbers
    if is_fiscal and any("年度" in f"{one.name}{one.values[0]}" for one in sources):
        wanted = in_japanese_fiscal_years(wanted) or wanted
        theirs = next(iter(wanted.values()))
    is_other_year = len(_YEARS & (own.keys() | theirs.keys())) > 1
    if is_other_year:
        cells, own = [cell and _as_year(cell) for cell in cells], _as_year(own)
        wanted, theirs = {value: _as_year(one) for value, one in wanted.items()}, _as_year(theirs)
    fields = [field for field in theirs if field in own]
    beside = _fields_beside(gold, settings)
    finer = grain(own) != grain(theirs)
    if grain(theirs) not in {grain({field: 0}) for field in fields} or (finer and grain(own) not in beside):
        return None
    value_of = {tuple(period[field] for field in fields): value for value, period in wanted.items()}
    if len(value_of) < len(wanted):
        return None  # 4月 cannot stand for the Aprils of two years
    values = [
        value_of.get(tuple(cell[field] for field in fields), unlisted(cell, gold, wanted, old)) if cell else old
        for cell, old in zip(cells, source.values, strict=True)
    ]
    row = next((n for n, value in enumerate(values) if cells[n] and value in gold.bag), None)
    if row is None:
        return None
    words = {
        "column": listed([named(one) for one in sources]),
        "label": " ".join(quoted(one.values[row]) for one in sources),
        "value": quoted(values[row]),
    }
    is_split = len(sources) > 1 or bool((own.keys() - theirs.keys()) & beside)
    rule = "split_columns" if is_split else "labels"
    use = RuleUse(rule, msg("{column} names the same periods ({label} for {value})", **words))
    if is_split:
        use = RuleUse(rule, msg("{column} holds the same periods in another number of columns", **words))
    added = [field for field in own.keys() - theirs.keys() - beside if field in _YEARS]
    years = {cell[field] for cell in cells if cell for field in added}
    said = set(map(int, re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", f"{gold.result.sql} {normal(settings.question)}")))
    asked = set(map(int, re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", normal(settings.question)))) or said
    if "年度" in settings.question and added == ["year"] and "month" in own:
        years = {cell["year"] - (cell["month"] < 4) for cell in cells if cell}
    if years and said and years.isdisjoint(said):
        use = use._replace(refusal=msg("{column} names another year than the gold's ({label})", **words))
    elif years and (len(years) > 1 or years != asked):
        use = doubted(rule, msg("{column} adds a year that the gold does not show ({label} for {value})", **words))
    elif is_other_year and not (source.numbers or (gold.numbers and _is_fiscal(gold, settings))):
        use = doubted(rule, msg("{column} may count another kind of year ({label} for {value})", **words))
    elif len(fields) < len(theirs) and all(str(value).isdecimal() for value in source.bag if value is not None):
        use = doubted(rule, msg("{column} is a period's number without its year ({label} for {value})", **words))
    return Reading(gold, sources, values, use)


def _as_year(period: Period) -> Period:
    return {"year" if field == "fiscal" else field: value for field, value in period.items()}


def _is_fiscal(gold: Column, settings: Settings) -> bool:
    """Whether the question speaks of fiscal years, and the gold does more than take a date's own year."""
    is_moved = not gold.nodes or any(node.key in ("sub", "add", "case", "if", "datesub") for node in gold.nodes)
    return (is_moved or gold.is_as_stored) and bool(re.search(r"fiscal|fy|年度", normal(settings.question)))


def _fields_beside(gold: Column, settings: Settings) -> set[str]:
    """The parts of a period that the gold's other columns hold, each alone."""
    others = (one for one in gold.result.columns if one is not gold and float not in one.types)
    found = (next(iter(periods.values())) for one in others for periods in one.derived(periods_of, settings.timezone))
    fields = {field for period in found if len(period) == 1 for field in period}
    return fields | _YEARS if fields & _YEARS else fields


def unlisted(period: Period, gold: Column, wanted: Periods, label: Any) -> Any:
    """A period that the gold lacks, as the gold would write it where that is known."""
    theirs = next(iter(wanted.values()))
    if "year" in theirs and period.keys() == {"month"}:  # of the year that puts it nearest to the gold's months
        months = [12 * one["year"] + one.get("month", 1) for one in wanted.values()]
        period = period | {"year": round(((min(months) + max(months)) / 2 - period["month"]) / 12)}
    if gold.numbers and len(theirs) == 1 and "weekday" not in theirs:
        return period[next(iter(theirs))]
    day = first_day(period) if gold.types & {date, datetime} else None
    if day and date in gold.types:
        return day.date()
    return day or label
