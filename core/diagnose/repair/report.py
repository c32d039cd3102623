"""Turns proven edits into a diagnosis: what went wrong, with counts where a join is at fault, and then the edits."""

from contextlib import suppress

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Query, conjuncts, is_outermost
from sqljury.core.diagnose.repair.search import Candidate
from sqljury.core.diagnose.repair.wording import consequence, repair_sentences
from sqljury.core.domain.table import Table
from sqljury.core.domain.verdict import Diagnosis, Repair
from sqljury.core.messages import Words, msg, plural
from sqljury.core.sql.layout import NotInTextError, Span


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
    if not isinstance(join, exp.Join) or not join.parent or not table:
        return ""
    with suppress(NotInTextError):
        clause, start = query.join(join), query.clause(join.parent, "FROM")
        if not start:
            return ""
        before = query.text(Span(start.span.start, clause.span.start))
        left, inner = (f"{before} {keyword} {query.text(clause.body)}" for keyword in ("LEFT JOIN", "JOIN"))
        if edit.fault.kind in (MistakeKind.JOIN_MULTIPLIES_ROWS, MistakeKind.EXTRA_JOIN):
            filters = _filters_before(query, join)
            rows, joined = _count(query, before + filters), _count(query, left + filters)
            if rows and joined and joined > rows:
                return msg(
                    "Rows are counted more than once: the join to {table} turns {rows} rows into {joined}.",
                    table=table,
                    rows=f"{rows:,}",
                    joined=f"{joined:,}",
                )
        if edit.fault.right == "LEFT JOIN" or (edit.fault.kind == MistakeKind.EXTRA_JOIN and not join.side):
            where = query.clause(join.parent, "WHERE")
            rest = query.sql[clause.span.end : where.span.end if where else query.place_for(join.parent, "WHERE")]
            kept, matched = _count(query, left + rest), _count(query, inner + rest)
            if kept and matched is not None and kept > matched:
                return plural(
                    kept - matched,
                    "An inner join drops {count} row that has no match in {table}.",
                    "An inner join drops {count} rows that have no match in {table}.",
                    table=join.this.name or table,
                )
    return ""


def _filters_before(query: Query, join: exp.Join) -> str:
    """A WHERE with those of the SELECT's conditions that need neither this join nor a later one."""
    select, sources = join.parent, query.sources(join.parent)
    later = sources[sources.index(joined) :] if (joined := query.joined(join)) else sources
    conditions = [
        f"({query.text(one)})"
        for one in conjuncts(select.args.get("where") if select else None)
        if not any(query.source_of(column) in later for column in one.find_all(exp.Column))
    ]
    return f" WHERE {' AND '.join(conditions)}" if conditions else ""


def _count(query: Query, from_clause: str) -> int | None:
    first = next((select for select in query.selects if is_outermost(select)), None)
    ctes = query.sql[: query.span(first).start] if first else ""
    found = query.run(f"{ctes} SELECT COUNT(*) {from_clause}") if query.run else None
    return int(found.rows[0][0]) if isinstance(found, Table) else None
