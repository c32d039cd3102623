"""Finds a gold whose result is changed by a sheet's own total rows or footnotes."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sqlglot import exp, parse_one

from sqljury.core.compare.judge import passes
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.database import TableInfo
from sqljury.core.engines.base import identifier, literal
from sqljury.core.messages import listed, msg
from sqljury.suites.checks.gold import Finding, Gold

# These words name nothing else. The next may: Total is a company, and 時計 a watch.
_SURELY = r"(?i)\b(sub[- ]?|grand )totals?\b|[小合総][\s　]*計[\s　）)】:：]*$"
_PERHAPS = rf"{_SURELY}|\b(totals?|sum|all|overall)\b|計[\s　）)】:：]*$|合計|総数|総額|^全(国|体|社|店)$"
_NOTE = r"(?i)^[(（]?([※*＊†]|注|出典|出所|資料|備考|単位|(source|note)s?\b)|[:：。]|(\S+ ){4}"
_NUMERIC = re.compile(r"INT|DOUBLE|FLOAT|DECIMAL")
_ROUNDING = 0.005
_SAME_VALUES = Settings(frozenset({"float_noise"}))


class _Group(NamedTuple):
    """The rows that share a label."""

    label: str | None  # None for the rest of the table
    is_named: bool  # by a word for a total
    labels: int
    sums: tuple[float, ...]


def total_rows(gold: Gold) -> Iterator[Finding]:
    source = gold.database.source
    if source.is_url or not Path(source.location).is_dir():
        return
    # A gold that names a total row has dealt with it.
    texts = [node.name.strip("%").lower() for node in gold.nodes(exp.Literal) if node.is_string]
    adds_or_ranks = gold.nodes(exp.AggFunc, exp.Limit)
    used = {node.name.lower() for node in gold.nodes(exp.Column)}
    for table in gold.database.schema.tables:
        nodes = gold.uses_of(table)
        if nodes and len(table.columns) > 1:
            yield from _footnotes(gold, table, nodes)
        numeric = [column.name for column in table.columns if _NUMERIC.search(column.type)]
        measures = [name for name in numeric if name.lower() in used] or numeric[-1:]
        for column in table.columns if nodes and measures and adds_or_ranks else ():
            groups = _groups(gold, table, column.name, measures) if column.name not in measures else []
            labels = [label for label in _totals(groups) if label.lower() not in texts]
            kept = f"{_label(column.name)} NOT IN ({', '.join(map(literal, labels))})"
            if labels and any(_changes_result(gold, node, kept) for node in nodes):
                which = listed([literal(label) if label else msg("an empty cell") for label in labels[:5]])
                cause = msg(
                    "{table} has total rows, where {column} is {which}, and they change the result.",
                    table=table.name,
                    column=column.name,
                    which=which,
                )
                yield Finding("total row", cause, msg("Leave them out with WHERE, or delete them from the file."))
                break


def _footnotes(gold: Gold, table: TableInfo, nodes: list[exp.Table]) -> Iterator[Finding]:
    """Reports rows below the last row of data that hold only a remark, in their first cell."""
    first, *rest = (_label(column.name) for column in table.columns)
    name, is_alone = f"main.{identifier(table.name)}", f"concat({', '.join(rest)}) = ''"
    sql = f"""SELECT {first} FROM {name} WHERE regexp_matches({first}, {literal(_NOTE)})
        AND rowid > (SELECT max(rowid) FROM {name} WHERE NOT {is_alone}) ORDER BY rowid LIMIT 20"""
    found = gold.run(parse_one(sql, "duckdb"))
    notes = [literal(str(note)) for (note,) in found.table.rows] if found else []
    if notes and any(_changes_result(gold, node, f"{first} NOT IN ({', '.join(notes)})") for node in nodes):
        cause = msg(
            "{table} ends with a note, {notes}, which counts as a row and changes the result.",
            table=table.name,
            notes=notes[0],
        )
        yield Finding("footnote", cause, msg("Delete it from the file."))


def _label(column: str) -> str:
    return f"coalesce({identifier(column)}::VARCHAR, '')"


def _groups(gold: Gold, table: TableInfo, column: str, measures: list[str]) -> list[_Group]:
    """Returns a group for each label that may be a total's: a word for it, a gap, the first or the last."""
    values = ", ".join(f"{identifier(name)} AS v{n}" for n, name in enumerate(measures))
    sums = ", ".join(f"coalesce(sum(v{n}), 0)::DOUBLE" for n in range(len(measures)))
    sql = f"""
        WITH cells AS (SELECT {_label(column)} AS label, {values} FROM main.{identifier(table.name)}),
        ends AS (SELECT first(label) AS head, last(label) AS foot FROM cells),
        marked AS (SELECT *, regexp_matches(label, {literal(_PERHAPS)}) AS named FROM cells, ends)
        SELECT CASE WHEN named OR label IN ('', head, foot) THEN label END, named, count(DISTINCT label), {sums}
        FROM marked GROUP BY 1, 2 ORDER BY 1"""
    found = gold.run(parse_one(sql, "duckdb"))
    rows: Any = found.table.rows if found else ()
    return [_Group(label, named, labels, tuple(sums)) for label, named, labels, *sums in rows]


def _totals(groups: list[_Group]) -> list[str]:
    """Returns the labels whose rows add up to what all the plain rows do."""
    plain = [group for group in groups if not group.is_named]
    named = [group for group in groups if group.is_named]
    totals = [group for group in named if re.search(_SURELY, group.label or "") or _adds_up([group], plain, _ROUNDING)]
    # East total and West total do so between them, and once more with a grand total.
    if any(_adds_up(named, plain * times, _ROUNDING) for times in (1, 2, 3)):
        totals = named
    for group in plain:
        others = [other for other in plain if other is not group]
        # With no word to go by, the sum must be exact, and of enough rows to be no accident.
        if sum(other.labels for other in others) >= (3 if group.label else 2) and _adds_up([group], others, 1e-9):
            totals = [*totals, group]
    return [group.label for group in totals if group.label is not None]


def _adds_up(totals: list[_Group], parts: list[_Group], tolerance: float) -> bool:
    left, right = (map(sum, zip(*(group.sums for group in side), strict=True)) for side in (totals, parts))
    return any(one and math.isclose(one, other, rel_tol=tolerance) for one, other in zip(left, right, strict=False))


def _changes_result(gold: Gold, node: exp.Table, kept: str) -> bool:
    without = gold.run_filtered(node, kept)
    # A gold that is left with nothing was asking for the total itself.
    is_left = without is not None and any(value is not None for row in without.table.rows for value in row)
    return without is not None and is_left and not passes([gold.result], without, _SAME_VALUES)
