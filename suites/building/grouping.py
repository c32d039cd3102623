"""In a worker: runs a draft's candidates, checks each as a gold, and groups those whose results agree."""

from collections.abc import Iterable

from sqljury.core.compare.judge import passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.database import Database
from sqljury.core.domain.inspection import ShownQuery
from sqljury.core.tasks.sql.results import QueryRunner, at_one_moment, reference
from sqljury.suites.building.assessment import Assessment, Tried
from sqljury.suites.building.drafts import Candidate
from sqljury.suites.checks.examine import examine, run_gold


def assess(
    candidates: list[Candidate], database: Database, rules: frozenset[str], synonyms: dict[str, tuple[str, ...]]
) -> Assessment:
    with at_one_moment(database) as results:
        return _assess(candidates, results, Settings.of(database, rules, synonyms))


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

    ranked: list[tuple[tuple[int, ...], Tried]] = []
    for position, (candidate, result) in enumerate(zip(candidates, found, strict=True)):
        findings = tuple(examine(candidate.sql, results))
        if not isinstance(result, Result):
            tried = Tried(candidate, ShownQuery(candidate.sql, failure=result), None, findings, False)
            ranked.append(((not candidate.edited, True), tried))
            continue
        blobs: dict[str, bytes] = {}
        stored = reference(result, blobs)
        group = next(number for number, members in enumerate(groups) if position in members)
        exhibit = ShownQuery(candidate.sql, stored, blobs.get(stored.digest))
        # An answer may have more columns than its gold but never fewer, so the narrowest gold is the fairest.
        merit = (-votes(groups[group]), len(findings), -votes(passing[position]), len(stored.columns))
        tried = Tried(candidate, exhibit, group, findings, settings.order_counts(result))
        ranked.append(((not candidate.edited, False, *merit, len(candidate.sql)), tried))
    return Assessment(tuple(tried for _, tried in sorted(ranked, key=lambda pair: pair[0])))


def _groups(passing: dict[int, set[int]]) -> list[list[int]]:
    """Results that all pass, whichever of them becomes the gold. Passing is neither mutual nor transitive."""
    groups: list[list[int]] = []
    for one in passing:
        for members in groups:
            if all(one in passing[member] and member in passing[one] for member in members):
                members.append(one)
                break
        else:
            groups.append([one])
    return groups
