"""Edits to FROM and its joins. A join goes together with its condition."""

from collections.abc import Iterator

from sqljury.core.diagnose import Cause
from sqljury.core.diagnose.repair.edit import Edit, Splice, appending, replacing
from sqljury.core.diagnose.repair.item_edits import addition, item_edits, removal, size_of
from sqljury.core.diagnose.repair.wording import ANSWER, GOLD, Phrase, added, instead, quote, removed, swapped
from sqljury.core.messages import Words, msg
from sqljury.core.sql.lexer import plain
from sqljury.core.sqldiff.tree import Joins, Node, label_of, tables_in, words_of

_JOIN_SIZE = 5


def join_edits(ours: Joins, theirs: Joins) -> Iterator[Edit]:
    if not ours.tables or not theirs.tables:
        return
    spare = [table for label, table in ours.labels.items() if label not in theirs.labels]
    wanted = [table for label, table in theirs.labels.items() if label not in ours.labels]
    yield from _join_types(ours, theirs)
    yield from _conditions(ours, theirs)
    yield from _added(ours, theirs, wanted)
    for old in spare:
        yield from _removed(ours, old)
        for new in wanted:
            yield from _swapped(ours, theirs, old, new)


def _join_types(ours: Joins, theirs: Joins) -> Iterator[Edit]:
    """Tries a plain JOIN and every join type in the gold, whose tables may come in another order."""
    for clause in ours.clauses:
        if clause.kind != "JOIN" or not clause.children:
            continue
        old, table = clause.head[0], clause.children[0]
        twin = theirs.labels.get(label_of(table))
        mirrored = twin is not None and theirs.tables[twin].kind == "FROM"
        kinds = {c.head[0].text: None for c in theirs.clauses if c.kind == "JOIN"} | {"JOIN": None}
        for kind in kinds:
            new = plain(kind.replace("LEFT", "RIGHT") if mirrored else kind)
            if new.key != old.key and "CROSS" not in new.key + old.key:
                named = "" if table.subqueries() or len(ours.clauses) == 2 else f" {table.text}"
                text = swapped(Phrase(new.text + named), Phrase(old.text))
                yield Edit(text, Cause.JOIN, 3 if mirrored else 2, [replacing(clause, old, new)])


def _conditions(ours: Joins, theirs: Joins) -> Iterator[Edit]:
    old_keys, new_keys = ({item.keys for item in joins.conditions} for joins in (ours, theirs))
    spare = [item for item in ours.conditions if item.keys not in new_keys]
    wanted = [c for c in theirs.conditions if c.keys not in old_keys and tables_in(c) <= ours.labels.keys()]
    for old in spare:
        if len(ours.conditions[old].children) > 1:
            yield removal(ours.conditions[old], old)
        elif not theirs.conditions and len(theirs.tables) > 1:
            whole = ours.conditions[old]
            clause = next(clause for clause in ours.clauses if whole in clause.children)
            yield Edit(removed(quote(ANSWER, whole.words)), Cause.JOIN, len(whole.keys), [replacing(clause, whole)])
        for new in wanted:
            if tables_in(old) & tables_in(new):
                yield from item_edits(ours.conditions[old], old, new)
    for new in wanted:
        last = next(t for label, t in reversed(ours.labels.items()) if label in (tables_in(new) or {label}))
        clause = ours.tables[last]
        if on := clause.clause("ON"):
            yield addition(on, new, theirs.conditions[new].children.index(new))
        elif clause.kind == "JOIN":
            on = Node("ON", [plain("ON"), new])
            yield Edit(added(quote(GOLD, on.words)), Cause.JOIN, len(on.keys), [appending(clause, on)])


