"""Finds a gold whose result changes with the day on which it runs, or by chance."""

from collections.abc import Iterator

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.compare.result import Result
from sqljury.core.messages import msg
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.suites.checks.gold import Finding, Gold

_FIX = msg("Pin the date with `clock:` in the suite, or write the date in the question and the query.")
_NODES = exp.CurrentDate, exp.CurrentDatetime, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtime, exp.Localtimestamp
_CLOCK_FUNCTIONS = {
    "now", "today", "ago", "getdate", "sysdate", "curdate", "get_current_time", "get_current_timestamp",
    "current_localtime", "current_localtimestamp", "clock_timestamp", "statement_timestamp", "transaction_timestamp",
}  # fmt: skip
_SQLITE_DATES = (exp.Date, exp.TimeToStr, exp.TsOrDsToTimestamp)
_SQLITE_NAMES = {"date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff"}
_RELATIVE_DAYS = {"now", "today", "tomorrow", "yesterday"}
_LONG_AGO = "1990-06-15T03:00:00"


def clock(gold: Gold) -> Iterator[Finding]:
    if gold.database.source.clock:
        return
    if reader := next((node for node in gold.nodes(exp.Func) if _reads_clock(node)), None):
        yield Finding(
            "clock", msg("{sql} makes the result depend on when the query runs.", sql=gold.text(reader)), _FIX
        )
    elif _changes_through_a_view(gold):
        yield Finding("clock", msg("The query reads a view whose rows depend on when it runs."), _FIX)


def _reads_clock(node: exp.Func) -> bool:
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    arguments = list(node.iter_expressions())
    if isinstance(node, _NODES) or name in _CLOCK_FUNCTIONS or (name == "age" and len(arguments) == 1):
        return True
    is_cast = isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEMPORAL_TYPES)
    if is_cast or isinstance(node, _SQLITE_DATES) or name in _SQLITE_NAMES:
        # SQLite takes "now" in double quotes for text.
        texts = [n for n in arguments if n.is_string or (isinstance(n, exp.Column) and n.this.args.get("quoted"))]
        return not arguments or any(text.name.lower() in _RELATIVE_DAYS for text in texts)
    return False


def _changes_through_a_view(gold: Gold) -> bool:
    database = gold.database
    views = {table.name.lower() for table in database.schema.tables if table.is_view}
    if database.source.is_url or views.isdisjoint(gold.result.tables):
        return False
    then = QueryRunner(replace(database, source=replace(database.source, clock=_LONG_AGO))).get(gold.result.sql)
    return isinstance(then, Result) and then.bag != gold.result.bag


_RANDOM_FUNCTIONS = {"random", "randomblob", "gen_random_uuid", "newid", "uuidv4", "uuidv7", "uuid_generate_v4"}


def chance(gold: Gold) -> Iterator[Finding]:
    for node in gold.nodes(exp.Expr):
        is_named = isinstance(node, exp.Anonymous) and node.name.lower() in _RANDOM_FUNCTIONS
        if is_named or isinstance(node, exp.Rand | exp.Randn | exp.Uuid | exp.TableSample):
            cause = msg("{sql} makes the result depend on chance.", sql=gold.text(node).strip())
            yield Finding("chance", cause, msg("Ask for particular rows, such as the first by id."))
            return
