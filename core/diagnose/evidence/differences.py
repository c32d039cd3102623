"""Measures how two results differ, from their rows alone: the grain, rows missing or extra, and how a column is off."""

import math
from collections.abc import Iterator
from itertools import accumulate, combinations
from typing import NamedTuple

from sqljury.core.compare.column_pair import ColumnPair, named
from sqljury.core.compare.result import Column, as_number
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.failure import Failure, naming_columns, row_names
from sqljury.core.domain.cells import contrasted, quoted
from sqljury.core.messages import Words, listed, msg, plural

_FEWEST_FOR_A_PATTERN = 3
_MOST_GRAIN_COLUMNS = 8  # that are tried in pairs
_SAME = 1e-3  # relative; either side may be rounded


class Difference(NamedTuple):
    sentence: Words
    kind: MistakeKind | None = None  # where the difference is so particular that it names its cause
    column: Column | None = None  # of the answer


def chief_difference(failure: Failure) -> Difference:
    return next(_differences(failure))


def _differences(failure: Failure) -> Iterator[Difference]:
    gold, answer, alignment = failure.gold, failure.answer, failure.alignment
    if not answer and gold:
        yield Difference(msg("The answer returns no rows."))
    if not gold and answer:
        yield Difference(
            plural(
                len(answer), "The answer has {count} row, the gold none.", "The answer has {count} rows, the gold none."
            )
        )
    yield from _grain(failure)
    measures = [pair for pair in failure.wrong_columns if pair.gold.numbers]
    labels = [pair for pair in failure.wrong_columns if not pair.gold.numbers]
    if len(alignment.missing) + len(alignment.extra) > sum(map(bool, alignment.changed.values())):
        yield _rows(failure)
    # Numbers beside the gold's texts are about something else, as an id beside a month is.
    labels = [pair for pair in labels if not (pair.answer.numbers and measures)]
    # Where the only row is about something else, its numbers cannot be compared.
    for pair in labels if len(gold) == 1 else ():
        yield _column(failure, pair)
    columns = [_column(failure, pair) for pair in measures + labels]
    yield from (one for one in columns if one.kind and len(columns) == 1)
    yield from columns
    if alignment.missing or alignment.extra:
        yield _rows(failure)
    if absent := absent_columns(failure):
        yield Difference(
            msg("The answer has no column for {columns}.", columns=listed(absent)), MistakeKind.MISSING_COLUMN
        )
    if failure.settings.order_counts(gold) and alignment.partners != list(range(len(gold))):
        if alignment.partners == list(reversed(range(len(gold)))):
            yield Difference(msg("The rows are right, but in the opposite order."), MistakeKind.DIRECTION)
        yield Difference(msg("The rows are right, but in another order."), MistakeKind.SORT_KEY)
    yield Difference(msg("The values are near the gold's, but no rule lets them pass."))


def absent_columns(failure: Failure) -> list[Words]:
    paired = {pairing.gold for pairing in failure.alignment.pairings}
    return [named(column) for column in failure.gold.columns if column.position not in paired]


def _rows(failure: Failure) -> Difference:
    missing, extra = len(failure.alignment.missing), len(failure.alignment.extra)
    total = f"{len(failure.gold):,}"
    if missing == len(failure.gold):
        return Difference(msg("No row matches the gold's."))
    if missing and extra:
        return Difference(
            msg(
                "The answer lacks {missing} of the gold's {total} rows, and has {extra} of its own.",
                missing=f"{missing:,}",
                total=total,
                extra=f"{extra:,}",
            )
        )
    if missing:
        return Difference(
            msg("The answer lacks {missing} of the gold's {total} rows.", missing=f"{missing:,}", total=total)
        )
    return Difference(plural(extra, "The answer has {count} row too many.", "The answer has {count} rows too many."))


