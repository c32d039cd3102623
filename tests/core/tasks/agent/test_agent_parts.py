"""The analyst's confinement, the search, the facts and the suite's file."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from sqljury.core.config.profiles import load_config
from sqljury.core.domain.agent import Document
from sqljury.core.domain.database import Source
from sqljury.core.domain.table import QueryFailure
from sqljury.core.engines.connect import describe
from sqljury.core.errors import SqlJuryError
from sqljury.core.tasks.agent.facts import Mention, mention_of, normalised
from sqljury.core.tasks.agent.search import Index
from sqljury.core.tasks.sql.tried_queries import run_for_analyst
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.suites.format.load import BUILTIN, load_suite

SUPPORT = BUILTIN / "support"


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    with closing(sqlite3.connect(folder / "shop.sqlite")) as connection:
        connection.executescript((SUPPORT / "support.sql").read_text())

    with duckdb.connect(folder / "shop.duckdb") as connection:
        connection.execute(
            (SUPPORT / "support.sql").read_text() + "CREATE SCHEMA old; CREATE TABLE old.customers (a INT)"
        )
    return {name: describe(Source(str(folder / f"shop.{name}"))) for name in ("duckdb", "sqlite")}


def confined(database, sql):
    own = tuple(table for table in database.schema.tables if (table.namespace, table.name) == ("", "customers"))
    return run_for_analyst(database, own, sql, 3)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM customers JOIN ORDERS USING (id)",
        "SELECT (SELECT max(amount) FROM main.orders) FROM customers",
        "SELECT id FROM customers UNION SELECT id FROM shop.main.orders",
        "WITH orders AS (SELECT * FROM orders) SELECT * FROM orders",
        "WITH customers AS (SELECT * FROM orders) SELECT * FROM customers",
        "SELECT * FROM 'orders'",
        "SELECT * FROM query_table('orders')",
        "SELECT * FROM customers, LATERAL query_table('orders')",
        "SELECT * FROM (SUMMARIZE orders)",
        "SELECT * FROM (DESCRIBE orders)",
        "SELECT * FROM (PIVOT orders ON status USING sum(amount))",
        "SELECT * FROM histogram(orders, amount)",
        "SELECT * FROM old.customers",
        "SELECT * FROM information_schema.columns",
        "SELECT * FROM pragma_table_info('orders')",
        "SELECT 1 FROM customers WHERE id IN orders",
        "SELECT 1 FROM customers WHERE id IN 'orders'",
        "SELECT 1; SELECT * FROM orders",
    ],
)
def test_an_analyst_cannot_read_another_table(databases, sql):
    for name in ("duckdb",) if "old." in sql else databases:
        found = confined(databases[name], sql)
        assert isinstance(found, QueryFailure)
        assert str(found.message).startswith("the SQL was refused")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name AS orders FROM main.Customers AS orders",
        "WITH Gold AS (SELECT * FROM customers WHERE name <> 'FROM orders') SELECT id FROM gold",
        "SELECT id FROM customers, range(1), generate_series(1, 1), unnest([1])",
    ],
)
def test_an_analyst_reads_its_own_table(databases, sql):
    table, count, _ = confined(databases["duckdb"], sql)
    assert (len(table.rows), count) == (3, 10)


@pytest.mark.parametrize(
    ("language", "query", "best"),
    [
        ("ja", "返品", "faq-returns"),
        ("ja", "送料はいくらですか", "faq-shipping"),
        ("ja", "箱", "faq-returns"),
        ("ja", "ﾊﾟｽﾜｰﾄﾞを忘れた", "faq-password"),
        ("ja", "保証期間", "faq-warranty"),
        ("en", "returned items", "faq-returns"),
        ("en", 'password" NEAR( * AND -', "faq-password"),
    ],
)
def test_search_ranks_the_right_article_first(language, query, best):
    assert Index(load_suite("support", language=language).collections[0].documents).search(query, 4)[0].id == best


@pytest.mark.parametrize("query", ["", "?!", "_", "\0", "zebra", "縞馬" * 10_000], ids=lambda query: ascii(query[:5]))
def test_search_may_find_nothing(query):
    assert Index([Document("a", "Returns", "返品できます")]).search(query, 4) == []


@pytest.mark.parametrize(
    ("fact", "answer", "expected"),
    [
        ("1320", "¥1,320.", True),
        ("1320", "１，３２０円です", True),
        ("550", "550.00 yen", True),
        ("550", "1,550 or 5500 or 550.5 or 0.550", False),
        ("3", "On 2024-03-01, P3 at 3:15", False),
        ("2", "1. a\n2. b", False),
        ("30 days", "within **30** days", True),
        ("30日", "130日", False),
        ("佐藤葵", "佐藤 葵さん", True),
        ("Gold", "Goldman", False),
        ("Gold", "会員ランクはGOLDです", True),
        ("receipt", "two receipts", True),
    ],
)
def test_facts(fact, answer, expected):
    assert mention_of(normalised(answer), [fact]) is (Mention.STATED if expected else Mention.ABSENT)


@pytest.mark.parametrize(
    ("fact", "expected", "answers"),
    [
        ("30", "ABSENT", "30万円です|-30円です|▲30|マイナス30|minus 30|-$30|−30|30k|30M|30 million|3万30|30千円|$.30"),
        ("30", "STATED", "30円です|- 30|30 km|30.0|No. 30|order-30|30千葉店"),
        ("30", "UNSURE", "30m|30,5|Is it 30?"),
        ("-30", "STATED", "▲30円|minus 30"),
        ("-30", "ABSENT", "30|20-30"),
        ("145600", "STATED", "14万5,600円|14.56万円|145.6k|14万5千6百円"),
        ("1億2千万", "STATED", "120,000,000|120M|0.12 billion"),
        ("30.5", "STATED", "30.50"),
        ("京都", "DENIED", "東京都です|京都ではありません|「京都」以外|京都府ではない"),
        ("京都", "STATED", "京都です|京都,30|京都府京都市|大阪 京都|大阪ではなく京都です"),
        ("京都", "UNSURE", "京都大学|本社京都|京都かどうか分かりません"),
        ("ゴールド", "DENIED", "ゴールド会員ではありません|非ゴールド|ゴールドじゃないです"),
        ("ゴールド", "UNSURE", "ゴールドマン"),
        ("キャンセル", "DENIED", "キャンセルされていません|未キャンセル"),
        ("Gold", "DENIED", "I could not confirm that. Not Gold.|She isn't a **Gold** member|She is no longer Gold"),
        ("Gold", "UNSURE", "I could not confirm Gold|Gold is not her tier|Gold. No, not Gold."),
        ("Gold", "STATED", "Gold, not Silver|Not Silver but Gold|No, Gold."),
        ("pair", "UNSURE", "They would not pair"),
        ("pairing", "UNSURE", "They are not pairing"),
    ],
)
def test_a_fact_is_read_with_what_stands_beside_it(fact, expected, answers):
    found = {answer: mention_of(normalised(answer), [fact]).name for answer in answers.split("|")}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tools: customers", "tools: customer", r"line 34: 'customer' is no table(.|\n)*Did you mean 'customers'"),
        ("documents: faq-points", "documents: faq-point", "there is no document with the id 'faq-point'"),
        ("order: [orders, chats]", "order: [orders, faq]", "'faq' is not among `tools`"),
        ("must: {en: coupon, ja: クーポン}", "must: {ja: クーポン}", "`must` has nothing in 'en'"),
        ("documents: chats.yaml", "documents: faq.yaml", "the id 'faq-returns' is used in faq already"),
        ("documents: chats.yaml", "documents: ../secret.yaml", "is outside"),
    ],
)
def test_a_bad_suite_is_explained(tmp_path, old, new, message):
    (tmp_path / "secret.yaml").write_text("[]")
    path = shutil.copytree(SUPPORT, tmp_path / "mine") / "suite.yaml"
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(SqlJuryError, match=message):
        load_suite(path)


def test_the_examples_in_the_docs_load(tmp_path):
    folder = shutil.copytree(SUPPORT, tmp_path / "mine")
    (folder / "shop.duckdb").touch()
    for page, kind in (("agents.md", "agent"), ("smoke.md", "smoke")):
        (folder / "suite.yaml").write_text(examples(page)[0])
        assert load_suite(folder).kind == kind
    (folder / "config.yaml").write_text(examples("agents.md")[1])
    assert load_config(folder / "config.yaml").profiles["cortex"].kind == "cortex"


def examples(page):
    return re.findall(r"```yaml\n(.*?)```", (Path(__file__).parents[4] / "docs/reference" / page).read_text(), re.S)


def test_the_language_is_no_change_of_content():
    assert load_suite("support").content_hash == load_suite("support", language="ja").content_hash


def test_flags_set_an_agents_settings_and_no_other_suites(pool):
    options = {"models": ["python:os.path:basename"], "semantic_models": "split", "instruction": ""}
    prepared = prepare(RunOptions("support", **options), pool)
    prepared.caller.close()
    assert (prepared.plan.suite.semantic_models, prepared.plan.suite.instruction) == ("split", "")
    with pytest.raises(SqlJuryError, match="--semantic-models does not apply to thelook"):
        prepare(RunOptions("thelook", **options), pool)
