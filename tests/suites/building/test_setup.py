import sqlite3
from pathlib import Path

import pytest
from tests.made_sales import write_sales

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import describe
from sqljury.suites.building.survey import survey
from sqljury.suites.format.load import load_suite

BY_DAY = "SELECT 受注日時::DATE, count(*) FROM 受注 GROUP BY 1"


def checked(sqljury, database, golds, settings=""):
    cases = "".join(f'  - {{id: {name}, question: {name}, gold: "{sql}"}}\n' for name, sql in golds.items())
    Path("s.yaml").write_text(f"database: {database}\n{settings}\ncases:\n{cases}", "utf-8")
    return sqljury("check", "s.yaml")


def test_without_a_terminal_only_what_the_data_shows_is_set(sqljury, tmp_path):
    sqljury("init", write_sales(tmp_path), "--fiscal-year-start", "4")
    suite = load_suite("suite.yaml")
    assert [source.timezone for source in suite.sources.values()] == ["Asia/Tokyo"]
    assert set(suite.context.relationships) == {
        "受注.得意先コード = 顧客マスタ.顧客ID",
        "受注.担当社員番号 = 社員.社員番号",
    }
    assert "April" in suite.context.notes and "削除" not in suite.context.notes and not suite.context.samples
    context = Path("context.yaml")
    assert "キャンセル" not in context.read_text("utf-8")
    context.write_text(context.read_text("utf-8").replace("#  - ", "  - "), "utf-8")
    assert "COALESCE(削除フラグ, 0) = 0" in load_suite("suite.yaml").context.notes


def test_check_names_the_golds_that_the_zone_changes_and_no_others(sqljury, tmp_path):
    golds = {
        "by_day": BY_DAY,
        "latest": "SELECT max(受注日時) FROM 受注",
        "converts": BY_DAY.replace("受注日時", "(受注日時 AT TIME ZONE 'Asia/Tokyo')"),
    }
    result = checked(sqljury, write_sales(tmp_path), golds)
    assert result.exit_code == 1 and "by_day." in result.output and "timezone: Asia/Tokyo" in result.output
    assert "latest" not in result.output and "converts" not in result.output
    result = checked(sqljury, "売上", golds, "timezone: Asia/Seoul")
    assert result.exit_code == 0 and "+09:00" not in result.output


def test_sqlite_moves_offsets_to_utc_in_any_suite(sqljury):
    with sqlite3.connect("t.db") as connection:
        connection.executescript("CREATE TABLE t (at TEXT); INSERT INTO t VALUES ('2024-04-01T01:00:00+09:00')")
    reads = {"bare": "date(at)", "month": "strftime('%m', at)", "local": "date(at, 'localtime')"}
    reads |= {"shifted": "date(at, '+9 hours')", "cut": "substr(at, 1, 10)"}
    golds = {name: f"SELECT {item} FROM t" for name, item in reads.items()}
    assert ": bare and month." in checked(sqljury, "t.db", golds, "timezone: Asia/Tokyo").output


def test_the_zone_is_found_in_a_gold_s_table_after_many_others(sqljury):
    with sqlite3.connect("t.db") as connection:
        connection.executescript("BEGIN;" + "".join(f"CREATE TABLE a{n} (n INT);" for n in range(100)))
        connection.executescript("CREATE TABLE Z (at TEXT); INSERT INTO z VALUES ('2024-04-01T01:00:00+09:00')")
    assert "+09:00" in checked(sqljury, "t.db", {"day": "SELECT date(at) FROM z"}).output


def surveyed(tmp_path, script):
    with sqlite3.connect(tmp_path / "t.db") as connection:
        connection.executescript(script)
    return describe(Source(str(tmp_path / "t.db")))


@pytest.mark.parametrize(
    ("stamps", "zone"),
    [
        (["2024-01-05 10:00:00-05:00", "2024-07-05 10:00:00-04:00"], "America/New_York"),
        (["2024-01-05T10:00:00Z", "2024-07-05 10:00:00+00:00"], None),
        (["2024-01-05 10:00:00+09:00", "2024-01-05 10:00:00-08:00"], None),
        (["2024-01-05 09:00-10:00"], None),
    ],
)
def test_a_zone_is_named_only_if_the_offsets_fit_one(tmp_path, monkeypatch, stamps, zone):
    monkeypatch.setenv("TZ", "UTC")
    rows = ", ".join(f"('{stamp}')" for stamp in stamps)
    found = survey(surveyed(tmp_path, f"CREATE TABLE t (at TEXT); INSERT INTO t VALUES {rows}")).zone
    assert (found and found.name) == zone


SHOP = """
CREATE TABLE categories (id INT); INSERT INTO categories VALUES (1), (2);
CREATE TABLE stores (id INT); INSERT INTO stores VALUES (7), (8);
CREATE TABLE items (id INT, CategoryID INT, store_id INT, status TEXT); INSERT INTO items VALUES (1, 2, 1, 'new');
"""


def test_a_join_needs_its_values_as_well_as_its_name(tmp_path):
    assert list(map(str, survey(surveyed(tmp_path, SHOP)).joins)) == ["items.CategoryID = categories.id"]


def test_no_row_is_read_where_queries_are_billed(tmp_path, monkeypatch):
    monkeypatch.setattr("sqljury.suites.building.survey.billing_server", lambda _: "BigQuery")
    monkeypatch.setattr("sqljury.core.tasks.sql.results.QueryRunner.afresh", lambda *_: pytest.fail("a query ran"))
    found = survey(surveyed(tmp_path, SHOP))
    assert [join.tried for join in found.joins] == [0, 0]
    assert [(one.name, one.seen) for one in found.listable] == [("items.status", ())]


def test_a_gold_that_counts_the_rows_which_models_are_told_to_leave_out(sqljury, tmp_path):
    surveyed(tmp_path, "CREATE TABLE t (n INT, deleted_at DATE); INSERT INTO t VALUES (1, NULL), (2, '2024-01-01')")
    golds = {
        "all": "SELECT sum(x.n) FROM t x",
        "same": "SELECT min(n) FROM t",
        "asks": "SELECT count(deleted_at) FROM t",
    }
    output = checked(sqljury, "t.db", golds, "context: {notes: Use t only where deleted_at IS NULL}").output
    assert [line.split(": ")[1] for line in output.splitlines() if line.startswith("s.yaml")] == ["all"]
    assert "deleted_at" not in checked(sqljury, "t.db", golds).output
