"""Says in a few words how the two results on a witness differ."""

from collections import Counter

from sqljury.core.compare.result import Result
from sqljury.core.domain.cells import contrasted, quoted
from sqljury.core.domain.table import Row
from sqljury.core.messages import Message, msg, plural

_MOST_CELLS = 4


def difference(gold: Result, answer: Result) -> Message:
    """How the two results differ, in a few words."""
    if len(gold) != len(answer):
        rows = plural(len(gold), "{count} row", "{count} rows")
        if not answer:
            return msg("the gold gives {rows} and this answer none", rows=rows)
        return msg("the gold gives {rows} and this answer {n}", rows=rows if gold else msg("no rows"), n=len(answer))
    # The answer may have its columns in another order, or more of them.
    missing, spare = [], list(range(len(answer)))
    for index, row in enumerate(gold.rows):
        twin = next((n for n in spare if Counter(row) <= Counter(answer.rows[n])), None)
        if twin is None:
            missing.append(index)
        else:
            spare.remove(twin)
    if not missing:
        if gold.bag == answer.bag:
            return msg("the gold and this answer give their rows in different orders")
        return msg("the gold and this answer arrange the same values differently")
    nearest = max(spare, key=lambda n: len(set(gold.rows[missing[0]]) & set(answer.rows[n])))
    ours, theirs = gold.table.rows[missing[0]], answer.table.rows[nearest]
    one, other = contrasted(ours[0], theirs[0]) if len(ours) == len(theirs) == 1 else (_row(ours), _row(theirs))
    if len(gold) == 1:
        return msg("the gold gives {gold} and this answer {answer}", gold=one, answer=other)
    return msg("the gold has {gold} where this answer has {answer}", gold=one, answer=other)


def _row(row: Row) -> str:
    cells = [quoted(value) for value in row[:_MOST_CELLS]] + (["…"] if len(row) > _MOST_CELLS else [])
    return cells[0] if len(row) == 1 else f"({', '.join(cells)})"
