"""Pairs the lines and words of one query with those of another."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

Keys = tuple[str, ...]
LinePair = tuple[int | None, int | None]
_LEAST_ALIKE = 0.4
_MOST_LINE_COMPARISONS = 2_500


def pair_lines(left: Sequence[Keys], right: Sequence[Keys]) -> list[LinePair]:
    pairs: list[LinePair] = []
    i = j = 0
    for block in Indel.opcodes(left, right).as_matching_blocks():
        pairs += _pair_similar(left, right, range(i, block.a), range(j, block.b))
        pairs += [(block.a + n, block.b + n) for n in range(block.size)]
        i, j = block.a + block.size, block.b + block.size
    return pairs


def _likeness(a: Keys, b: Keys) -> float:
    starts_alike = bool(a and b) and a[0].split(" ")[-1] == b[0].split(" ")[-1]
    return Indel.normalized_similarity(a, b) + _LEAST_ALIKE * starts_alike


def _pair_similar(left: Sequence[Keys], right: Sequence[Keys], rows: range, columns: range) -> list[LinePair]:
    """Returns the pairing, in order, with the greatest total likeness."""
    if len(rows) * len(columns) > _MOST_LINE_COMPARISONS:
        i, j = len(rows) // 2, len(columns) // 2
        halves = (rows[:i], columns[:j]), (rows[i:], columns[j:])
        return [pair for half in halves for pair in _pair_similar(left, right, *half)]
    best = [[0.0] * (len(columns) + 1) for _ in range(len(rows) + 1)]
    for i in reversed(range(len(rows))):
        for j in reversed(range(len(columns))):
            alike = _likeness(left[rows[i]], right[columns[j]])
            paired = best[i + 1][j + 1] + alike if alike >= _LEAST_ALIKE else 0
            best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
    pairs: list[LinePair] = []
    i = j = 0
    while i < len(rows) or j < len(columns):
        if i < len(rows) and best[i][j] == best[i + 1][j]:
            pairs.append((rows[i], None))
            i += 1
        elif j < len(columns) and best[i][j] == best[i][j + 1]:
            pairs.append((None, columns[j]))
            j += 1
        else:
            pairs.append((rows[i], columns[j]))
            i, j = i + 1, j + 1
    return pairs


def matching(left: Keys, right: Keys) -> Iterator[tuple[int, int]]:
    """Yields the positions of the words that two lines share."""
    for block in Indel.opcodes(left, right).as_matching_blocks():
        yield from ((block.a + n, block.b + n) for n in range(block.size))
