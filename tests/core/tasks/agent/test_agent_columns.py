"""An analyst is held to the columns that its semantic model uses, whatever the table is called."""

import asyncio
import json
import re
from contextlib import closing

import pytest

from loopback import Loopback, chat
from made_databases import on_both_engines
from sqljury.core.domain.agent import Need
from sqljury.core.domain.context import LogicalTable, Relationship, Term
from sqljury.core.domain.database import ColumnInfo, TableInfo
from sqljury.core.domain.table import QueryFailure
from sqljury.core.tasks.agent.analyst import readable_tables
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.core.tasks.sql.tried_queries import run_for_analyst
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.tui.cli.dry_run import print_dry_run

SCRIPT = """CREATE TABLE 注文 (顧客 TEXT PRIMARY KEY, 地域 TEXT, 病名 TEXT, 金額 INT);
INSERT INTO 注文 VALUES ('secret1', '東', 'secret2', 10), ('secret3', '西', 'secret4', 20);"""
ORDERS = LogicalTable("注文", "注文", terms=(Term("dimension", "地域", "地域"), Term("metric", "計", "SUM(注文.金額)")))


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    return on_both_engines(tmp_path_factory.mktemp("clinic"), SCRIPT)


def confined(database, sql):
    return run_for_analyst(
        database, readable_tables([(ORDERS, database.schema.tables[0])], (), database.schema.dialect), sql, 9
    )


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 顧客, 病名 FROM 注文",
        "SELECT * FROM main.注文",
        "FROM 注文",
        "SELECT * FROM '注文'",
        "SELECT COLUMNS('.*') FROM 注文",
        "SELECT t, to_json(t), #1 FROM 注文 AS t",
        "SELECT a FROM 注文 AS t(a)",
        "SELECT * FROM (SUMMARIZE 注文)",
        "SELECT * FROM (SUMMARIZE '注文')",
        "SELECT * FROM (TABLE 注文)",
        "SELECT * FROM (PIVOT '注文' ON 地域)",
        "SELECT * FROM (注文 JOIN 注文 AS b USING (地域))",
        "SELECT 'sec' || 'ret' WHERE ('secret1', '東', 'secret2', 10) IN '注文'",
        "SELECT * FROM (UNPIVOT 注文 ON COLUMNS(* EXCLUDE 金額))",
        "SELECT 'sec' || 'ret' FROM 注文 WHERE 病名 LIKE 's%'",
        "SELECT 'sec' || 'ret' WHERE ('secret1', '東', 'secret2', 10) IN 注文",
        "WITH 注文 AS (SELECT * FROM 注文) SELECT * FROM 注文 UNION ALL SELECT * FROM main.注文",
        "SELECT * FROM 注文, (WITH 注文 AS (SELECT 1) SELECT * FROM 注文)",
        "SELECT replace(sql, '病名', 'sec' || 'ret') FROM sqlite_master, (WITH sqlite_master AS (SELECT 1) SELECT 1)",
    ],
)
def test_no_query_reaches_another_column(databases, sql):
    unconfined = [QueryRunner(database).run(sql) for database in databases]
    assert any("secret" in str(found.rows) for found in unconfined if not isinstance(found, QueryFailure))
    for database in databases:
        found = confined(database, sql)
        # An error may quote the query.
        said = str(found.message).partition("LINE 1")[0] if isinstance(found, QueryFailure) else str(found[0].rows)
        assert "secret" not in said


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT main.注文.地域, 注文.金額 FROM main.注文 ORDER BY 2",
        "SELECT * FROM 注文 ORDER BY 2",
        "WITH 注文 AS (SELECT 地域 AS a, 金額 FROM 注文) SELECT a, 注文.金額 FROM 注文 ORDER BY 2",
        "WITH RECURSIVE n(i) AS (SELECT 10 UNION SELECT i + 10 FROM n WHERE i < 20) "
        "SELECT t.地域, n.i FROM n JOIN 注文 t ON 金額 = i ORDER BY 2",
        "SELECT * FROM 注文 WHERE 金額 = 10 UNION SELECT * FROM 注文 ORDER BY 2",
    ],
)
def test_the_columns_in_use_can_be_read(databases, sql):
    for database in databases:
        assert confined(database, sql)[0].rows == [("東", "10"), ("西", "20")]


def test_keys_and_joins_open_their_columns_and_a_terms_name_does_not():
    table = TableInfo("t", tuple(ColumnInfo(name, "") for name in ("id", "parent", "name", "alias", "total")))
    terms = (Term("dimension", "name", "UPPER(alias)"), Term("metric", "m", "SUM(other.total)"))
    logical = LogicalTable("t", "t", primary_key=("id", "name"), terms=terms)
    (found,) = readable_tables([(logical, table)], [Relationship("other", "t", (("total", "parent"),))], "duckdb")
    assert [column.name for column in found.columns] == ["id", "parent", "alias"]


@pytest.mark.parametrize("mode", ["merged", "split"])
def test_a_japanese_table_is_asked_and_its_other_columns_are_never_sent(tmp_path, pool, caller, capsys, mode):
    (tmp_path / "a.sql").write_text(SCRIPT)
    (tmp_path / "faq.yaml").write_text("[{id: a, text: 返品}]")
    (tmp_path / "m.yaml").write_text(
        "name: m\ntables: [{name: 注文, dimensions: [{name: 地域}], facts: [{name: 金額}]}]"
    )
    (tmp_path / "s.yaml").write_text(
        f"kind: agent\ndatabase: a.sql\ncontext: {{semantic_model: m.yaml}}\nsemantic_models: {mode}\n"
        "search: {質問: {description: FAQ, documents: faq.yaml}}\n"
        "cases: [{id: a, question: 一覧, tools: 注文, gold: 'SELECT 地域, 金額 FROM 注文'}]"
    )
    name = Need("注文", is_table=True).tool(mode == "split")
    replies = [chat(tools=[(name, {"question": "全部"})]), "SELECT * FROM 注文", "どうぞ"]
    with Loopback(lambda call: replies[call.number]) as server:
        prepared = prepare(RunOptions(str(tmp_path / "s.yaml"), models=[f"hosted_vllm/m@{server.url}"]), pool)
        prepared.caller.close()
        prepared.caller = caller  # which has started already
        print_dry_run(prepared)
        runner = prepared.start()
        with closing(runner.session.store):
            asyncio.run(runner.run(AskFor(gated=False)))
    assert runner.session.state.rows["a"].verdicts["m"].ex
    assert all(re.fullmatch(r"\w+", tool["function"]["name"], re.A) for tool in server.calls[0].body["tools"])
    dry, sent = capsys.readouterr().out, json.dumps([call.body for call in server.calls], ensure_ascii=False)
    assert server.calls[1].body["messages"][0]["content"] in dry
    assert "the rows of its queries, and the documents" in dry
    assert "東,10" in sent
    assert not re.search("顧客|病名|secret", dry + sent)
