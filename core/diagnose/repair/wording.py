"""Says what a fault does to the result, and puts a repair into two short sentences."""

from collections.abc import Sequence
from functools import partial

from rapidfuzz.distance import Postfix, Prefix

from sqljury.core.diagnose import MistakeKind
from sqljury.core.domain.verdict import Mistake
from sqljury.core.messages import COMMA, Message, Words, english, joined, map_plain_text, msg

LONGEST_DIAGNOSIS = 240
_LONGEST_WHOLE = 70  # characters of two expressions that are quoted whole, though mostly alike
_WORDS_AROUND = 3
_QUOTATION_LENGTHS = (110, 90, 75, 60, 50, 40, 32, 24, 16, 8)


def instead(new: str, old: str) -> Message:
    if min(len(new), len(old)) > _LONGEST_WHOLE:
        new, old = _where_they_differ(new.split(" "), old.split(" "))
    return msg("{new} instead of {old}", new=new, old=old)


def _where_they_differ(new: list[str], old: list[str]) -> list[str]:
    """Both texts without most of the words that they begin and end with alike."""
    start = max(Prefix.similarity(new, old) - _WORDS_AROUND, 0)
    end = max(Postfix.similarity(new[start:], old[start:]) - _WORDS_AROUND, 0)
    before, after = ["…"] if start else [], ["…"] if end else []
    return [" ".join(before + words[start : len(words) - end] + after) for words in (new, old)]


def added(sql: str) -> Message:
    return msg("{sql} added", sql=sql)


def removed(sql: str) -> Message:
    return msg("{sql} removed", sql=sql)


def consequence(fault: Mistake) -> Message:
    """A sentence on what a query with this fault does wrong."""
    column = f"{fault.table}.{fault.column}" if fault.table and fault.column else fault.column
    return _naming(fault, column) or _general(MistakeKind(fault.kind))


def _naming(fault: Mistake, column: str) -> Message | None:
    """A sentence that names the table or column at fault, if the fault has one."""
    table = fault.table
    about_table = {
        MistakeKind.JOIN_DROPS_ROWS: msg("Rows with no match in {table} are dropped by an inner join.", table=table),
        MistakeKind.JOIN_KEEPS_ROWS: msg("Rows with no match in {table} are kept.", table=table),
        MistakeKind.JOIN_MULTIPLIES_ROWS: msg("The join to {table} repeats rows, which then count again.", table=table),
        MistakeKind.MISSING_JOIN: msg("The answer never matches its rows with {table}.", table=table),
        MistakeKind.EXTRA_JOIN: msg("The join to {table} drops or repeats rows, and adds no column.", table=table),
        MistakeKind.WRONG_TABLE: msg("Rows are read from {wrong}, not {right}.", wrong=fault.wrong, right=fault.right),
    }
    about_column = {
        MistakeKind.MISSING_FILTER: msg("Rows that a filter on {column} should leave out are kept.", column=column),
        MistakeKind.EXTRA_FILTER: msg("A filter on {column} leaves out rows that belong.", column=column),
        MistakeKind.MISPLACED_FILTER: msg("The filter on {column} is applied at the wrong step.", column=column),
        MistakeKind.WRONG_CONDITION: msg("The condition on {column} picks the wrong rows.", column=column),
        MistakeKind.WRONG_VALUE: msg("The column {column} is compared with the wrong value.", column=column),
        MistakeKind.UNKNOWN_VALUE: msg("No row has {value} in {column}.", value=fault.wrong, column=column),
        MistakeKind.BOUNDARY: msg("Rows at the boundary of {column} fall on the wrong side.", column=column),
        MistakeKind.DATE_BOUNDARY: msg("The period of {column} starts or ends at the wrong moment.", column=column),
        MistakeKind.DATE_GRAIN: msg("Time is counted in the wrong unit for {column}.", column=column),
        MistakeKind.TIME_ZONE: msg("Times in {column} are read in the wrong time zone.", column=column),
        MistakeKind.WRONG_COLUMN: msg(
            "The answer uses {wrong} where {right} is needed.", wrong=fault.wrong, right=fault.right
        ),
        MistakeKind.JOIN_KEY: msg("The join on {column} matches the wrong rows.", column=column),
        MistakeKind.MISSING_DISTINCT: msg("Duplicates of {column} are counted or listed again.", column=column),
        MistakeKind.EXTRA_DISTINCT: msg("Equal values of {column} are counted or listed only once.", column=column),
        MistakeKind.AGGREGATE: msg("The wrong aggregate is taken of {column}.", column=column),
        MistakeKind.NULLS: msg("Missing values (NULL) of {column} are treated the wrong way.", column=column),
        MistakeKind.CALCULATION: msg("A value is worked out wrongly from {column}.", column=column),
    }
    kind = MistakeKind(fault.kind)
    return (about_table.get(kind) if table else None) or (about_column.get(kind) if column else None)


