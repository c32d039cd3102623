"""Says how much of a dbt project fits the database, and names what a model will not be told."""

from collections.abc import Collection, Iterator

from sqljury.core.domain.context import DbtProject
from sqljury.core.domain.database import Database
from sqljury.core.messages import Words, listed, msg
from sqljury.core.prompt.dbt import DbtDatabase
from sqljury.suites.checks.gold import Finding

_KIND = "dbt"


def dbt_findings(project: DbtProject, databases: Collection[Database], line: int = 1) -> Iterator[Finding]:
    """All but a project that fits no table are advice, since a database often holds only a part of one."""
    paired = [(DbtDatabase(project, database.schema), database.schema) for database in databases]
    found = {key for one, _ in paired for key in one.tables}
    if databases and not found:
        cause = msg("The database has none of the dbt project's tables.")
        fix = msg("Run `dbt build`, or name the database that the project builds.")
        yield Finding(_KIND, cause, fix, line=line)
        return
    lacking = [".".join(filter(None, (one.namespace, one.name))) for one in project.tables if one.id not in found]
    shown = {metric.term.name: metric for one, schema in paired for metric in one.metrics(schema)}
    absent = [metric.term.name for metric in project.metrics if metric.term.name not in shown]
    advice: list[tuple[Words, Words]] = []
    if lacking:
        cause = msg(
            "Nothing is sent of dbt tables that are not found in the database: {names}.", names=listed(lacking, 10)
        )
        advice.append((cause, msg("If questions need them, build them in the schema that the manifest names.")))
    if absent:
        cause = msg("Nothing is sent of dbt metrics whose tables are not found: {names}.", names=listed(absent, 10))
        advice.append((cause, msg("If questions need them, build their tables.")))
    for name, metric in shown.items():
        if metric.unsaid:
            cause = msg(
                "The dbt metric {name} is sent without its definition, since this cannot be expressed: {part}",
                name=name,
                part=metric.unsaid,
            )
            advice.append((cause, msg("If questions need it, define it in the context's `notes`.")))
    yield from (Finding(_KIND, cause, fix, line=line, is_advice=True) for cause, fix in advice)


def dbt_summary(project: DbtProject, database: Database) -> Words:
    paired = DbtDatabase(project, database.schema)
    return msg(
        "Tables found in the dbt project: {tables}. Metrics: {metrics}. Models are sent what it says of them.",
        tables=len(paired.tables),
        metrics=len(paired.metrics(database.schema)),
    )
