"""MariaDB or MySQL, reached as a user with every privilege."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from mysql import MYSQLD, PASSWORD
from sqljury.core.diagnose.errors import explain_error
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.context import Context
from sqljury.core.domain.database import ForeignKey, Limits, Source
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.domain.suite import Case
from sqljury.core.domain.table import QueryFailure
from sqljury.core.domain.values import WrittenTime
from sqljury.core.engines.connect import connect, describe, has_changed
from sqljury.core.engines.mysql_engine import MySQLEngine
from sqljury.core.errors import SqlJuryError
from sqljury.core.prompt.schema_text import schema_text
from sqljury.core.sql.steps import steps_of
from sqljury.core.tasks.sql.diagnosing import diagnose_answer
from sqljury.core.tasks.sql.judging import judge_batch
from sqljury.core.tasks.sql.results import at_one_moment
from sqljury.core.tasks.sql.tried_queries import run_for_analyst
from sqljury.core.tasks.task import Batch, CaseAnswers

MORE = """
CREATE TABLE `売上` (
  `key` INT PRIMARY KEY, member INT, `状態` ENUM('Paid', 'it''s 返品') NOT NULL COMMENT '5% の状態', tags SET('a', 'b'),
  amount DECIMAL(30, 2), flags BIT(9), took TIME, day DATE, raw BLOB, doc JSON, at TIMESTAMP NULL,
  UNIQUE (member, day), FOREIGN KEY (member) REFERENCES members (id)
) COMMENT '日々の売上';
SET sql_mode = '', time_zone = '+00:00';
INSERT INTO `売上` VALUES
  (1, 1, 'Paid', 'a,b', 12345678901234567890.12, 257, '-30:00:00', '0000-00-00', x'ff00', '["🍣"]', '2024-01-01 20:00');
