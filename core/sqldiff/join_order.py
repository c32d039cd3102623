"""Tells whether two queries are the same but for the order of their inner joins."""

from sqljury.core.sqldiff.tree import Node, with_leads


def same_but_for_join_order(left: Node, right: Node) -> bool:
    return _key(left) == _key(right)


def _key(node: Node) -> str:
    """Returns a text that stands for the node, with the tables and the conditions of its inner joins sorted."""
    joins = [clause for clause in node.children if clause.kind in ("FROM", "JOIN")]
    if not all(clause.kind == "FROM" or _is_plain(clause) for clause in joins):
        joins = []
    tables = [table for clause in joins for table in clause.children if table.kind == "item"]
    conditions = [item for clause in joins if (on := clause.clause("ON")) for item in on.children]
    rest = [_key(part) if isinstance(part, Node) else part.key for part in with_leads(node.parts) if part not in joins]
    return f"({' '.join(filter(None, [*rest, *sorted(map(_key, tables)), *sorted(map(_key, conditions))]))})"


def _is_plain(join: Node) -> bool:
    on = join.clause("ON")
    return join.keys[0] == "JOIN" and on is not None and all(c.lead and c.lead.key == "AND" for c in on.children[1:])
