"""The diff and the lined-up results of two queries. It needs no database, unless a result was not stored."""

import gc
from contextlib import nullcontext

from msgspec.structs import replace

from sqljury.core.compare.result import Result
from sqljury.core.compare.result_layout import alone, line_up
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.stored import StoredResult
from sqljury.core.diagnose.errors import locate_error
from sqljury.core.domain.bulk import LONG
from sqljury.core.domain.inspection import Comparison, Layout, ShownQuery
from sqljury.core.domain.packing import LARGEST_STORED_BYTES, unpack
from sqljury.core.domain.table import Table
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.sqldiff.diff import diff_sql
from sqljury.core.sqldiff.records import SqlDiff
from sqljury.core.sqldiff.shown_steps import shown_steps


def diff_of(comparison: Comparison, flipped: bool = False, by_meaning: bool = True) -> SqlDiff:
    right, error_at = comparison.right, None
    if right.failure:
        position = right.failure.position
        error_at = locate_error(right.sql, right.failure.message) if position is None else position
    repair = comparison.diagnosis.repair if comparison.diagnosis else None
    diff = diff_sql(
        comparison.left.sql,
        right.sql,
        comparison.database.schema,
        flipped=flipped,
        by_meaning=by_meaning,
        error_at=error_at,
        repaired=repair.sql if repair else None,
        blames=comparison.blames,
        pairings=comparison.pairings,
    )
    dialect = comparison.database.schema.dialect
    steps = shown_steps(comparison.left.sql, dialect), shown_steps(right.sql, dialect, comparison.blames)
    diff = replace(diff, steps=steps)
    if table := comparison.left.table:
        return replace(diff, note=msg("the gold has no SQL: it is {table}", table=table.description))
    return diff


def layout_of(comparison: Comparison) -> Layout:
    layout = _laid_out(comparison)
    if layout.line_count >= LONG:
        gc.collect()  # a long result is a few objects in a cycle, too few to set the collector off
    return layout


def _laid_out(comparison: Comparison) -> Layout:
    left, right = _results(comparison)
    if left is None or right is None:
        return Layout(None if left is None else alone(left), None if right is None else alone(right))
    settings = Settings.of(comparison.database, comparison.rules, comparison.synonyms, question=comparison.question)
    return line_up(left, right, settings, comparison.pairings, comparison.view)


def tables_of(comparison: Comparison) -> tuple[Table | None, Table | None]:
    left, right = (
        None if one is None else replace(one.table, rows=list(one.table.rows)) for one in _results(comparison)
    )
    return left, right


def _results(comparison: Comparison) -> tuple[Result | None, Result | None]:
    left, right = _result(comparison.left, comparison), _result(comparison.right, comparison)
    return left if left is None or right is None else left.read_beside(right), right


def _result(query: ShownQuery, comparison: Comparison) -> Result | None:
    database = comparison.database
    if query.table:
        return StoredResult(query.table, database.schema)
    if query.result is None:
        return None
    if query.packed is not None:
        return Result(query.sql, Table(query.result.columns, unpack(query.packed)), database.schema)

    from sqljury.core.engines.base import fetching_whole
    from sqljury.core.engines.connect import has_changed
    from sqljury.core.tasks.sql.results import QueryRunner

    why = msg("A result over {largest_stored_bytes} MB is not stored", largest_stored_bytes=LARGEST_STORED_BYTES >> 20)
    if not comparison.may_connect:
        raise SqlJuryError(msg("{why}, and it is not run again from here.", why=why))
    if has_changed(database, [query.sql]):
        raise SqlJuryError(msg("{why}, and the data that it came from is no longer there as it was.", why=why))
    results = QueryRunner(database)
    # A server's result is kept for the next model's answer. A file's is soon read again, and would hold much memory.
    run = results.get if database.source.is_url else results.afresh
    with fetching_whole() if query.result.row_count >= LONG else nullcontext():
        found = run(query.sql)
    if not isinstance(found, Result):
        raise SqlJuryError(msg("{why}, and running it again failed: {cause}", why=why, cause=found.message))
    # A server's fingerprint can lag behind its rows, and it may return the same rows in another order.
    if len(found) != query.result.row_count:
        raise SqlJuryError(msg("{why}, and running it again gave another result.", why=why))
    return found
