"""Builds the diff of two queries."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from sqljury.core.domain.database import Schema
from sqljury.core.domain.inspection import Blame
from sqljury.core.domain.verdict import Pairing
from sqljury.core.messages import Words, msg
from sqljury.core.sql.lexer import Word, WordKind
from sqljury.core.sql.parse import MAX_CHARACTERS
from sqljury.core.sqldiff.lines import Marks, WordLine, as_typed, formatted, lay_out, long_clauses
from sqljury.core.sqldiff.meaning import meaning_of
from sqljury.core.sqldiff.meaning_diff import diff_meaning
from sqljury.core.sqldiff.normal_form import normal_form, unresolved
from sqljury.core.sqldiff.pairing import matching, pair_lines
from sqljury.core.sqldiff.records import DiffLine, Mark, MeaningRow, SqlDiff
from sqljury.core.sqldiff.tree import CONDITIONS, Node

_LEAST_SHARED = 0.5  # of the longer query's words, for lines to be paired
_SHORT = 40  # words that are easy to pair by eye, however few are shared


def diff_sql(
    left: str,
    right: str,
    schema: Schema,
    *,
    flipped: bool = False,
    by_meaning: bool = True,
    error_at: int | None = None,
    repaired: str | None = None,
    blames: Sequence[Blame] = (),
    pairings: Sequence[Pairing] = (),
) -> SqlDiff:
    """Compares `right` with the gold or another answer in `left`. `error_at`, `repaired` and `blames` are `right`'s.

    Queries that are alike are formatted, and others are shown as written. `flipped` asks for the other way.
    """
    is_same, is_cut = left == right, max(len(left), len(right)) > MAX_CHARACTERS
    meaning, note = _meaning(left, right, schema, pairings, repaired, blames) if by_meaning else ((), "")
    if is_cut and not is_same:
        note = msg("only the first {most} characters are compared", most=f"{MAX_CHARACTERS:,}")
    left, right = left[:MAX_CHARACTERS], right[:MAX_CHARACTERS]
    trees = _trees(left, right, schema)
    is_same |= not is_cut and trees[0].keys == trees[1].keys
    long = {place for tree in trees for place in long_clauses(tree)}
    old, new = (lay_out(tree, long) for tree in trees)
    shared, longest = _shared(old, new), max(len(_words(old)), len(_words(new)))
    is_unlike = bool(old and new) and longest > _SHORT and len(shared) / 2 < _LEAST_SHARED * longest
    is_apart = is_unlike and not flipped

    marks: Marks = {}
    if old and new and not is_apart:
        marks = {word: Mark.CHANGED for word in _words(old + new) if word not in shared}
        if repaired is not None and not is_unlike:
            marks |= _culprits(old, new, lay_out(normal_form(repaired, schema, right).tree, long), marks)
            marks |= _widened(trees[0], old, marks) | _widened(trees[1], new, marks)
    marks |= {w: Mark.CULPRIT for w in _words(new) if any(w.start < b.end and b.start < w.end for b in blames)}
    if error_at is not None and (words := [word for word in _words(new) if word.start >= 0]):
        at = min(words, key=lambda word: (word.end <= error_at, abs(word.start - error_at)))
        marks[at] = Mark.ERROR

    # With no gold beside it, only the text as written has a place to mark where something is missing.
    if (is_unlike or bool(blames and not old)) != flipped:
        sides = [as_typed(left, schema.dialect, old, marks), as_typed(right, schema.dialect, new, marks, blames)]
    else:
        qualify = _lookalikes(_words(old), _words(new))
        sides = [[(line, formatted(line, marks, qualify)) for line in lines] for lines in (old, new)]
    if is_apart:
        rows = [DiffLine(*pair) for pair in zip_longest(*([line for _, line in side] for side in sides))]
    else:
        rows = [
            DiffLine(None if i is None else sides[0][i][1], None if j is None else sides[1][j][1])
            for i, j in pair_lines(*([line.keys for line, _ in side] for side in sides))
        ]
    return SqlDiff(tuple(rows), is_same, is_apart, meaning, "" if is_same else note)


def _meaning(
    left: str, right: str, schema: Schema, pairings: Sequence[Pairing], repaired: str | None, blames: Sequence[Blame]
) -> tuple[tuple[MeaningRow, ...], Words]:
    """Returns the diff by meaning, or why there is none."""
    old, new = (meaning_of(sql, schema) if sql else () for sql in (left, right))
    if old is None or new is None:
        return (), msg("no diff by meaning, since a query does not parse or is too large to follow")
    return diff_meaning(old, new, pairings, meaning_of(repaired, schema) if repaired else None, blames), ""


def _trees(left: str, right: str, schema: Schema) -> tuple[Node, Node]:
    # Names are borrowed from the answer, since its repair is written in them.
    old, new = normal_form(left, schema, right), normal_form(right, schema, "")
    if old.resolved != new.resolved and old.tree.keys and new.tree.keys:
        # Aliases that are resolved on one side only would all look like differences.
        old, new = unresolved(left, schema.dialect), unresolved(right, schema.dialect)
    return old.tree, new.tree


def _words(lines: Sequence[WordLine]) -> list[Word]:
    return [word for line in lines for word in line.words if word.key]


def _shared(left: list[WordLine], right: list[WordLine]) -> dict[Word, Word]:
    """Returns each word that is on both sides, with its twin."""
    twins = {}
    for i, j in pair_lines([line.keys for line in left], [line.keys for line in right]):
        if i is not None and j is not None:
            old, new = _words([left[i]]), _words([right[j]])
            for a, b in matching(left[i].keys, right[j].keys):
                twins[old[a]], twins[new[b]] = new[b], old[a]
    return twins


def _culprits(gold: list[WordLine], answer: list[WordLine], mended: list[WordLine], differing: Marks) -> Marks:
    kept, from_gold = _shared(answer, mended), _shared(gold, mended)
    added = [word for word in _words(mended) if word not in kept]
    # What the gold has in another place than the repair is found by its key.
    moved = {word.key for word in added if word not in from_gold}
    culprits = [word for word in _words(answer) if word not in kept]
    culprits += [from_gold[word] for word in added if word in from_gold]
    culprits += [word for word in _words(gold) if word.key in moved and word in differing]
    return dict.fromkeys(culprits, Mark.CULPRIT)


def _widened(tree: Node, lines: list[WordLine], marks: Marks) -> Marks:
    """Returns marks for whole conditions, since a lone marked operator is easy to miss."""
    words: dict[int, list[Word]] = {}
    for word in _words(lines):
        words.setdefault(word.start, []).append(word)
    widened: Marks = {}
    for condition in _conditions(tree):
        own = [word for start in {w.start for w in condition.words} - {-1} for word in words.get(start, ())]
        culprits = {word.kind for word in own if marks.get(word) is Mark.CULPRIT}
        if culprits and culprits <= {WordKind.OPERATOR, WordKind.KEYWORD}:
            widened |= dict.fromkeys(own, Mark.CULPRIT)
    return widened


def _conditions(node: Node) -> Iterator[Node]:
    for child in node.children:
        if node.kind in CONDITIONS and not child.subqueries():
            yield child
        else:
            yield from _conditions(child)


def _lookalikes(left: list[Word], right: list[Word]) -> set[str]:
    """Returns columns of different tables that would look the same without their table's name."""
    old, new = ({w.key: w.text.lower() for w in side if w.kind is WordKind.NAME} for side in (left, right))
    only_old, only_new = old.keys() - new.keys(), new.keys() - old.keys()
    names = {old[key] for key in only_old} & {new[key] for key in only_new}
    return {key for key in only_old | only_new if (old.get(key) or new[key]) in names}
