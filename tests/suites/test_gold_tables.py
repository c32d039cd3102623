import json
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal
from functools import cache

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import sqljury
from sqljury.core.compare.judge import judge
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import describe
from sqljury.core.errors import SqlJuryError
from sqljury.core.metrics import score
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.load import load_suite
from sqljury.tui.cli import main

BY_STATE = "SELECT state, sum(fee) AS fees FROM loans GROUP BY 1"
FEES = "state,note,fees\nReturned,a,47.50\nLate,b,92.80\nLost,c,95.75\nOut,d,14.15\n"


@pytest.fixture
def suite_with(tmp_path, library):
    def write(gold, csv=None, encoding="utf-8"):
        shutil.copy(library, tmp_path / "library.sql")
        if csv is not None:
            (tmp_path / "gold.csv").write_bytes(csv.encode(encoding))
        text = f"database: library.sql\ncases:\n  - id: a\n    question: What?\n    gold: {gold}\n"
        (tmp_path / "suite.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "suite.yaml"

    return write


@cache
def database(library):
    return describe(Source(str(library)))


def judged(path, library, sql):
    runner = QueryRunner(database(library))
    answer = runner.get(sql)
    return judge([runner.get(gold) for gold in load_suite(path).cases[0].golds], answer, Settings())


@pytest.mark.parametrize(
    ("gold", "answer", "expected"),
    [
        ("7", "7", "ex"),
        ("7", "8", "fail"),
        ("412", "412.3", "fail"),
        ("{rows: [{order_count: 4120}]}", "4120.3", "fail"),
        ("1,234,567", "1234567.4", "pass"),
        ("1,234,567", "1234568", "fail"),
        ("¥120", "120.4", "pass"),
        ("12.30", "12.296", "pass"),
        ("12.30", "12.31", "fail"),
        ("12.3", "12.31", "pass"),
        ("{value: '¥1,200.50'}", "1200.53", "fail"),
        ("{value: ▲300}", "-300", "ex"),
        ("0.5", "0.46", "fail"),
        ("0.05", "0.054", "flagged"),
        ("27.79", "round(avg(fee), 1) FROM loans", "fail"),
        ("27.80", "round(avg(fee)) FROM loans", "pass"),
        ("28.00", "round(avg(fee)) + 0.0 FROM loans", "ex"),
        ("33.3%", "avg((state = 'Late')::int) FROM loans", "pass"),
        ("33.3%", "100 * avg((state = 'Late')::int) FROM loans", "pass"),
        ("33.4%", "avg((state = 'Late')::int) FROM loans", "fail"),
        ("0.333", "100.0 * count(*) FILTER (state = 'Late') / count(*) FROM loans", "pass"),
        ("0.09", "count(*) FROM loans", "fail"),
        ("{rows: [{month: 2024-03-01}]}", "'2024-03'", "pass"),
        ("{rows: [{joined: 2024-03-01}]}", "'2024-03'", "fail"),
        ("14.563182071429", "14.5631818::double", "pass"),
        ("14.563182071429", "14.56319::double", "fail"),
        ("{rows: [12.3, 4.56]}", "unnest([12.34, 4.56])", "fail"),
        ("{rows: [0.193000, 0.103800, 0.467800]}", "unnest([0.19303, 0.10384, 0.46776])", "pass"),
        ("{rows: [12.00, 13.00, 14.00]}", "unnest([12.1, 13, 14])", "fail"),
        ("{value: 007}", "'007'", "ex"),
        ("{value: 007}", "7", "fail"),
        ("{value: 7}", "'007'", "ex"),
        ("{value: 07}", "7", "ex"),
        ("{value: 2025/1/31}", "DATE '2025-01-31'", "ex"),
        ("{value: 2025-01-31}", "'2025-01-31'", "ex"),
        ("{value: 2025年1月31日}", "DATE '2025-01-30'", "fail"),
        ("{value: true}", "true", "ex"),
        ("{rows: [[a, ~], [b, x]]}", "* FROM (VALUES ('a', NULL), ('b', 'x'))", "ex"),
        ("{rows: [[a, ~], [b, x]]}", "* FROM (VALUES ('a', ''), ('b', 'x'))", "ex"),
        ("{rows: [[a, 1], [b, 2]]}", "* FROM (VALUES ('a', 2), ('b', 1))", "fail"),
        ("{rows: [[a, 0], [b, 2]]}", "k, sum(v) FROM (VALUES ('a', NULL), ('b', 2)) t(k, v) GROUP BY 1", "pass"),
        ("{rows: [[a, 0], [b, 2]]}", "k, avg(v) FROM (VALUES ('a', NULL), ('b', 2)) t(k, v) GROUP BY 1", "fail"),
        ("{rows: [{k: a, n: 1}, {k: b, n: 2}], columns: n}", "unnest([2, 1])", "ex"),
        ("{value: 01/02/2025, text: value}", "'01/02/2025'", "ex"),
        ("[SELECT 5, {value: 6}]", "6", "ex"),
    ],
)
def test_a_stored_cell_is_as_exact_as_it_is_written(suite_with, library, gold, answer, expected):
    verdict = judged(suite_with(gold), library, f"SELECT {answer}")
    found = "ex" if verdict.ex else "fail" if not verdict.custom_ex else "flagged" if verdict.flags else "pass"
    assert found == expected, str(verdict.reason)


@pytest.mark.parametrize(
    ("csv", "encoding"),
    [
        ("地域,売上金額\n関東地方,1200.50\n関西地方,-300\n", "utf-8"),
        ('地域,売上金額\r\n関東地方,"¥1,200.50"\r\n関西地方,▲300\r\n,\r\n', "utf-8-sig"),
        ('地域,売上金額\n関東地方,"\\1,200.50"\n関西地方,-300\n', "cp932"),
        ("地域\t売上金額\n関東地方\t1,200.50\n関西地方\t-300", "utf-16"),
        ("地域;売上金額\n関東地方;1.200,50\n関西地方;-300\n", "utf-8"),
        ("地域別の売上\n地域;売上金額\n関東地方;1200,50\n関西地方;-300,00\n", "utf-8"),
        ("地域別の売上,\n\n地域,売上金額\n関東地方,1200.50\n関西地方,-300\n", "utf-8"),
        ("地域別の売上\n地域, 売上金額\n関東地方, 1200.50\n関西地方, -300\n", "utf-8"),
    ],
)
def test_a_file_is_read_as_people_save_it(suite_with, library, csv, encoding):
    path = suite_with("gold.csv", csv, encoding)
    sql = "SELECT * FROM (VALUES ('関西地方', -300), ('関東地方', {}))"
    assert judged(path, library, sql.format(1200.5)).ex
    assert not judged(path, library, sql.format(1200.52)).custom_ex


@pytest.mark.parametrize(
    ("gold", "csv", "place"),
    [
        ("gold.csv", "a,b\nx,1\ny,1,200\n", "gold.csv, line 3"),
        ("gold.csv", "a,b\nx,1\ny\n", "gold.csv, line 3"),
        ("gold.csv", "total\n1,200\n", "gold.csv, line 2"),
        ("gold.csv", 'a,b\nx,"1\ny,2\n', "gold.csv, line 2"),
        ("gold.csv", "", "gold.csv, line 1"),
        ("gold.csv", "42\n", "gold.csv, line 1"),
        ("gold.csv", "East,12\nWest,5\n", "gold.csv, line 1"),
        ("gold.csv", "day\n01/01/2025\n01/02/2025\n", "gold.csv, line 3"),
        ("{file: gold.csv, columns: [fee]}", FEES, "'fees'"),
        ("none.csv", None, "suite.yaml, line 5"),
        ("{value: 1, rows: [1]}", None, "suite.yaml, line 5"),
        ("{rows: []}", None, "suite.yaml, line 5"),
        ("{rows: [{total: 1,200}]}", None, "suite.yaml, line 5"),
        ("{columns: [a, b], rows: [[x, 1,200]]}", None, "suite.yaml, line 5"),
        ("{valeu: 1}", None, "'value'"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(suite_with, gold, csv, place):
    with pytest.raises(SqlJuryError) as raised:
        load_suite(suite_with(gold, csv))
    assert place in str(raised.value)


def test_a_file_outside_the_folder_is_refused_and_a_query_may_end_like_a_file(suite_with, tmp_path, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "gold.csv").write_text(FEES)
    with pytest.raises(SqlJuryError, match="outside"):
        load_suite(suite_with(outside))
    assert load_suite(suite_with("SELECT * FROM gold.csv")).cases[0].queries


def test_check_reports_a_table_of_empty_cells(suite_with):
    done = CliRunner().invoke(main, ["check", str(suite_with("[{rows: [~]}, 7]"))])
    assert (done.exit_code, done.output.count(": Gold ")) == (1, 1)


def test_writing_back_keeps_a_table_as_it_was_written(suite_with):
    path = suite_with("[{file: gold.csv, columns: [fees]}, {rows: [[a, 12.30]]}, SELECT 1]", FEES)
    suite = load_suite(path)
    golds = (*suite.cases[0].golds[:2], "SELECT 2")
    plan_write_back(suite, [replace(suite.cases[0], golds=golds)]).write()
    assert load_suite(path).cases[0].golds == golds


def test_a_session_keeps_the_table_and_takes_in_a_changed_file(suite_with, tmp_path):
    path = suite_with("{file: gold.csv, columns: [state, fees]}", FEES.replace("95.75", "96.57"))
    (answers := tmp_path / "model-1.5").mkdir()
    (answers / "a.sql").write_text(f"```sql\n{BY_STATE}\n```")
    (answers / "other.sql").write_text("SELECT 1")
    before = load_suite(path).content_hash
    run = sqljury.run(path, predictions=[answers], metrics=["em", "ves", "bird_ex"], session=tmp_path / "s")
    (tmp_path / "gold.csv").unlink()
    run.rescore()
    run.diagnose()
    (row,) = run.rows()
    assert (row["model"], row["outcome"]) == ("model-1.5", "wrong_result")
    assert row["metrics"] == {"em": None, "ves": None, "bird_ex": 0}
    for kind in ("jsonl", "csv", "md", "html"):
        for rows in (True, False):
            run.export(report := tmp_path / f"{rows}.{kind}", rows=rows)
            assert ("96.57" in report.read_text(encoding="utf-8")) == rows
    (tmp_path / "gold.csv").write_text(FEES)
    assert load_suite(path).content_hash != before
    run.rescore(suite=path)
    run.diagnose(lucky=True)
    assert [(row["custom_ex"], row["refuted"], row["metrics"]["ves"]) for row in run.rows()] == [(True, False, None)]


def test_python_and_the_command_line_take_a_table(library, tmp_path):
    (file := tmp_path / "gold.csv").write_text("fees\n250.20\n")
    total = "SELECT sum(fee) AS fees FROM loans"
    with sqljury.Judge(library) as judge:
        table = judge(total, total).results[0]
        for gold in (file, "¥250.20", Decimal("250.20"), [{"fees": 250.2}], [("250.20",)], ["SELECT 1", [[250.2]]]):
            assert judge(gold, total), gold
        assert judge(table, total)
        assert not judge(Decimal("250.21"), total)
    assert CliRunner().invoke(main, ["judge", str(file), total, "--database", str(library)]).exit_code == 0


@pytest.mark.parametrize(
    ("csv", "answer", "expected"),
    [
        ("n\n7\n", "'07', 'x'", 1),
        ("n\n1.234\n", "1.24", 1),
        ("n\n1.234\n", "1.25", 0),
        ("a,b\nx,\ny,2\n", "* FROM (VALUES ('x', 2), ('y', 0))", 1),
        ("n\n9.999\n5\n", "unnest([10.0, 5])", 0),  # sorted as text
        ("n\n1\n", "unnest([1, 1])", 0),
    ],
)
def test_spider2_ex(suite_with, library, csv, answer, expected):
    path, runner = suite_with("gold.csv", csv), QueryRunner(database(library))
    sql, golds = f"SELECT {answer}", load_suite(path).cases[0].golds
    scores, _ = score(["spider2_ex"], golds, sql, judged(path, library, sql), runner.run, runner.database.schema)
    assert scores == {"spider2_ex": expected}


def test_spider2_is_imported_with_its_tables_and_documents(tmp_path):
    files = {
        "spider2-lite.jsonl": [
            {"instance_id": "local1", "db": "shop", "question": "What?", "external_knowledge": "terms.md"},
            {"instance_id": "bq1", "db": "cloud", "question": "Where?", "external_knowledge": None},
        ],
        "evaluation_suite/gold/spider2lite_eval.jsonl": [
            {"instance_id": "local1", "condition_cols": [[1], []], "ignore_order": False}
        ],
        "evaluation_suite/gold/exec_result/local1_a.csv": "n,n\n1,2\n",
        "evaluation_suite/gold/exec_result/local1_b.csv": "day\n01/02/2025\n",
        "evaluation_suite/gold/exec_result/local11.csv": "n\n3\n",
        "resource/documents/terms.md": "A term.\n",
    }
    for name, content in files.items():
        (file := tmp_path / "lite" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as shop:
        shop.execute("CREATE TABLE t (n)")
    output = tmp_path / "out" / "suite.yaml"
    command = ["import", "spider2", tmp_path / "lite/spider2-lite.jsonl", "--databases", tmp_path, "-o", output]
    assert CliRunner().invoke(main, list(map(str, command))).exit_code == 0
    (case,) = load_suite(output).cases
    assert (case.id, case.evidence, case.ordered) == ("local1", "A term.", True)
    assert [gold.rows for gold in case.golds] == [[("2",)], [("01/02/2025",)]]


def test_an_answer_is_repaired_against_a_table(suite_with, tmp_path):
    (answers := tmp_path / "answers").mkdir()
    (answers / "a.sql").write_text("SELECT count(age) FROM members")
    run = sqljury.run(suite_with("7"), predictions=[answers], session=tmp_path / "s")
    run.diagnose()
    assert run.rows()[0]["repair"]["sql"] == "SELECT count(*) FROM members"
