"""What one query does differently from another, in words, clause by clause."""

from collections.abc import Iterator

from sqljury.core.sqldiff.pairing import pair_clauses, pair_up
from sqljury.core.sqldiff.records import Kind
from sqljury.core.sqldiff.tree import Node, keyword
from sqljury.core.sqldiff.words import Word, text_of

_LONGEST = 90


def brief(words: list[Word]) -> str:
    text = text_of(word for word in words if word.kind is not Kind.ALIAS)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1].rstrip() + "…"


def contrast(new: list[Word], old: list[Word]) -> str:
    """`new` instead of `old`, cut so that what differs stays in sight."""
    new, old = ([word for word in words if word.key] for words in (new, old))
    if text_of(new) == text_of(old):
        return f"{brief(_qualified(new))} instead of {brief(_qualified(old))}"
    shared = next((n for n, (a, b) in enumerate(zip(new, old, strict=False)) if a.key != b.key), 0)
    if max(len(text_of(new)), len(text_of(old))) > _LONGEST and shared > 4:
        return f"…{brief(new[shared - 4 :])} instead of …{brief(old[shared - 4 :])}"
    return f"{brief(new)} instead of {brief(old)}"


def _qualified(words: list[Word]) -> list[Word]:
    return [Word(w.kind, w.text, w.key, w.code, table_text=w.table_text, qualified=True) for w in words]


def place_of(clause: Node, item: Node) -> str:
    """What to call the query inside an item."""
    return item.words[0].text if clause.kind == "WITH" else "the subquery"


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
            yield f"{verb} {brief([block.lead, *block.words] if block.lead else block.words)}"


def _block(left: Node, right: Node) -> Iterator[str]:
    reordered = _only_join_order_differs(left, right)
    if reordered:
        yield "joins the same tables in another order"
    for old, new in pair_clauses(left, right):
        either = old or new
        if either is None or (reordered and either.kind in ("FROM", "JOIN")):
            continue
        if old is None or new is None:
            yield f"{'lacks' if old else 'adds'} {brief(either.words)}"
        elif old.keys != new.keys:
            yield from _join(old, new) if old.kind == "JOIN" else _clause(old, new)


def _only_join_order_differs(left: Node, right: Node) -> bool:
    def joined(block: Node) -> list[tuple[str, ...]]:
        found = []
        for clause in block.children:
            if clause.kind in ("FROM", "JOIN"):
                found += [] if keyword(clause.parts[0]) == clause.kind else [clause.keys]
                for child in clause.children:
                    found += [item.keys for item in child.children] if child.kind == "ON" else [child.keys]
        return found

    return joined(left) != joined(right) and sorted(joined(left)) == sorted(joined(right))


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
    partners = [new for old, new in pairs if old and new]
    kept = set(partners)
    if partners != [item for item in right.children if item in kept]:
        yield f"{left.kind}: in another order"


def _item(clause: Node, left: Node, right: Node) -> Iterator[str]:
    if _outline(left) != _outline(right):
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