def _join(theirs: Joins, table: Node, others: set[str]) -> Node | None:
    """The gold's join of a table to these others."""
    clause, conditions = theirs.tables[table], theirs.linking(label_of(table), others)
    if clause.kind == "JOIN" and not clause.clause("ON"):
        return clause
    if not any(len(tables_in(condition)) > 1 for condition in conditions):
        return None
    head = clause.head if clause.kind == "JOIN" else [plain("JOIN")]
    return Node("JOIN", [*head, table, Node("ON", [plain("ON"), *conditions])])


def _added(ours: Joins, theirs: Joins, wanted: list[Node]) -> Iterator[Edit]:
    """Joins the tables that the answer lacks, the nearest first, so that a join may build on an earlier one."""
    present, waiting = set(ours.labels), list(wanted)
    while joins := {table: join for table in waiting if (join := _join(theirs, table, present))}:
        for table, join in joins.items():
            yield Edit(added(quote(GOLD, join.words)), Cause.JOIN, _JOIN_SIZE, [appending(ours.block, join)])
            waiting.remove(table)
        present |= set(map(label_of, joins))


def _removed(ours: Joins, table: Node) -> Iterator[Edit]:
    clause = ours.tables[table]
    if clause.kind == "JOIN":
        text, splices = removed(quote(ANSWER, [plain("JOIN"), *table.words])), [replacing(ours.block, clause)]
    elif len(clause.children) > 1:
        text, splices = removed(quote(ANSWER, table.words), "FROM"), [replacing(clause, table)]
    elif len(ours.clauses) > 1 and ours.clauses[1].children:
        following = ours.clauses[1]
        text = removed(quote(ANSWER, table.words).with_noun(_join_with))
        splices = [replacing(clause, table, following.children[0]), replacing(ours.block, following)]
    else:
        return
    yield Edit(text, Cause.JOIN, _JOIN_SIZE, splices)


def _join_with(table: Words) -> Words:
    return msg("the join with {table}", table=table)


def _swapped(ours: Joins, theirs: Joins, old: Node, new: Node) -> Iterator[Edit]:
    if old.subqueries() or new.subqueries():
        return
    clause, label = ours.tables[old], label_of(old)
    if clause.kind == "FROM" or not clause.clause("ON"):
        splices = [replacing(clause, old, new)]
        text = instead([*clause.head, *new.words], [*clause.head, *old.words])
        yield Edit(text, Cause.TABLE, 3, splices, renames=label)
    others = ours.labels.keys() - {label}
    join = _join(theirs, new, others)
    if join and clause.kind == "JOIN":
        text = swapped(quote(GOLD, join.words), Phrase(f"JOIN {old.text}"))
        yield Edit(text, Cause.JOIN, _JOIN_SIZE + 1, [replacing(ours.block, clause, join)], renames=label)
    elif join and len(clause.children) == 1 and len(ours.clauses) > 1:
        for dropped in _removed(ours, old):
            text = swapped(quote(GOLD, join.words), Phrase(_join_with(old.text)))
            splices = [*dropped.splices, appending(ours.block, join)]
            yield Edit(text, Cause.JOIN, _JOIN_SIZE + 2, splices, renames=label)


def whole_from(ours: Joins, theirs: Joins) -> Edit | None:
    """The gold's FROM clause, joins and all."""
    new, old = list(words_of(theirs.clauses)), list(words_of(ours.clauses))
    # A subquery in FROM would bring any number of clauses with it.
    if not new or not old or not size_of(new, old) or any(table.subqueries() for table in theirs.tables):
        return None
    splices: list[Splice] = [replacing(ours.block, clause) for clause in ours.clauses]
    cause = Cause.JOIN if len(ours.tables) + len(theirs.tables) > 2 else Cause.TABLE
    text = instead(new, old)
    if len(theirs.tables) > 1:
        tables = ", ".join(table.text for table in theirs.tables)
        text = Phrase(text.whole, msg("the gold's FROM clause ({tables})", tables=tables))
    return Edit(text, cause, size_of(new, old), [*splices, appending(ours.block, *theirs.clauses)])
