"""Runs a draft's queries and groups those that agree. The result holds rows, so it is never saved or sent."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sqljury.core.compare.judge import passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain import cells
from sqljury.core.domain.database import Database, Schema
from sqljury.core.domain.inspection import ShownQuery
from sqljury.core.domain.names import DEFAULT_RULES, switched
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import Suite
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines.base import NOT_A_QUERY, SEVERAL_STATEMENTS
from sqljury.core.messages import english
from sqljury.core.tasks.jobs import in_worker
from sqljury.core.tasks.sql.results import QueryRunner, at_one_moment, reference
from sqljury.core.workers.pool import Pool
from sqljury.suites.building.drafts import Agreement, Candidate, Draft
from sqljury.suites.checks.examine import examine, run_gold
from sqljury.suites.checks.gold import Finding

_FIRST_ROWS, _LONGEST_CELL = 12, 80


class CheckedQuery(Record, frozen=True):
    candidate: Candidate
    shown: ShownQuery
    group: int | None  # shared by candidates that pass as answers to each other; None if it does not run
    findings: tuple[Finding, ...]
    ordered: bool  # whether, as a gold, it would hold answers to its order
    first_rows: tuple[tuple[str, ...], ...] = ()  # as text, cut short, for a line that sums the result up


class Assessment(Record, frozen=True):
    checked: tuple[CheckedQuery, ...]  # the likeliest gold first

    @property
    def agreement(self) -> Agreement:
        groups = {checked.group for checked in self.checked} - {None}
        if len(groups) != 1:
            return Agreement.DISPUTED if groups else Agreement.BROKEN
        if any(checked.findings for checked in self.checked):
            return Agreement.WARNED
        models = {model for checked in self.checked for model in checked.candidate.models}
        return Agreement.AGREED if len(models) > 1 else Agreement.ALONE


class DraftChecker(NamedTuple):
    """Runs drafts in the workers, under the suite's rules."""

    suite: Suite
    databases: dict[str, Database]
    pool: Pool

    @property
    def rules(self) -> frozenset[str]:
        return switched(DEFAULT_RULES, self.suite.rules_off, self.suite.rules_on)

    def database(self, draft: Draft) -> Database:
        # The suite's database may have been renamed or moved since the draft was made.
        return self.databases.get(draft.database) or next(iter(self.databases.values()))

    async def assess(self, draft: Draft) -> Assessment:
        database = self.database(draft)
        return await in_worker(
            self.pool, assess, draft.candidates, database, self.rules, self.suite.synonyms, draft.question
        )

    async def error_of(self, draft: Draft, sql: str) -> str | None:
        """The query's error, if it has one, in words that may go to a model."""
        return await in_worker(self.pool, _error_of, sql, self.database(draft))


def _error_of(sql: str, database: Database) -> str | None:
    found = run_gold(sql, QueryRunner(database))
    return safe_error(sql, found, database.schema) if isinstance(found, QueryFailure) else None


def assess(
    candidates: list[Candidate],
    database: Database,
    rules: frozenset[str],
    synonyms: dict[str, tuple[str, ...]],
    question: str = "",
) -> Assessment:
    """In a worker: run each candidate, check it as a gold, and group those whose results agree."""
    with at_one_moment(database) as results:
        return _assess(candidates, results, Settings.of(database, rules, synonyms, question=question))


def _assess(candidates: list[Candidate], results: QueryRunner, settings: Settings) -> Assessment:
    found = [run_gold(candidate.sql, results) for candidate in candidates]
    ran = {position: result for position, result in enumerate(found) if isinstance(result, Result)}
    # For each result as the gold, the results that `run` would pass.
    passing = {
        gold: {answer for answer in ran if answer == gold or passes([ran[gold]], ran[answer], settings)} for gold in ran
    }
    groups = _groups(passing)

    def votes(positions: Iterable[int]) -> int:
        return sum(len(candidates[position].models) for position in positions)

    ranked: list[tuple[tuple[int, ...], CheckedQuery]] = []
    for position, (candidate, result) in enumerate(zip(candidates, found, strict=True)):
        findings = tuple(examine(candidate.sql, results))
        if not isinstance(result, Result):
            checked = CheckedQuery(candidate, ShownQuery(candidate.sql, failure=result), None, findings, False)
            ranked.append(((not candidate.edited, True), checked))
            continue
        blobs: dict[str, bytes] = {}
        stored = reference(result, blobs)
        group = next(number for number, members in enumerate(groups) if position in members)
        shown = ShownQuery(candidate.sql, stored, blobs.get(stored.digest))
        # An answer may have more columns than its gold but never fewer, so the narrowest gold is the fairest.
        merit = (-votes(groups[group]), len(findings), -votes(passing[position]), len(stored.columns))
        checked = CheckedQuery(candidate, shown, group, findings, settings.order_counts(result), _first_rows(result))
        ranked.append(((not candidate.edited, False, *merit, len(candidate.sql)), checked))
    return Assessment(tuple(checked for _, checked in sorted(ranked, key=lambda pair: pair[0])))


