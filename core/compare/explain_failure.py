"""Says in a sentence how a wrong result differs from the gold's."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from sqljury.core.compare.align import Alignment, agrees, loosely, shared_values
from sqljury.core.compare.column_pair import ColumnPair, named
from sqljury.core.compare.result import Column, Result, as_number
from sqljury.core.compare.rows.matching import row_keys
from sqljury.core.domain import bulk
from sqljury.core.domain.cells import contrasted, quoted
from sqljury.core.domain.table import ByColumn
from sqljury.core.messages import SEMICOLON, Words, joined, listed, msg, plural

_MOST_CLAUSES = 2
_MOST_NAMING = 2  # columns that name a row, when there is no key
_MOST_NAMED = 3


def difference(alignment: Alignment, ordered: bool) -> Words:
    gold, answer = alignment.gold, alignment.answer
    if not answer and gold:
        return msg("the answer returns no rows; the gold has {rows}", rows=f"{len(gold):,}")
    if not gold and answer:
        return msg("the answer returns {rows}; the gold has none", rows=_row_count(len(answer)))
    if not gold:
        columns = plural(len(answer.columns), "{count} column", "{count} columns")
        return msg("both are empty, but the answer has {columns} for {gold}", columns=columns, gold=len(gold.columns))
    clauses = list(_clauses(alignment))[:_MOST_CLAUSES]
    if not clauses and ordered and alignment.partners != list(range(len(gold))):
        # Where rows tie, only the column that they are sorted by is an exact mirror.
        mirrored = any(_mirror(pair.gold.values, pair.answer.values) for pair in alignment.column_pairs)
        return msg("the same rows in the opposite order") if mirrored else msg("the same rows in another order")
    return joined(SEMICOLON, clauses)


def _mirror(gold: Sequence[Any], answer: Sequence[Any]) -> bool:
    return len(gold) == len(answer) and not bulk.unequal(gold, answer[::-1]) and bool(bulk.unequal(gold, answer))


def _clauses(alignment: Alignment) -> Iterator[Words]:
    paired = {pairing.gold for pairing in alignment.pairings}
    if absent := [named(column) for column in alignment.gold.columns if column.position not in paired]:
        yield msg("the answer has no column for {columns}", columns=listed(absent))
    if paired:
        yield from _rows(alignment)
        yield from _cells(alignment)


def _rows(alignment: Alignment) -> Iterator[Words]:
    gold, answer, missing, extra = alignment.gold, alignment.answer, alignment.missing, alignment.extra
    if not missing and not extra:
        return
    sizes = msg("{rows} where the gold has {gold}", rows=_row_count(len(answer)), gold=f"{len(gold):,}")
    if not alignment.paired_by_key and bulk.have_same_distinct(
        *row_keys([pair.paired for pair in alignment.column_pairs])
    ):
        if missing and extra:
            yield msg("the same rows, but not each as often")
        elif extra:
            yield msg("rows are repeated: {sizes}", sizes=sizes)
        else:
            yield msg("repeated rows are dropped: {sizes}", sizes=sizes)
    elif all(pair.gold.has_values_of(pair.answer) for pair in alignment.column_pairs):
        yield msg(
            "each column has the right values, but they are combined wrongly in {rows}", rows=_row_count(len(extra))
        )
    elif len(missing) == len(gold):
        differing = [pair for pair in alignment.column_pairs if not agrees(pair, 0, 0)] or alignment.column_pairs
        pair = min(differing, key=lambda found: shared_values(found.gold, found.answer))
        one, other = contrasted(_raw(pair.answer, 0), _raw(pair.gold, 0))
        counts = "" if len(gold) == len(answer) else msg(" ({values})", values=sizes)
        yield msg(
            "no row matches{sizes}: the first {column} is {one} where the gold has {other}",
            sizes=counts,
            column=_subject(pair),
            one=one,
            other=other,
        )
    else:
        key = alignment.key or alignment.column_pairs[:_MOST_NAMING]
        if missing:
            which = _which(gold, [pair.gold for pair in key], missing)
            yield plural(len(missing), "{count} row is missing{which}", "{count} rows are missing{which}", which=which)
        if extra:
            which = _which(answer, [pair.answer for pair in key], extra)
            yield plural(len(extra), "{count} row is extra{which}", "{count} rows are extra{which}", which=which)


def _row_count(count: int) -> Words:
    return plural(count, "{count} row", "{count} rows")


def _which(result: Result, columns: list[Column], rows: Sequence[int]) -> Words:
    """What sets these rows apart from the others, or else a few of them by name."""
    if len(rows) > 1:
        for column in (*columns, *result.columns):
            value = column.values[rows[0]]
            if all(column.values[row] == value for row in rows) and column.bag[value] == len(rows) < len(result):
                return msg(", all with {column} {value}", column=named(column), value=quoted(_raw(column, rows[0])))
    most = _MOST_NAMED if len(columns) == 1 else _MOST_NAMED - 1
    keys = list(zip(*(bulk.taken(column.values, rows) for column in columns), strict=True))
    alike = Counter(keys)
    names: list[Words] = []
    for key, times in islice(alike.items(), most):
        name = " / ".join(quoted(_raw(column, rows[keys.index(key)])) for column in columns)
        names.append(msg("{row} {times} times", row=name, times=f"{times:,}") if times > 1 else name)
    values = joined(", ", [*names, "…" if len(alike) > most else ""])

    if len(columns) == 1:
        return msg(" ({column} {values})", column=named(columns[0]), values=values)
    return msg(" ({values})", values=values)


def _cells(alignment: Alignment) -> Iterator[Words]:
    for pair in alignment.column_pairs:
        if rows := alignment.differing.get(pair.gold.position):
            yield _column(alignment, pair, ByColumn(rows, bulk.taken(alignment.partners, rows)))


def _column(alignment: Alignment, pair: ColumnPair, rows: ByColumn) -> Words:
    """`rows` are the answer's and the gold's in which the column differs."""
    name, compared = _subject(pair), len(alignment.answer) - len(alignment.extra)
    cells = ByColumn(*map(bulk.taken, (pair.answer.values, pair.gold.values), rows.columns))
    raw = _raw(pair.answer, rows[0][0]), _raw(pair.gold, rows[0][1])
    # Raw values on two scales would not show which is the larger.
    one, other = contrasted(*(cells[0] if pair.gold.scale or pair.answer.scale else raw))
    example = msg("{one}, not {other}", one=one, other=other)
    if all(isinstance(a, str) and loosely(a) == loosely(b) for a, b in cells):
        if all(a.casefold() == b.casefold() for a, b in cells):
            return msg("{column} differs only in letter case ({example})", column=name, example=example)
        return msg("{column} differs only in spaces or letter case ({example})", column=name, example=example)
    if len(alignment.gold) == len(alignment.answer) == 1:
        return msg("{column} is {one} where the gold has {other}", column=name, one=one, other=other)
    if len(rows) > 1 and (factor := _common_factor(cells)) and len(rows) == _scalable(alignment, pair):
        times = float(f"{max(factor, 1 / factor):.4g}")
        if factor > 1:
            return msg("every {column} is {factor} times too large", column=name, factor=f"{times:,}")
        return msg("every {column} is {factor} times too small", column=name, factor=f"{times:,}")
    if len(rows) < compared:
        extent = msg("{some} of {all} rows", some=f"{len(rows):,}", all=f"{compared:,}")
    elif compared == len(alignment.gold):
        extent = msg("every row")
    else:
        extent = plural(compared, "the {count} row that both have", "the {count} rows that both have")
    keys = ", ".join(quoted(_raw(key.gold, rows[0][1])) for key in alignment.key if key is not pair)
    where, above = joined(": ", [keys, example]), {answer > gold for answer, gold in _numbers(cells)}
    if above == {True}:
        return msg("{column} is too large in {rows} ({example})", column=name, rows=extent, example=where)
    if above == {False}:
        return msg("{column} is too small in {rows} ({example})", column=name, rows=extent, example=where)
    return msg("{column} differs in {rows} ({example})", column=name, rows=extent, example=where)


def _scalable(alignment: Alignment, pair: ColumnPair) -> int:
    """How many of the compared cells a factor would change: 0 and NULL stay as they are."""
    partners = alignment.partners
    return sum(map(bool, bulk.taken(pair.gold.values, bulk.taken(partners, bulk.with_partner(partners)))))


def _subject(pair: ColumnPair) -> Words:
    """The answer's column, with the gold's name for it where that is another."""
    gold, answer = named(pair.gold), named(pair.answer)
    if not any(map(str.isalpha, pair.answer.name)) and not pair.answer.given_name:
        return gold  # `SELECT 0.5` names its column after the value
    bare = {re.sub(r"\w+\.|\s", "", name.casefold()) if isinstance(name, str) else name for name in (gold, answer)}
    return answer if len(bare) == 1 else msg("{column} (for {gold})", column=answer, gold=gold)


def _raw(column: Column, row: int) -> Any:
    return column.result.table.rows[row][column.position]


def _numbers(cells: ByColumn) -> ByColumn:
    """The cells as numbers, or none unless they all are."""
    numbers, others = zip(*(bulk.split(side, as_number) for side in cells.columns), strict=True)
    return ByColumn(*numbers) if all(bulk.counts(side).keys() == {0} for side in others) else ByColumn((), ())


def _common_factor(pairs: ByColumn) -> float | None:
    factors = array("d", (answer / gold if gold else 0.0 for answer, gold in _numbers(pairs)))
    if (
        factors
        and min(factors) > 0
        and abs(factors[0] - 1) > 0.01
        and math.isclose(min(factors), max(factors), rel_tol=1e-4)
    ):
        return factors[0]
    return None