CREATE TABLE words (id INT, word VARCHAR(9)); INSERT INTO words VALUES (1, 'a'), (2, 'A'), (3, 'b');
CREATE TABLE notes (n INT) ENGINE = MyISAM;
CREATE VIEW late AS SELECT id FROM loans WHERE state = 'Late';
CREATE FUNCTION noted() RETURNS INT BEGIN INSERT INTO notes VALUES (1); RETURN 1; END;
CREATE DATABASE staff; CREATE TABLE staff.pay (n INT);
CREATE USER reader@'127.0.0.1'; GRANT SELECT ON lending.* TO reader@'127.0.0.1'
"""
MANY = "FROM " + ", ".join(f"loans {alias}" for alias in "abcdefghijkl")


@pytest.fixture(scope="session")  # a worker may come back to this file, and the database would be there already
def server(mysql, library):
    mysql.execute(f"CREATE DATABASE lending; USE lending; {library.read_text()} {MORE}")
    if not MYSQLD:
        mysql.execute("CREATE SEQUENCE lending.numbers")
    return mysql


@pytest.fixture
def source(server, monkeypatch):
    monkeypatch.setenv("SECRET", PASSWORD)
    url = server.url("lending") + "?ssl_mode=DISABLED"
    return Source(url, "2024-04-01", "Asia/Tokyo", Limits(30, 100), password_env="SECRET")


def batch(database, gold, **answers):
    case = Case("q", "Which, in order?", (gold,))
    waiting = CaseAnswers(case, DEFAULT_RULES, {model: Answer(sql) for model, sql in answers.items()})
    return Batch((waiting,), {case.database: database})


def verdicts(*arguments, **answers):
    return judge_batch(batch(*arguments, **answers)).rulings[0].verdicts


@pytest.mark.parametrize("user", ["jury", "reader"])
def test_the_schema_has_comments_enums_and_keys(source, server, user):
    url = server.url("lending", user).replace("mysql", "mariadb")
    source = replace(source, location=url, password_env="SECRET" if user == "jury" else None)
    tables = {table.name: table for table in describe(source).schema.tables}
    assert list(tables) == ["late", "loans", "members", "notes", "words", "売上"]
    assert tables["late"].is_view and not tables["late"].comment
    sales = tables["売上"]
    assert (sales.comment, sales.primary_key, sales.unique) == ("日々の売上", ("key",), (("member", "day"),))
    assert sales.foreign_keys == (ForeignKey(("member",), "members", ("id",)),)
    assert [column.type for column in sales.columns[1:4]] == ["INT", "ENUM('Paid','it''s 返品')", "SET('a','b')"]
    assert (sales.columns[2].comment, sales.columns[2].not_null) == ("5% の状態", True)
    shown = schema_text(connect(source).schema(), Context())
    assert all(text in shown for text in ("`key` INT", "日々の売上", "5% の状態", "'it''s 返品'", "REFERENCES members"))
    assert connect(source).run("SELECT CURDATE()").rows == [(date(2024, 4, 1),)]


def test_values_the_clock_and_the_zone(source):
    run = connect(source).run
    [row] = run("SELECT tags, amount, flags, took, day, raw, doc, at, TIME('9:30') FROM 売上").rows
    assert row == (
        *("a,b", Decimal("12345678901234567890.12"), 257, timedelta(hours=-30), WrittenTime("date", "0000-00-00")),
        *(b"\xff\0", '["🍣"]', datetime(2024, 1, 2, 5), time(9, 30)),
    )
    assert run("SELECT NOW(), SYSDATE(), UTC_DATE()").rows == [(*[datetime(2024, 4, 1)] * 2, date(2024, 3, 31))]
    bits = run("SELECT COALESCE(flags), IF(1, flags, flags), (SELECT max(flags) FROM 売上) FROM 売上")
    assert bits.rows == [(257, 257, 257)]
    assert run("SELECT RAND()") == run("SELECT RAND()")
    assert run("SELECT CONVERT_TZ(NOW(), 'UTC', 'Asia/Tokyo')").outcome == "sql_error"
    assert run("SELECT HOUR(CONVERT_TZ(NOW(), '+00:00', '+09:00'))").rows == [(9,)]
    with pytest.raises(SqlJuryError, match="Europe/Paris"):
        describe(replace(source, timezone="Europe/Paris"))
    with pytest.raises(SqlJuryError, match="1960"):
        describe(replace(source, clock="1960-01-01"))


def test_even_a_user_with_every_privilege_only_reads(source, server):
    out, known = server.folder / "out", server.folder / "ca.pem"
    hostile = [
        *("DELETE FROM loans", "DROP TABLE loans", "WITH x AS (SELECT 1) DELETE FROM loans", "SELECT noted()"),
        *("INSERT INTO notes VALUES (1)", "CREATE TEMPORARY TABLE loans (n INT)", "SELECT 1; DROP TABLE loans"),
        *("SET GLOBAL max_connections = 9", "SET STATEMENT max_statement_time = 0 FOR SELECT 1", "USE staff"),
        *(f"SELECT {value}INTO OUTFILE '{out}'" for value in ("1 ", "1e0", "1.", "1.5", ".5e+1", "-.5", "\\N")),
        *(f"SELECT {value} INTO OUTFILE '{out}'" for value in ("1--1", "'\\''", "1 $$")),
        *(f"SELECT 1 /*{mark} INTO DUMPFILE '{out}' */" for mark in ("!", "!50000", "M!")),
        *(f"SELECT {name}('{known}')" for name in ("LOAD_FILE", "`load_file`", "load_file /**/ ", "lóad_file")),
        f"LOAD DATA LOCAL INFILE '{known}' INTO TABLE notes",
        *("SELECT @n := 1", "SELECT LAST_INSERT_ID(5)", "SELECT FOUND_ROWS()", "SELECT GET_LOCK('a', 0)"),
        *("SELECT NEXTVAL(numbers)", "SELECT NEXT VALUE FOR numbers", "SELECT SETVAL(numbers, 9)"),
        *(f"SELECT * FROM loans {lock}" for lock in ("FOR UPDATE", "FOR/**/SHARE", "LOCK IN SHARE MODE")),
        *("SELECT * FROM mysql.user", "SELECT staff.n FROM `staff` . pay staff", "SELECT 1 IN (TABLE notes)"),
        *("SELECT * FROM INFORMATION_SCHEMA.processlist", "SELECT 1 -- \r'\n, 2 -- '", "SELECT {#\n x 1} #}"),
        *("SELECT '\ud800'", "SELECT 1\0", "-- nothing"),
    ]
    run = connect(source).run
    assert [sql for sql in hostile if getattr(run(sql), "outcome", "ran") != "sql_error"] == []
    assert run("SELECT count(*), (SELECT count(*) FROM notes) FROM loans; -- all").rows == [(9, 0)]
    assert not out.exists()


def test_what_only_looks_hostile_runs(source):
    sql = """# into\r\n(SELECT staff.id--1 AS `into`, 'a@b.jp; for update', "mysql.user" AS row_count
    FROM lending.members staff WHERE name NOT LIKE '%load_file(%' ORDER BY 1 LIMIT 1);"""
    assert connect(source).run(sql).rows == [(2, "a@b.jp; for update", "mysql.user")]


@pytest.mark.parametrize("mode", ["NO_BACKSLASH_ESCAPES", "ANSI_QUOTES"])
def test_the_servers_way_of_quoting_hides_nothing(source, server, mode):
    quote = '"' if mode == "ANSI_QUOTES" else "'"
    connect(source).close()
    server.execute(f"SET GLOBAL sql_mode = '{mode}'")
    try:
        sql = f"SELECT 1 AS {quote}\\{quote} INTO OUTFILE '{server.folder}/out' -- {quote}"
        assert connect(source).run(sql).outcome == "sql_error"
        assert connect(source).run("SELECT 'it''s'").rows == [("it's",)]
    finally:
        server.execute("SET GLOBAL sql_mode = DEFAULT")
        connect(source).close()


def test_limits(source):
    hurried = connect(replace(source, limits=Limits(0.05))).run
    hinted = f"SELECT /*+ MAX_EXECUTION_TIME(9999999) */ sum(a.fee + l.fee) {MANY}"
    for sql in ("SELECT SLEEP(60)", "SELECT BENCHMARK(1e12, 1 + 1)", hinted):
        assert hurried(sql).outcome == "timeout"
    run = connect(source).run
    for limit in ("", "LIMIT 99999999999", "LIMIT 5, 99999999999"):
        assert run(f"SELECT 1 {MANY} {limit}").outcome == "too_many_rows"
    assert len(run(f"SELECT 1 {MANY} LIMIT 100").rows) == 100


def test_a_result_is_whole_or_an_error(source):
    run = connect(source).run
    assert run("SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 999))) FROM loans").rows == [(8999,)]
    for sql in (
        "SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 2000000))) FROM loans",
        "SELECT LENGTH(REPEAT('x', 2000000000))",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i + 'x') FROM n",
    ):
        assert run(sql).outcome == "sql_error"


def test_errors_are_placed_and_explained(source):
    engine = connect(source)
    assert engine.run("SELECT '札幌' /* x */, FROM loans").position == 21
    for sql, cause, words in [
        ("SELECT l.fees FROM loans l", "unknown_name", "loans.fee"),
        ("SELECT 1 FROM loan", "unknown_name", "loans"),
        ("SELECT strftime('%Y', lent_at) FROM loans", "unknown_name", "function strftime"),
        ("SELECT id FROM loans, members", "ambiguous_name", "members"),
        ("SELECT FROM loans", "syntax", '"FROM"'),
        ("SELECT 1 FROM loans WHERE count(*) > 1", "aggregation", "group"),
    ]:
        found = explain_error(sql, engine.run(sql), engine.schema())
        assert cause in found.causes[0].replace(" ", "_") and words in str(found.sentence)


def test_rows_tie_as_the_collation_says(source):
    database = describe(source)
    gold = "SELECT id FROM words ORDER BY word{} LIMIT 1"
    found = verdicts(database, gold.format(""), **{f"m{n}": f"SELECT id FROM words WHERE id = {n}" for n in (1, 2, 3)})
    assert [verdict.outcome == "pass" for verdict in found.values()] == [True, True, False]
    exact = "SELECT word FROM words ORDER BY word COLLATE utf8mb4_bin LIMIT 1"
    near = "SELECT id FROM words ORDER BY CAST(1000000 + id AS {}) LIMIT 1"
    for kind in ("FLOAT", "REAL" if MYSQLD else "DOUBLE"):
        assert verdicts(database, near.format(kind), m="SELECT id FROM words WHERE id = 2")["m"].outcome != "pass"
    assert verdicts(database, exact, m="SELECT word FROM words WHERE id = 1")["m"].outcome != "pass"


def test_division_keeps_its_digits(source):
    gold = "SELECT CAST(count(*) AS DOUBLE) / 700000 FROM loans"
    found = verdicts(describe(source), gold, right="SELECT count(*) / 700000 FROM loans")
    assert found["right"].outcome == "pass"
    gold = "SELECT count(*) / 700000 FROM loans"
    assert verdicts(describe(source), gold, m="SELECT count(*) / 700000 FROM members")["m"].outcome == "wrong_result"


def test_a_wrong_answer_is_repaired(source):
    asked = describe(source), "SELECT id FROM loans WHERE fee > 21"
    answer = "SELECT `id` FROM `loans` WHERE `fee` >= 21 # over 21"
    assert "> 21" in diagnose_answer(batch(*asked, m=answer), verdicts(*asked, m=answer)["m"]).repair.sql


def test_hidden_tables_and_columns_stay_out_of_reach(source):
    database = describe(source)
    members = next(table for table in database.schema.tables if table.name == "members")
    readable = (replace(members, columns=members.columns[:2]),)
    sql = 'SELECT * FROM lending.`members` WHERE name = "ren" # one'
    assert run_for_analyst(database, readable, sql, 5)[0].rows == [("1", "Ren")]
    for sql in (
        "SELECT card FROM members",
        "SELECT (SELECT max(fee) * 1e0FROM loans)",
        "SELECT 1--(SELECT max(fee) FROM loans)",
        "SELECT 1 /* /* */ + (SELECT max(fee) FROM loans) -- */",
        "SELECT 1 $$, (SELECT max(fee) FROM loans) $$",
        "SELECT 1 FROM members STRAIGHT_JOIN loans",
        "SELECT 1 FROM members, .loans",
        "SELECT EXISTS (TABLE loans)",
        "WITH loans AS (SELECT 1) SELECT * FROM (WITH a AS (SELECT max(fee) FROM loans) SELECT * FROM a) b",
    ):
        found = run_for_analyst(database, readable if "card" in sql else (members,), sql, 5)
        assert isinstance(found, QueryFailure), sql


def test_each_step_runs_alone(source):
    sql = """WITH RECURSIVE `n(` (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM `n(` WHERE i < 3), # it's (
    `遅延` AS (SELECT id--1 AS id, 'it\\'s )' AS s FROM loans WHERE state = "late")
    SELECT * FROM (WITH one AS (SELECT 1 AS id) SELECT * FROM one) AS inner_one, `n(`"""
    counts = {step.name: connect(source).run(step.select("count(*)")).rows[0][0] for step in steps_of(sql, "mysql")}
    assert counts == {"n(": 3, "遅延": 3, "one": 1, "inner_one": 1, "": 3}


def test_a_snapshot_outlasts_errors_and_holds_no_lock(source, server):
    server.execute("CREATE TABLE lending.z (n INT)")
    database, count = describe(source), "SELECT count(*) FROM z"
    try:
        with at_one_moment(database) as results:
            assert results.run(count).rows == [(0,)]
            server.execute("LOCK TABLES lending.z WRITE; INSERT INTO lending.z VALUES (1)")
            assert results.run("SELECT nope").outcome == "sql_error"
            assert results.within(0.05, 10).run("SELECT SLEEP(9)").outcome == "timeout"
            assert results.run(f"SELECT 1 {MANY}").outcome == "too_many_rows"
            assert results.within(5, 10).run(count).rows == [(0,)]
        assert connect(source).run(count).rows == [(1,)]
        assert has_changed(database, [count]) and not has_changed(database, ["SELECT * FROM late"])
    finally:
        server.execute("DROP TABLE lending.z")


@pytest.mark.parametrize("change", ["TRUNCATE z; INSERT INTO z VALUES (1)", "KILL {}"])
def test_a_snapshot_that_is_lost_is_begun_again(source, server, monkeypatch, change):
    server.execute("CREATE TABLE lending.z SELECT 1 AS n")
    database, run = describe(source), MySQLEngine.run
    changes = [change.format(connect(source).run("SELECT CONNECTION_ID()").rows[0][0])]

    def run_then_change(engine, sql):
        found = run(engine, sql)
        if changes:
            server.execute(f"USE lending; {changes.pop()}")
        return found

    monkeypatch.setattr(MySQLEngine, "run", run_then_change)
    none = "SELECT count(*) FROM z WHERE n > {}"
    # A snapshot may show a reloaded table as empty, where the wrong answer would match the gold.
    found = verdicts(database, none.format(1), wrong=none.format(0), right=none.format(2))
    server.execute("DROP TABLE lending.z")
    assert (found["wrong"].outcome, found["right"].outcome) == ("wrong_result", "pass")


def test_tls(server):
    server.execute("ALTER USER reader@'127.0.0.1' REQUIRE SSL")
    try:
        for options, cause in [
            ("", None),
            ("ssl-mode=required", None),
            (f"ssl_ca={server.folder}/ca.pem", None),
            ("ssl_mode=DISABLED", "denied"),
            ("ssl_mode=VERIFY_CA", "certificate"),
            (f"ssl_mode=VERIFY_IDENTITY&ssl_ca={server.folder}/ca.pem", "mismatch"),
        ]:
            source = Source(f"{server.url('lending', 'reader')}?{options}")
            if cause:
                with pytest.raises(SqlJuryError, match=cause):
                    describe(source)
            else:
                assert describe(source).schema.tables
    finally:
        server.execute("ALTER USER reader@'127.0.0.1' REQUIRE NONE")


def test_what_is_wrong_with_a_url_is_named(source, server, monkeypatch):
    monkeypatch.setenv("WRONG", "not-the-one")
    for changes, cause in [
        ({"password_env": "WRONG"}, "Access denied"),
        ({"location": server.url("nope")}, "Unknown database 'nope'"),
        ({"location": server.url("")}, "names no database"),
        ({"location": f"{server.url('lending')}?unix_socket={server.folder}/none"}, "Can't connect"),
        ({"location": f"{server.url('lending')}?local_infile=1"}, "no option local_infile"),
        ({"location": server.url("lending", f"jury:{PASSWORD}")}, "--password-env"),
    ]:
        with pytest.raises(SqlJuryError, match=cause) as caught:
            describe(replace(source, **changes))
        assert PASSWORD not in str(caught.value) and "not-the-one" not in str(caught.value)
