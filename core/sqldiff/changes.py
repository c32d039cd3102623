"""Says what one query does differently from another, clause by clause, quoting its SQL briefly."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from sqljury.core.messages import Message, Words, msg
from sqljury.core.sql.lexer import Word, WordKind, plain, text_of
from sqljury.core.sqldiff.pairing import pair_clauses, pair_up
from sqljury.core.sqldiff.tree import CONDITIONS, Joins, Node, label_of, words_of


class _Change(NamedTuple):
    text: Message
    is_join_order: bool = False


def differ_only_in_subqueries(left: Node, right: Node) -> bool:
    return _outline(left) == _outline(right)


def same_but_for_join_order(left: Node, right: Node) -> bool:
    """Whether two queries are the same, or differ only in the order of their inner joins."""
    return all(change.is_join_order for change in _changes(left, right))


def place_of(clause: Node, item: Node) -> Message:
    """What to call the query inside an item."""
    return msg("the CTE {name}", name=item.words[0].text) if clause.kind == "WITH" else msg("the subquery")


def describe_changes(left: Node, right: Node) -> tuple[Message, ...]:
    """What the right query does differently from the left."""
    return tuple(dict.fromkeys(change.text for change in _changes(left, right)))


def _changes(left: Node, right: Node) -> list[_Change]:
    if left.keys == right.keys:
        return []
    if not left.keys or not right.keys:
        return [_Change(msg("has no SQL") if left.keys else msg("there is no SQL to compare it with"))]
    return list(_query(left, right)) or [_Change(replacement(right.words, left.words))]


def _query(left: Node, right: Node) -> Iterator[_Change]:
    for n, (old, new) in enumerate(zip(left.children, right.children, strict=False)):
        if old.lead and new.lead and old.lead.key != new.lead.key:
            yield _Change(instead_of(new.lead.text, old.lead.text))
        for text, is_join_order in _block(old, new):
            placed = msg("after {operator}, {change}", operator=new.lead.text, change=text) if n and new.lead else text
            yield _Change(placed, is_join_order)
    for longer, shorter in ((left, right), (right, left)):
        for block in longer.children[len(shorter.children) :]:
            yield _Change(_one_sided(brief(block.lead_and_words), is_lacking=longer is left))


def _block(left: Node, right: Node) -> Iterator[_Change]:
    old_joins, new_joins = Joins(left), Joins(right)
    # Inner joins are compared as sets, or one table moved would change every line.
    as_sets = all(joins.is_plain and joins.tables for joins in (old_joins, new_joins))
    for old, new in pair_clauses(left, right):
        either = old or new
        if either is None:
            continue
        if as_sets and either.kind in ("FROM", "JOIN"):
            yield from _inner_joins(old_joins, new_joins) if either.kind == "FROM" else ()
        elif old is None or new is None:
            yield _Change(_one_sided(brief(either.words), is_lacking=new is None))
        elif old.keys != new.keys:
            yield from _join(old, new) if old.kind == "JOIN" else _clause(old, new)


def _inner_joins(left: Joins, right: Joins) -> list[_Change]:
    changes: list[_Change] = []
    told: set[Node] = set()
    for old, new in pair_up(list(left.tables), list(right.tables), least=0.6):
        if old and new:
            changes += _item(right.tables[new], old, new) if old.keys != new.keys else ()
        elif table := old or new:
            joins, other = (left, right) if old else (right, left)
            present = {*other.labels, *(label_of(t) for t in joins.tables if t in told)}
            conditions = joins.linking(label_of(table), present)
            told |= {table, *conditions}
            on = f" ON {brief(list(words_of(conditions)))}" if conditions else ""
            changes.append(_Change(_one_sided(f"JOIN {brief(table.words)}{on}", is_lacking=new is None)))
    ours, theirs = ([item for item in joins.conditions if item not in told] for joins in (left, right))
    for old, new in pair_up(ours, theirs):
        if old and new:
            changes += _item(right.conditions[new], old, new) if old.keys != new.keys else ()
        elif condition := old or new:
            changes.append(_in_clause("ON", _one_sided(brief(condition.words), is_lacking=new is None)))
    if not changes and [clause.keys for clause in left.clauses] != [clause.keys for clause in right.clauses]:
        return [_Change(msg("joins the same tables in another order"), is_join_order=True)]
    return changes


def _join(left: Node, right: Node) -> Iterator[_Change]:
    (old, *old_on), (new, *new_on) = left.children, right.children
    if len(old_on) != len(new_on) or (old.keys != new.keys and not (old.subqueries() and new.subqueries())):
        yield _Change(replacement(right.words, left.words))
        return
    if left.keys[0] != right.keys[0]:
        yield _Change(replacement([*right.head, *new.words], [*left.head, *old.words]))
    yield from _item(right, old, new)
    if old_on and old_on[0].keys != new_on[0].keys:
        yield from _clause(old_on[0], new_on[0])


def _clause(left: Node, right: Node) -> Iterator[_Change]:
    if text_of(left.head) != text_of(right.head):
        yield _Change(replacement(right.head, left.head))
    pairs = pair_up(left.children, right.children)
    for old, new in pairs:
        if old and new:
            is_between = old is not left.children[0] and new is not right.children[0]
            if is_between and old.lead and new.lead and old.lead.key != new.lead.key:
                yield _in_clause(left.kind, other_connective(new.lead, old.lead, brief(new.words)))
            yield from _item(right, old, new)
        elif either := old or new:
            yield _in_clause(left.kind, _one_sided(brief(either.words), is_lacking=new is None))
    partners = [new for old, new in pairs if old and new and (old.keys == new.keys or left.kind not in CONDITIONS)]
    kept = set(partners)
    if partners != [item for item in right.children if item in kept]:
        yield _in_clause(left.kind, msg("in another order"))


def _item(clause: Node, left: Node, right: Node) -> Iterator[_Change]:
    if not differ_only_in_subqueries(left, right):
        yield _in_clause(clause.kind, replacement(right.words, left.words))
        return
    for old, new in zip(left.subqueries(), right.subqueries(), strict=True):
        for text, is_join_order in _query(old, new) if old.keys != new.keys else ():
            yield _Change(msg("in {place}, {change}", place=place_of(clause, right), change=text), is_join_order)


def _one_sided(sql: str, *, is_lacking: bool) -> Message:
    return msg("lacks {sql}", sql=sql) if is_lacking else msg("adds {sql}", sql=sql)


def _in_clause(kind: str, change: Message) -> _Change:
    return _Change(msg("{clause}: {change}", clause=kind, change=change))


def _outline(node: Node) -> list[str]:
    """A node's keys, with each subquery as one."""
    if node.kind == "query":
        return [""]
    keys = []
    for part in node.parts:
        if isinstance(part, Node):
            keys += [part.lead.key] if part.lead and part is not node.children[0] else []
            keys += _outline(part)
        elif part.key:
            keys.append(part.key)
    return keys