def _general(kind: MistakeKind) -> Message:
    return {
        MistakeKind.MISSING_COLUMN: msg("A column that was asked for is missing."),
        MistakeKind.WRONG_COLUMN: msg("The answer uses the wrong column."),
        MistakeKind.MISSING_DISTINCT: msg("Duplicate rows are kept."),
        MistakeKind.EXTRA_DISTINCT: msg("Rows that are alike are merged into one."),
        MistakeKind.AGGREGATE: msg("The wrong thing is counted or summed."),
        MistakeKind.AVERAGE_OF_AVERAGES: msg("An average of averages or ratios weighs small and large groups alike."),
        MistakeKind.DENOMINATOR: msg("The answer divides by the wrong denominator."),
        MistakeKind.INTEGER_DIVISION: msg("Integer division cuts off the fraction."),
        MistakeKind.NULLS: msg("Missing values (NULL) are treated the wrong way."),
        MistakeKind.BOUNDARY: msg("Rows at the boundary of a comparison fall on the wrong side."),
        MistakeKind.GRAIN: msg("Rows are grouped at the wrong level."),
        MistakeKind.PARTITION: msg("A rank, total or average is taken over the wrong group of rows."),
        MistakeKind.FRAME: msg("A window's frame covers the wrong rows."),
        MistakeKind.RUNNING_TOTAL: msg("The answer gives a running total, not each row's own figure."),
        MistakeKind.WRONG_LABEL: msg("Rows are labelled with the wrong constant."),
        MistakeKind.TIES: msg("Rows that tie are ranked the wrong way."),
        MistakeKind.DIRECTION: msg("Rows are sorted in the wrong direction."),
        MistakeKind.SORT_KEY: msg("Rows are not sorted by the right thing."),
        MistakeKind.LIMIT: msg("The wrong number of rows is kept."),
        MistakeKind.SET_OPERATION: msg("Two sets of rows are combined the wrong way."),
        MistakeKind.CALCULATION: msg("A value is worked out wrongly."),
    }.get(kind) or msg("The wrong rows are picked.")


def repair_sentences(first: Words, edits: Sequence[Words], doubt: Words = "") -> Words:
    """The consequence and then the edits, with SQL cut short as far as is needed to fit."""
    *earlier, last = edits
    listed = msg("{items}, and {last}", items=joined(COMMA, earlier), last=last) if earlier else last
    if doubt:
        second = msg("Fails, but would pass with {edits}, {doubt}.", edits=listed, doubt=doubt)
    else:
        second = msg("Fails, but would pass with {edits}.", edits=listed)
    return fitted(first, second)


def fitted(first: Words, second: Words) -> Words:
    """Two sentences with their SQL cut short as far as is needed to fit, or else the second alone, which says more."""
    both = msg("{first} {second}", first=first, second=second)
    drafts = [(both, n) for n in _QUOTATION_LENGTHS[:-3]] + [(second, n) for n in _QUOTATION_LENGTHS]
    shortened = [map_plain_text(words, partial(_cut, length=length)) for words, length in drafts]
    return next((words for words in shortened if len(english(words)) <= LONGEST_DIAGNOSIS), shortened[-1])


def _cut(sql: str, length: int) -> str:
    """The SQL without its middle, cut between words where it has several."""
    if len(sql) <= length:
        return sql
    head, tail = sql[: length * 2 // 3], sql[-length // 3 :]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2]}".rstrip()
