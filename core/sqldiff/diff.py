"""Builds the diff of two queries."""

from collections.abc import Iterator, Sequence

from sqljury.core.domain.database import Schema
from sqljury.core.messages import msg
from sqljury.core.sql.lexer import Word, WordKind
from sqljury.core.sql.parse import MAX_CHARACTERS
from sqljury.core.sqldiff.changes import describe_changes, lookalikes
from sqljury.core.sqldiff.lines import Marks, WordLine, as_typed, formatted, lay_out, long_clauses
from sqljury.core.sqldiff.normal_form import normal_form, unresolved
from sqljury.core.sqldiff.pairing import matching, pair_lines
from sqljury.core.sqldiff.records import DiffLine, Mark, SqlDiff
from sqljury.core.sqldiff.tree import CONDITIONS, Node


def diff_sql(
    left: str,
    right: str,
    schema: Schema,
    *,
    as_written: bool = False,
    error_at: int | None = None,
    repaired: str | None = None,
) -> SqlDiff:
    """Compares `right` with the gold or another answer in `left`. `error_at` and `repaired` belong to `right`."""
    is_cut = left != right and max(len(left), len(right)) > MAX_CHARACTERS
    left, right = left[:MAX_CHARACTERS], right[:MAX_CHARACTERS]
    trees = _trees(left, right, schema)
    long = {place for tree in trees for place in long_clauses(tree)}
    old, new = (lay_out(tree, long) for tree in trees)
    shared = _shared(old, new)
    differing = [word for word in _words(old + new) if word not in shared]
    marks = dict.fromkeys(differing if old and new else (), Mark.CHANGED)
    changes = describe_changes(*trees)
    if repaired is not None:
        mended = normal_form(repaired, schema, right).tree
        marks = dict.fromkeys(marks, Mark.HARMLESS) | _culprits(old, new, lay_out(mended, long), marks)
        marks |= _widened(trees[0], old, marks) | _widened(trees[1], new, marks)
        harmless = set(describe_changes(trees[0], mended))
        if not harmless.issuperset(changes):
            changes = tuple(
                msg("{change} (harmless here)", change=c) if c in harmless else c
                for c in sorted(changes, key=harmless.__contains__)
            )
    if error_at is not None and (words := [word for word in _words(new) if word.start >= 0]):
        at = min(words, key=lambda word: (word.end <= error_at, abs(word.start - error_at)))
        marks[at] = Mark.ERROR

    if as_written:
        sides = [as_typed(sql, schema.dialect, lines, marks) for sql, lines in ((left, old), (right, new))]
    else:
        qualify = lookalikes(_words(old), _words(new))
        sides = [[(line, formatted(line, marks, qualify)) for line in lines] for lines in (old, new)]
    rows = [
        DiffLine(None if i is None else sides[0][i][1], None if j is None else sides[1][j][1])
        for i, j in pair_lines(*([line.keys for line, _ in side] for side in sides))
    ]
    cut = (msg("only the first {most} characters are compared", most=f"{MAX_CHARACTERS:,}"),) if is_cut else ()
    return SqlDiff(tuple(rows), (*cut, *changes))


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
        if any(word in marks for word in own) and culprits <= {WordKind.OPERATOR, WordKind.KEYWORD}:
            widened |= dict.fromkeys(own, Mark.CULPRIT if culprits else Mark.HARMLESS)
    return widened


def _conditions(node: Node) -> Iterator[Node]:
    for child in node.children:
        if node.kind in CONDITIONS and not child.subqueries():
            yield child
        else:
            yield from _conditions(child)
