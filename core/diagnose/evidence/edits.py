"""Evidence from edits that are no repair: the gold edited into the answer, and the answer edited part of the way."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.compare.align import Alignment
from sqljury.core.compare.column_pair import named
from sqljury.core.compare.result import Result, as_number
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.evidence.differences import absent_columns
from sqljury.core.diagnose.evidence.failure import Failure, Finding, edits_of, span_of, span_of_edit, uses
from sqljury.core.diagnose.repair.closeness import closeness
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query, read_query
from sqljury.core.domain.verdict import Mistake
from sqljury.core.messages import Words, listed, msg
from sqljury.core.sql.layout import Span

_SHARE_FOR_SINGLES = 0.7
_FIRSTS_OF_PAIRS = 2
# A match is taken for no accident once the values that the edit changed have this many digits and labels in all.
LEAST_DETAIL = 4
_LONGEST_NEW_TEXT = 60  # more is a piece of the other query pasted in, which explains nothing
_MOST_GAP_LEFT = 0.15
_OPPOSITES = (
    (MistakeKind.MISSING_FILTER, MistakeKind.EXTRA_FILTER),
    (MistakeKind.JOIN_DROPS_ROWS, MistakeKind.JOIN_KEEPS_ROWS),
    (MistakeKind.MISSING_JOIN, MistakeKind.EXTRA_JOIN),
    (MistakeKind.MISSING_DISTINCT, MistakeKind.EXTRA_DISTINCT),
)
# What is wrong with an answer that equals the gold after an edit of this kind. Other kinds stay as they are.
_REVERSED = {
    **dict(_OPPOSITES),
    **{other: one for one, other in _OPPOSITES},
    MistakeKind.UNKNOWN_VALUE: MistakeKind.WRONG_VALUE,
    MistakeKind.JOIN_MULTIPLIES_ROWS: MistakeKind.AGGREGATE,
    MistakeKind.AVERAGE_OF_AVERAGES: MistakeKind.AGGREGATE,
    MistakeKind.INTEGER_DIVISION: MistakeKind.CALCULATION,
}


def edited_gold(failure: Failure) -> Iterator[Finding]:
    """One or two edits with which the gold gives the answer's rows."""
    query = failure.gold_query
    if not query or all(not value for row in failure.answer.table.rows for value in row):
        return
    singles = [edit for edit in edits_of(query) if _is_plausible(edit)][: round(failure.tries * _SHARE_FOR_SINGLES)]
    gains: dict[Edit, float] = {}

    def pairs() -> Iterator[tuple[Edit, ...]]:
        start = closeness(failure.gold, failure.answer)
        ranked = sorted(gains, key=lambda edit: -gains[edit])
        firsts = [edit for edit in ranked[:_FIRSTS_OF_PAIRS] if gains[edit] > start]
        seconds = sorted(gains, key=lambda edit: -edit.likelihood)
        yield from ((first, second) for second in seconds for first in firsts if first is not second)

    for edits in chain(((edit,) for edit in singles), pairs()):
        if (result := failure.changed_by(query, *edits)) is None:
            continue
        if len(edits) == 1:
            gains[edits[0]] = closeness(result, failure.answer)
        if _gives_the_answer(failure, result) and _is_no_accident(failure, query, result, len(edits)):
            fault = _reversed(edits[0].fault)
            yield Finding(fault, _gold_sentence(failure, edits), _place(failure.answer_query, fault))


def _is_small(edit: Edit) -> bool:
    return all(len(change.text) <= _LONGEST_NEW_TEXT for change in edit.changes)


def _is_plausible(edit: Edit) -> bool:
    """Whether anyone would write it. Another column beside the same string is only a roundabout way to be false."""
    test = edit.node.parent
    beside_string = isinstance(test, exp.EQ | exp.NEQ | exp.In) and any(
        one.is_string for one in test.iter_expressions()
    )
    return _is_small(edit) and not (edit.fault.kind == MistakeKind.WRONG_COLUMN and beside_string)


def _gives_the_answer(failure: Failure, gold: Result) -> bool:
    """Whether it has the answer's values in the asked columns. Any other column could match by chance."""
    if len(gold) != len(failure.answer) or _share_right(after := failure.aligned(gold=gold)) < 1:
        return False
    return _share_right(failure.alignment) < 1 or (
        not absent_columns(failure) and after.partners == list(range(len(gold)))
    )


def _is_no_accident(failure: Failure, gold: Query, result: Result, edits: int) -> bool:
    """Whether the match is too detailed for chance, or else the answer's SQL has what the edits brought in."""
    pairs = failure.alignment.column_pairs
    new = {value for pair in pairs for value in pair.answer.bag.keys() - pair.gold.bag.keys()}
    if sum(map(detail, new)) + abs(len(result) - len(failure.gold)) * (len(result) > 1) >= LEAST_DETAIL * edits:
        return True
    answer, after = failure.answer_query, read_query(result.sql, result.schema)
    return bool(answer and after and len(after.meanings ^ answer.meanings) < len(gold.meanings ^ answer.meanings))


def may_match_by_chance(gold: Result, answer: Result) -> bool:
    """Whether the values that the answer lacks are so few and short that an unrelated edit could give them."""
    return len(gold) == len(answer) and 0 < detail_lacking(gold, answer) < LEAST_DETAIL


def detail_lacking(gold: Result, answer: Result) -> int:
    """How much an edit has to get right: the detail of the values that the answer lacks, and the rows it is off by."""
    unmatched = [one for one in gold.read_beside(answer).columns if not any(map(one.has_values_of, answer.columns))]
    lacking = {value for column in unmatched for value in column.values}
    lacking.difference_update(*(column.values for column in answer.columns))
    return sum(map(detail, lacking)) + abs(len(gold) - len(answer))


