"""Edits within one clause: a word, an expression or an item from the gold."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from rapidfuzz.distance import Indel

from sqljury.core.diagnose import Cause
from sqljury.core.diagnose.repair.edit import Edit, Splice, appending, relinking, replacing
from sqljury.core.diagnose.repair.wording import ANSWER, GOLD, Phrase, added, instead, quote, removed, swapped
from sqljury.core.messages import Words, msg
from sqljury.core.sql.lexer import Word, WordKind, keys_of, plain, text_of
from sqljury.core.sqldiff.changes import differ_only_in_subqueries, other_connective
from sqljury.core.sqldiff.pairing import likeness, matching, pair_up
from sqljury.core.sqldiff.tree import CONDITIONS, Node, Part, words_of

_AGGREGATES = {"COUNT", "SUM", "AVG", "MIN", "MAX", "MEDIAN", "TOTAL", "GROUP_CONCAT", "STRING_AGG"}
_LITERALS = (WordKind.STRING, WordKind.NUMBER)
_CAUSES = {
    "SELECT": Cause.COLUMNS,
    "FROM": Cause.TABLE,
    "JOIN": Cause.JOIN,
    "ON": Cause.JOIN,
    "GROUP BY": Cause.GROUPING,
    "ORDER BY": Cause.ORDER,
    "LIMIT": Cause.LIMIT,
}
_NAMED_CLAUSES = ("GROUP BY", "ORDER BY", "ON")
_SHORT_ITEM = 60
_PARTIAL = 3  # an item that ends up neither the answer's nor the gold's is a little suspect
_MOST_CROSSINGS = 16


def size_of(new: Sequence[Word], old: Sequence[Word]) -> float:
    """How many words a reader sees change."""
    return Indel.distance(keys_of(new), keys_of(old))


def cause_of(kind: str, new: Sequence[Word], old: Sequence[Word]) -> Cause:
    new_keys, old_keys = {w.key for w in new}, {w.key for w in old}
    changed = [w for w in new if w.key not in old_keys] + [w for w in old if w.key not in new_keys]
    changed = [word for word in changed if word.key]
    if changed and all(word.key == "DISTINCT" for word in changed):
        return Cause.DISTINCT
    if kind in ("WHERE", "HAVING", "QUALIFY"):
        if not old or not new:
            return Cause.MISSING_FILTER if new else Cause.EXTRA_FILTER
        is_value = changed and all(word.kind in _LITERALS or word.text == "," for word in changed)
        return Cause.FILTER_VALUE if is_value else Cause.FILTER_CONDITION
    if kind == "SELECT" and new and old:
        if changed and all(word.kind is WordKind.STRING for word in changed) and new_keys & {"WHEN", "WHERE"}:
            return Cause.FILTER_VALUE
        if [word.key for word in changed] == ["DESC"]:
            return Cause.ORDER
        if any(word.key == "PARTITION BY" for word in changed):
            return Cause.GROUPING
        if any(word.key in _AGGREGATES for word in changed):
            return Cause.AGGREGATION
        if any(word.kind not in (WordKind.NAME, WordKind.PUNCTUATION) and word.key != "*" for word in changed):
            return Cause.CALCULATION
        if new_keys & _AGGREGATES:
            return Cause.AGGREGATION
    return _CAUSES.get(kind, Cause.CALCULATION)


def _swap(kind: str, new: list[Word], old: list[Word], *splices: Splice) -> Edit:
    cause = cause_of(kind, new, old)
    # Of two edits that both pass, a mended value is far less likely to do so by chance.
    size = size_of(new, old) / (2 if cause is Cause.FILTER_VALUE else 1)
    clause = f"{kind} " if kind in ("GROUP BY", "ORDER BY", "LIMIT", "ON") else ""
    return Edit(instead(new, old, clause), cause, size, splices)


def clause_edits(ours: Node, theirs: Node) -> Iterator[Edit]:
    kind = ours.kind
    if [word.key for word in ours.head] != [word.key for word in theirs.head] and kind == "SELECT":
        now, was = text_of(theirs.head[1:]), text_of(ours.head[1:])
        text = added(Phrase(now)) if now else removed(Phrase(was))
        if now and was:
            text = swapped(Phrase(now), Phrase(was))
        yield Edit(text, Cause.DISTINCT, 1, [Splice(ours, 0, len(ours.head), theirs.head)])
    pairs = pair_up(ours.children, theirs.children)
    unmatched = [(old, new) for old, new in pairs if not (old and new and old.keys == new.keys)]
    spare, wanted = [old for old, _ in unmatched if old], [new for _, new in unmatched if new]
    if len(ours.children) > 1:
        yield from (removal(ours, item) for item in spare)
    for counterpart, item in unmatched:
        # Setting the right item beside the wrong one may pass too, but would hide the mistake.
        if item and not counterpart:
            yield addition(ours, item, theirs.children.index(item))
    crossings = sorted(
        ((old, new) for old in spare[:_MOST_CROSSINGS] for new in wanted[:_MOST_CROSSINGS]),
        key=lambda pair: (pair not in pairs, -likeness(*pair)),
    )
    for old, new in crossings[:_MOST_CROSSINGS]:
        yield from item_edits(ours, old, new, finely=(old, new) in pairs)
    links = {item.lead.key: item.lead for item in theirs.children[1:] if item.lead}
    for item in ours.children[1:]:
        for link in links.values():
            if item.lead and item.lead.key != link.key:
                relinked = quote(ANSWER, item.words).within(partial(other_connective, link, item.lead))
                yield Edit(relinked, Cause.FILTER_CONDITION, 2, [relinking(ours, item, link)])


def _named(owner: str, kind: str, item: Node) -> Phrase:
    if kind == "SELECT":
        return quote(owner, item.words).with_noun(lambda sql: msg("the column {sql}", sql=sql))
    if kind == "WHERE":
        return quote(owner, item.words).with_noun(lambda sql: msg("the filter {sql}", sql=sql))
    return quote(owner, item.words, f"{kind} " if kind in ("HAVING", "QUALIFY") else "")


def removal(clause: Node, item: Node) -> Edit:
    kind = clause.kind
    text = removed(_named(ANSWER, kind, item), kind if kind in _NAMED_CLAUSES else "")
    return Edit(text, cause_of(kind, [], item.words), len(item.keys), [replacing(clause, item)])


def addition(clause: Node, item: Node, position: int) -> Edit:
    kind = clause.kind
    is_alternative = position > 0 and item.lead is not None and item.lead.key == "OR"
    place = kind if kind in _NAMED_CLAUSES else ""
    text = added(quote(GOLD, item.words, "OR ")) if is_alternative else added(_named(GOLD, kind, item), place)
    at = min(len(clause.head) + position, len(clause.parts))
    splice = appending(clause, item) if kind in CONDITIONS else Splice(clause, at, at, [item])
    cause = Cause.FILTER_CONDITION if is_alternative and kind != "ON" else cause_of(kind, item.words, [])
    return Edit(text, cause, len(item.keys) + 2, [splice])


def item_edits(clause: Node, old: Node, new: Node, *, finely: bool = True) -> Iterator[Edit]:
    """Swaps the item for the gold's, and with `finely` also mends each difference between the two on its own."""
    ours, theirs = old.clause("expression") or old, new.clause("expression") or new
    whole = _swap(clause.kind, new.words, old.words, Splice(ours, 0, len(ours.parts), theirs.parts))
    whole.is_one_column = clause.kind == "SELECT" and not new.subqueries()
    if finely:
        for edit in _differences(clause.kind, ours, theirs, old):
            edit.size += _PARTIAL if edit.size < whole.size else 0
            yield edit
    if differ_only_in_subqueries(old, new):
        return
    yield whole
    if ours is not old:
        # The alias goes too, and what referred to it keeps the old expression.
        yield Edit(whole.text, whole.cause, whole.size + 1, [replacing(clause, old, new)])


