"""Says in a few words how the two results on a witness differ."""

from collections import Counter

from sqljury.core.compare.result import Result
from sqljury.core.domain.cells import contrasted, counted, quoted
from sqljury.core.domain.table import Row

_MOST_CELLS = 4


def contrast(gold: Result, answer: Result) -> str:
    if len(gold) != len(answer):
        return (
            f"the gold gives {counted(len(gold), 'row') if gold else 'no rows'} and this answer {len(answer) or 'none'}"
        )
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
            return "the gold and this answer give their rows in different orders"
        return "the gold and this answer arrange the same values differently"
    nearest = max(spare, key=lambda n: len(set(gold.rows[missing[0]]) & set(answer.rows[n])))
    ours, theirs = gold.table.rows[missing[0]], answer.table.rows[nearest]
    one, other = contrasted(ours[0], theirs[0]) if len(ours) == len(theirs) == 1 else (_row(ours), _row(theirs))
    if len(gold) == 1:
        return f"the gold gives {one} and this answer {other}"
    return f"the gold has {one} where this answer has {other}"


def _row(row: Row) -> str:
    cells = [quoted(value) for value in row[:_MOST_CELLS]] + ["…"] * (len(row) > _MOST_CELLS)
    return cells[0] if len(row) == 1 else f"({', '.join(cells)})"
