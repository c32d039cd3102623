"""In a worker: runs a draft's candidates, checks each as a gold, and groups those whose results agree."""

from sqljury.core.compare.judge import passes
from sqljury.core.compare.names import Synonyms
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.database import Database
from sqljury.core.domain.inspection import Exhibit
from sqljury.core.tasks.sql.results import Results, reference
from sqljury.suites.building.assessment import Assessment, Tried
from sqljury.suites.building.drafts import Candidate
from sqljury.suites.checks.examine import examine, run_gold


def assess(
    candidates: list[Candidate], database: Database, rules: frozenset[str], synonyms: dict[str, tuple[str, ...]]
) -> Assessment:
    results = Results(database)
    settings = Settings(rules, None, Synonyms(synonyms), database.source.timezone)
    groups: list[list[Result]] = []
    tried = []
    for candidate in candidates:
        found = run_gold(candidate.sql, results)
        if isinstance(found, Result):
            blobs: dict[str, bytes] = {}
            result = reference(found, blobs)
            exhibit, group = Exhibit(candidate.sql, result, blobs.get(result.digest)), _join(groups, found, settings)
        else:
            exhibit, group = Exhibit(candidate.sql, failure=found), None
        ordered = isinstance(found, Result) and settings.order_counts(found)
        tried.append(Tried(candidate, exhibit, group, tuple(examine(candidate.sql, results)), ordered))
    return Assessment(tuple(sorted(tried, key=lambda one: _rank(one, tried))))


def _join(groups: list[list[Result]], result: Result, settings: Settings) -> int:
    """Agreement is not transitive: two orders of the same rows each agree with those rows unordered."""
    for number, members in enumerate(groups):
        if all(passes([member], result, settings) or passes([result], member, settings) for member in members):
            members.append(result)
            return number
    groups.append([result])
    return len(groups) - 1


def _rank(one: Tried, everyone: list[Tried]) -> tuple[int, ...]:
    if not one.exhibit.result or one.group is None:
        return (not one.candidate.edited, True)
    votes = sum(len(other.candidate.models) for other in everyone if other.group == one.group)
    # An answer may have more columns than its gold but never fewer, so the narrowest gold is the fairest.
    return (not one.candidate.edited, False, -votes, len(one.findings), len(one.exhibit.result.columns))
