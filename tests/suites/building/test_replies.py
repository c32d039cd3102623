"""What goes to a model while drafting, and what is made of its replies."""

import random
import sqlite3

import pytest

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect
from sqljury.core.errors import SqlJuryError
from sqljury.suites.building.assessment import safe_error
from sqljury.suites.building.history import excerpt, read_history
from sqljury.suites.building.questions import KnownQuestions, instruction, questions_in

Q = "Which members joined in 2023?"


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        (f"Here you are:\neasy | ranking | {Q}\nWould you like more?", [(Q, "easy", "ranking")]),
        (
            f"| difficulty | type | question |\n|--|--|--|\n| **Hard** | time series | {Q} |",
            [(Q, "hard", "time_series")],
        ),
        (f'```json\n[{{"question": "{Q}", "difficulty": "easy", "type": 3}}, {{"quest', [(Q, "easy", None)]),
        (f"<think>Is this a question?</think>1. {Q}\n2. SELECT a FROM b\n", [(Q, None, None)]),
        (f"- Medium: {Q}", [(Q, "medium", None)]),
        (
            "easy｜cohort｜2024年の月別売上を出してください。",
            [("2024年の月別売上を出してください。", "easy", "cohort")],
        ),
        ("easy | ranking |\neasy | time_series | medium\neasy | ranking | SELECT * FROM t\nI cannot help.", []),
        ("", []),
    ],
)
def test_questions_in_a_reply(reply, found):
    assert questions_in(reply, truncated=False) == found


def test_a_question_that_was_cut_off_is_dropped():
    assert len(questions_in(f"easy | ranking | {Q}\nhard | cohort | Which members who", truncated=True)) == 1


def test_noise_never_raises():
    rng = random.Random(0)
    pieces = ["|", "easy", "{", "}", '"question"', ":", '"\\ud800 who?"', "\n", "?", "<think>", "1.", " ", "*", "\0"]
    for _ in range(500):
        for proposed in questions_in("".join(rng.choices(pieces, k=30)), truncated=False):
            assert proposed.question.encode()


def test_the_request_spans_every_type_and_difficulty():
    slots = instruction(18, [], [], "ja").split("\n\n")[-1].split("\n")
    assert len(set(slots)) == 18


@pytest.mark.parametrize(
    ("one", "other", "near"),
    [
        ("What is the total revenue by region?", "Show total revenue for each region.", True),
        ("List the top 5 categories", "Which are the top 5 category?", True),
        ("地域別の売上を教えてください。", "地域ごとの売上は？", True),
        ("Revenue by month in 2023", "Revenue by month in 2024", False),
        ("Which region has the highest revenue?", "Which region has the lowest revenue?", False),
        ("Members who borrowed", "Members who never borrowed", False),
        ("注文した会員の数", "注文しなかった会員の数", False),
    ],
)
def test_near_duplicates(one, other, near):
    assert KnownQuestions([one]).has_nearly(other) is near


def test_history_keeps_one_query_of_each_shape_and_nothing_else(tmp_path):
    path = tmp_path / "past.sql"
    path.write_text(
        "SELECT a FROM t;\nSELECT b FROM t WHERE x = 1;\nselect b from t\nwhere x = 2;\n"
        "CREATE USER u PASSWORD 'hunter2';\nINSERT INTO t VALUES ('row');\n"
    )
    assert [sql.rstrip(";") for sql in read_history(path, None)] == ["SELECT b FROM t WHERE x = 1", "SELECT a FROM t"]
    sheet = tmp_path / "past.csv"
    sheet.write_text('user,query\nren,"SELECT ""a"", b\nFROM t"\n')
    assert read_history(sheet, None) == ['SELECT "a", b\nFROM t']
    sheet.write_text("user,query\n")
    with pytest.raises(SqlJuryError, match="holds no SELECT"):
        read_history(sheet, None)


@pytest.mark.parametrize("name", ["past.sql", "past.csv"])
def test_history_loses_its_comments(tmp_path, name):
    sql = (
        "-- 顧客 山田太郎 090-1234-5678\nSELECT '--a' /* Ren's; order */, b # 山田\nFROM t -- 山田\nWHERE c; -- 山田\n"
    )
    (tmp_path / name).write_text(f'"{sql}"' if name.endswith("csv") else sql)
    [query] = read_history(tmp_path / name, None)
    assert " ".join(query.rstrip(";").split()) == "SELECT '--a' , b FROM t WHERE c"


def test_a_long_history_is_sent_a_page_at_a_time():
    queries = [f"SELECT {n} {'x' * 1000}" for n in range(12)]
    assert [query for turn in range(3) for query in excerpt(queries, turn)] == queries


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    script = """CREATE TABLE t (v TEXT, n BIGINT);
        INSERT INTO t VALUES ('Binder Error: zebra''s "zebra" zebra', 7654321987654), ('zebra', 7654321987654);"""
    (folder / "t.sql").write_text(script)
    with sqlite3.connect(folder / "t.sqlite") as connection:
        connection.executescript(script)
    return {"duckdb": connect(Source(str(folder / "t.sql"))), "sqlite": connect(Source(str(folder / "t.sqlite")))}


@pytest.mark.parametrize(
    ("engine", "sql"),
    [
        ("duckdb", "SELECT CAST(v AS INTEGER) FROM t"),
        ("duckdb", "SELECT CAST(n AS TINYINT) FROM t"),
        ("duckdb", "SELECT n * n FROM t"),
        ("duckdb", "SELECT strptime(v, '%Y') FROM t"),
        ("duckdb", "SELECT CAST(v AS JSON) FROM t"),
        ("duckdb", "SELECT error(v) FROM t"),
        ("duckdb", "SELECT date_part(v, DATE '2020-01-01') FROM t"),
        ("duckdb", "SELECT timezone(v, now()) FROM t"),
        ("sqlite", "SELECT json_extract('{}', v) FROM t"),
    ],
)
def test_no_cell_is_in_the_error_that_is_sent_back(engines, engine, sql):
    failure = engines[engine].run(sql)
    assert "zebra" in failure.message or "7654321" in failure.message
    sent = safe_error(sql, failure, engines[engine].schema())
    assert "zebra" not in sent
    assert "7654321" not in sent


@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
@pytest.mark.parametrize(
    "sql", ["SELECT wrong FROM t", "SELECT 1 FROM wrong", "SELECT wrong(v) FROM t", "SELECT 1 a wrong"]
)
def test_an_error_in_the_query_itself_keeps_its_words(engines, engine, sql):
    assert "wrong" in safe_error(sql, engines[engine].run(sql), engines[engine].schema()).split("The fault is at")[0]
