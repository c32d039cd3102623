"""Semantic views: what reaches the prompt, the golds of their verified queries, and what `check` finds."""

import json
from contextlib import closing

import pytest

from sqljury.core.domain.database import ColumnInfo, Database, Schema, Source, TableInfo
from sqljury.core.engines.connect import connect, describe
from sqljury.core.errors import SqlJuryError
from sqljury.core.prompt.schema_text import semantic_text
from sqljury.suites.checks.context_names import unknown_names
from sqljury.suites.format.context import load_context
from sqljury.suites.format.load import builtin_suites, load_suite
from sqljury.suites.importers.verified_queries import physical_sql, verified_cases


def terms(**expressions):
    return [{"name": name, "expr": expr} for name, expr in expressions.items()]


LOANS = {"name": "loans", "base_table": {"schema": "CORE", "table": "LOANS"}, "metrics": terms(fees="SUM(fee)")}
# It has the name of a real table, and fewer rows.
OLD = {
    "name": "members",
    "base_table": {"definition": "SELECT *, AGE * 12 AS MONTHS FROM PROD.CORE.MEMBERS WHERE AGE > 57 -- old"},
    "facts": terms(half="months / 2"),
}


@pytest.fixture
def database(library):
    return describe(Source(str(library)))


@pytest.fixture
def context(tmp_path):
    def context(*tables, **more):
        (tmp_path / "view.yaml").write_text(json.dumps({"name": "v", "tables": tables, **more}))
        return load_context(tmp_path / "view.yaml")

    return context


def test_definitions_and_derived_metrics_are_sent(context, database):
    stock = {"name": "stock", "expr": "loans.fees * 2", "non_additive_dimensions": [{"dimension": "lent_at"}]}
    text = semantic_text(context(LOANS, OLD, metrics=[stock]).semantic, database.schema)
    assert "members = query (SELECT *, age * 12 AS MONTHS FROM members WHERE age > 57)" in text
    assert "lent_at" in text.partition("- metric stock = loans.fees * 2")[2]


def test_a_base_table_needs_a_table_or_a_definition(context):
    with pytest.raises(SqlJuryError, match=r"view\.yaml.*`definition`"):
        context({"name": "t", "base_table": {"schema": "S"}})


def test_golds_read_the_definition_and_are_translated_rightly(context, database):
    queries = {
        "defined": "SELECT count(*), max(half), max(age) FROM __members",
        "whole": "SELECT count(*) > 1 FROM prod.core.members",
        "month": "SELECT TO_CHAR(lent_at, 'YYYY-MM') FROM loans WHERE id = 14",
        "joined": "SELECT borrower FROM loans",
    }
    verified = [{"name": name, "question": name, "sql": sql} for name, sql in queries.items()]
    model = context(LOANS | {"facts": terms(borrower="members.id")}, OLD, verified_queries=verified).semantic
    cases, left_out = verified_cases(model, database)
    with closing(connect(database.source)) as engine:
        results = {case.id: engine.run(case.golds[0]).rows for case in cases}
    assert results == {"defined": [(1, 348, 58)], "whole": [(True,)], "month": [("2024-02",)]}
    assert [reason.partition(":")[0] for reason in left_out] == ["joined"]  # and not read as loans.id


def test_golds_spell_names_as_the_database_does(context):
    schema = Schema("postgres", (TableInfo("Loans", (ColumnInfo("Fee", "INT"), ColumnInfo("id", "INT"))),))
    gold = physical_sql('SELECT fee, "ID" FROM loans', context(LOANS).semantic, schema)
    assert 'SELECT "Fee" AS fee, id AS "ID" FROM "Loans"' in " ".join(gold.split())


def causes(context, *databases):
    return [str(finding.cause) for finding in unknown_names(context, databases, 1)]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"base_table": {"table": "lons"}, "name": "lent"}, "lons"),
        ({"base_table": {"definition": "SELECT fee FROM lons"}}, "lons"),
        ({"base_table": {"definition": "SELECT id FROM loans"}}, "fee"),
        ({"dimensions": [{"name": "状態"}]}, "状態"),
        ({"facts": terms(net="loans.fee - loans.tax")}, "loans.tax"),
        ({"facts": terms(net="members.tax")}, "members.tax"),
        ({"facts": terms(net="staff.id")}, "staff.id"),
        ({"filters": terms(late="status = 'Late'")}, "status"),
        ({"primary_key": {"columns": ["loan_id"]}}, "loan_id"),
    ],
)
def test_check_finds_a_name_that_the_database_lacks(context, database, change, name):
    (cause,) = causes(context(LOANS | change, OLD), database)
    assert f" {name}," in cause


def test_check_finds_them_in_joins_and_derived_metrics(context, database):
    pairs = [{"left_column": "member", "right_column": "id"}]
    joins = [{"left_table": "loans", "right_table": "members", "relationship_columns": pairs}]
    join, metric = causes(context(LOANS, OLD, relationships=joins, metrics=terms(twice="loans.feez * 2")), database)
    assert " member," in join and " loans.feez," in metric


def test_check_passes_what_a_query_could_use(context, database):
    facts = terms(
        cents="LOANS.FEE * 100",
        twice="cents * 2",
        due="DATEADD(day, 14, lent_at)",
        week="DATE_TRUNC(week, lent_at)",
        theirs="members.half + members.months",
        oldest="(SELECT max(age) FROM members)",
        count="COUNT(*)",
    )
    assert causes(context(LOANS | {"facts": facts}, OLD, metrics=terms(a="loans.fees", b="a * 2")), database) == []
    support = load_suite(builtin_suites()["support"])
    assert causes(support.context, *map(describe, support.sources.values())) == []


def test_a_table_in_another_schema_of_the_warehouse_is_named_in_full_and_not_checked(context):
    schema = Schema("snowflake", (), folds_to_upper=True)
    assert "loans = table CORE.LOANS" in semantic_text(context(LOANS).semantic, schema)
    found = [causes(context(LOANS), Database(Source(f"snowflake://u@a/db/{s}"), schema, "")) for s in ("mart", "core")]
    assert list(map(len, found)) == [0, 1]
