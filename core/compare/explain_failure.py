"""Says in a sentence how a wrong result differs from the gold's."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from sqljury.core.compare.align import Alignment, agrees, loosely, shared_values
from sqljury.core.compare.column_pair import ColumnPair, named
from sqljury.core.compare.result import Column, Result, as_number
from sqljury.core.domain.cells import contrasted, counted, quoted
from sqljury.core.messages import listed

_MOST_CLAUSES = 2
_MOST_NAMING = 2  # columns that name a row, when there is no key
_MOST_NAMED = 3


def difference(alignment: Alignment, ordered: bool) -> str:
    gold, answer = alignment.gold, alignment.answer
    if not answer and gold:
        return f"the answer returns no rows; the gold has {len(gold):,}"
    if not gold and answer:
        return f"the answer returns {counted(len(answer), 'row')}; the gold has none"
    if not gold:
        return f"both are empty, but the answer has {counted(len(answer.columns), 'column')} for {len(gold.columns)}"
    clauses = list(_clauses(alignment))[:_MOST_CLAUSES]
    if not clauses and ordered and alignment.partners != list(range(len(gold))):
        # Where rows tie, only the column that they are sorted by is an exact mirror.
        mirrored = any(_mirror(pair.gold.values, pair.answer.values) for pair in alignment.column_pairs)
        return f"the same rows in {'the opposite' if mirrored else 'another'} order"
    return "; ".join(clauses)


def _mirror(gold: Sequence[Any], answer: Sequence[Any]) -> bool:
    return list(gold) == list(answer[::-1]) != list(answer)


def _clauses(alignment: Alignment) -> Iterator[str]:
    paired = {pairing.gold for pairing in alignment.pairings}
    if absent := [named(column) for column in alignment.gold.columns if column.position not in paired]:
        yield f"the answer has no column for {listed(absent)}"
    if paired:
        yield from _rows(alignment)
        yield from _cells(alignment)


def _rows(alignment: Alignment) -> Iterator[str]:
    gold, answer, missing, extra = alignment.gold, alignment.answer, alignment.missing, alignment.extra
    if not missing and not extra:
        return
    gold_columns = [pair.gold for pair in alignment.column_pairs]
    answer_columns = [pair.answer for pair in alignment.column_pairs]
    sizes = f"{counted(len(answer), 'row')} where the gold has {len(gold):,}"
    if not alignment.changed and _distinct(gold_columns) == _distinct(answer_columns):
        if missing and extra:
            yield "the same rows, but not each as often"
        else:
            yield f"rows are repeated: {sizes}" if extra else f"repeated rows are dropped: {sizes}"
    elif all(pair.gold.bag == pair.answer.bag for pair in alignment.column_pairs):
        yield f"each column has the right values, but they are combined wrongly in {counted(len(extra), 'row')}"
    elif len(missing) == len(gold):
        differing = [pair for pair in alignment.column_pairs if not agrees(pair, 0, 0)] or alignment.column_pairs
        pair = min(differing, key=lambda found: shared_values(found.gold, found.answer))
        one, other = contrasted(_raw(pair.answer, 0), _raw(pair.gold, 0))
        counts = "" if len(gold) == len(answer) else f" ({sizes})"
        yield f"no row matches{counts}: the first {_subject(pair)} is {one} where the gold has {other}"
    else:
        key = alignment.key or alignment.column_pairs[:_MOST_NAMING]
        if missing:
            yield f"{_are(len(missing))} missing{_which(gold, [pair.gold for pair in key], missing)}"
        if extra:
            yield f"{_are(len(extra))} extra{_which(answer, [pair.answer for pair in key], extra)}"


def _are(count: int) -> str:
    return f"{counted(count, 'row')} {'is' if count == 1 else 'are'}"


def _distinct(columns: list[Column]) -> set[tuple[Any, ...]]:
    return set(zip(*(column.values for column in columns), strict=True))


def _which(result: Result, columns: list[Column], rows: list[int]) -> str:
    """What sets these rows apart from the others, or else a few of them by name."""
    if len(rows) > 1:
        for column in (*columns, *result.columns):
            value = column.values[rows[0]]
            if column.bag[value] == len(rows) < len(result) and all(column.values[row] == value for row in rows):
                return f", all with {named(column)} {quoted(_raw(column, rows[0]))}"
    most = _MOST_NAMED if len(columns) == 1 else _MOST_NAMED - 1
    alike: dict[tuple[Any, ...], list[int]] = {}
    for row in rows:
        alike.setdefault(tuple(column.values[row] for column in columns), []).append(row)
    names = [
        " / ".join(quoted(_raw(column, first)) for column in columns) + f" {len(more) + 1:,} times" * bool(more)
        for first, *more in islice(alike.values(), most)
    ]
    label = f"{named(columns[0])} " if len(columns) == 1 else ""
    return f" ({label}{', '.join(names)}{', …' * (len(alike) > most)})"


def _cells(alignment: Alignment) -> Iterator[str]:
    rows_of: dict[int, list[int]] = {}
    for row, differing in alignment.changed.items():
        for pair in differing:
            rows_of.setdefault(pair.gold.position, []).append(row)
    for pair in alignment.column_pairs:
        if rows := rows_of.get(pair.gold.position):
            yield _column(alignment, pair, [(row, alignment.partners[row] or 0) for row in rows])


def _column(alignment: Alignment, pair: ColumnPair, rows: list[tuple[int, int]]) -> str:
    name, compared = _subject(pair), len(alignment.answer) - len(alignment.extra)
    pairs = [(pair.answer.values[answer], pair.gold.values[gold]) for answer, gold in rows]
    raw = _raw(pair.answer, rows[0][0]), _raw(pair.gold, rows[0][1])
    # Raw values on two scales would not show which is the larger.
    one, other = contrasted(*(pairs[0] if pair.gold.scale or pair.answer.scale else raw))
    if all(isinstance(a, str) and loosely(a) == loosely(b) for a, b in pairs):
        what = "letter case" if all(a.casefold() == b.casefold() for a, b in pairs) else "spaces or letter case"
        return f"{name} differs only in {what} ({one}, not {other})"
    if len(alignment.gold) == len(alignment.answer) == 1:
        return f"{name} is {one} where the gold has {other}"
    if len(rows) > 1 and (factor := _common_factor(pairs)) and len(rows) == _scalable(alignment, pair):
        times = float(f"{max(factor, 1 / factor):.4g}")
        return f"every {name} is {times:,} times too {'large' if factor > 1 else 'small'}"
    extent = f"{len(rows):,} of {compared:,} rows"
    if len(rows) == compared:
        extent = "every row" if compared == len(alignment.gold) else f"the {counted(compared, 'row')} that both have"
    keys = [quoted(_raw(key.gold, rows[0][1])) for key in alignment.key if key is not pair]
    where = f"{', '.join(keys)}: " if keys else ""
    return f"{name} {_direction(pairs)} in {extent} ({where}{one}, not {other})"


def _scalable(alignment: Alignment, pair: ColumnPair) -> int:
    """How many of the compared cells a factor would change: 0 and NULL stay as they are."""
    return sum(row is not None and bool(pair.gold.values[row]) for row in alignment.partners)


def _subject(pair: ColumnPair) -> str:
    gold, answer = named(pair.gold), named(pair.answer)
    is_same = len({re.sub(r"\w+\.|\s", "", name.casefold()) for name in (gold, answer)}) == 1
    return answer if is_same else f"{answer} (for {gold})"


def _raw(column: Column, row: int) -> Any:
    return column.result.table.rows[row][column.position]


def _numbers(pairs: list[tuple[Any, Any]]) -> list[tuple[float, float]]:
    numbers = [
        (a, b) for one, other in pairs if (a := as_number(one)) is not None and (b := as_number(other)) is not None
    ]
    return numbers if len(numbers) == len(pairs) else []


def _common_factor(pairs: list[tuple[Any, Any]]) -> float | None:
    factors = [answer / gold if gold else 0.0 for answer, gold in _numbers(pairs)]
    if (
        factors
        and min(factors) > 0
        and abs(factors[0] - 1) > 0.01
        and math.isclose(min(factors), max(factors), rel_tol=1e-4)
    ):
        return factors[0]
    return None


def _direction(pairs: list[tuple[Any, Any]]) -> str:
    above = {answer > gold for answer, gold in _numbers(pairs)}
    return "differs" if len(above) != 1 else "is too large" if True in above else "is too small"
