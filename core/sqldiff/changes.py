"""What one query does differently from another, in words, clause by clause."""

from collections.abc import Iterator

from sqljury.core.sql.lexer import text_of
from sqljury.core.sqldiff.pairing import pair_clauses, pair_up
from sqljury.core.sqldiff.quoting import brief, contrast
from sqljury.core.sqldiff.tree import CONDITIONS, Joins, Node, label_of, words_of

_REORDERED = "joins the same tables in another order"


def differ_only_in_subqueries(left: Node, right: Node) -> bool:
    return _outline(left) == _outline(right)


def differ_only_in_join_order(left: Node, right: Node) -> bool:
    """Or not at all. Only inner joins may move."""
    return all(change.endswith(_REORDERED) for change in describe_changes(left, right))


def place_of(clause: Node, item: Node) -> str:
    """What to call the query inside an item."""
    return f"the CTE {item.words[0].text}" if clause.kind == "WITH" else "the subquery"


def describe_changes(left: Node, right: Node) -> tuple[str, ...]:
    if left.keys == right.keys:
        return ()
    if not left.keys or not right.keys:
        return ("has no SQL" if left.keys else "there is no SQL to compare it with",)
    return tuple(dict.fromkeys(_query(left, right))) or (contrast(right.words, left.words),)


def _query(left: Node, right: Node) -> Iterator[str]:
    for n, (old, new) in enumerate(zip(left.children, right.children, strict=False)):
        if old.lead and new.lead and old.lead.key != new.lead.key:
            yield f"{new.lead.text} instead of {old.lead.text}"
        for change in _block(old, new):
            yield f"after {new.lead.text}, {change}" if n and new.lead else change
    for verb, longer, shorter in (("lacks", left, right), ("adds", right, left)):
        for block in longer.children[len(shorter.children) :]:
            yield f"{verb} {brief(block.lead_and_words)}"


def _block(left: Node, right: Node) -> Iterator[str]:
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
            yield f"{'lacks' if old else 'adds'} {brief(either.words)}"
        elif old.keys != new.keys:
            yield from _join(old, new) if old.kind == "JOIN" else _clause(old, new)


def _inner_joins(left: Joins, right: Joins) -> list[str]:
    changes: list[str] = []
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
            changes.append(f"{'lacks' if old else 'adds'} JOIN {brief(table.words)}{on}")
    ours, theirs = ([item for item in joins.conditions if item not in told] for joins in (left, right))
    for old, new in pair_up(ours, theirs):
        if old and new:
            changes += _item(right.conditions[new], old, new) if old.keys != new.keys else ()
        elif condition := old or new:
            changes.append(f"ON: {'lacks' if old else 'adds'} {brief(condition.words)}")
    is_reordered = [clause.keys for clause in left.clauses] != [clause.keys for clause in right.clauses]
    return changes or [_REORDERED] * is_reordered


def _join(left: Node, right: Node) -> Iterator[str]:
    (old, *old_on), (new, *new_on) = left.children, right.children
    if len(old_on) != len(new_on) or (old.keys != new.keys and not (old.subqueries() and new.subqueries())):
        yield contrast(right.words, left.words)
        return
    if left.keys[0] != right.keys[0]:
        yield contrast([*right.head, *new.words], [*left.head, *old.words])
    yield from _item(right, old, new)
    if old_on and old_on[0].keys != new_on[0].keys:
        yield from _clause(old_on[0], new_on[0])


def _clause(left: Node, right: Node) -> Iterator[str]:
    if text_of(left.head) != text_of(right.head):
        yield contrast(right.head, left.head)
    pairs = pair_up(left.children, right.children)
    for old, new in pairs:
        if old and new:
            is_between = old is not left.children[0] and new is not right.children[0]
            if is_between and old.lead and new.lead and old.lead.key != new.lead.key:
                yield f"{left.kind}: {new.lead.text} instead of {old.lead.text} before {brief(new.words)}"
            yield from _item(right, old, new)
        elif either := old or new:
            yield f"{left.kind}: {'lacks' if old else 'adds'} {brief(either.words)}"
    partners = [new for old, new in pairs if old and new and (old.keys == new.keys or left.kind not in CONDITIONS)]
    kept = set(partners)
    if partners != [item for item in right.children if item in kept]:
        yield f"{left.kind}: in another order"


def _item(clause: Node, left: Node, right: Node) -> Iterator[str]:
    if not differ_only_in_subqueries(left, right):
        yield f"{clause.kind}: {contrast(right.words, left.words)}"
        return
    for old, new in zip(left.subqueries(), right.subqueries(), strict=True):
        if old.keys != new.keys:
            yield from (f"in {place_of(clause, right)}, {change}" for change in _query(old, new))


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
