"""Checks a whole suite, with its golds run by the workers."""

from collections.abc import Iterator
from pathlib import Path

import yaml
from msgspec.structs import replace

from sqljury.core.compare.question import asks_for_order
from sqljury.core.domain.database import Database
from sqljury.core.domain.gold import Gold, GoldTable, queries_in
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_values import compose
from sqljury.core.messages import joined, listed, msg
from sqljury.core.prompt.hidden import HiddenTables
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.core.workers.pool import Pool
from sqljury.suites.checks.context_names import unknown_by_database, unknown_names
from sqljury.suites.checks.dbt import dbt_findings
from sqljury.suites.checks.deleted_rows import counts_deleted_rows
from sqljury.suites.checks.gold import UNASKED_ORDER, Finding
from sqljury.suites.checks.repeats import repeats
from sqljury.suites.checks.scope import pattern_faults
from sqljury.suites.checks.time_zone import changed_by_zone, local_data_zone, zone_finding
from sqljury.suites.editing.yaml_edits import entry
from sqljury.suites.versions import unversioned_change

_GOLDS_IN_A_JOB = 10  # each job carries the schema


def golds_to_run(suite: Suite) -> list[tuple[str, str]]:
    """Returns each gold query with its database. A smoke task has neither."""
    cases = (case for case in suite.cases if case.database in suite.sources)
    return [(case.database, gold) for case in cases for gold in queries_in(_golds(case))]


def check_suite(suite: Suite, databases: dict[str, Database], pool: Pool) -> list[Finding]:
    by_database: dict[str, list[str]] = {}
    for name, gold in dict.fromkeys(golds_to_run(suite)):
        by_database.setdefault(name, []).append(gold)
    jobs = [
        (name, pool.submit(_examine_all, golds[start : start + _GOLDS_IN_A_JOB], databases[name], suite.context.notes))
        for name, golds in by_database.items()
        for start in range(0, len(golds), _GOLDS_IN_A_JOB)
    ]
    version_line, context_line, zone_line, lines = _lines(suite)
    # The other kinds may open with the same words, and differ in their tools or their later turns.
    findings = list(repeats(suite.cases, lines)) if suite.has.golds else []
    findings += unknown_names(suite.context, databases.values(), context_line)
    for fault in pattern_faults(suite.context, suite.cases, databases):
        name, line = ("", context_line) if fault.case is None else (suite.cases[fault.case].id, lines[fault.case])
        findings.append(Finding("table pattern", fault.cause, fault.fix, name, line))
    findings += unknown_by_database(suite.context, databases, context_line)
    findings += dbt_findings(suite.context.dbt, databases.values(), context_line) if suite.context.dbt else ()
    if unversioned_change(suite):
        cause = msg(
            "The suite has changed since version {version} was first run, so runs of it do not compare.",
            version=suite.version,
        )
        fix = msg("Write `version: {version}`.", version=suite.version + 1)
        findings.append(Finding("unversioned change", cause, fix, line=version_line))
    findings += _zone_findings(suite, by_database, databases, pool, zone_line)
    found = {(name, gold): its_own for name, job in jobs for gold, its_own in job.result().items()}
    for case, line in zip(suite.cases, lines, strict=True):
        for turn in case.each_turn:
            golds = _golds(turn)
            for number, one in enumerate(golds, 1):
                which = [msg("Turn {turn}: ", turn=len(turn.earlier) + 1)] if case.then else []
                which += [msg("Gold {number}: ", number=number)] if len(golds) > 1 else []
                of_gold = found.get((case.database, one), []) if isinstance(one, str) else _in_table(one)
                for finding in [*of_gold, *_reads_hidden(one, suite, case, databases)]:
                    if finding.kind == UNASKED_ORDER and _settles_order(turn):
                        continue
                    placed = replace(finding, cause=joined("", [*which, finding.cause]), case=case.id, line=line)
                    findings.append(placed)
    return sorted(findings, key=lambda finding: finding.line)


def _zone_findings(
    suite: Suite, golds: dict[str, list[str]], databases: dict[str, Database], pool: Pool, line: int
) -> Iterator[Finding]:
    """Yields a finding for each database whose timestamps are of another zone than its golds are worked out in."""
    for name, job in [(name, pool.submit(local_data_zone, databases[name], golds[name])) for name in golds]:
        database, zone = databases[name], job.result()
        agrees = zone is None or zone.agrees_with(database.source.timezone)
        if zone is None or (agrees and database.schema.dialect != "sqlite"):
            continue
        changed = set(pool.submit(changed_by_zone, golds[name], database, zone).result())
        ids = [case.id for case in suite.cases if case.database == name and changed & set(queries_in(_golds(case)))]
        if ids or not agrees:
            yield zone_finding(zone, database, ids, line)


def _golds(case: Case) -> list[Gold]:
    return [*case.golds, *(gold for turn in case.conversation[1:] for gold in turn.golds)]


def _settles_order(case: Case) -> bool:
    """Whether the case says if order counts, by `ordered` or in its question. An agent's case has no `ordered`."""
    return case.ordered is not None or bool(case.turns) or asks_for_order(case.asked_so_far)


def _reads_hidden(gold: Gold, suite: Suite, case: Case, databases: dict[str, Database]) -> list[Finding]:
    if not isinstance(gold, str) or case.database not in databases:
        return []
    if not (tables := HiddenTables(suite.context, case, databases[case.database].schema).read_by(gold)):
        return []
    cause = msg("The query reads {tables}, which a model is not shown.", tables=listed(tables, 5))
    fix = msg("Change `tables` or `exclude_tables`, or answer from the tables that are shown.")
    return [Finding("hidden table", cause, fix)]


def _in_table(gold: GoldTable) -> list[Finding]:
    if any(any(column.plain or column.cells) for column in gold.columns):
        return []
    cause = msg("The table holds only empty cells, and many wrong answers would give NULL too.")
    return [Finding("empty", cause, msg("Fill it in, or choose other `columns`."))]


def _examine_all(golds: list[str], database: Database, notes: str) -> dict[str, list[Finding]]:
    from sqljury.suites.checks.examine import examine  # slow, and only a worker needs it

    found = {gold: examine(gold, QueryRunner(database), with_order=True) for gold in golds}
    deleted = counts_deleted_rows(golds, database, notes)
    return {gold: found[gold] + deleted.get(gold, []) for gold in golds}


def _lines(suite: Suite) -> tuple[int, int, int, list[int]]:
    """Returns the lines of the version, the context and the time zone, and that of each case."""
    path = Path(suite.path)
    root = compose(read_text(path, suite.encoding), path)
    keys = ("version", "context", "timezone", "cases")
    *settings, cases = (entry(root, key) if root else None for key in keys)
    nodes = cases[1].value if cases and isinstance(cases[1], yaml.SequenceNode) else []
    lines = [node.start_mark.line + 1 for node in nodes]
    version, context, zone = (found[0].start_mark.line + 1 if found else 1 for found in settings)
    return version, context, zone, lines if len(lines) == len(suite.cases) else [1] * len(suite.cases)
