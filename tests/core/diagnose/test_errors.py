import sqlite3
from contextlib import closing

import duckdb
import pytest

from sqljury.core.diagnose.errors import explain_error, locate_error
from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure

TABLES = (
    TableInfo("members", tuple(ColumnInfo(name, "") for name in ("id", "name", "city"))),
    TableInfo("loans", tuple(ColumnInfo(name, "") for name in ("id", "member_id", "fee"))),
)


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def fail(request, library):
    with closing(sqlite3.connect(":memory:") if request.param == "sqlite" else duckdb.connect()) as database:
        getattr(database, "executescript", database.execute)(library.read_text(encoding="utf-8"))

        def message(sql):
            with pytest.raises((sqlite3.Error, duckdb.Error)) as caught:
                database.execute(sql)
            return str(caught.value)

        yield message


def explain(sql, message):
    diagnosis = explain_error(sql, QueryFailure(Outcome.SQL_ERROR, message), Schema("duckdb", TABLES))
    return str(diagnosis.sentence), *diagnosis.causes


@pytest.mark.parametrize(
    ("sql", "sentence", "cause"),
    [
        ("SELECT 'nmae', ^nmae FROM members", "There is no column nmae. The nearest is members.name.", "unknown name"),
        (
            "SELECT ^home_city FROM members",
            "There is no column home_city. The nearest is members.city.",
            "unknown name",
        ),
        ("SELECT ^住所 FROM members", "There is no column 住所. members has id, name and city.", "unknown name"),
        (
            "SELECT l.fee, ^m.fee FROM members AS m, loans l",
            "members has no column fee. It is in loans.",
            "unknown name",
        ),
        ("SELECT ^fee FROM members", "The query reads no table with a column fee. It is in loans.", "unknown name"),
        ("SELECT 1 AS member FROM ^member", "There is no table member. The nearest is members.", "unknown name"),
        ("SELECT loans.id, ^id FROM members, loans", "id is ambiguous: it is in members and loans.", "ambiguous name"),
        ("SELECT 'a', ^'b FROM members", "A quote is never closed.", "syntax"),
        ("SELECT name FROM members WHER ^x = 1", 'Syntax error near "x".', "syntax"),
    ],
)
def test_errors_are_explained_and_placed(fail, sql, sentence, cause):
    place, sql = sql.index("^"), sql.replace("^", "")
    assert explain(sql, fail(sql)) == (sentence, cause)
    assert locate_error(sql, fail(sql)) == place


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT lenght(name) FROM members", "unknown name"),
        ("SELECT x.id FROM members", "unknown name"),
        ("SELECT (1", "syntax"),
        ("SELECT name FROM members WHERE COUNT(*) > 1", "aggregation"),
        ("SELECT 1 UNION SELECT 1, 2", "columns"),
        ("SELECT round(1, 2, 3, 4)", "type"),
    ],
)
def test_kinds(fail, sql, cause):
    assert explain(sql, fail(sql))[1] == cause


@pytest.mark.parametrize(
    ("message", "sentence"),
    [
        ('column "nam" does not exist\nLINE 1: ...', "There is no column nam. The nearest is members.name."),
        ("column m.fee does not exist", "members has no column fee. It is in loans."),
        ('relation "public.loan" does not exist', "There is no table public.loan. The nearest is loans."),
        ('missing FROM-clause entry for table "x"', "No table in FROM is called x."),
        ('column "m.name" must appear in the GROUP BY clause', "m.name is neither grouped nor aggregated."),
        ("division by zero", "division by zero"),
    ],
)
def test_postgresql_wording(message, sentence):
    assert explain("SELECT m.fee FROM members m", message)[0] == sentence


def test_the_engine_suggests_names_for_a_wide_table():
    names = [f"c{n}" for n in range(20)]
    with pytest.raises(duckdb.Error) as caught, duckdb.connect() as database:
        database.execute(f"CREATE TABLE t ({' INT, '.join(names)} INT); SELECT 住所 FROM t")
    schema = Schema("duckdb", (TableInfo("t", tuple(ColumnInfo(name, "") for name in names)),))
    diagnosis = explain_error("SELECT 住所 FROM t", QueryFailure(Outcome.SQL_ERROR, str(caught.value)), schema)
    assert str(diagnosis.sentence).startswith("There is no column 住所. The engine suggests c")


def test_a_timeout_is_not_explained():
    assert not explain_error("SELECT 1", QueryFailure(Outcome.TIMEOUT, "Stopped."), Schema("duckdb")).sentence
