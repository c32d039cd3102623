"""Turns proven edits into a diagnosis: what went wrong, with counts where a join is at fault, and then the edits."""

from contextlib import suppress

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.joined_rows import (
    filtered,
    filters_within,
    from_clause,
    joined_as,
    with_steps,
)
from sqljury.core.diagnose.repair.query import Query
from sqljury.core.diagnose.repair.search import Candidate
from sqljury.core.diagnose.repair.wording import consequence, repair_sentences
from sqljury.core.domain.table import Table
from sqljury.core.domain.verdict import Diagnosis, Repair
from sqljury.core.messages import Words, msg, plural
from sqljury.core.sql.layout import NotInTextError


def diagnosis_of(proven: Candidate, doubt: Words = "") -> Diagnosis:
    edits = sorted(proven.edits, key=lambda edit: min(change.start for change in edit.changes))
    chief = max(edits, key=lambda edit: edit.likelihood)
    wordings = tuple(edit.wording for edit in edits)
    repair = Repair(wordings, proven.sql, tuple(edit.changes for edit in edits), any(e.quotes_rows for e in edits))
    sentence = repair_sentences(_measured(proven.query, chief) or consequence(chief.fault), wordings, doubt)
    causes = tuple(dict.fromkeys(MistakeKind(edit.fault.kind).cause.value for edit in edits))
    return Diagnosis(sentence, causes, repair, faults=tuple(edit.fault for edit in edits))


def _measured(query: Query, edit: Edit) -> Words:
    """What a join at fault does to the rows that the query's filters keep. Nothing if that cannot be counted."""
    join, table = edit.node, edit.fault.table
    if not isinstance(join, exp.Join) or not (select := join.parent) or not table:
        return ""
    with suppress(NotInTextError):
        left, inner = (joined_as(query, select, join, keyword) for keyword in ("LEFT JOIN", "JOIN"))
        if edit.fault.kind in (MistakeKind.JOIN_MULTIPLIES_ROWS, MistakeKind.EXTRA_JOIN):
            before = query.text(from_clause(query, select, join.index or 0))
            filters = filters_within(query, select, join.index or 0)
            rows, joined = (_count(query, select, filtered(tables, filters)) for tables in (before, left))
            if rows and joined and joined > rows:
                return msg(
                    "Rows are counted more than once: the join to {table} turns {rows} rows into {joined}.",
                    table=table,
                    rows=f"{rows:,}",
                    joined=f"{joined:,}",
                )
        if edit.fault.right == "LEFT JOIN" or (edit.fault.kind == MistakeKind.EXTRA_JOIN and not join.side):
            where = query.clause(select, "WHERE")
            rest = query.sql[query.join(join).span.end : where.span.end if where else query.place_for(select, "WHERE")]
            kept, matched = (_count(query, select, tables + rest) for tables in (left, inner))
            if kept and matched is not None and kept > matched:
                return plural(
                    kept - matched,
                    "An inner join drops {count} row that has no match in {table}.",
                    "An inner join drops {count} rows that have no match in {table}.",
                    table=join.this.name or table,
                )
    return ""


def _count(query: Query, select: exp.Expr, source: str) -> int | None:
    found = query.run(with_steps(query, select, "COUNT(*)", source)) if query.run else None
    return int(found.rows[0][0]) if isinstance(found, Table) else None