def _grain(failure: Failure) -> Iterator[Difference]:
    """Says so when one result has a row for each value of a key, and the other has several or only a total."""
    gold, answer, alignment = failure.gold, failure.answer, failure.alignment
    if len(gold) == len(answer) or not gold or not answer:
        return
    key = naming_columns(alignment)
    theirs, ours = row_names(alignment, alignment)
    if key and len(set(theirs)) == len(theirs) and len(ours) > len(set(ours)) and set(ours) >= set(theirs):
        columns = [pair.answer for pair in key]
        if len(set(answer.rows)) == len(set(ours)):
            yield Difference(
                msg(
                    "Rows are repeated: the answer has {rows} where the gold has {gold}.",
                    rows=f"{len(ours):,}",
                    gold=f"{len(gold):,}",
                ),
                MistakeKind.MISSING_DISTINCT,
                columns[0],
            )
        others = [
            one
            for one in answer.columns
            if all(one.position != pair.answer.position for pair in alignment.column_pairs)
        ]
        finer = _identifying(others, columns)
        gold_key = listed([named(pair.gold) for pair in key])
        if finer:
            sentence = msg(
                "The answer has one row for each {ours}, where the gold has one for each {theirs}.",
                ours=listed([*map(named, columns + finer)]),
                theirs=gold_key,
            )
        else:
            sentence = msg("The answer has several rows for each {key}, where the gold has one.", key=gold_key)
        yield Difference(sentence, MistakeKind.GRAIN, (finer or columns)[0])
    if (
        len(gold) == 1
        and not key
        and (each := _identifying(answer.columns, [], besides=[p.answer for p in alignment.column_pairs]))
    ):
        yield Difference(
            msg(
                "The answer has one row for each {key}, where the gold has one in all.", key=listed([*map(named, each)])
            ),
            MistakeKind.GRAIN,
            each[0],
        )
    # The answer's rows may each sum up several of the gold's, or hold them side by side.
    for shared in ([], *([pair] for pair in alignment.column_pairs)) if len(answer) < len(gold) else ():
        columns = [pair.gold for pair in shared]
        is_key = all(
            len(pair.answer.bag) == len(answer) and pair.answer.bag.keys() == pair.gold.bag.keys() for pair in shared
        )
        besides = columns if shared else [pair.gold for pair in alignment.column_pairs]
        if is_key and (len(answer) > 1) == bool(shared) and (finer := _identifying(gold.columns, columns, besides)):
            theirs_by = listed([*map(named, columns + finer)])
            if shared:
                sentence = msg(
                    "The answer has one row for each {ours}, where the gold has one for each {theirs}.",
                    ours=named(shared[0].answer),
                    theirs=theirs_by,
                )
            else:
                sentence = msg(
                    "The answer has one row in all, where the gold has one for each {theirs}.", theirs=theirs_by
                )
            yield Difference(sentence, MistakeKind.GRAIN, shared[0].answer if shared else None)


def _identifying(columns: list[Column], given: list[Column], besides: list[Column] | None = None) -> list[Column]:
    """The fewest of these columns that, with those given, tell all rows apart. Measures are not considered."""
    taken = {column.position for column in besides or ()}
    labels = [one for one in columns if one.position not in taken and (not one.numbers or _may_name_rows(one))]
    for size in (1, 2):
        for chosen in combinations(labels[:_MOST_GRAIN_COLUMNS], size):
            rows = list(zip(*(column.values for column in (*given, *chosen)), strict=True))
            if len(set(rows)) == len(rows):
                return list(chosen)
    return []


def _may_name_rows(column: Column) -> bool:
    return column.types <= {int} and (
        column.has_stored_name or column.position == 0 or len(column.bag) * 2 <= len(column.values)
    )


def _column(failure: Failure, pair: ColumnPair) -> Difference:
    cells, name = failure.cells(pair), named(pair.answer)
    compared = len(failure.answer) - len(failure.alignment.extra)
    if found := next(_patterns(failure, pair), None):
        return found._replace(column=pair.answer)
    if len(cells) == compared == 1:
        one, other = contrasted(*cells[0])
        return Difference(
            msg("{column} is {one} where the gold has {other}.", column=name, one=one, other=other), None, pair.answer
        )
    rows = (
        msg("every row")
        if len(cells) == compared
        else msg("{some} of {all} rows", some=f"{len(cells):,}", all=f"{compared:,}")
    )
    numbers = _numbers(failure, pair)
    sentence = msg("{column} differs in {rows}.", column=name, rows=rows)
    if numbers and all(one > other for one, other in numbers):
        by = _range(numbers)
        sentence = (
            msg("{column} is {by} too high in {rows}.", column=name, by=by, rows=rows)
            if by
            else msg("{column} is too high in {rows}.", column=name, rows=rows)
        )
    elif numbers and all(one < other for one, other in numbers):
        by = _range(numbers)
        sentence = (
            msg("{column} is {by} too low in {rows}.", column=name, by=by, rows=rows)
            if by
            else msg("{column} is too low in {rows}.", column=name, rows=rows)
        )
    return Difference(sentence, None, pair.answer)


