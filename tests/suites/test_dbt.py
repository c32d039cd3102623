import json
import shutil
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from sqljury.core.domain.context import Context, DbtProject, DbtTable, SemanticModel
from sqljury.core.domain.database import Schema, Source, TableInfo
from sqljury.core.engines.connect import describe
from sqljury.core.prompt.build import Prompter
from sqljury.core.prompt.dbt import DbtDatabase
from sqljury.suites.checks.dbt import dbt_findings
from sqljury.suites.format.context import load_context
from sqljury.suites.format.dbt import load_dbt
from sqljury.suites.format.load import load_suite
from sqljury.tui.cli import main

PROJECT = Path(__file__).parents[1] / "fixtures" / "dbt"


@pytest.fixture(scope="module")
def shop():
    return describe(Source(str(PROJECT / "shop.sql")))


@pytest.fixture
def prompt(load, shop):
    def prompt(context="", case="", project=PROJECT, database=shop):
        suite = load(f"context: {{dbt: '{project}', {context}}}", f"{{id: a, question: q, gold: SELECT 1, {case}}}")
        request = Prompter(suite, dict.fromkeys(suite.sources, database)).request(suite.cases[0])
        return request.messages[0]["content"]

    return prompt


@pytest.fixture
def changed(save):
    """The path of the manifest after a function has changed it."""

    def changed(change):
        manifest = json.loads((PROJECT / "manifest.json").read_text("utf-8"))
        change(manifest)
        return save("target/manifest.json", json.dumps(manifest))

    return changed


@pytest.fixture
def metric(changed):
    def metric(condition="", **fields):
        own = {"name": "m", "type": "simple", "type_params": {"measure": {"name": "order_total"}}}
        own |= {"filter": {"where_sql_template": condition}} | fields
        project = load_dbt(changed(lambda manifest: manifest["metrics"].update({"metric.shop.m": own})))
        return next(one for one in project.metrics if one.term.name == "m")

    return metric


def test_descriptions_and_tests_reach_the_prompt(prompt):
    text = prompt()
    for line in (
        "main_mart.fct_orders (  -- 注文。1行が1件の注文。",
        "raw.crm_people (  -- CRMの顧客",
        "customer_history (  -- 顧客の履歴",
        "raw_orders (  -- 取り込んだままの注文",
        "regions (  -- 地域の一覧",
        "products_v1 (  -- 商品 (version 1; the current version is 2)",
        "products_v2 (  -- 商品\n",
        "stg_orders (\n",
        "retired (\n",
        "-- 注文の状態; one of '完了', '取消'\n",
        "one of 500, 1000 (exceptions are allowed)",
        "one of 'gold' for rows where customer_id = 1",
        "order_id INTEGER NOT NULL",
        "UNIQUE (order_id)",
        "FOREIGN KEY (customer_id) REFERENCES customers (customer_id)",
        "FOREIGN KEY (region_id) REFERENCES regions (region_id)",
        "- main_mart.fct_orders.customer_id = raw.crm_people.id for rows where status = '完了'",
        "orders = table main_mart.fct_orders",
    ):
        assert line in text
    assert "REFERENCES raw.crm_people" not in text
    assert "給与" not in text  # the database lacks its table


def test_the_suites_own_words_win(prompt):
    text = prompt("descriptions: {fct_orders.status: Mine}, samples: {customers.tier: [silver]}")
    assert "-- Mine; one of '完了', '取消'" in text
    assert "-- e.g. 'silver'\n" in text


def test_hidden_tables_stay_hidden(prompt):
    text = prompt("exclude_tables: [crm_people]", "exclude_tables: [customers]")
    assert "metric revenue" in text
    assert not any(word in text for word in ("customers", "tier", "gold_revenue", "crm_people", "CRM"))
    assert "metric" not in prompt("tables: [customers]")


def test_a_semantic_model_may_share_a_hidden_tables_name(prompt, shop):
    tables = (*shop.schema.tables, TableInfo("orders", (), "raw"))
    text = prompt("exclude_tables: [raw.*]", database=replace(shop, schema=replace(shop.schema, tables=tables)))
    assert "metric revenue = SUM(orders.amount) FROM orders WHERE" in text


@pytest.mark.parametrize(
    ("in_dbt", "in_database", "pairs"),
    [
        ("raw.a mart.a", "raw.a mart.a", {"raw.a": "raw", "mart.a": "mart"}),
        ("raw.a mart.a", "raw.a .a", {"raw.a": "raw", "mart.a": ""}),
        ("raw.a mart.a mart.b", ".a .b", {"mart.a": "", "mart.b": ""}),
        ("dev_me.a", "analytics.A", {"dev_me.a": "analytics"}),
        ("main.a", ".a backup.a", {"main.a": ""}),
        ("raw.b mart.a", "raw.a raw.b", {"raw.b": "raw"}),
        ("raw.a mart.a", ".a", {}),
    ],
)
def test_pairing(in_dbt, in_database, pairs):
    said = tuple(DbtTable(name, *reversed(name.split("."))) for name in in_dbt.split())
    tables = tuple(TableInfo(name.split(".")[1], (), name.split(".")[0]) for name in in_database.split())
    found = DbtDatabase(DbtProject(said, SemanticModel("", ())), Schema("duckdb", tables)).tables
    assert {name: table.namespace for name, table in found.items()} == pairs


def test_simple_metrics_are_sql_that_gives_the_right_figure():
    metrics = {one.term.name: one.term.expr.partition(" [")[0] for one in load_dbt(PROJECT).metrics}
    with duckdb.connect() as shop:
        shop.execute((PROJECT / "shop.sql").read_text("utf-8") + "CREATE VIEW orders AS FROM main_mart.fct_orders")
        found = [
            shop.sql(f"SELECT {metrics[name]}").fetchall()[0] for name in ("revenue", "gold_revenue", "order_count")
        ]
    assert found == [(4000,), (1500,), (3,)]


