"""Every edit that a gold suggests for an answer, inside CTEs, subqueries and set operations too."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqljury.core.diagnose import Cause
from sqljury.core.diagnose.repair.edit import Edit, appending, relinking, replacing
from sqljury.core.diagnose.repair.item_edits import cause_of, clause_edits, removal, size_of
from sqljury.core.diagnose.repair.join_edits import join_edits, whole_from
from sqljury.core.diagnose.repair.wording import ANSWER, GOLD, Phrase, added, instead, quote, removed
from sqljury.core.messages import Words, msg
from sqljury.core.sqldiff.changes import differ_only_in_subqueries, instead_of, place_of
from sqljury.core.sqldiff.pairing import likeness, pair_up
from sqljury.core.sqldiff.tree import CLAUSES, Joins, Node

_WHOLE_CLAUSE = 8  # what a whole clause costs beyond its words, so that anything smaller goes first
_FROM_ELSEWHERE = 3
_MOST_BLOCKS = 40


@dataclass
class _Block:
    node: Node
    query: Node
    place: Words  # the CTE or subquery, or nothing for the outermost query

    def in_query(self, edit: Words) -> Words:
        return msg("{edit} in {place}", edit=edit, place=self.place) if self.place else edit

    def in_block(self, edit: Words) -> Words:
        first, *others = self.query.children
        if self.node is not first and self.node.lead:
            edit = msg("{edit} after {operator}", edit=edit, operator=self.node.lead.text)
        elif others and others[0].lead:
            edit = msg("{edit} before {operator}", edit=edit, operator=others[0].lead.text)
        return self.in_query(edit)


def propose(answer: Node, gold: Node) -> list[Edit]:
    """The edits that the gold suggests, smallest first."""
    ours, theirs = (list(_blocks(query, ""))[:_MOST_BLOCKS] for query in (answer, gold))
    partners = dict(_partners(answer, gold))
    edits = []
    for block in ours:
        partner = partners.get(block.node)
        found = list(_block_edits(block.node, partner)) if partner else []
        if partner and block.node is block.query.children[0]:
            found += _set_edits(block.query, next((b.query for b in theirs if b.node is partner), gold))
        # The gold may do the same work at another level.
        labels = Joins(block.node).labels.keys()
        others = [b.node for b in theirs if b.node is not partner and labels & Joins(b.node).labels.keys()]
        for other in sorted(others, key=lambda other: -likeness(block.node, other))[:2]:
            for edit in _block_edits(block.node, other):
                if edit.cause is not Cause.COLUMNS:
                    edit.size, edit.is_whole = edit.size + _FROM_ELSEWHERE, False
                    found.append(edit)
        for edit in found:
            edit.text = edit.text.within(block.in_query if edit.cause is Cause.SET_OPERATION else block.in_block)
        edits += found
    return sorted(edits, key=lambda edit: edit.size)


def _blocks(query: Node, place: Words) -> Iterator[_Block]:
    for block in query.children:
        yield _Block(block, query, place)
        for clause in block.children:
            for item in clause.children:
                for inner in item.subqueries():
                    yield from _blocks(inner, place_of(clause, item))


def _partners(ours: Node, theirs: Node) -> Iterator[tuple[Node, Node]]:
    """Blocks that stand in the same place in both queries."""
    pairs = list(zip(ours.children, theirs.children, strict=False))
    if len(ours.children) == len(theirs.children) == 2 and "EXCEPT" not in ours.keys:
        pairs = [(old, new) for old, new in pair_up(ours.children, theirs.children, 0) if old and new]
    for old, new in pairs:
        yield old, new
        ctes, gold_ctes = _ctes(old), _ctes(new)
        for name in ctes:
            if name in gold_ctes:
                yield from _partners(ctes[name].subqueries()[0], gold_ctes[name].subqueries()[0])
        for a, b in pair_up(_subqueries(old), _subqueries(new)):
            if a and b:
                yield from _partners(a, b)


def _subqueries(block: Node) -> list[Node]:
    return [query for clause in block.children if clause.kind != "WITH" for query in clause.subqueries()]


def _ctes(block: Node) -> dict[str, Node]:
    clause = block.clause("WITH")
    return {item.keys[0]: item for item in clause.children if item.subqueries()} if clause else {}


def _set_edits(ours: Node, theirs: Node) -> Iterator[Edit]:
    for old, new in zip(ours.children[1:], theirs.children[1:], strict=False):
        if old.lead and new.lead and old.lead.key != new.lead.key:
            text = Phrase(instead_of(new.lead.text, old.lead.text))
            yield Edit(text, Cause.SET_OPERATION, 2, [relinking(ours, old, new.lead)], is_whole=True)
    for block in ours.children[len(theirs.children) :]:
        text = removed(quote(ANSWER, block.lead_and_words))
        yield Edit(text, Cause.SET_OPERATION, len(block.keys), [replacing(ours, block)], is_whole=True)
    for block in theirs.children[len(ours.children) :]:
        text = added(quote(GOLD, block.lead_and_words))
        size = len(block.keys) + _WHOLE_CLAUSE
        yield Edit(text, Cause.SET_OPERATION, size, [appending(ours, block)], is_whole=True)


def _block_edits(ours: Node, theirs: Node) -> Iterator[Edit]:
    our_joins, their_joins = Joins(ours), Joins(theirs)
    yield from join_edits(our_joins, their_joins)
    if edit := whole_from(our_joins, their_joins):
        edit.size, edit.is_whole = edit.size + _WHOLE_CLAUSE, True
        yield edit
    for kind in CLAUSES:
        old, new = ours.clause(kind), theirs.clause(kind)
        if kind in ("WITH", "FROM", "JOIN") or (old and old.keys) == (new and new.keys):
            continue
        if old and new and old.children and new.children:
            yield from clause_edits(old, new)
            if differ_only_in_subqueries(old, new):
                continue
            size = size_of(new.words, old.words) + _WHOLE_CLAUSE
            cause = cause_of(kind, new.words, old.words)
            yield Edit(instead(new.words, old.words), cause, size, [replacing(ours, old, new)], is_whole=True)
        elif new and not old:
            yield from _new_clause(ours, new)
        elif old and not new:
            yield from _dropped_clause(ours, old)


def _new_clause(block: Node, clause: Node) -> Iterator[Edit]:
    singles = [Node(clause.kind, [*clause.head, item]) for item in clause.children]
    for new in (*(singles if len(singles) > 1 else ()), clause):
        cause, splices = cause_of(clause.kind, new.words, []), [appending(block, new)]
        yield Edit(added(quote(GOLD, new.words)), cause, len(new.keys), splices, is_whole=new is clause)


def _dropped_clause(block: Node, clause: Node) -> Iterator[Edit]:
    if len(clause.children) > 1:
        yield from (removal(clause, item) for item in clause.children)
    cause, splices = cause_of(clause.kind, [], clause.words), [replacing(block, clause)]
    yield Edit(removed(quote(ANSWER, clause.words)), cause, len(clause.keys), splices, is_whole=True)
