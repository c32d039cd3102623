import sqlite3
from contextlib import closing

import pytest

from sqljury.core.domain.database import Limits, Source
from sqljury.core.engines.connect import connect
from sqljury.core.engines.scratch import scratch_engine

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(scope="module", params=["duckdb", "sqlite", "scratch duckdb", "scratch sqlite"])
def opened(request, library, tmp_path_factory):
    """Opens an engine that gives each query so many seconds."""
    folder = tmp_path_factory.mktemp("sandbox")
    path = folder / "library.db" if request.param == "sqlite" else library
    if request.param == "sqlite":
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(library.read_text())
    scratch, _, dialect = request.param.rpartition(" ")

    def opened(seconds):
        source = Source(str(path), "2024-04-01T12:00", "Asia/Tokyo", Limits(seconds, 100))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SQLJURY_HOME", str(folder))
            return closing(scratch_engine(library.read_text(), source, dialect) if scratch else connect(source))

    return opened


@pytest.fixture(scope="module")
def engine(opened):
    with opened(30) as engine:
        yield engine


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM loans",
        "WITH x AS (SELECT 1) DELETE FROM loans",
        "WITH x AS (DELETE FROM loans RETURNING 1) SELECT * FROM x",
        "SELECT 1; SELECT 2",
        "CREATE TEMP TABLE loans AS SELECT 1",
        "CREATE TEMP TABLE loans AS PIVOT members ON city",
        "ATTACH 'out' AS other",
        "VACUUM INTO 'out'",
        "WITH x AS (COPY loans TO 'out') SELECT 1",
        "SELECT * FROM glob('*')",
        "SELECT * FROM checkpoint()",
        "PRAGMA query_only = OFF",
        "SELECT '\ud800'",
        "SELECT 1\0",
        "-- nothing",
    ],
)
def test_only_one_reading_query_runs(engine, sql, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert engine.run(sql).outcome == "sql_error"
    assert engine.run("SELECT count(*) FROM loans; -- all").rows == [(9,)]
    assert not list(tmp_path.iterdir())


def test_limits(engine, opened):
    with opened(0.3) as hurried:
        assert hurried.run(ENDLESS + "SELECT max(i) FROM n").outcome == "timeout"
    assert engine.run("SELECT 1 FROM loans a, loans b, loans c").outcome == "too_many_rows"
    assert len(engine.run("SELECT 1 FROM loans a, loans b, loans c LIMIT 100").rows) == 100


def test_results_repeat(engine):
    assert engine.run("SELECT random()") == engine.run("SELECT random()")
    assert str(engine.run("SELECT CURRENT_DATE").rows[0][0]) == "2024-04-01"


def test_errors_are_placed_in_characters(engine):
    assert engine.run("SELECT '札幌', nope FROM loans").position == 13


def test_each_engines_own_features(engine):
    if engine.dialect == "duckdb":
        assert len(engine.run("PIVOT loans ON state USING sum(fee) GROUP BY member_id").columns) == 5
        assert engine.run("SELECT list_transform([1], x -> x + 1)").rows == [([2],)]
    else:
        assert engine.run("SELECT value FROM json_each('[7]')").rows == [(7,)]
        assert engine.run("SELECT time('now'), time('now', 'localtime')").rows == [("03:00:00", "12:00:00")]
        broken = engine.run("SELECT CAST(x'fe' AS TEXT), CAST(x'ff' AS TEXT)")
        assert broken.rows == [("\ufffdFE", "\ufffdFF")]


def test_transpiled_queries(library):
    run = connect(Source(str(library), transpile_from="bigquery")).run
    assert run("SELECT COUNTIF(fee > 40) FROM `project.shop.loans`").rows == [(2,)]
    assert run("SELECT nope FROM loans").outcome == "sql_error"
    assert run("SELECT (1 FROM").outcome == "sql_error"
    assert run("SELECT NET.REG_DOMAIN(state) FROM loans").outcome == "untranslatable"