_LONGEST = 90
_CONTEXT = 2  # words kept at each end of a stretch that both sides share


def brief(words: list[Word]) -> str:
    """The words as SQL text, cut to fit in a sentence."""
    return _cut(_as_written(words))


def replacement(new: list[Word], old: list[Word]) -> Message:
    """Says "`new` instead of `old`", each cut so that what differs stays in sight."""
    new, old = told_apart(new, old)
    if differ_in_direction(new, old):
        return reversal(brief(min(new, old, key=len)), is_descending=len(new) > len(old))
    # One alias can stand for two things.
    if text_of(_as_written(new)) != text_of(_as_written(old)):
        new, old = _as_written(new), _as_written(old)
    if max(len(text_of(new)), len(text_of(old))) > _LONGEST:
        new, old = elided(new, old)
    return instead_of(_cut(new), _cut(old))


def instead_of(new: Words, old: Words) -> Message:
    return msg("{new} instead of {old}", new=new, old=old)


def other_connective(new: Word, old: Word, condition: Words) -> Message:
    return msg("{new} instead of {old} before {condition}", new=new.text, old=old.text, condition=condition)


def told_apart(new: list[Word], old: list[Word]) -> tuple[list[Word], list[Word]]:
    """The words that count, with a table's name wherever two columns would look the same."""
    twins = lookalikes(new, old)
    new, old = ([replace(w, qualified=True) if w.key in twins else w for w in side if w.key] for side in (new, old))
    return new, old


def elided(new: list[Word], old: list[Word]) -> tuple[list[Word], list[Word]]:
    """Both sides without the middle of each long stretch that both share."""
    new, old = list(new), list(old)
    for run in reversed(Indel.opcodes([word.key for word in new], [word.key for word in old]).as_matching_blocks()):
        if run.size > 2 * _CONTEXT + 1:
            for words, start in ((new, run.a), (old, run.b)):
                words[start + _CONTEXT : start + run.size - _CONTEXT] = [plain("…")]
    return new, old


def differ_in_direction(new: list[Word], old: list[Word]) -> bool:
    """Whether they are one sort key, ascending on one side and descending on the other."""
    shorter, longer = sorted(([word.key for word in words] for words in (new, old)), key=len)
    return longer == [*shorter, "DESC"]


def reversal(key: Words, *, is_descending: bool) -> Message:
    if is_descending:
        return msg("{key} descending instead of ascending", key=key)
    return msg("{key} ascending instead of descending", key=key)


def _as_written(words: list[Word]) -> list[Word]:
    return [word for alias, run in groupby(words, lambda word: word.folds_to) for word in ([alias] if alias else run)]


def _cut(words: list[Word]) -> str:
    text = text_of(word for word in words if word.kind is not WordKind.ALIAS)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1].rstrip() + "…"


def lookalikes(left: list[Word], right: list[Word]) -> set[str]:
    """Columns of different tables that would look the same without their table's name."""
    old, new = ({w.key: w.text.lower() for w in side if w.kind is WordKind.NAME} for side in (left, right))
    only_old, only_new = old.keys() - new.keys(), new.keys() - old.keys()
    names = {old[key] for key in only_old} & {new[key] for key in only_new}
    return {key for key in only_old | only_new if (old.get(key) or new[key]) in names}
