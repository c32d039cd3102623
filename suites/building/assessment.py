"""What running a draft's candidates shows. It holds rows, so it is never saved or sent to a model."""

from typing import NamedTuple

from sqljury.core.domain.database import Database
from sqljury.core.domain.inspection import ShownQuery
from sqljury.core.domain.names import DEFAULT_RULES, switched
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import Suite
from sqljury.core.workers.jobs import in_worker
from sqljury.core.workers.pool import Pool
from sqljury.suites.building.drafts import Candidate, Draft, Standing
from sqljury.suites.checks.gold import Finding


class Tried(Record, frozen=True):
    candidate: Candidate
    exhibit: ShownQuery
    group: int | None  # shared by candidates that pass as answers to each other; None if it does not run
    findings: tuple[Finding, ...]
    ordered: bool  # whether, as a gold, it would hold answers to its order


class Assessment(Record, frozen=True):
    tried: tuple[Tried, ...]  # the likeliest gold first

    @property
    def standing(self) -> Standing:
        groups = {tried.group for tried in self.tried} - {None}
        if len(groups) != 1:
            return Standing.DISPUTED if groups else Standing.BROKEN
        if any(tried.findings for tried in self.tried):
            return Standing.WARNED
        models = {model for tried in self.tried for model in tried.candidate.models}
        return Standing.AGREED if len(models) > 1 else Standing.ALONE


class Assessor(NamedTuple):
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
        return await in_worker(
            self.pool, _assess, draft.candidates, self.database(draft), self.rules, self.suite.synonyms
        )

    async def error_of(self, draft: Draft, sql: str) -> str | None:
        """In words that may go to a model."""
        return await in_worker(self.pool, _error_of, sql, self.database(draft))


def _assess(
    candidates: list[Candidate], database: Database, rules: frozenset[str], synonyms: dict[str, tuple[str, ...]]
) -> Assessment:
    from sqljury.suites.building.grouping import assess

    return assess(candidates, database, rules, synonyms)


def _error_of(sql: str, database: Database) -> str | None:
    from sqljury.core.domain.table import QueryFailure
    from sqljury.core.tasks.sql.results import QueryRunner
    from sqljury.suites.building.safe_error import safe_error
    from sqljury.suites.checks.examine import run_gold

    found = run_gold(sql, QueryRunner(database))
    return safe_error(sql, found, database.schema) if isinstance(found, QueryFailure) else None