def test_metrics_of_other_metrics():
    metrics = {one.term.name: one.term.expr for one in load_dbt(PROJECT).metrics}
    assert metrics["order_value"].startswith("1.0 * revenue / NULLIF((COALESCE(SUM(1), 0) FROM orders WHERE orders.st")
    assert metrics["growth"] == "revenue - before [before is (revenue as it was 1 month(s) earlier)]"
    assert "after D minus 7 day(s)" in metrics["weekly_buyers"]
    assert "start of D's month" in metrics["month_to_date"]
    assert "MAX(ordered_at) of each customer" in metrics["closing"]
    assert "order_count over all rows of the customer" in metrics["repeat_revenue"]


@pytest.mark.parametrize(
    ("reference", "sql"),
    [
        ("Entity('customer')", "orders.customer_id"),
        ("Dimension('customer__tier', entity_path=[])", "customers.tier"),
        ("Dimension('order__ordered_at')", "DATE_TRUNC('day', orders.ordered_at)"),
        ("Dimension('order__ordered_at__year')", "DATE_TRUNC('year', orders.ordered_at)"),
        ("Dimension('metric_time').grain('week')", "DATE_TRUNC('week', orders.ordered_at)"),
        ("TimeDimension('metric_time', date_part_name='dow')", "EXTRACT(DOW FROM orders.ordered_at)"),
    ],
)
def test_references_in_filters(metric, reference, sql):
    assert f"WHERE {sql} = 1 [" in metric(f"{{{{ {reference} }}}} = 1 -- why").term.expr


_EARLIER = {"expr": "revenue", "metrics": [{"name": "revenue", "offset_to_grain": "month"}]}


@pytest.mark.parametrize(
    "fields",
    [
        {"condition": "{{ Dimension('customer__age') }} > 1"},
        {"condition": "{{ Dimension('order__tier') }} = 1"},
        {"condition": "{{ TimeDimension('metric_time', 'fiscal_year') }} = 1"},
        {"condition": "{{ var('x') }}"},
        {"condition": "{% if x %}1{% endif %}"},
        {"condition": "{{ ''.__class__ }}"},
        {"condition": "{{ Dimension("},
        {"type": "conversion"},
        {"type": "derived", "type_params": {"expr": "m", "metrics": [{"name": "m"}]}},
        {"type": "derived", "type_params": {"expr": "reorder_rate", "metrics": [{"name": "reorder_rate"}]}},
        {"type": "derived", "type_params": _EARLIER, "condition": "{{ TimeDimension('metric_time') }} > '2024'"},
    ],
)
def test_a_metric_is_never_guessed(metric, fields):
    found = metric(**fields)
    assert found.unsaid
    assert not found.term.expr


def test_a_metric_with_its_own_aggregation(metric):
    given = {"expr": "amount", "metric_aggregation_params": {"semantic_model": "orders", "agg": "max"}}
    assert metric(type_params=given).term.expr.startswith("MAX(orders.amount) FROM orders")


def test_a_test_of_a_source_with_nested_arguments(prompt, changed):
    test = {"model": "{{ get_where_subquery(source('crm', 'people')) }}", "column_name": '"ID"'}
    test["arguments"] = {"to": "ref('products', v=1)", "field": "product_id"}
    node = {"name": "t", "test_metadata": {"name": "relationships", "kwargs": test}}
    node["depends_on"] = {"nodes": ["source.shop.crm.people", "model.shop.products.v1"]}
    project = changed(lambda manifest: manifest["nodes"].update(t=node))
    assert "FOREIGN KEY (id) REFERENCES products_v1 (product_id)" in prompt(project=project)


def test_the_hash_follows_what_is_said_and_not_the_build(load, changed):
    def hash_after(change):
        changed(change)
        return load("context: {dbt: .}").content_hash

    first = hash_after(lambda manifest: None)
    assert hash_after(lambda manifest: manifest.update(nodes=dict(reversed(manifest["nodes"].items())))) == first
    assert hash_after(lambda manifest: manifest["nodes"]["model.shop.orders"].update(description="new")) != first


def test_a_manifest_that_cannot_be_used(load, save, refusal):
    assert all(part in refusal(load, "context: {dbt: .}") for part in ("line 4", "manifest.json", "dbt parse"))
    for text, cause in (("{}", "metadata"), ('{"nodes": {', "truncated"), ("name: shop", "malformed")):
        save("m.json", text)
        assert all(part in refusal(load, "context: {dbt: m.json}") for part in ("m.json is not", cause))
    assert "`dbt: manifest.json`" in refusal(load_context, PROJECT / "manifest.json")


def test_check_names_what_is_not_sent(shop):
    findings = list(dbt_findings(load_dbt(PROJECT), [shop]))
    assert [finding.is_advice for finding in findings] == [True, True]
    assert "main.salaries" in str(findings[0].cause)
    assert "reorder_rate" in str(findings[1].cause)
    (fault,) = dbt_findings(load_dbt(PROJECT), [replace(shop, schema=Schema("duckdb"))])
    assert not fault.is_advice


def test_init(tmp_path):
    shutil.copytree(PROJECT, tmp_path / "shop" / "target")
    suite = tmp_path / "evals" / "suite.yaml"
    words = ["init", PROJECT / "shop.sql", "--dbt", tmp_path / "shop", "-o", suite]
    assert "reorder_rate" in CliRunner().invoke(main, list(map(str, words))).output
    assert load_suite(suite).context == Context(dbt=load_dbt(PROJECT))