def _numbers(failure: Failure, pair: ColumnPair) -> list[tuple[float, float]]:
    """The cells that differ, if all of them are numbers."""
    cells = failure.cells(pair)
    found = [
        (a, b) for one, other in cells if (a := as_number(one)) is not None and (b := as_number(other)) is not None
    ]
    return found if len(found) == len(cells) else []


def is_too_high(failure: Failure, pair: ColumnPair) -> bool:
    numbers = _numbers(failure, pair)
    return bool(numbers) and all(abs(one) > abs(other) for one, other in numbers)


def _range(numbers: list[tuple[float, float]]) -> Words:
    if not all(other > 0 and one > 0 for one, other in numbers):
        return ""
    shares = sorted(100 * abs(one - other) / other for one, other in numbers)
    least, most = (f"{share:,.0f}%" if share >= 1 else f"{share:.1g}%" for share in (shares[0], shares[-1]))
    return least if least == most else msg("{least} to {most}", least=least, most=most)


def _patterns(failure: Failure, pair: ColumnPair) -> Iterator[Difference]:
    """Ways of being off that are too regular to be chance."""
    cells, numbers, name = failure.cells(pair), _numbers(failure, pair), named(pair.answer)
    if len(set(cells)) == 1 and None in cells[0] and len(failure.gold) > 1:
        one, other = map(quoted, cells[0])
        yield Difference(
            plural(
                len(cells),
                "{column} is {one} in {count} row where the gold has {other}.",
                "{column} is {one} in {count} rows where the gold has {other}.",
                column=name,
                one=one,
                other=other,
            ),
            MistakeKind.NULLS,
        )
    if numbers and all(one == math.trunc(other) for one, other in numbers) and (len(numbers) > 1 or numbers[0][0]):
        yield Difference(
            msg("{column} is the gold's value with its fraction cut off.", column=name), MistakeKind.INTEGER_DIVISION
        )
    if len(set(numbers)) < _FEWEST_FOR_A_PATTERN:
        return
    partners = enumerate(failure.alignment.partners)
    rows = sorted((partner, row) for row, partner in partners if partner is not None)
    ours = [as_number(pair.answer.values[row]) or 0 for _, row in rows]
    theirs = [as_number(pair.gold.values[partner]) or 0 for partner, _ in rows]
    (first, gold_first), *_ = numbers
    if (
        gold_first
        and first
        and _are_same(ours, [value * first / gold_first for value in theirs], abs(first / gold_first - 1) / 50)
    ):
        yield Difference(
            msg("{column} is always {factor} times the gold's.", column=name, factor=f"{first / gold_first:.4g}"),
            MistakeKind.CALCULATION,
        )
    if _are_same([one - other for one, other in zip(ours, theirs, strict=True)], [first - gold_first] * len(ours)):
        yield Difference(
            msg("{column} is always off by {amount}.", column=name, amount=f"{first - gold_first:+,.6g}"),
            MistakeKind.CALCULATION,
        )
    if len(ours) > _FEWEST_FOR_A_PATTERN and _are_same(ours[1:], theirs[:-1]):
        yield Difference(
            msg("{column} is shifted: each row has the gold's value for the row before.", column=name),
            MistakeKind.FRAME,
        )
    if len(ours) > _FEWEST_FOR_A_PATTERN and _are_same(ours[:-1], theirs[1:]):
        yield Difference(
            msg("{column} is shifted: each row has the gold's value for the row after.", column=name), MistakeKind.FRAME
        )
    if _are_same(ours, list(accumulate(theirs))):
        yield Difference(msg("{column} is a running total of the gold's values.", column=name), MistakeKind.FRAME)
    if _are_same(list(accumulate(ours)), theirs):
        yield Difference(
            msg("The gold has a running total of {column}, and the answer each row's own value.", column=name),
            MistakeKind.FRAME,
        )


def _are_same(ones: list[float], others: list[float], within: float = _SAME) -> bool:
    return all(math.isclose(a, b, rel_tol=min(within, _SAME)) for a, b in zip(ones, others, strict=True))