def _differences(kind: str, ours: Node, theirs: Node, context: Node) -> Iterator[Edit]:
    """An edit for each difference. `context` is the piece of the answer that is quoted to show where it is."""
    if len(context.text) > _SHORT_ITEM and ours.kind == "item" and len(ours.keys) > 2:
        context = ours
    for a, b in matching(*(tuple(map(_shape, node.parts)) for node in (ours, theirs))):
        old, new = ours.parts[a], theirs.parts[b]
        if isinstance(old, Node) and isinstance(new, Node) and old.kind != "query" and old.keys != new.keys:
            yield from _differences(kind, old, new, context)
    for splice in _hunks(ours, theirs):
        yield _swap(kind, list(_after(context, splice)), context.words, splice)
    yield from _unwrapped(kind, ours, theirs)


def _unwrapped(kind: str, ours: Node, theirs: Node) -> Iterator[Edit]:
    """Replaces a call that the gold does not make, such as ROUND, with its first argument."""
    for n, (function, call) in enumerate(pairwise(ours.parts)):
        if (
            isinstance(function, Node)
            or function.kind is not WordKind.FUNCTION
            or isinstance(call, Word)
            or not call.children
        ):
            continue
        inner = call.children[0]
        if function.key in _AGGREGATES or function.key in theirs.keys or not any(word.table for word in inner.words):
            continue
        parts: list[Part] = list(inner.parts)
        if len(parts) > 1 and len(ours.parts) > 2:
            parts = [plain("(", WordKind.PUNCTUATION), *parts, plain(")", WordKind.PUNCTUATION)]
        text = quote(ANSWER, inner.words).within(partial(_without_call, function.text))
        old = [function, *call.words]
        yield Edit(text, cause_of(kind, inner.words, old), size_of(inner.words, old), [Splice(ours, n, n + 2, parts)])


def _without_call(function: str, sql: Words) -> Words:
    return msg("no {function} around {sql}", function=function, sql=sql)


def _shape(part: Part) -> str:
    if isinstance(part, Word):
        return part.key
    if part.kind == "reference":
        return " ".join(part.keys)
    return f"<{part.kind} {part.keys[0] if part.kind == 'group' else ''}>"


def _hunks(ours: Node, theirs: Node) -> Iterator[Splice]:
    def keys(node: Node) -> list[object]:
        is_list = node.kind == "group"
        return [part.keys if is_list and isinstance(part, Node) else _shape(part) for part in node.parts]

    i = j = 0
    for block in Indel.opcodes(keys(ours), keys(theirs)).as_matching_blocks():
        old, new = ours.parts[i : block.a], theirs.parts[j : block.b]
        if (old or new) and not any(isinstance(part, Node) and part.kind == "query" for part in old + new):
            yield Splice(ours, i, block.a, new)
        i, j = block.a + block.size, block.b + block.size


def _after(node: Node, splice: Splice) -> Iterator[Word]:
    if node is splice.node:
        return words_of([*node.parts[: splice.start], *splice.parts, *node.parts[splice.stop :]])
    return words_of([Node(p.kind, list(_after(p, splice)), p.lead) if isinstance(p, Node) else p for p in node.parts])