def _first_rows(result: Result) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(cells.shown(value)[:_LONGEST_CELL] for value in row) for row in result.table.rows[:_FIRST_ROWS])


def _groups(passing: dict[int, set[int]]) -> list[list[int]]:
    """Results that all pass, whichever of them becomes the gold. Passing is neither mutual nor transitive."""
    groups: list[list[int]] = []
    for one in passing:
        fitting = (group for group in groups if all(one in passing[each] and each in passing[one] for each in group))
        if members := next(fitting, None):
            members.append(one)
        else:
            groups.append([one])
    return groups


_BEFORE_ANY_ROW = re.compile(
    r"(Parser|Binder|Catalog) Error: |syntax error at |(column|relation|function|operator) .*does not exist"
    r"|column .* (is ambiguous|must appear in the GROUP BY)|missing FROM-clause|aggregate function"
    r"|near \".*\": syntax error|incomplete input$|misuse of |wrong number of arguments to "
)
_NAMED = re.compile(r"(no such (?:column|table|function)|ambiguous column name): (.*)")
# These make names, types or queries out of cells.
_CELLS_BECOME_NAMES = re.compile(r"pivot|\bmatch\b|json_execute|query_to_|crosstab|reg(class|proc|type)", re.IGNORECASE)
_QUOTED = re.compile(r"\"[^\"]*\"?|(?<!\w)'[^']*'?|(?<=with name ).+(?= does not exist)")
_WORD = re.compile(r"\w+")
_TYPE_WORDS = (
    "varchar text integer int bigint hugeint smallint tinyint double float decimal boolean date time timestamp with "
    "zone interval blob null string_literal integer_literal"
)
_NOT_CONVERTED = r"conver|cast|invalid input syntax|pars|format|mismatch"
_KINDS = (
    (_NOT_CONVERTED, "A value could not be converted to the type that the query needs."),
    (r"division by zero", "The query divides by zero."),
    (r"out of range|overflow", "A value is out of range."),
    (r"more than one row", "A subquery that must return one row returns several."),
    (r"same number of (result )?columns", "The parts of a set operation have different numbers of columns."),
    (r"json", "A value is not the JSON that the query expects."),
)
_OUR_OWN = (Outcome.TIMEOUT, Outcome.TOO_MANY_ROWS, Outcome.OUT_OF_MEMORY)


def safe_error(sql: str, failure: QueryFailure, schema: Schema) -> str:
    message = english(failure.first_line)
    if failure.outcome in _OUR_OWN or failure in (NOT_A_QUERY, SEVERAL_STATEMENTS):
        return message
    if not _CELLS_BECOME_NAMES.search(sql):
        names = (f"{table.name} {column.name} {column.type}" for table in schema.tables for column in table.columns)
        known = set(_WORD.findall(" ".join([sql, _TYPE_WORDS, *names]).lower()))

        def kept(text: str) -> str:
            return text if known.issuperset(_WORD.findall(text.lower())) else "…"

        if named := _NAMED.match(message):
            return f"{named[1]}: {kept(named[2].partition(' - should this')[0])}"
        if _BEFORE_ANY_ROW.match(message):
            return _QUOTED.sub(lambda quoted: kept(quoted[0]), message)
    kinds = (words for pattern, words in _KINDS if re.search(pattern, message, re.IGNORECASE))
    place = f" The fault is at: {sql[failure.position :][:60]}" if failure.position is not None else ""
    return next(kinds, "The query failed while it ran.") + place