def detail(value: object) -> int:
    """A number's significant digits. Any other value counts as one."""
    number = as_number(value)
    return 1 if number is None else len(Decimal(f"{number:.8g}").normalize().as_tuple().digits)


def _reversed(fault: Mistake) -> Mistake:
    kind = MistakeKind(fault.kind)
    return replace(fault, kind=_REVERSED.get(kind, kind).value, wrong=fault.right, right=fault.wrong)


def _gold_sentence(failure: Failure, edits: tuple[Edit, ...]) -> Words:
    if all(edit.fault.kind == MistakeKind.EXTRA_FILTER for edit in edits) and not absent_columns(failure):
        filters = [
            msg("{condition} on {table}", condition=one.wrong, table=one.table) if one.table else one.wrong
            for one in (edit.fault for edit in edits)
        ]
        return msg("This is what the gold gives without {filters}.", filters=listed(filters))
    made = listed([edit.wording for edit in edits])
    if absent_columns(failure):
        return msg("In the columns that it has, this is what the gold gives with {edits}.", edits=made)
    return msg("This is what the gold gives with {edits}.", edits=made)


def _place(answer: Query | None, fault: Mistake) -> Span | None:
    """Where the answer has what is wrong, or else where it reads the column or table at fault."""
    if not answer:
        return None
    conditions = (node for node in answer.nodes if fault.wrong and isinstance(node, exp.Condition))
    same = (node for node in conditions if answer.plain(node) == fault.wrong)
    column = "" if fault.kind == MistakeKind.MISSING_FILTER else fault.column
    return next(filter(None, (span_of(answer, node) for node in chain(same, uses(answer, fault.table, column)))), None)


def partial_repair(failure: Failure) -> Iterator[Finding]:
    """The edit of the answer that puts most values right, if it mends a whole column or half of what is wrong."""
    query, before = failure.answer_query, failure.alignment
    if not query or not before.column_pairs:
        return
    start, found = _share_right(before), []
    for edit in [*filter(_is_small, edits_of(query))][: failure.tries]:
        if (result := failure.changed_by(query, edit)) is None or len(result) > 2 * max(
            len(before.gold), len(before.answer)
        ):
            continue
        after = failure.aligned(answer=result)
        share = _share_right(after)
        if share >= start and _cells_right(after) >= _cells_right(before) and (gain := _gain(failure, after, edit)):
            found.append((share, Finding(edit.fault, gain, span_of_edit(query, edit))))
    if found:
        yield max(found, key=lambda one: one[0])[1]


def _gain(failure: Failure, after: Alignment, edit: Edit) -> Words:
    before, still_wrong = failure.alignment, {pair.gold.position for pairs in after.changed.values() for pair in pairs}
    mended = [pair for pair in failure.wrong_columns if pair.gold.position not in still_wrong]
    digits = sum(detail(gold) for pair in mended for _, gold in set(failure.cells(pair)))
    if (
        _share_right(after) == 1
        and (absent := absent_columns(failure))
        and (digits >= LEAST_DETAIL or len(after.gold) > 1)
    ):
        return msg("With {edit}, all that is left is to add {columns}.", edit=edit.wording, columns=listed(absent))
    if digits >= LEAST_DETAIL and not after.missing and _share_right(after) < 1:
        columns = listed([named(pair.answer) for pair in mended])
        return msg(
            "With {edit}, the values of {columns} are right, but not yet the rest.", edit=edit.wording, columns=columns
        )
    now, then = _rows_wrong(after), _rows_wrong(before)
    if 0 < now <= then / 2 and then - now >= LEAST_DETAIL:
        return msg(
            "With {edit}, the rows that differ fall from {before} to {after}.",
            edit=edit.wording,
            before=f"{then:,}",
            after=f"{now:,}",
        )
    for pair in failure.wrong_columns if now <= then and not after.missing and not after.extra else ():
        gap, left = _gap(before, pair.gold.position), _gap(after, pair.gold.position)
        if len(failure.cells(pair)) >= LEAST_DETAIL and 0 < left < gap * _MOST_GAP_LEFT:
            return msg(
                "With {edit}, {share} of the difference goes.",
                edit=edit.wording,
                share=f"{math.floor(100 * (1 - left / gap))}%",
            )
    return ""


def _gap(alignment: Alignment, gold_column: int) -> float:
    """By how much a column's numbers are off, in all."""
    pair = next(pair for pair in alignment.column_pairs if pair.gold.position == gold_column)
    cells = ((pair.answer.values[row], pair.gold.values[alignment.partners[row] or 0]) for row in alignment.changed)
    return sum(abs((as_number(one) or 0) - (as_number(other) or 0)) for one, other in cells)


def _rows_wrong(alignment: Alignment) -> int:
    return len(alignment.missing) + len(alignment.extra) + sum(map(bool, alignment.changed.values()))


def _cells_right(alignment: Alignment) -> int:
    shared = len(alignment.answer) - len(alignment.extra)
    return shared * len(alignment.column_pairs) - sum(map(len, alignment.changed.values()))


def _share_right(alignment: Alignment) -> float:
    """From 0 to 1: how many of the two results' cells agree, in the columns that both have."""
    cells = (len(alignment.gold) + len(alignment.answer)) * len(alignment.column_pairs)
    return 2 * _cells_right(alignment) / cells if cells else 0
